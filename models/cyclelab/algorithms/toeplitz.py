"""Multiplication modulo a Mersenne prime, as a Toeplitz matrix times a vector.

If n limbs hold one bit more than p = 2^k - 1 has, what passes the last limb is worth 2 at the
first. Column i of x*y is then the sum of t[i - j]*y[j], and t is constant along each diagonal:

>>> from cyclelab.algorithms.limbs import Machine
>>> machine, p = Machine(width=6), 2**17 - 1
>>> x, y = machine.split(100_000, 3), machine.split(54_321, 3)
>>> machine.join(three_way(machine, diagonals(x), y)) % p == 100_000 * 54_321 % p
True
>>> machine.counts()
Counter({'add': 8, 'mul': 6, 'wide add': 6})

Limbs and columns are Python's integers, so they may be negative and cannot overflow.
"""

from collections.abc import Callable, Mapping

from cyclelab.algorithms.limbs import Limbs, Machine

__all__ = ["Diagonals", "Method", "diagonals", "schoolbook", "three_way"]

Diagonals = Mapping[int, int]  # 0 is the main one, 1 is below it, and -1 above
Method = Callable[[Machine, Diagonals, Limbs], Limbs]


def diagonals(x: Limbs) -> Diagonals:
    return {m: x[m] if m >= 0 else 2 * x[m] for m in range(1 - len(x), len(x))}


def schoolbook(machine: Machine, t: Diagonals, y: Limbs) -> Limbs:
    columns = []
    for i in range(len(y)):
        total, *others = ([machine.mul(t[i - j], y_j)] for j, y_j in enumerate(y))
        for product in others:
            total = _combine(machine, "wide add", total, product)
        columns += total
    return columns


def three_way(machine: Machine, t: Diagonals, y: Limbs, inner: Method = schoolbook) -> Limbs:
    """Six products of a third of the size, in place of nine. `inner` makes those."""
    h = len(y) // 3
    y0, y1, y2 = y[:h], y[h : 2 * h], y[2 * h :]

    def times(matrix: Diagonals, block: int, vector: Limbs) -> Limbs:
        return inner(machine, {m: matrix[block * h + m] for m in range(1 - h, h)}, vector)

    # Each of these three serves two blocks of the result, with opposite signs.
    first_last = times(t, 0, _combine(machine, "add", y0, y2, sign=-1))
    first_middle = times(t, -1, _combine(machine, "add", y1, y2, sign=-1))
    middle_last = times(t, 1, _combine(machine, "add", y0, y1, sign=-1))

    sums = _sums_of_three(machine, t, h)
    columns = []
    for total, terms in [
        (times(sums, -1, y2), [(first_last, 1), (first_middle, 1)]),
        (times(sums, 0, y1), [(middle_last, 1), (first_middle, -1)]),
        (times(sums, 1, y0), [(first_last, -1), (middle_last, -1)]),
    ]:
        (one, one_sign), (other, other_sign) = terms
        partial = _combine(machine, "wide add", total, one, one_sign)
        columns += _combine(machine, "wide add", partial, other, other_sign)
    return columns


def _sums_of_three(machine: Machine, t: Diagonals, h: int) -> Diagonals:
    """t[m - h] + t[m] + t[m + h]. Sums that are h apart share one of their two additions."""

    def add(a: int, b: int) -> int:
        return machine.record("add", (a, b), a + b)

    sums = {}
    for m in range(1 - 2 * h, 2 * h):
        if m not in sums:
            shared = add(t[m], t[m + h])
            sums[m] = add(t[m - h], shared)
            if m < h:
                sums[m + h] = add(shared, t[m + 2 * h])
    return sums


def _combine(machine: Machine, kind: str, a: Limbs, b: Limbs, sign: int = 1) -> Limbs:
    return [machine.record(kind, (x, sign * y), x + sign * y) for x, y in zip(a, b, strict=True)]
