"""Ali, "Faster Residue Multiplication Modulo 521-bit Mersenne Prime and Application to ECC"."""

from random import Random

from cyclelab.algorithms.limbs import Machine
from cyclelab.algorithms.toeplitz import diagonals, three_way
from cyclelab.catalogue.prime_domains import PRIME_CURVES
from kernel_cases import result

P = 2**521 - 1


def square(x, limbs, tests_after_overwriting, w=16):
    """By columns, in three words of base w, with each carry found by a comparison."""

    def add(old, more, bound):
        new = (old + more) % bound
        return new, int((new if tests_after_overwriting else old) + more >= bound)

    digits, z, t = [x // w**i % w for i in range(limbs)], 0, [0, 0, 0]
    for k in range(2 * limbs - 1):
        for i in range(max(0, k - limbs + 1), k // 2 + 1):
            u = digits[i] * digits[k - i]
            if i < k - i:
                doubled = 2 * u % w**2
                t[2] += 2 * (doubled if tests_after_overwriting else u) >= w**2
                u = doubled
            t[0], carry = add(t[0], u % w, w)
            t[1], carry = add(t[1], u // w + carry, w)
            t[2] += carry
        z, t = z + t[0] * w**k, [*t[1:], 0]
    return z + t[0] * w ** (2 * limbs - 1)


def test_carries_of_integer_squaring():
    assert square(3, limbs=1, tests_after_overwriting=True) == 25
    assert all(square(x, limbs=3, tests_after_overwriting=False) == x * x for x in range(16**3))


def carried(columns):
    """The thesis's order: the top column first, then all from the bottom, and the top again."""
    carry, top = divmod(columns[8], 2**57)
    limbs = []
    for column in columns[:8]:
        carry, limb = divmod(column + carry, 2**58)
        limbs.append(limb)
    carry, top = divmod(top + carry, 2**57)
    return [limbs[0] + carry, *limbs[1:], top]


def test_product_is_not_the_least_residue():
    machine, x = Machine(58), Random(0).randrange(P)
    y = pow(x, -1, P)
    columns = three_way(machine, diagonals(machine.split(x, 9)), machine.split(y, 9))
    assert machine.join(carried(columns)) == P + 1
    assert result("c/fmul_tmvphybrid64_p521", a=x, b=y) == 1


def test_edwards_doubling_of_an_affine_point():
    """The oracle adds affine points."""
    curve, (x, y) = PRIME_CURVES["e521"].curve, PRIME_CURVES["e521"].base
    twice_t, total, difference = 2 * x * y, x * x + y * y, x * x - y * y

    def affine(x3):
        scale = pow(total * (total - 2), -1, P)
        return x3 * scale % P, total * difference * scale % P

    assert not curve.contains(affine(twice_t * difference))
    assert affine(twice_t * (total - 2)) == curve.add((x, y), (x, y))
