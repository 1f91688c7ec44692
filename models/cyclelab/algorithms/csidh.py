"""CSIDH as it is defined: one isogeny at a time, on Python's integers.

The prime is p = 4*l1*...*ln - 1. A curve y^2 = x^3 + a*x^2 + x is named by its coefficient a, and
those with p + 1 points are the public keys. Each of them has one subgroup of order l, for each l.
The isogeny with that kernel leads to another such curve, and the steps can be taken in any order:

>>> step(step(0, 3, TOY), 5, TOY), step(step(0, 5, TOY), 3, TOY), act([1, 1, 0], 0, TOY)
(390, 390, 390)

This is the oracle of the kernels. It has other formulas than theirs for an isogeny, and maps no
points. It works on whole numbers, so it takes no `Machine`.
"""

from collections.abc import Sequence
from itertools import count
from math import isqrt, prod

__all__ = [
    "DEGREE_BOUND",
    "P512",
    "TOY",
    "act",
    "degrees",
    "is_public_key",
    "multiply",
    "step",
    "subgroup",
]

DEGREE_BOUND = 1000  # every degree is below it
_ODD_PRIMES = [n for n in range(3, DEGREE_BOUND) if all(n % d for d in range(2, isqrt(n) + 1))]

TOY = 4 * 3 * 5 * 7 - 1
P512 = 4 * prod(_ODD_PRIMES[:73]) * 587 - 1


def degrees(p: int) -> list[int]:
    """The small odd primes that divide p + 1.

    >>> degrees(TOY), len(degrees(P512))
    ([3, 5, 7], 74)
    """
    return [each for each in _ODD_PRIMES if (p + 1) % each == 0]


def _is_on_curve(x: int, a: int, p: int) -> bool:
    """Whether x has a y other than 0. If it has none at all, it belongs to the twist."""
    return pow(x**3 + a * x**2 + x, (p - 1) // 2, p) == 1


def multiply(k: int, x: int | None, a: int, p: int) -> int | None:
    """The x of k times the point with this x, by Montgomery's ladder. None is infinity.

    >>> [multiply(k, 178, 0, TOY) for k in range(1, 5)]
    [178, 178, None, 178]
    """
    if not x:  # infinity, or the point (0, 0) of order 2
        return x if k % 2 else None
    x0, z0, x1, z1 = 1, 0, x, 1  # the fractions for n and n + 1 times the point

    def double(x: int, z: int) -> tuple[int, int]:
        xx, xz, zz = x * x % p, x * z % p, z * z % p
        return (xx - zz) ** 2 % p, 4 * xz * (xx + a * xz + zz) % p

    for bit in f"{k:b}":
        between = (x0 * x1 - z0 * z1) ** 2 % p, x * (x0 * z1 - x1 * z0) ** 2 % p
        x0, z0, x1, z1 = (*between, *double(x1, z1)) if bit == "1" else (*double(x0, z0), *between)
    return x0 * pow(z0, -1, p) % p if z0 else None


def subgroup(a: int, degree: int, p: int) -> list[int]:
    """The x of each pair of opposite points of order `degree`, on a curve with p + 1 points.

    >>> sorted(subgroup(0, 5, TOY))
    [185, 349]
    """
    points = (x for x in count(1) if _is_on_curve(x, a, p))
    generator = next(filter(None, (multiply((p + 1) // degree, x, a, p) for x in points)))
    return [x for k in range(1, degree // 2 + 1) if (x := multiply(k, generator, a, p))]


def step(a: int, degree: int, p: int) -> int:
    """The curve at the other end of the isogeny of this degree."""
    xs = subgroup(a, degree, p)
    product, total = 1, 0
    for x in xs:
        product, total = product * x % p, total + x - pow(x, -1, p)
    return product**2 * (a - 6 * total) % p


def act(key: Sequence[int], a: int, p: int) -> int:
    """Take key[i] steps of each degree. A step back is a step forward on the twist, which is -a.

    >>> act([-1, -1, 0], 390, TOY)
    0
    """
    for exponent, degree in zip(key, degrees(p), strict=True):
        for _ in range(abs(exponent)):
            a = step(a, degree, p) if exponent > 0 else -step(-a, degree, p) % p
    return a


def is_public_key(a: int, p: int) -> bool:
    """Whether a is below p and names a curve with p + 1 points. p must be at least `TOY`.

    The number of points is within 2*sqrt(p) of p + 1. So it is p + 1 if that is a multiple of some
    point's order, and the order is above 4*sqrt(p).

    >>> [a for a in range(30) if is_public_key(a, TOY)]
    [0, 6, 9, 15, 29]
    """
    if not 0 <= a < p or a in (2, p - 2):
        return False
    x = p // 2
    while multiply(p + 1, x, a, p) is None:
        if _order(multiply(4, x, a, p), degrees(p), a, p) ** 2 > 16 * p:
            return True
        x = (x + 1) % p
    return False


def _order(x: int | None, primes: list[int], a: int, p: int) -> int:
    """The order of a point, given that it divides the product of `primes`."""
    if x is None or len(primes) == 1:
        return 1 if x is None else primes[0]
    left, right = primes[::2], primes[1::2]
    return prod(
        _order(multiply(prod(others), x, a, p), kept, a, p)
        for kept, others in [(left, right), (right, left)]
    )
