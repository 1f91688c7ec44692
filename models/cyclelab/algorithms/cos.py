"""Multiplication for a vector unit, which has wide lanes but no carry flag.

Cascade operand scanning (COS) adds one row a*b[i] at a time to columns of two words. Product
scanning sums one column at a time, and has to halve the words of b to keep the sum in a lane.

>>> a, b = 3**300, 5**200
>>> for multiply in (mul_cos, mul_product):
...     machine = Machine(width=32)
...     r = machine.join(multiply(machine, machine.split(a, 16), machine.split(b, 16)))
...     print(r == a * b, machine.counts()["mul"])
True 256
True 512

A step is the work of one lane; NEON does two at once. The methods are those of "Compact
Implementations of Public Key Cryptography", section 2.
"""

from cyclelab.algorithms.limbs import Limbs, Machine

__all__ = ["Columns", "lane_add", "mul_cos", "mul_product", "propagate", "row", "rows"]

Columns = list[int]
"""Sums of up to two words each, one word apart in weight, whose carries have not been passed on."""


def row(
    machine: Machine, columns: Columns, x: Limbs, y: int, incoming: int = 0, label: str = "x[{}]*y"
) -> tuple[int, Columns]:
    """Add x*y to the columns and `incoming` just above them. Return the low word and the rest.

    Columns come and go at most 2*(radix - 1). A product is at most (radix - 1)**2, so the sum is
    at most radix**2 - 1 and fits in a lane. No product or addition waits for its neighbour.

    >>> row(Machine(width=4), [30, 30], x=[15, 15], y=15, incoming=15)  # the worst case
    (15, [30, 30])
    """
    with machine.phase("product"):
        sums = [
            machine.mul(x_j, y, column, label.format(j))
            for j, (x_j, column) in enumerate(zip(x, columns, strict=True))
        ]
    lows = [each % machine.radix for each in sums] + [incoming]
    highs = [each // machine.radix for each in sums]
    with machine.phase("cascade"):
        moved = [
            lane_add(machine, high, lows[j + 1], f"high(c[{j}]) + low(c[{j + 1}])")
            for j, high in enumerate(highs)
        ]
    return lows[0], moved


def rows(
    machine: Machine,
    columns: Columns,
    x: Limbs,
    y: Limbs,
    incoming: Limbs | None = None,
    names: str = "ab",
) -> tuple[Limbs, Columns]:
    """Do a `row` for each word of y. `names` has the letters for x and y in the labels.

    >>> rows(Machine(width=4), [0, 0], x=[0xF, 0xF], y=[0xF, 0xF])  # 0xFF**2 = 0x01 + 0x100*254
    ([1, 0], [30, 14])
    """
    words = []
    for i, (y_i, above) in enumerate(zip(y, incoming or [0] * len(y), strict=True)):
        word, columns = row(machine, columns, x, y_i, above, f"{names[0]}[{{}}]*{names[1]}[{i}]")
        words.append(word)
    return words, columns


def propagate(machine: Machine, columns: Columns) -> tuple[Limbs, int]:
    """Turn columns into words and a carry out. Here each addition does wait for the last.

    >>> propagate(Machine(width=4), [30, 14])
    ([14, 15], 0)
    """
    words, carry = [], 0
    with machine.phase("carry"):
        for j, column in enumerate(columns):
            word, carry = machine.add(column, 0, carry, f"c[{j}]")
            words.append(word)
    return words, carry


def lane_add(machine: Machine, a: int, b: int, label: str = "") -> int:
    """Return a + b, as one addition in a lane that has room for its carry.

    >>> lane_add(Machine(width=4), 15, 15)
    30
    """
    return machine.record("add", (a, b), a + b, label)


def mul_cos(machine: Machine, a: Limbs, b: Limbs) -> Limbs:
    """Return a*b by cascade operand scanning.

    >>> mul_cos(Machine(width=4), [0xF, 0xF], [0xF, 0xF])  # 0xFE01
    [1, 0, 14, 15]
    """
    low, columns = rows(machine, [0] * len(a), a, b)
    high, _ = propagate(machine, columns)  # no carry is left: the product fits
    return low + high


def mul_product(machine: Machine, a: Limbs, b: Limbs) -> Limbs:
    """Return a*b by product scanning, with every product added to the one before.

    The accumulator has two lanes of two words, one for each half of b[j]. With h = sqrt(radix), a
    product is below radix*h, and a lane has room for h of them and the carry.

    >>> mul_product(Machine(width=4), [0xF, 0xF], [0xF, 0xF])
    [1, 0, 14, 15]
    """
    if machine.width % 2:
        raise ValueError(f"cannot halve a limb of {machine.width} bits")
    half = 1 << machine.width // 2
    if min(len(a), len(b)) > half:
        raise ValueError(f"a lane has room for a column of {half} products only")
    r, carry = [], 0
    for k in range(len(a) + len(b)):
        even = odd = 0
        with machine.phase("product"):
            for i in range(max(0, k - len(b) + 1), min(k + 1, len(a))):
                even = machine.mul(a[i], b[k - i] % half, even, f"a[{i}]*low(b[{k - i}])")
                odd = machine.mul(a[i], b[k - i] // half, odd, f"a[{i}]*high(b[{k - i}])")
        with machine.phase("carry"):
            even = lane_add(machine, even, carry, f"carry into column {k}")
            odd = lane_add(machine, odd, even // half, f"join the lanes of column {k}")
        r.append(even % half + odd % half * half)
        carry = odd // half
    return r
