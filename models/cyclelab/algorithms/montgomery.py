"""Montgomery reduction, by product scanning alone and with help from Karatsuba.

For an odd m of n limbs and R = radix**n, the reduction adds to t the multiple q*m that clears its
low n limbs, and drops them. That divides by R modulo m without a division:

    q = -t/m mod R,   z = (t + q*m)/R

Product scanning takes n*n + n word multiplications; the hybrid takes 7*n*n/8 + n.

>>> t, m, R = 3**600, 2**512 - 569, 2**512
>>> for reduce in (redc_rps, redc_hybrid):
...     machine = Machine(width=8)
...     r = machine.join(reduce(machine, machine.split(t, 128), machine.split(m, 64)))
...     print(r * R % m == t % m, machine.counts()["mul"])
True 4160
True 3648

Algorithm numbers are those of "Compact Implementations of Public Key Cryptography".
"""

from typing import NamedTuple

from cyclelab.algorithms.karatsuba import karatsuba
from cyclelab.algorithms.limbs import Limbs, Machine, add, subtract

__all__ = [
    "SubReduction",
    "final_subtraction",
    "negated_inverse",
    "redc_hybrid",
    "redc_rps",
    "sub_reduction",
]


class SubReduction(NamedTuple):
    """The outcome of `sub_reduction`: t + q*m = (carry*R + z)*R."""

    carry: int
    z: Limbs
    q: Limbs


def negated_inverse(m: int, radix: int) -> int:
    """Return m' = -1/m mod radix. It depends only on the modulus, so it is not counted.

    >>> negated_inverse(13, 16)  # 13 * 11 = -1 mod 16
    11
    """
    if m % 2 == 0:
        raise ValueError("Montgomery reduction needs an odd modulus")
    return -pow(m, -1, radix) % radix


def sub_reduction(machine: Machine, t: Limbs, m: Limbs) -> SubReduction:
    """Compute q and (t + q*m)/R by product scanning, with no final subtraction (Algorithm 2).

    Each of the first n columns ends by choosing the limb of q that makes it zero. The other n
    columns are the result. Within a column, q is read upwards and m downwards.

    >>> sub_reduction(Machine(width=4), t=[0x7, 0x9], m=[0xD])  # 0x97 + 13*13 = 0x140
    SubReduction(carry=1, z=[4], q=[13])
    """
    n = len(m)
    _check_lengths(t, m)
    m_prime = negated_inverse(m[0], machine.radix)
    q: Limbs = []
    z: Limbs = []
    column = 0
    with machine.phase("scanning"):
        for k in range(2 * n):
            column = machine.record("add", (column, t[k]), column + t[k], f"t[{k}]")
            for j in range(max(0, k - n + 1), min(k, n)):
                column = machine.mul(q[j], m[k - j], column, f"q[{j}]*m[{k - j}]")
            if k < n:
                low = column % machine.radix
                q.append(machine.mul(low, m_prime, label=f"choose q[{k}]") % machine.radix)
                column = machine.mul(q[k], m[0], column, f"q[{k}]*m[0]")
            else:
                z.append(column % machine.radix)
            column //= machine.radix
    return SubReduction(column, z, q)


def final_subtraction(machine: Machine, carry: int, z: Limbs, m: Limbs) -> Limbs:
    """Bring carry*R + z, which is below R + m, below R: subtract m masked by the carry.

    Nothing is compared, so the steps never depend on z, and the result may still exceed m.

    >>> final_subtraction(Machine(width=4), carry=1, z=[4], m=[13])  # 20 - 13
    [7]
    """
    mask = carry * (machine.radix - 1)
    with machine.phase("final subtraction"):
        masked = [machine.record("and", (x, mask), x & mask, f"m[{i}]") for i, x in enumerate(m)]
        r, _ = subtract(machine, z, masked)  # the borrow cancels the carry
    return r


def redc_rps(machine: Machine, t: Limbs, m: Limbs) -> Limbs:
    """Return a number below R that is congruent to t/R mod m, for t < m*R (Algorithm 1).

    Reverse product scanning (RPS) is this order of columns. The AVR kernel treats four bytes as
    one limb, and finds the limbs of q a byte at a time.

    >>> redc_rps(Machine(width=4), t=[0x7, 0x9], m=[0xD])  # 7 * 16 = 0x97 mod 13
    [7]
    """
    _check_range(machine, t, m)
    carry, z, _ = sub_reduction(machine, t, m)
    return final_subtraction(machine, carry, z, m)


def redc_hybrid(machine: Machine, t: Limbs, m: Limbs, levels: int = 1) -> Limbs:
    """Return the same as `redc_rps`, with half of q*m done by Karatsuba (Algorithm 3).

    Karatsuba needs both factors in advance, but q only appears as the reduction goes. So split
    m = m_low + W*m_high. Half of q depends on m_low alone, and once that half is known, its
    product with m_high is an ordinary multiplication. Two such rounds each divide by W.

    m needs a multiple of 2**(levels + 1) limbs, for `levels` levels of Karatsuba. To make the
    rounds alike, the carry of the first z is added in step 3; the paper holds it until step 7.

    >>> machine = Machine(width=4)
    >>> t, m = machine.split(0x12345678, 8), machine.split(0xFFF1, 4)
    >>> machine.join(redc_hybrid(machine, t, m)) == 0x12345678 * pow(16**4, -1, 0xFFF1) % 0xFFF1
    True
    >>> machine.counts("scanning")["mul"], machine.counts("karatsuba")["mul"]
    (12, 6)
    """
    _check_range(machine, t, m)
    n, half = len(m), len(m) // 2
    if n % 2:
        raise ValueError(f"cannot halve a modulus of {n} limbs")
    m_low, m_high = m[:half], m[half:]

    u, carry = t[:n], 0
    for quarter in (t[n : n + half], t[n + half :]):
        z_carry, z, q = sub_reduction(machine, u, m_low)  # steps 1 and 4
        with machine.phase("karatsuba"):
            k = karatsuba(machine, q, m_high, levels)  # steps 2 and 6
        with machine.phase("accumulate"):  # steps 3, and 5, 7 and 8
            u_low, low_carry = add(machine, k[:half], z)
            u_high, carry = add(machine, k[half:], quarter, low_carry + z_carry + carry)
            u = u_low + u_high
    return final_subtraction(machine, carry, u, m)  # step 9


def _check_lengths(t: Limbs, m: Limbs) -> None:
    if not m or len(t) != 2 * len(m):
        raise ValueError(f"t needs twice as many limbs as m, not {len(t)} and {len(m)}")


def _check_range(machine: Machine, t: Limbs, m: Limbs) -> None:
    _check_lengths(t, m)
    if machine.join(t[len(m) :]) >= machine.join(m):
        raise ValueError("t must be below m*R")
