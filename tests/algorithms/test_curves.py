"""The oracle of the curve kernels, against counted points, and the named curves against it."""

from itertools import product

import pytest

from cyclelab.algorithms.curves import Edwards, Montgomery, Weierstrass
from cyclelab.catalogue.prime_domains import PRIME_CURVES

TOYS = [Weierstrass(31, 1), Edwards(31, 1, 3), Edwards(29, -1, 2), Montgomery(31, 5, 3)]


@pytest.mark.parametrize("curve", TOYS, ids=repr)
def test_the_points_form_a_group(curve):
    points = {*filter(curve.contains, product(range(curve.p), repeat=2)), curve.neutral}
    sums = {(p, q): curve.add(p, q) for p, q in product(points, repeat=2)}
    assert set(sums.values()) == points
    assert all(sums[p, curve.neutral] == p for p in points)
    assert all(sums[p, curve.negate(p)] == curve.neutral for p in points)
    assert all(sums[sums[p, q], r] == sums[p, sums[r, q]] for p, q, r in product(points, repeat=3))
    assert all(curve.multiply(len(points) + 1, p) == p for p in points)


def test_u_alone_gives_the_same_multiples():
    curve = Montgomery(31, 5)
    for point, k in product(filter(curve.contains, product(range(31), repeat=2)), range(9)):
        assert curve.multiply_u(k, point[0]) == curve.multiply(k, point)[0]


@pytest.mark.parametrize("name", PRIME_CURVES)
def test_a_named_curve_has_its_base_point_and_order(name):
    domain = PRIME_CURVES[name]
    curve, order = domain.curve, domain.order
    assert all(pow(3, n - 1, n) == 1 for n in (curve.p, order))
    assert curve.contains(domain.base) and curve.multiply(order, domain.base) == curve.neutral
    cofactor = (curve.p + order // 2) // order
    assert (cofactor * order - curve.p - 1) ** 2 <= 4 * curve.p  # Hasse's bound
    if isinstance(curve, Edwards):  # which makes its addition complete
        assert [pow(n, curve.p // 2, curve.p) for n in (curve.a, curve.d)] == [1, curve.p - 1]
    if domain.ladder_a:
        u = domain.ladder_base
        assert [domain.montgomery.multiply_u(order + k, u) for k in (0, 1)] == [0, u]
