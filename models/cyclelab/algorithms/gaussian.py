"""Knuth-Yao sampling from a discrete Gaussian, in which x has a chance proportional to
exp(-pi * x**2 / s**2). The standard deviation is about s/sqrt(2*pi).

The chances of the magnitudes 0, 1, 2 ... are written as binary fractions, one to a row. Column c is
level c + 1 of a binary tree, with a leaf for each of its ones. A walk goes down the tree by random
bits until it meets a leaf, and so ends in a row with exactly that row's chance.

>>> matrix = gaussian_matrix("4", rows=4, columns=5)
>>> [f"{row:05b}" for row in matrix.rows]
['01000', '01101', '00111', '00010']
>>> matrix.walk([0, 0]), matrix.walk([0, 1]), matrix.walk([1, 0])
(Walk(row=1, steps=2, d=0), Walk(row=0, steps=2, d=1), Walk(row=None, steps=2, d=0))

This is Algorithm 29 of "Compact Implementations of Public Key Cryptography".
"""

from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal, localcontext
from functools import cache, cached_property
from typing import NamedTuple

__all__ = ["Matrix", "Walk", "bits_of", "gaussian_matrix", "samples"]

_PI = Decimal("3.14159265358979323846264338327950288419716939937510582097494459")
_DIGITS = 60
_MOST_COLUMNS = 160  # well within those digits


class Walk(NamedTuple):
    row: int | None  # None if the bits or the columns ran out first
    steps: int
    d: int  # which of its last level's leaves it met, or else which inner node


@dataclass(frozen=True)
class Matrix:
    """Row k is the chance of a magnitude of k, in units of 2**-columns."""

    rows: tuple[int, ...]
    columns: int

    @cached_property
    def leaves(self) -> list[list[int]]:
        """For each column, the rows that have a one in it, the highest first."""
        downwards = range(len(self.rows))[::-1]
        places = range(self.columns)[::-1]
        return [[k for k in downwards if self.rows[k] >> place & 1] for place in places]

    def walk(self, bits: Iterable[int]) -> Walk:
        """The nodes of a level are numbered from 0, its leaves first."""
        d = steps = 0
        for leaves, bit in zip(self.leaves, bits, strict=False):
            d, steps = 2 * d + bit, steps + 1
            if d < len(leaves):
                return Walk(leaves[d], steps, d)
            d -= len(leaves)
        return Walk(None, steps, d)


@cache
def gaussian_matrix(s: str, rows: int, columns: int) -> Matrix:
    """The Gaussian without the tail beyond `rows`, rounded down. `s` is text, and so is exact."""
    if rows < 2 or not 1 <= columns <= _MOST_COLUMNS:
        raise ValueError(f"a matrix needs 2 rows or more, and 1 to {_MOST_COLUMNS} columns")
    with localcontext(prec=_DIGITS):
        weights = [(2 if k else 1) * (-_PI * k * k / Decimal(s) ** 2).exp() for k in range(rows)]
        total = sum(weights)
        return Matrix(tuple(int(each / total * 2**columns) for each in weights), columns)


def bits_of(data: Iterable[int]) -> Iterable[int]:
    """Each byte from its lowest bit up. A byte is taken only when its first bit is wanted."""
    return (byte >> place & 1 for byte in data for place in range(8))


def samples(matrix: Matrix, random: Iterable[int], count: int) -> list[int]:
    """Signed samples, as the kernels draw them: `count` sign bits, then walks from fresh bytes.

    >>> samples(gaussian_matrix("4", 4, 5), [0b010, 0b00, 0b00, 0b10], 3)
    [1, -1, 0]
    """
    data = iter(random)
    signs = [bit for _, bit in zip(range(count), bits_of(data), strict=False)]
    walks = [matrix.walk(bits_of(data)) for _ in range(count)]
    if any(walk.row is None and walk.steps < matrix.columns for walk in walks):
        raise ValueError("the random bytes end before the walks do")
    magnitudes = [walk.row or 0 for walk in walks]
    return [-each if sign else each for each, sign in zip(magnitudes, signs, strict=True)]
