"""Carry-less products, and operations in a named binary field. The oracle goes bit by bit."""

from abc import abstractmethod
from collections.abc import Mapping
from random import Random

from cyclelab.algorithms.polynomials import clmul
from cyclelab.catalogue.binary_domains import BINARY_FIELDS
from cyclelab.catalogue.binary_tables import whole_words
from cyclelab.catalogue.operation import (
    Named,
    Operation,
    Values,
    integer_within,
    integers,
)


class _OnPolynomials(Operation):
    inputs: tuple[str, ...] = ("a", "b")

    def operands(self, given: Values, random: Random) -> Values:
        return {name: integer_within(self.size, name, given, random) for name in self.inputs}

    def expected(self, operands: Values, got: Values) -> Values:
        return {"r": self.result(*integers(operands, self.inputs[0], self.inputs[-1]))}

    @abstractmethod
    def result(self, a: int, b: int) -> int:
        """If there is only one input, b is a."""


class CarrylessProduct(_OnPolynomials):
    def length(self, name: str) -> int:
        return self.size * (2 if name == "r" else 1)

    def result(self, a: int, b: int) -> int:
        return clmul(a, b)


class _InABinaryField(_OnPolynomials, Named):
    def __init__(self, size: int, name: str, macros: Mapping[str, int | str]) -> None:
        super().__init__(size, name, macros)
        self.field = BINARY_FIELDS[name].field

    def length(self, name: str) -> int:
        return whole_words(self.size)


class Add(_InABinaryField):
    def result(self, a: int, b: int) -> int:
        return a ^ b


class Multiply(_InABinaryField):
    def result(self, a: int, b: int) -> int:
        return self.field.multiply(a, b)


class Square(Multiply):
    inputs = ("a",)


class Invert(_InABinaryField):
    inputs = ("a",)

    def result(self, a: int, b: int) -> int:
        return self.field.invert(a)


OPERATIONS: dict[str, type[Operation]] = {"clmul": CarrylessProduct}
IN_A_FIELD: dict[str, type[Named]] = {"fadd": Add, "fmul": Multiply, "fsqr": Square, "finv": Invert}
