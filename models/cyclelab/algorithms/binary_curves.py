"""Elliptic curves over GF(2^m), by the affine formulas of the textbooks.

>>> toy = BinaryCurve(BinaryField(0b100101), a=0, b=1)
>>> [toy.multiply(k, (1, 0)) for k in range(5)]
[(0, 0), (1, 0), (0, 1), (1, 1), (0, 0)]
"""

from dataclasses import dataclass

from cyclelab.algorithms.curves import Group, Point
from cyclelab.algorithms.polynomials import BinaryField

__all__ = ["BinaryCurve"]


@dataclass(frozen=True)
class BinaryCurve(Group):
    """y^2 + xy = x^3 + a*x^2 + b. The point at infinity is written (0, 0), which is not on it."""

    field: BinaryField
    a: int
    b: int
    neutral = (0, 0)

    def contains(self, point: Point) -> bool:
        (x, y), field = point, self.field
        return field.multiply(y ^ x, y) == field.multiply(x ^ self.a, field.square(x)) ^ self.b

    def negate(self, point: Point) -> Point:
        return point[0], point[0] ^ point[1]

    def add(self, first: Point, second: Point) -> Point:
        if self.neutral in (first, second):
            return second if first == self.neutral else first
        if first == self.negate(second):
            return self.neutral
        (x1, y1), (x2, y2), field = first, second, self.field
        slope = x1 ^ field.divide(y1, x1) if first == second else field.divide(y1 ^ y2, x1 ^ x2)
        x = field.square(slope) ^ slope ^ x1 ^ x2 ^ self.a
        return x, field.multiply(slope, x1 ^ x) ^ x ^ y1

    def frobenius(self, point: Point) -> Point:
        """If a and b are 0 or 1, this is on the curve again."""
        return self.field.square(point[0]), self.field.square(point[1])
