"""What a function's file says of it: in C, or in a comment above the assembly."""

import re
from pathlib import Path

from cyclelab.files import read_text

_TYPES = {
    "void": "void",
    "u8": "char|bool|_Bool|u?int8_t|[us]8",
    "u16": "short|u?int16_t|[us]16",
    "u32": "int|unsigned|u?int32_t|[us]32",
    "word": r"long|\w+_t|[us]64",
}


def declared_return(path: Path, symbol: str) -> str | None:
    """A value for the key `returns`, or None if the file leaves doubt."""
    return _declared(read_text(path), symbol) if path.suffix in (".c", ".S", ".s") else None


def declared_arguments(path: Path, symbol: str) -> int:
    """The fewest arguments that a C function can be called with. It is 0 if there is doubt."""
    return _arguments(read_text(path), symbol) if path.suffix == ".c" else 0


def _arguments(source: str, symbol: str) -> int:
    """A parameter counts if it has a type and a name, since one word alone may be a macro.

    >>> [_arguments(f"int f({text}) {{}}", "f") for text in ("u8 *r, int n /* a, b c */", "void")]
    [2, 0]
    """
    code = re.sub(r"(?s)/\*.*?\*/|//[^\n]*", " ", source)
    definitions = re.findall(rf"\b{re.escape(symbol)}\s*\(([^()#]*)\)\s*{{", code)
    counts = [
        sum(bool(re.search(r"\w[\s*]+\w", parameter)) for parameter in each.split(","))
        for each in definitions
    ]
    return min(counts, default=0)


def _declared(source: str, symbol: str) -> str | None:
    """
    >>> [_declared(text, "f") for text in ("// void f(limb *r)", "void *f(", "uint8_t f (", "f:")]
    ['void', 'word', 'u8', None]
    """
    name = rf"{re.escape(symbol)}\s*\("
    if re.search(rf"(?m)^(?:// *)?(?:\w+ +)*\w+ *\*+ *{name}", source):
        return "word"  # a pointer
    found = [
        width
        for width, types in _TYPES.items()
        if re.search(rf"\b(?:{types})\s+(?:[A-Z_]+\s+)*{name}", source)
    ]
    return found[0] if found and (found == ["void"] or "void" not in found) else None
