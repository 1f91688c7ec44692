"""Both vector multiplications and both squarings against Python's integers."""

import random
from itertools import product

import pytest

from cyclelab.algorithms.cos import mul_cos, mul_product, row
from cyclelab.algorithms.limbs import Machine
from cyclelab.algorithms.squaring import sqr_dos, sqr_lazy


def operands(bits):
    """The extremes, one half full, and sparse, dense and random numbers."""
    rng = random.Random(bits)
    x, y, z = (rng.getrandbits(bits) for _ in range(3))
    ones, half = (1 << bits) - 1, (1 << bits // 2) - 1
    return [0, 1, ones, half, ones - half, ones >> 1, x, x & y & z, x | y | z]


def fits_in_lanes(machine):
    lanes = (step.output for step in machine.steps if isinstance(step.output, int))
    return max(lanes) < machine.radix**2


def shape(machine):
    return tuple((step.operation, step.label) for step in machine.steps)


def test_every_small_row_keeps_the_sum_and_the_bound():
    for c0, c1, x0, x1, y, incoming in product(range(7), range(7), *[range(4)] * 4):
        machine = Machine(2)
        word, columns = row(machine, [c0, c1], [x0, x1], y, incoming)
        total = machine.join([c0, c1, incoming]) + machine.join([x0, x1]) * y
        assert machine.join([word, *columns]) == total
        assert max(columns) <= 6 and fits_in_lanes(machine)


@pytest.mark.parametrize(("excess", "fits"), [(0, True), (1, False)])
def test_the_bound_on_a_column_has_no_slack(excess, fits):
    machine, ones = Machine(32), 2**32 - 1
    row(machine, [2 * ones + excess], [ones], ones)
    assert fits_in_lanes(machine) == fits


@pytest.mark.parametrize("multiply", [mul_cos, mul_product])
@pytest.mark.parametrize(("width", "m", "n"), [(2, 2, 2), (4, 4, 4), (4, 3, 7), (32, 16, 16)])
def test_multiplication_is_right_and_takes_the_same_steps(multiply, width, m, n):
    shapes = set()
    for a, b in product(operands(width * m), operands(width * n)):
        machine = Machine(width)
        r = multiply(machine, machine.split(a, m), machine.split(b, n))
        assert r == machine.split(a * b, m + n)
        assert fits_in_lanes(machine)
        shapes.add(shape(machine))
    assert len(shapes) == 1


@pytest.mark.parametrize("square", [sqr_dos, sqr_lazy])
@pytest.mark.parametrize(("width", "n"), [(2, 4), (4, 2), (3, 8), (32, 16)])
def test_squaring_is_right_and_takes_the_same_steps(square, width, n):
    shapes = set()
    for a in range(256) if width * n == 8 else operands(width * n):
        machine = Machine(width)
        assert square(machine, machine.split(a, n)) == machine.split(a * a, 2 * n)
        assert fits_in_lanes(machine)
        assert machine.counts()["mul"] == 3 * n * n // 4
        shapes.add(shape(machine))
    assert len(shapes) == 1


@pytest.mark.parametrize("square", [sqr_dos, sqr_lazy])
def test_squaring_refuses_an_odd_number_of_limbs(square):
    with pytest.raises(ValueError, match="cannot halve"):
        square(Machine(4), [1, 2, 3])


@pytest.mark.parametrize(("width", "n", "message"), [(3, 2, "cannot halve"), (4, 5, "room for")])
def test_product_scanning_refuses_what_its_lanes_cannot_hold(width, n, message):
    with pytest.raises(ValueError, match=message):
        mul_product(Machine(width), [1] * n, [1] * n)
