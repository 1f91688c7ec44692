"""Both Montgomery reductions against Python's integers."""

import random
from functools import partial
from itertools import product

import pytest

from cyclelab.algorithms.limbs import Machine
from cyclelab.algorithms.montgomery import redc_hybrid, redc_rps, sub_reduction


def oracle(t, m, bits):
    """Return (t + q*m)/R, less m if that reaches R."""
    radix = 1 << bits
    q = -t * pow(m, -1, radix) % radix
    z = (t + q * m) // radix
    return z - m if z >= radix else z


def cases(bits):
    """Pairs (t, m) with t < m*R: the extremes of both, and sparse, dense and random ones."""
    rng = random.Random(bits)
    radix = 1 << bits
    for m in (radix - 1, radix // 2 + 1, rng.getrandbits(bits) | radix // 2 | 1):
        x, y, z = (rng.getrandbits(2 * bits) for _ in range(3))
        for t in (0, 1, m, radix - 1, -1, -radix, 1 - radix, x, x & y & z, x | y | z):
            yield t % (m * radix), m


def test_every_small_sub_reduction():
    for t, m in product(range(256), range(1, 16, 2)):
        machine = Machine(2)
        carry, z, q = sub_reduction(machine, machine.split(t, 4), machine.split(m, 2))
        assert t + machine.join(q) * m == machine.join([*z, carry]) * 16


@pytest.mark.parametrize(
    ("reduce", "width", "n"),
    [(redc_rps, 2, 2), (redc_hybrid, 1, 4), (partial(redc_hybrid, levels=0), 2, 2)],
)
def test_every_small_reduction(reduce, width, n):
    for m in range(1, 16, 2):
        for t in range(16 * m):
            machine = Machine(width)
            r = reduce(machine, machine.split(t, 2 * n), machine.split(m, n))
            assert r == machine.split(oracle(t, m, 4), n)


@pytest.mark.parametrize("reduce", [redc_rps, redc_hybrid, partial(redc_hybrid, levels=2)])
@pytest.mark.parametrize(("width", "n"), [(3, 8), (8, 16), (32, 16)])
def test_reduction_is_right_and_takes_the_same_steps_for_all_operands(reduce, width, n):
    shapes = set()
    for t, m in cases(width * n):
        machine = Machine(width)
        r = reduce(machine, machine.split(t, 2 * n), machine.split(m, n))
        assert r == machine.split(oracle(t, m, width * n), n)
        shapes.add(tuple((step.operation, step.label) for step in machine.steps))
    assert len(shapes) == 1


@pytest.mark.parametrize("n", [4, 8, 32])
def test_the_hybrid_saves_an_eighth_of_the_products(n):
    scanning, hybrid = Machine(8), Machine(8)
    redc_rps(scanning, [1] * 2 * n, [255] * n)
    redc_hybrid(hybrid, [1] * 2 * n, [255] * n)
    assert scanning.counts()["mul"] == n * n + n
    assert hybrid.counts()["mul"] == 7 * n * n // 8 + n


@pytest.mark.parametrize("reduce", [redc_rps, redc_hybrid])
@pytest.mark.parametrize(
    ("t", "m", "message"),
    [
        ([0] * 8, [2, 0, 0, 9], "odd modulus"),
        ([0] * 7, [1, 0, 0, 9], "twice as many"),
        ([0, 0, 0, 0, 1, 0, 0, 9], [1, 0, 0, 9], "below m"),
    ],
)
def test_bad_operands_are_refused(reduce, t, m, message):
    with pytest.raises(ValueError, match=message):
        reduce(Machine(4), t, m)


def test_the_hybrid_refuses_an_odd_number_of_limbs():
    with pytest.raises(ValueError, match="cannot halve"):
        redc_hybrid(Machine(4), [0] * 6, [1, 0, 9])
