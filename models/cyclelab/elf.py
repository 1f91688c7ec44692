"""Read a linked ELF file into a Program: its memory, its symbols and its source lines."""

import io
import struct
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

from elftools.common.exceptions import DWARFError, ELFError
from elftools.elf.elffile import ELFFile

from cyclelab.errors import InputError, nearest
from cyclelab.files import read_bytes

MACHINES = {"EM_ARM": "a32", "EM_AARCH64": "a64", "EM_AVR": "avr"}
# A symbol that nothing defines gets one of these addresses, so that it is an error only if it is
# reached. No memory is there, and they are just below the code, where short branches can go.
TRAPS = range(0xFFC0, 0x1000, -0x40)
SHARED_OBJECT_BASE = 0x0100_0000
MAX_IMAGE_BYTES = 256 << 20
_MARKS = {"$a": "a32", "$t": "t32", "$x": "a64", "$d": "data"}  # the assembler's mapping symbols
_WRITABLE, _EXECUTABLE_SECTION = 2, 4
_RELATIVE = {23, 1027}  # R_ARM_RELATIVE, R_AARCH64_RELATIVE
_BY_SYMBOL = {2, 21, 22, 257, 1025, 1026}  # ABS32 or ABS64, GLOB_DAT and JUMP_SLOT of each
_DAMAGE = (
    ELFError,
    DWARFError,
    struct.error,
    AttributeError,
    TypeError,
    ZeroDivisionError,
    AssertionError,
    LookupError,
    ValueError,
    OverflowError,
)


class Segment(NamedTuple):
    address: int
    data: bytearray
    writable: bool

    @property
    def span(self) -> range:
        return range(self.address, self.address + len(self.data))


class Symbol(NamedTuple):
    address: int  # odd for a Thumb function
    size: int
    name: str
    is_code: bool
    starts_function: bool


class LineRow(NamedTuple):
    """From `address` on, the code is from this line. Line 0 is no line."""

    address: int
    path: str
    line: int


@dataclass(frozen=True, eq=False)
class Program:
    """A linked program. `name` is what the user knows the file as."""

    name: str
    isa: str
    segments: list[Segment]
    code: list[range]
    symbols: dict[str, Symbol]
    rows: list[LineRow]
    undefined: dict[int, str] = field(default_factory=dict)
    marks: list[tuple[int, str]] = field(default_factory=list)  # where code and data start

    def symbol(self, name: str) -> Symbol:
        if name not in self.symbols:
            hint = nearest(name, self.symbols)
            if not any(self.code):
                hint = "it makes no code at all. If an #if leaves it out, give the macro with -D"
            raise InputError(f"no symbol {name}; {hint}", self.name)
        return self.symbols[name]

    def pointer_to(self, name: str) -> int:
        """The value of a C pointer to a symbol. An AVR's code pointers count words."""
        symbol = self.symbol(name)
        if self.isa != "avr":
            return symbol.address
        return (
            symbol.address // 2
            if symbol.is_code and symbol.starts_function
            else symbol.address & 0xFFFF
        )

    def read(self, address: int, size: int) -> bytes:
        """Up to `size` bytes of the program as it was loaded."""
        for segment in self.segments:
            if address in segment.span:
                return bytes(segment.data[address - segment.address :][:size])
        return b""

    @cached_property
    def functions(self) -> list[Symbol]:
        found = [each for each in self.symbols.values() if each.starts_function]
        return sorted(each._replace(address=each.address & ~1) for each in found)

    def function_at(self, address: int) -> Symbol | None:
        position = bisect_right(self.functions, address, key=lambda each: each.address)
        return self.functions[position - 1] if position else None

    def isa_at(self, address: int) -> str:
        """The instruction set at an address, or "data", from the assembler's marks."""
        position = bisect_right(self.marks, address, key=lambda mark: mark[0])
        return self.marks[position - 1][1] if position else self.isa

    def instruction_spans(self) -> Iterator[tuple[range, str]]:
        """Each stretch of code in one instruction set."""
        for section in sorted(self.code, key=lambda span: span.start):
            cuts = {section.start, section.stop, *(at for at, _ in self.marks if at in section)}
            for start, stop in pairwise(sorted(cuts)):
                if self.isa_at(start) != "data":
                    yield range(start, stop), self.isa_at(start)

    def undefined_at(self, address: int) -> str | None:
        return self.undefined.get(address - address % abs(TRAPS.step))


def trap_address(number: int) -> int:
    return TRAPS[number % len(TRAPS)]


def describe(content: bytes, name: str) -> tuple[str, bool]:
    """The instruction set of an ELF file, and whether it has been linked."""
    try:
        elf = _open(content, name)
        return MACHINES[elf["e_machine"]], elf["e_type"] != "ET_REL"
    except _DAMAGE as error:
        raise InputError(f"not a sound ELF file ({error})", name) from None


def code_of(path: Path) -> bytes:
    """The `.text` section of an object file."""
    try:
        return bytes(_open(read_bytes(path), path.name).get_section_by_name(".text").data())
    except _DAMAGE as error:
        raise InputError(f"not a sound ELF file ({error})", path.name) from None


def load(path: Path, name: str) -> Program:
    """Load an executable or a shared object. Nobody may change the result, as it is shared."""
    content = read_bytes(path)
    return (_parse_once if len(content) <= _KEPT_BYTES else _parse)(content, name)


def _parse(content: bytes, name: str) -> Program:
    try:
        elf = _open(content, name)
        base = SHARED_OBJECT_BASE if elf["e_type"] == "ET_DYN" else 0
        segments = _segments(elf, base, name)
        code = _code_sections(elf, base)
        table = elf.get_section_by_name(".symtab") or elf.get_section_by_name(".dynsym")
        entries = list(table.iter_symbols()) if table else []
        marks = sorted(
            (base + each["st_value"], _MARKS[each.name[:2]])
            for each in entries
            if each.name[:2] in _MARKS and each["st_shndx"] in code
        )
        symbols, undefined = _symbols(entries, marks, base, code)
        rows = sorted(_line_rows(elf, base), key=lambda row: (row.address, row.path != ""))
        isa = MACHINES[elf["e_machine"]]
        program = Program(name, isa, segments, list(code.values()), symbols, rows, undefined, marks)
        _relocate(elf, base, program)
    except _DAMAGE as error:
        raise InputError(f"not a sound ELF file ({error})", name) from None
    return program


# Reading the line table takes a third of a short run, and a lesson runs one program many times.
_parse_once = lru_cache(maxsize=16)(_parse)
_KEPT_BYTES = 1 << 20


def _open(content: bytes, name: str) -> Any:
    elf = ELFFile(io.BytesIO(content))
    if elf["e_machine"] not in MACHINES or not elf.little_endian:
        cause = f"built for {elf.get_machine_arch()}; cyclelab runs little-endian ARM and AVR code"
        raise InputError(cause, name)
    return elf


def _segments(elf: Any, base: int, name: str) -> list[Segment]:
    loadable = [segment for segment in elf.iter_segments("PT_LOAD") if segment["p_memsz"]]
    if sum(segment["p_memsz"] for segment in loadable) > MAX_IMAGE_BYTES:
        raise InputError(f"needs more than {MAX_IMAGE_BYTES >> 20} MiB of memory", name)
    if any(len(segment.data()) < segment["p_filesz"] for segment in loadable):
        raise InputError("not a sound ELF file (it is truncated)", name)
    return [
        Segment(
            base + segment["p_vaddr"],
            bytearray(segment.data().ljust(segment["p_memsz"], b"\0")),
            bool(segment["p_flags"] & _WRITABLE),
        )
        for segment in loadable
    ]


def _code_sections(elf: Any, base: int) -> dict[int, range]:
    return {
        index: range(base + section["sh_addr"], base + section["sh_addr"] + section["sh_size"])
        for index, section in enumerate(elf.iter_sections())
        if section["sh_flags"] & _EXECUTABLE_SECTION
    }


def _symbols(
    entries: list[Any], marks: list[tuple[int, str]], base: int, code: dict[int, range]
) -> tuple[dict[str, Symbol], dict[int, str]]:
    starts = sorted(base + (each["st_value"] & ~1) for each in entries if _starts_function(each))

    symbols, undefined = {}, {}
    for entry in entries:
        value, section = entry["st_value"], entry["st_shndx"]
        # AVR's linker script has sizes, such as __DATA_REGION_LENGTH__, that look like traps.
        if section == "SHN_ABS" and value in TRAPS and "_REGION_" not in entry.name:
            undefined[value] = entry.name
        if not isinstance(section, int) or not entry.name or entry.name.startswith("$"):
            continue
        size, is_code = entry["st_size"], section in code
        if is_code and not size:
            following = starts[bisect_right(starts, base + value) :][:1]
            size = min([code[section].stop, *following]) - (base + (value & ~1))
        mark = bisect_right(marks, (base + value, "z"))
        untyped = is_code and entry["st_info"]["type"] == "STT_NOTYPE"
        thumb = untyped and mark and marks[mark - 1][1] == "t32"
        address = base + value | bool(thumb)
        symbols[entry.name] = Symbol(
            address, size, entry.name, is_code, is_code and _starts_function(entry)
        )
    return symbols, undefined


def _starts_function(entry: Any) -> bool:
    """Typed functions and global labels start a function; other labels are inside one."""
    info = entry["st_info"]
    return bool(
        info["type"] == "STT_FUNC" or (info["type"], info["bind"]) == ("STT_NOTYPE", "STB_GLOBAL")
    )


def _line_rows(elf: Any, base: int) -> Iterator[LineRow]:
    if not elf.get_section_by_name(".debug_info"):
        return
    dwarf = elf.get_dwarf_info(follow_links=False)
    for unit in dwarf.iter_CUs():
        table = dwarf.line_program_for_CU(unit)
        if table is None:
            continue
        first = 0 if table["version"] >= 5 else 1  # older versions count from 1
        own_folder = unit.get_top_DIE().attributes.get("DW_AT_comp_dir")
        root = Path(own_folder.value.decode(errors="replace") if own_folder else "")
        folders = [b""] * first + list(table["include_directory"])
        paths = [""] * first + [
            str(root / (folders[each.dir_index] or b".").decode() / each.name.decode())
            for each in table["file_entry"]
        ]
        discarded = starting = True
        for state in (entry.state for entry in table.get_entries() if entry.state):
            if starting:  # the linker leaves the lines of code that it dropped at address 0
                discarded = state.address == 0
            starting = state.end_sequence
            # Line 0 is code that the compiler made up; it stays with the line before it.
            if not discarded and (state.line or state.end_sequence):
                place = ("", 0) if state.end_sequence else (paths[state.file], state.line)
                yield LineRow(base + state.address, *place)


def _relocate(elf: Any, base: int, program: Program) -> None:
    """Do the dynamic loader's work. Symbols from other libraries stay undefined."""
    word = elf.elfclass // 8
    missing: dict[str, int] = {}
    for section in elf.iter_sections():
        if section.name not in (".rel.dyn", ".rela.dyn", ".rel.plt", ".rela.plt"):
            continue
        for entry in section.iter_relocations():
            address, kind = base + entry["r_offset"], entry["r_info_type"]
            stored = int.from_bytes(program.read(address, word), "little")
            if kind in _RELATIVE:
                value = base + (entry["r_addend"] if entry.is_RELA() else stored)
            elif kind in _BY_SYMBOL:
                symbol = elf.get_section(section["sh_link"]).get_symbol(entry["r_info_sym"])
                value = base + symbol["st_value"]
                if symbol["st_shndx"] == "SHN_UNDEF":
                    value = missing.setdefault(symbol.name, trap_address(len(missing)))
                value += entry["r_addend"] if entry.is_RELA() else stored if kind == 2 else 0
            else:
                continue
            for segment in program.segments:
                if address in segment.span:
                    at = address - segment.address
                    segment.data[at : at + word] = (value % 256**word).to_bytes(word, "little")
    program.undefined.update({address: name for name, address in missing.items()})
