"""Elliptic curves over a prime field, by the affine formulas of the textbooks.

>>> toy = Weierstrass(p=31, b=1)
>>> [toy.multiply(k, (0, 1)) for k in range(4)]
[(0, 0), (0, 1), (10, 14), (23, 28)]

This is the oracle of the kernels, which use projective formulas, windows and combs. It works on
whole numbers, so it takes no `Machine`.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

__all__ = ["Edwards", "Group", "Montgomery", "Point", "Weierstrass"]

Point = tuple[int, int]


class Group(ABC):
    """The points of a curve over any field."""

    neutral: ClassVar[Point]

    @abstractmethod
    def contains(self, point: Point) -> bool: ...

    @abstractmethod
    def negate(self, point: Point) -> Point: ...

    @abstractmethod
    def add(self, first: Point, second: Point) -> Point: ...

    def multiply(self, k: int, point: Point) -> Point:
        """k times the point, for k from 0 up, by doubling and adding."""
        total = self.neutral
        for bit in f"{k:b}":
            total = self.add(total, total)
            if bit == "1":
                total = self.add(total, point)
        return total


@dataclass(frozen=True)
class _PrimeCurve(Group):
    p: int

    def _divide(self, above: int, below: int) -> int:
        return above * pow(below, -1, self.p) % self.p


@dataclass(frozen=True)
class Weierstrass(_PrimeCurve):
    """y^2 = x^3 - 3x + b. The point at infinity is written (0, 0), which is not on the curve."""

    b: int
    neutral = (0, 0)

    def contains(self, point: Point) -> bool:
        x, y = point
        return (x**3 - 3 * x + self.b - y**2) % self.p == 0

    def negate(self, point: Point) -> Point:
        return point[0], -point[1] % self.p

    def add(self, first: Point, second: Point) -> Point:
        if self.neutral in (first, second):
            return second if first == self.neutral else first
        if first == self.negate(second):
            return self.neutral
        (x1, y1), (x2, y2) = first, second
        rise, run = (3 * x1**2 - 3, 2 * y1) if first == second else (y2 - y1, x2 - x1)
        slope = self._divide(rise, run)
        x = (slope**2 - x1 - x2) % self.p
        return x, (slope * (x1 - x) - y1) % self.p


@dataclass(frozen=True)
class Edwards(_PrimeCurve):
    """a*x^2 + y^2 = 1 + d*x^2*y^2. If a is a square and d is none, one formula adds any points."""

    a: int
    d: int
    neutral = (0, 1)

    def contains(self, point: Point) -> bool:
        x, y = point
        return (self.a * x**2 + y**2 - 1 - self.d * (x * y) ** 2) % self.p == 0

    def negate(self, point: Point) -> Point:
        return -point[0] % self.p, point[1]

    def add(self, first: Point, second: Point) -> Point:
        (x1, y1), (x2, y2) = first, second
        mixed = self.d * x1 * x2 * y1 * y2
        return (
            self._divide(x1 * y2 + y1 * x2, 1 + mixed),
            self._divide(y1 * y2 - self.a * x1 * x2, 1 - mixed),
        )


@dataclass(frozen=True)
class Montgomery(_PrimeCurve):
    """b*v^2 = u^3 + a*u^2 + u. The point at infinity is written (0, 1), which is not on it."""

    a: int
    b: int = 1
    neutral = (0, 1)

    def contains(self, point: Point) -> bool:
        u, v = point
        return (self.right_side(u) - self.b * v**2) % self.p == 0

    def negate(self, point: Point) -> Point:
        return point if point == self.neutral else (point[0], -point[1] % self.p)

    def add(self, first: Point, second: Point) -> Point:
        if self.neutral in (first, second):
            return second if first == self.neutral else first
        if first == self.negate(second):
            return self.neutral
        (u1, v1), (u2, v2) = first, second
        tangent = 3 * u1**2 + 2 * self.a * u1 + 1, 2 * self.b * v1
        slope = self._divide(*(tangent if first == second else (v2 - v1, u2 - u1)))
        u = (self.b * slope**2 - self.a - u1 - u2) % self.p
        return u, (slope * (u1 - u) - v1) % self.p

    def right_side(self, u: int) -> int:
        return (u**3 + self.a * u**2 + u) % self.p

    def multiply_u(self, k: int, u: int) -> int:
        """The u of k times a point with this u, or 0 for the point at infinity.

        No formula for u depends on b. So choose the b that makes v = 1, and no root is needed.
        """
        b = self.right_side(u)
        curve, v = (Montgomery(self.p, self.a, b), 1) if b else (self, 0)
        return curve.multiply(k, (u, v))[0]
