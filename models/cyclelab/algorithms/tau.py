"""Numbers r0 + r1*tau, where tau^2 + tau + 2 = 0: the scalars of a Koblitz curve with a = 0.

On such a curve, tau acts as the Frobenius map, which squares both coordinates.

>>> power(3), norm(power(3))
((2, -1), 8)
>>> digits((7, 0))
[-1, 0, 0, 1, 0, -1]
"""

from itertools import product

__all__ = ["TAU", "Tauadic", "conjugate", "digits", "norm", "power", "residues", "times"]

Tauadic = tuple[int, int]
TAU = (0, 1)


def times(a: Tauadic, b: Tauadic) -> Tauadic:
    return a[0] * b[0] - 2 * a[1] * b[1], a[0] * b[1] + a[1] * b[0] - a[1] * b[1]


def power(n: int) -> Tauadic:
    """tau^n"""
    result = (1, 0)
    for _ in range(n):
        result = times(result, TAU)
    return result


def conjugate(a: Tauadic) -> Tauadic:
    return a[0] - a[1], -a[1]


def norm(a: Tauadic) -> int:
    """Its square size as a complex number. It has about log2 of this many digits."""
    return times(a, conjugate(a))[0]


def digits(a: Tauadic) -> list[int]:
    """In base tau, lowest first. Each is 0, 1 or -1, and of two neighbours one is 0."""
    found, (r0, r1) = [], a
    while r0 or r1:
        found.append(2 - (r0 - 2 * r1) % 4 if r0 % 2 else 0)
        half = (r0 - found[-1]) // 2
        r0, r1 = r1 - half, -half
    return found


def residues(width: int) -> list[Tauadic]:
    """For each odd u below 2^(width-1), the smallest number that equals u modulo tau^width."""
    modulus, near = 2**width, range(-width * 2, width * 2)
    root = next(t for t in range(0, modulus, 2) if (t * t + t + 2) % modulus == 0)
    return [
        min(((p, q) for p, q in product(near, near) if (p + q * root - u) % modulus == 0), key=norm)
        for u in range(1, modulus // 2, 2)
    ]
