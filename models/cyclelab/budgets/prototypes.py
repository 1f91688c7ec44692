"""What a function returns, if its file says so: in C, or in a comment above the assembly."""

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
