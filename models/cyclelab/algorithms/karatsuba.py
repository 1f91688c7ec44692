"""Karatsuba's multiplication: three products of half the size, in place of four.

Product scanning takes n*n word multiplications for operands of n limbs. Each level of Karatsuba
keeps three quarters of them and pays in additions:

>>> for levels in range(3):
...     machine = Machine(width=8)
...     r = karatsuba(machine, [255] * 32, [254] * 32, levels)
...     counts = machine.counts()
...     print(levels, counts["mul"], counts["add"] + counts["sub"])
0 1024 0
1 768 176
2 576 440

A "mul" step includes adding the product to its column, so those additions are not listed.
"""

from cyclelab.algorithms.limbs import Limbs, Machine, add, subtract
from cyclelab.algorithms.scanning import product_scanning

__all__ = ["absolute_difference", "karatsuba"]


def absolute_difference(machine: Machine, a: Limbs, b: Limbs) -> tuple[Limbs, bool]:
    """Return |a - b|, and whether a - b is negative.

    The difference is negated as ~x + 1 under a mask, so the steps are the same for either sign.

    >>> absolute_difference(Machine(width=4), [3, 0], [0, 1])  # 3 - 16
    ([13, 0], True)
    """
    difference, borrow = subtract(machine, a, b)
    magnitude, _ = add(machine, _invert_if(machine, difference, borrow), [0] * len(a), borrow)
    return magnitude, bool(borrow)


def karatsuba(machine: Machine, a: Limbs, b: Limbs, levels: int = 1) -> Limbs:
    """Return a*b by `levels` levels of subtractive Karatsuba over product scanning.

    With a = a0 + W*a1 and b = b0 + W*b1, three half-size products are enough:

        L = a0*b0,   H = a1*b1,   M = (a0 - a1)*(b1 - b0),   a*b = L + W*(L + H + M) + W^2*H

    Unlike the sum of two halves, their absolute difference never needs an extra bit. The price
    is the sign of M. Both operands need the same number of limbs, a multiple of 2**levels.

    >>> machine = Machine(width=4)
    >>> hex(machine.join(karatsuba(machine, [0x2, 0x1], [0x4, 0x3])))  # 0x12 * 0x34
    '0x3a8'
    >>> machine.counts()["mul"]
    3
    """
    n = len(a)
    if levels < 0 or len(b) != n or n % 2**levels:
        raise ValueError(f"cannot halve operands of {n} and {len(b)} limbs {levels} times")
    if levels == 0:
        with machine.phase("product"):
            return product_scanning(machine, a, b)

    half = n // 2
    a0, a1, b0, b1 = a[:half], a[half:], b[:half], b[half:]
    with machine.phase("differences"):
        a_difference, a_negative = absolute_difference(machine, a0, a1)
        b_difference, b_negative = absolute_difference(machine, b1, b0)
    negative = int(a_negative != b_negative)

    low = karatsuba(machine, a0, b0, levels - 1)
    high = karatsuba(machine, a1, b1, levels - 1)
    magnitude = karatsuba(machine, a_difference, b_difference, levels - 1)

    with machine.phase("recombine"):
        # A negative M is added as ~|M| + 1 - W^2.
        middle, sum_carry = add(machine, low, high)
        middle, m_carry = add(machine, middle, _invert_if(machine, magnitude, negative), negative)
        middle_top = sum_carry + m_carry - negative  # 0 or 1: L + H + M = a0*b1 + a1*b0 < 2*W^2
        middle += machine.split(middle_top, half)
        upper, _ = add(machine, low[half:] + high, middle)  # no carry: a*b < W^4
    return low[:half] + upper


def _invert_if(machine: Machine, a: Limbs, bit: int) -> Limbs:
    mask = bit * (machine.radix - 1)
    return [machine.record("xor", (x, mask), x ^ mask, f"limb {i}") for i, x in enumerate(a)]
