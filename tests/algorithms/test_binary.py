"""The oracles of the binary family, by the laws that they must obey."""

import random
from itertools import pairwise, product

import pytest

from cyclelab.algorithms import tau
from cyclelab.algorithms.binary_curves import BinaryCurve
from cyclelab.algorithms.polynomials import BinaryField
from cyclelab.catalogue.binary_domains import BINARY_CURVES, BINARY_FIELDS

SMALL = BinaryField(0b100101)


def test_a_small_field_obeys_the_laws():
    assert all(SMALL.multiply(a, SMALL.invert(a)) == 1 for a in range(1, 32))
    for a, b, c in product(range(0, 32, 3), repeat=3):
        assert SMALL.multiply(a, b ^ c) == SMALL.multiply(b, a) ^ SMALL.multiply(c, a)
        assert SMALL.multiply(a, SMALL.multiply(b, c)) == SMALL.multiply(SMALL.multiply(a, b), c)


@pytest.mark.parametrize("name", BINARY_FIELDS)
def test_each_modulus_is_irreducible(name):
    """With a prime degree m, it is enough that z^(2^m) = z and that 0 and 1 are no roots."""
    field, z = BINARY_FIELDS[name].field, 2
    for _ in range(field.bits):
        z = field.square(z)
    assert z == 2 and field.modulus % 2 and field.modulus.bit_count() % 2


@pytest.mark.parametrize(("a", "b"), [(0, 1), (1, 19)])
def test_a_small_curve_is_a_group(a, b):
    curve = BinaryCurve(SMALL, a, b)
    points = [curve.neutral, *filter(curve.contains, product(range(32), repeat=2))]
    assert all(curve.multiply(len(points), p) == curve.neutral for p in points)
    for p, q, r in product(points[::4], repeat=3):
        assert curve.add(curve.add(p, q), r) == curve.add(p, curve.add(r, q)) in points


@pytest.mark.parametrize("name", BINARY_CURVES)
def test_each_base_point_has_its_prime_order(name):
    curve, n, base = BINARY_CURVES[name].curve, BINARY_CURVES[name].order, BINARY_CURVES[name].base
    assert curve.contains(base) and curve.multiply(n, base) == curve.neutral
    assert pow(3, n - 1, n) == 1


def test_digits_in_base_tau_spell_the_number_and_are_sparse():
    draw = random.Random(0)
    for _ in range(50):
        number = (draw.randint(-(10**9), 10**9), draw.randint(-(10**9), 10**9))
        digits, total = tau.digits(number), (0, 0)
        for digit in reversed(digits):
            r0, r1 = tau.times(total, tau.TAU)
            total = (r0 + digit, r1)
        assert total == number and not any(a and b for a, b in pairwise(digits))


@pytest.mark.parametrize("width", [4, 7])
def test_a_residue_differs_from_its_digit_by_a_multiple_of_a_power_of_tau(width):
    for u, (p, q) in zip(range(1, 2 ** (width - 1), 2), tau.residues(width), strict=True):
        assert not any(tau.digits((p - u, q))[:width]) and tau.norm((p, q)) < 2**width
