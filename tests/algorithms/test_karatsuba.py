"""Karatsuba against Python's integers."""

import random
from itertools import product

import pytest

from cyclelab.algorithms.karatsuba import absolute_difference, karatsuba
from cyclelab.algorithms.limbs import Machine


def operands(bits):
    """Numbers with long carry chains, halves in every order, and few or many bits set."""
    rng = random.Random(bits)
    ones, half = (1 << bits) - 1, bits // 2
    x, y, z = (rng.getrandbits(bits) for _ in range(3))
    equal_halves = (x >> half) * ((1 << half) + 1)
    return [0, 1, ones, ones >> half, ones >> half << half, equal_halves, x, x & y & z, x | y | z]


def test_every_small_absolute_difference():
    machine = Machine(2)
    for a, b in product(range(16), repeat=2):
        result = absolute_difference(machine, machine.split(a, 2), machine.split(b, 2))
        assert result == (machine.split(abs(a - b), 2), a < b)


@pytest.mark.parametrize(("width", "n", "levels"), [(1, 4, 2), (2, 2, 1), (3, 2, 1)])
def test_every_small_product(width, n, levels):
    for a, b in product(range(1 << width * n), repeat=2):
        machine = Machine(width)
        r = karatsuba(machine, machine.split(a, n), machine.split(b, n), levels)
        assert r == machine.split(a * b, 2 * n)


@pytest.mark.parametrize(("width", "n", "levels"), [(8, 16, 2), (32, 8, 3), (26, 10, 1)])
def test_karatsuba_is_right_and_takes_the_same_steps_for_all_operands(width, n, levels):
    shapes = set()
    for a, b in product(operands(width * n), repeat=2):
        machine = Machine(width)
        r = karatsuba(machine, machine.split(a, n), machine.split(b, n), levels)
        assert r == machine.split(a * b, 2 * n)
        assert machine.counts()["mul"] == 3**levels * (n >> levels) ** 2
        shapes.add(tuple((step.operation, step.label) for step in machine.steps))
    assert len(shapes) == 1


@pytest.mark.parametrize(("a_limbs", "b_limbs", "levels"), [(6, 6, 2), (4, 2, 1), (4, 4, -1)])
def test_karatsuba_refuses_what_it_cannot_halve(a_limbs, b_limbs, levels):
    with pytest.raises(ValueError, match="cannot halve"):
        karatsuba(Machine(8), [1] * a_limbs, [1] * b_limbs, levels)
