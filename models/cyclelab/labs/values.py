"""An argument as Python sees it, as memory holds it, and as feedback shows it."""

import ast
import operator
from collections.abc import Iterable
from typing import Any

from cyclelab.labs.model import Parameter, Sizes

_SHORT_LIST, _EXCERPT = 32, 8  # elements
_OPERATORS = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.FloorDiv: operator.floordiv,
}


def evaluate(formula: str, sizes: Sizes) -> int:
    """
    >>> evaluate("2 * n + 1", {"n": 4})
    9
    """

    def value(node: ast.expr) -> int:
        match node:
            case ast.Constant(int(number)):
                return number
            case ast.Name(name) if name in sizes:
                return sizes[name]
            case ast.BinOp(left, sign, right) if type(sign) in _OPERATORS:
                return int(_OPERATORS[type(sign)](value(left), value(right)))
        raise ValueError

    try:
        return value(ast.parse(formula.strip(), mode="eval").body)
    except (ValueError, SyntaxError, ZeroDivisionError, RecursionError):
        raise ValueError(f"{formula} is no formula of the sizes, with + - * and //") from None


def elements(parameter: Parameter, sizes: Sizes) -> int:
    return 1 if parameter.count is None else evaluate(parameter.count, sizes)


def size_in_bytes(parameter: Parameter, sizes: Sizes) -> int:
    return elements(parameter, sizes) * parameter.bits // 8


def encode(parameter: Parameter, value: Any, sizes: Sizes) -> bytes:
    """The ValueError says why the value does not suit the parameter.

    >>> encode(Parameter("a", "i16", count="2"), [1, -1], {}).hex()
    '0100ffff'
    """
    count, name = elements(parameter, sizes), parameter.name
    if parameter.count is None or parameter.is_number:
        numbers, width = [value], size_in_bytes(parameter, sizes)
    else:
        numbers, width = list(value) if isinstance(value, Iterable) else [], parameter.bits // 8
        if len(numbers) != count or not isinstance(value, Iterable):
            raise ValueError(f"{name} must be a list of {count} integers")
    try:
        signed = parameter.is_signed
        return b"".join(operator.index(n).to_bytes(width, "little", signed=signed) for n in numbers)
    except TypeError:
        raise ValueError(f"{name} takes only integers") from None
    except OverflowError:
        kind = "signed" if parameter.is_signed else "unsigned"
        raise ValueError(f"{name} does not fit in {8 * width} {kind} bits") from None


def decode(parameter: Parameter, data: bytes) -> int | list[int]:
    signed, width = parameter.is_signed, parameter.bits // 8
    if parameter.count is None or parameter.is_number:
        return int.from_bytes(data, "little", signed=signed)
    pieces = (data[at : at + width] for at in range(0, len(data), width))
    return [int.from_bytes(each, "little", signed=signed) for each in pieces]


def show(parameter: Parameter, data: bytes, around: int = 0) -> str:
    """A value. Of a long list, only the elements near the one numbered `around`.

    >>> show(Parameter("a", "u8", count="2", is_number=True), bytes([1, 2]))
    '0x0201'
    >>> show(Parameter("a", "u16", count="99"), bytes(198), around=97)
    '[96] to [98]: 0, 0, 0'
    """
    value = decode(parameter, data)
    if isinstance(value, int):
        return str(value) if parameter.is_signed else f"0x{data[::-1].hex()}"
    if parameter.type == "u8" and len(value) <= _SHORT_LIST:
        return data.hex(" ") or "empty"
    if len(value) <= _SHORT_LIST:
        return ", ".join(map(str, value)) or "empty"
    start = around - around % _EXCERPT if around < len(value) else 0
    part = value[start : start + _EXCERPT]
    return f"[{start}] to [{start + len(part) - 1}]: {', '.join(map(str, part))}"


def prototype(name: str, parameters: Iterable[Parameter], returns: Parameter | None) -> str:
    """Students copy it, so it must compile: C knows no size before it is declared.

    >>> prototype("f", [Parameter("a", "u8", count="n // 2"), Parameter("n", "u32")], None)
    'void f(const uint8_t a[/* n / 2 */], uint32_t n);'
    """

    def c_type(each: Parameter) -> str:
        return f"{'int' if each.is_signed else 'uint'}{each.bits}_t"

    def declared(each: Parameter) -> str:
        if each.count is None:
            return f"{c_type(each)} {each.name}"
        length = each.count.replace("//", "/")
        length = length if length.isdigit() else f"/* {length} */"
        return f"{'const ' * (each.role == 'in')}{c_type(each)} {each.name}[{length}]"

    listed = ", ".join(map(declared, parameters)) or "void"
    return f"{c_type(returns) if returns else 'void'} {name}({listed});"
