"""Operations in the field of a named curve. The oracle is Python's own arithmetic.

A kernel may leave any number that is congruent to the result. It is reported fully reduced.
"""

from abc import abstractmethod
from collections.abc import Mapping
from math import prod
from random import Random

from cyclelab.catalogue.operation import Named, Values, integer_below, integers
from cyclelab.catalogue.prime_domains import PRIME_CURVES


class InAField(Named):
    """Every output is one element of the field, unless a subclass says otherwise."""

    def __init__(self, size: int, name: str, macros: Mapping[str, int | str]) -> None:
        super().__init__(size, name, macros)
        self.domain = PRIME_CURVES[name]
        self.p = self.domain.curve.p

    def length(self, name: str) -> int:
        return self.size

    @abstractmethod
    def results(self, operands: Values) -> Mapping[str, int]:
        """The outputs, fully reduced."""

    def expected(self, operands: Values, got: Values) -> Values:
        reduced = self.reported(got)
        return {
            name: got[name] if reduced[name] == right else right
            for name, right in self.results(operands).items()
        }

    def reported(self, got: Values) -> Values:
        return {name: integers(got, name)[0] % self.p for name in got}


class _Arithmetic(InAField):
    inputs: tuple[str, ...] = ("a", "b")

    def operands(self, given: Values, random: Random) -> Values:
        return {name: integer_below(self.p, name, "p", given, random) for name in self.inputs}


class Add(_Arithmetic):
    def results(self, operands: Values) -> Mapping[str, int]:
        return {"r": sum(integers(operands, "a", "b")) % self.p}


class Subtract(_Arithmetic):
    def results(self, operands: Values) -> Mapping[str, int]:
        a, b = integers(operands, "a", "b")
        return {"r": (a - b) % self.p}


class Multiply(_Arithmetic):
    def results(self, operands: Values) -> Mapping[str, int]:
        return {"r": prod(integers(operands, "a", "b")) % self.p}


class Square(_Arithmetic):
    inputs = ("a",)

    def results(self, operands: Values) -> Mapping[str, int]:
        return {"r": prod(integers(operands, "a", "a")) % self.p}


class Invert(_Arithmetic):
    """r = 1/a, and 0 for 0."""

    inputs = ("a",)

    def results(self, operands: Values) -> Mapping[str, int]:
        (a,) = integers(operands, "a")
        return {"r": pow(a, -1, self.p) if a else 0}


OPERATIONS: dict[str, type[InAField]] = {
    "fadd": Add,
    "fsub": Subtract,
    "fmul": Multiply,
    "fsqr": Square,
    "finv": Invert,
}
