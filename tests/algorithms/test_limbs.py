"""Limb arithmetic against Python's integers, and the record that the machine keeps."""

from itertools import product

import pytest

from cyclelab.algorithms.limbs import Machine, Step, add, join, split, subtract


@pytest.mark.parametrize("width", [1, 3, 8, 26, 64])
def test_join_undoes_split(width):
    for value in (0, 1, 1 << width, (1 << 5 * width) // 3, (1 << 5 * width) - 1):
        pieces = split(value, 5, width)
        assert len(pieces) == 5
        assert all(0 <= limb < 1 << width for limb in pieces)
        assert join(pieces, width) == value


@pytest.mark.parametrize("value", [-1, 1 << 16])
def test_split_refuses_what_does_not_fit(value):
    with pytest.raises(ValueError, match="does not fit"):
        split(value, 2, 8)


def test_join_carries_oversized_limbs():
    assert join([0x1FF, 0x01], 8) == 0x2FF


def test_machine_refuses_empty_limbs():
    with pytest.raises(ValueError, match="at least one bit"):
        Machine(0)


def test_every_sum_and_difference_of_two_limbs():
    machine = Machine(2)
    for a, b, bit in product(range(16), range(16), range(2)):
        total, carry = add(machine, machine.split(a, 2), machine.split(b, 2), bit)
        assert (carry, machine.join(total)) == divmod(a + b + bit, 16)
        difference, borrow = subtract(machine, machine.split(a, 2), machine.split(b, 2), bit)
        assert (-borrow, machine.join(difference)) == divmod(a - b - bit, 16)


def test_steps_keep_their_order_and_phases():
    machine = Machine(8)
    with machine.phase("outer"):
        machine.mul(3, 5, plus=1, label="first")
        with machine.phase("inner"):
            machine.add(200, 100)
    machine.sub(0, 1)
    assert machine.steps == [
        Step("mul", (3, 5, 1), 16, "first", ("outer",)),
        Step("add", (200, 100, 0), (44, 1), "", ("outer", "inner")),
        Step("sub", (0, 1, 0), (255, 1), "", ()),
    ]
    assert machine.counts() == {"mul": 1, "add": 1, "sub": 1}
    assert machine.counts("outer") == {"mul": 1, "add": 1}
    assert machine.counts("inner") == {"add": 1}


def test_an_error_closes_the_phase():
    machine = Machine(8)
    with pytest.raises(ValueError, match="shorter"), machine.phase("unequal lengths"):
        add(machine, [1, 2], [3])
    machine.mul(1, 1)
    assert machine.steps[-1].phases == ()
