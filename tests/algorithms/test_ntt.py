"""The NTT against direct evaluation, and the bounds of incomplete reduction over their ranges."""

import random

import pytest

from cyclelab.algorithms.limbs import Machine
from cyclelab.algorithms.ntt import ntt
from cyclelab.algorithms.reductions import Incomplete, Montgomery, Remainder, Sams2

Q = 7681
LARGEST_COEFFICIENT = 9724
LARGEST_PRODUCT = LARGEST_COEFFICIENT * (Q - 1)
LARGEST_REDUCED_PRODUCT = 9213


def evaluate(a, psi, q):
    points = [pow(psi, 2 * i + 1, q) for i in range(len(a))]
    return [sum(a_j * pow(x, j, q) for j, a_j in enumerate(a)) % q for x in points]


@pytest.mark.parametrize("reduction", [Remainder, Sams2, Montgomery])
@pytest.mark.parametrize(("n", "q", "psi"), [(2, 13, 5), (8, 113, 40), (256, Q, 62)])
def test_transform_is_right_and_takes_the_same_steps(reduction, n, q, psi):
    rng = random.Random(n)
    shapes = set()
    for a in ([0] * n, [q - 1] * n, [rng.randrange(q) for _ in range(n)]):
        machine = Machine(32)
        assert ntt(machine, a, psi, reduction(q)) == evaluate(a, psi, q)
        assert machine.counts("multiply")["mul"] == n // 2 * (n.bit_length() - 1)
        shapes.add(tuple((step.operation, step.label) for step in machine.steps))
    assert len(shapes) == 1


def test_sams2_over_every_product():
    """The estimate t changes only at multiples of 2**13, so between them x - t*q is a range."""
    sams2, machine = Sams2(Q), Machine(32)
    remainders = []
    for first in range(0, LARGEST_PRODUCT + 1, 1 << 13):
        for x in (first, min(first + (1 << 13) - 1, LARGEST_PRODUCT)):
            assert sams2.product(machine, x) % Q == x % Q
            remainders.append(machine.steps[-1].inputs[-1])  # what the final fold was given
    assert min(remainders) >= 0
    assert max(remainders) < 1 << 15
    folded = (sams2.fold(machine, x) for x in range(max(remainders) + 1))
    assert max(folded) == LARGEST_REDUCED_PRODUCT


def test_montgomery_over_the_largest_products():
    """m depends on x mod R alone, so the last R products include the worst case."""
    montgomery, inverse = Montgomery(Q), pow(1 << 16, -1, Q)
    products = range(LARGEST_PRODUCT, LARGEST_PRODUCT - (1 << 16), -1)
    reduced = [montgomery.product(Machine(32), x) for x in products]
    assert [each % Q for each in reduced] == [x * inverse % Q for x in products]
    assert max(reduced) == 8820


def test_every_sum_and_difference_is_small_enough_for_the_next_layer():
    incomplete = Incomplete(Q)
    sums = range(LARGEST_COEFFICIENT + LARGEST_REDUCED_PRODUCT + 1)
    differences = range(
        incomplete.bias - LARGEST_REDUCED_PRODUCT, incomplete.bias + LARGEST_COEFFICIENT + 1
    )
    for values, bound in ((sums, 8702), (differences, LARGEST_COEFFICIENT)):
        folded = [incomplete.fold(Machine(32), x) for x in values]
        assert [each % Q for each in folded] == [x % Q for x in values]
        assert min(folded) >= 0
        assert max(folded) == bound


def test_one_subtraction_finishes_every_coefficient():
    for x in range(LARGEST_COEFFICIENT + 1):
        assert Incomplete(Q).finish(Machine(32), x) == x % Q


@pytest.mark.parametrize(
    ("width", "a", "psi", "reduction", "message"),
    [
        (32, [1, 2, 3], 2, Remainder(17), "power of two"),
        (32, [1, 2, 3, 4], 4, Remainder(17), "must be -1"),
        (32, [1, 2, 3, 17], 2, Remainder(17), "from 0 to 16"),
        (4, [16] * 4, 2, Remainder(17), "does not fit"),
        (32, [Q - 1] * 256, 62, Sams2(Q, terms=1), "above the bias"),
        (32, [0] * 4, 2, Montgomery(17), "too far below"),
    ],
)
def test_what_cannot_work_is_refused(width, a, psi, reduction, message):
    with pytest.raises(ValueError, match=message):
        ntt(Machine(width), a, psi, reduction)
