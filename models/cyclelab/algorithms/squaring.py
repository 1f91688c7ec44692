"""Squaring by three half-size products of cascade operand scanning.

With a = L + W*H, the square is L*L + W * 2*L*H + W**2 * H*H. Double operand scanning (DOS) doubles
H first, so that one set of columns runs through all three products. Lazy doubling doubles L*H
afterwards, and must keep it apart until then. The products are the same; the carries are not:

>>> a = 3**320
>>> for square in (sqr_dos, sqr_lazy):
...     machine = Machine(width=32)
...     r = machine.join(square(machine, machine.split(a, 16)))
...     print(r == a * a, machine.counts()["mul"], machine.counts("carry")["add"])
True 192 8
True 192 24

Algorithm numbers are those of "Compact Implementations of Public Key Cryptography".
"""

from cyclelab.algorithms.cos import lane_add, propagate, rows
from cyclelab.algorithms.limbs import Limbs, Machine, add

__all__ = ["sqr_dos", "sqr_lazy"]


def sqr_dos(machine: Machine, a: Limbs) -> Limbs:
    """Return a*a by double operand scanning (Algorithm 5).

    2*H = D + W*top has one bit too many. That bit adds top*L, whose word i belongs just above
    the row of L[i]*D, where a cascade has room for it.

    >>> sqr_dos(Machine(width=4), [0xF, 0xF])  # 0xFE01
    [1, 0, 14, 15]
    """
    low, high = _halves(a)
    first, columns = rows(machine, [0] * len(low), low, low, names="LL")  # step 1
    with machine.phase("double"):
        doubled, top = add(machine, high, high)  # step 2
        mask = top * (machine.radix - 1)
        masked = [
            machine.record("and", (x, mask), x & mask, f"top*L[{i}]") for i, x in enumerate(low)
        ]
    second, columns = rows(machine, columns, doubled, low, masked, names="DL")  # steps 3 and 4
    third, columns = rows(machine, columns, high, high, names="HH")  # step 5
    fourth, _ = propagate(machine, columns)  # no carry is left: the square fits
    return first + second + third + fourth


def sqr_lazy(machine: Machine, a: Limbs) -> Limbs:
    """Return a*a, doubling the middle product M = L*H after it is computed.

    >>> sqr_lazy(Machine(width=4), [0xF, 0xF])
    [1, 0, 14, 15]
    """
    low, high = _halves(a)
    zeros = [0] * len(low)
    first, parked = rows(machine, zeros, low, low, names="LL")
    middle, columns = rows(machine, zeros, low, high, names="LH")
    with machine.phase("double"):
        parked = [
            lane_add(machine, column, 2 * middle[i], f"2*M[{i}]") for i, column in enumerate(parked)
        ]
        columns = [lane_add(machine, c, c, f"2*c[{j}]") for j, c in enumerate(columns)]
    second, carry = propagate(machine, parked)

    # A doubled column reaches 4*(radix - 1), and would overflow with a product on top. Passing
    # each high word up once leaves at most radix + 2, which is small enough if radix >= 4.
    highs = [carry] + [column // machine.radix for column in columns]
    with machine.phase("carry"):
        columns = [
            lane_add(machine, column % machine.radix, highs[j], f"low(c[{j}]) + high(c[{j - 1}])")
            for j, column in enumerate(columns)
        ]
    third, columns = rows(machine, columns, high, high, [highs[-1], *zeros[1:]], names="HH")
    fourth, _ = propagate(machine, columns)  # no carry is left: the square fits
    return first + second + third + fourth


def _halves(a: Limbs) -> tuple[Limbs, Limbs]:
    if not a or len(a) % 2:
        raise ValueError(f"cannot halve an operand of {len(a)} limbs")
    return a[: len(a) // 2], a[len(a) // 2 :]
