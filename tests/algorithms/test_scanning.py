"""Both orders of the schoolbook method against Python's integers."""

from itertools import product

import pytest

from cyclelab.algorithms.limbs import Machine
from cyclelab.algorithms.scanning import operand_scanning, product_scanning


@pytest.mark.parametrize("multiply", [operand_scanning, product_scanning])
@pytest.mark.parametrize(("a_limbs", "b_limbs"), [(1, 1), (3, 3), (1, 4), (4, 2)])
def test_every_small_product_comes_out_in_limbs(multiply, a_limbs, b_limbs):
    for a, b in product(range(4**a_limbs), range(4**b_limbs)):
        machine = Machine(width=2)
        r = multiply(machine, machine.split(a, a_limbs), machine.split(b, b_limbs))
        assert r == machine.split(a * b, a_limbs + b_limbs)
        assert machine.counts() == {"mul": a_limbs * b_limbs}


@pytest.mark.parametrize("multiply", [operand_scanning, product_scanning])
def test_the_longest_carries(multiply):
    machine = Machine(width=8)
    assert multiply(machine, [255] * 8, [255] * 5) == machine.split((2**64 - 1) * (2**40 - 1), 13)
