"""Move a block's short-lived values into spare registers, so that its instructions can overlap."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from cyclelab.isa.conventions import CONVENTIONS
from cyclelab.records import Instruction, Operand

# By the letter of a register's name, the numbers that a function may use without being given them.
_A64_BANKS = {"x": range(18), "v": range(32)}
_A32_BANKS = {"r": range(13), "q": range(16), "d": range(32)}


def cells(operands: Iterable[Operand]) -> set[str]:
    return {cell for each in operands for cell in each.cells}


def spare_registers(executed: Iterable[Instruction], isa: str) -> list[Operand]:
    """Those that none of the instructions names, and that need not be kept for the caller."""
    from cyclelab.isa import a32, a64  # Capstone is slow to import

    register, banks = (a64.register, _A64_BANKS) if isa == "a64" else (a32.register, _A32_BANKS)
    taken = cells(filter(None, map(register, CONVENTIONS[isa].saved)))
    taken |= cells(operand for each in executed for operand in each.reads + each.writes)
    named = (register(f"{bank}{number}") for bank in banks for number in banks[bank])
    return [each for each in named if each and taken.isdisjoint(each.cells)]


def renamed(
    block: Sequence[Instruction], spare: Sequence[Operand], isa: str
) -> Iterator[Instruction]:
    """Each value that the block makes and then overwrites gets the spare that has rested longest.

    So whatever is live at either end of the block stays where it was.
    """
    pinned = _pinned(block)
    made = [_made_afresh(each, pinned) for each in block]
    to_come = Counter(operand.cells for operands in made for operand in operands)
    resting = list(spare)
    moved: dict[tuple[str, ...], Operand] = {}
    for instruction, operands in zip(block, made, strict=True):
        for operand in operands:
            moved.pop(operand.cells, None)
            to_come[operand.cells] -= 1
            busy = cells(moved.values())
            free = (
                each
                for each in resting
                if _bank(each, isa) == _bank(operand, isa) and busy.isdisjoint(each.cells)
            )
            if to_come[operand.cells] and (chosen := next(free, None)):
                moved[operand.cells] = chosen
                resting.sort(key=lambda each: not cells([each]).isdisjoint(chosen.cells))
        yield _with_registers(instruction, moved, isa)


def _bank(operand: Operand, isa: str) -> str:
    return operand.cells[0][0] if isa == "a64" else operand.name.replace("lr", "r")[0]


def _pinned(block: Sequence[Instruction]) -> set[str]:
    """Cells for which not every register would do: in lists and pairs, by lane, or in halves."""
    pinned = {"sp"}
    shapes: dict[str, tuple[str, ...]] = {}
    for each in block:
        in_a_row = "{" in each.text or {"pair", "aarch32"} <= each.tags
        for operand in each.reads + each.writes:
            by_lane = re.search(rf"\b{operand.name}(\.\w+)?\[", each.text)
            resized = any(
                shapes.setdefault(it, operand.cells) != operand.cells for it in operand.cells
            )
            if in_a_row or by_lane or resized or operand.role == "flags":
                pinned.update(operand.cells)
    return pinned


def _made_afresh(instruction: Instruction, pinned: set[str]) -> list[Operand]:
    """A register that is updated in place goes on holding the same value, as far as names go."""
    kept = pinned | cells(instruction.reads)
    return [each for each in instruction.writes if kept.isdisjoint(each.cells)]


def _with_registers(
    instruction: Instruction, moved: dict[tuple[str, ...], Operand], isa: str
) -> Instruction:
    def substitute(operand: Operand) -> Operand:
        if (new := moved.get(operand.cells)) is None:
            return operand
        name = operand.name[0] + new.name[1:] if isa == "a64" else new.name  # w3 stays a w
        names[operand.name] = name
        return operand._replace(name=name, cells=new.cells)

    names: dict[str, str] = {}
    reads, writes = (tuple(map(substitute, it)) for it in (instruction.reads, instruction.writes))
    mnemonic, space, operands = instruction.text.partition(" ")
    operands = re.sub(r"\w+", lambda word: names.get(word[0], word[0]), operands)
    return replace(instruction, text=mnemonic + space + operands, reads=reads, writes=writes)
