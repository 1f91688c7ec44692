"""Sections 6 and 7 of "Compact Implementations of Public Key Cryptography": NTT and sampling."""

from collections import Counter
from itertools import product

import pytest

from cyclelab.algorithms.gaussian import gaussian_matrix
from cyclelab.algorithms.limbs import Machine
from cyclelab.algorithms.ntt import ntt
from cyclelab.algorithms.reductions import Incomplete, Montgomery, Remainder, Sams2
from cyclelab.catalogue.lattice_tables import PARAMETERS, tables

Q, Q512 = 7681, 12289


def transform_from_one(a, omega, q):
    """Each layer's twiddle factors are 1, omega, omega^2 and so on."""
    if len(a) == 1:
        return a
    even, odd = (transform_from_one(a[first::2], omega * omega % q, q) for first in (0, 1))
    odd = [pow(omega, j, q) * each for j, each in enumerate(odd)]
    return [(u + sign * v) % q for sign in (1, -1) for u, v in zip(even, odd, strict=True)]


@pytest.mark.parametrize("n", PARAMETERS)
def test_ring_of_the_transform(n):
    """x times x^(n-1) must be -1, and a constant's transform is that constant everywhere."""
    q, psi = PARAMETERS[n].q, PARAMETERS[n].psi
    factors = [[int(i == degree) for i in range(n)] for degree in (1, n - 1)]

    def products(transform):
        return {x * y % q for x, y in zip(*map(transform, factors), strict=True)}

    assert products(lambda a: transform_from_one(a, psi * psi, q)) == {1}
    assert products(lambda a: ntt(Machine(32), a, psi, Remainder(q))) == {q - 1}


def walk_by_bytes(matrix, bits, stop):
    """Take eight rows off d at a time. If that was too many, give them back until d is `stop`."""
    d = 0
    for place, bit in zip(reversed(range(matrix.columns)), bits, strict=True):
        d = 2 * d + bit
        ones = [row for row, chance in enumerate(matrix.rows) if chance >> place & 1]
        for byte in reversed(range(8)):
            rows = [row for row in ones if row // 8 == byte]
            d -= len(rows)
            if d < 0:
                return rows[0] if d == -1 else rows[stop - d - 1]
    return None


def test_end_of_the_byte_wise_walk():
    """Row k must be reached by as many strings of bits as its binary fraction says."""
    matrix = gaussian_matrix("11.31", rows=55, columns=10)

    def reached(walk):
        ends = Counter(map(walk, product([0, 1], repeat=10)))
        return tuple(ends[row] for row in range(55))

    assert reached(lambda bits: walk_by_bytes(matrix, bits, stop=-1)) != matrix.rows
    assert reached(lambda bits: walk_by_bytes(matrix, bits, stop=0)) == matrix.rows
    assert reached(lambda bits: matrix.walk(bits).row) == matrix.rows


@pytest.mark.parametrize(("n", "three_bits_suffice"), [(256, True), (512, False)])
def test_bits_of_the_distance(n, three_bits_suffice):
    matrix = PARAMETERS[n].matrix
    open_nodes = list(range(256 - sum(row >> matrix.columns - 8 for row in matrix.rows)))
    unfinished = [entry for entry in tables(n)["matrix_with_table"][:256] if entry & 0x80]
    assert (sorted(entry & 7 for entry in unfinished) == open_nodes) == three_bits_suffice
    assert sorted(entry & 0x7F for entry in unfinished) == open_nodes


def test_montgomery_radix_for_12289():
    def reduce(x, radix=2**13):
        return (x + -x * pow(Q512, -1, radix) % radix * Q512) // radix

    products = range((Q512 - 1) ** 2, 0, -9973)
    assert max(map(reduce, products)) >= 2 * Q512
    assert max(Montgomery(Q512).product(Machine(32), x) for x in products) < 2 * Q512


def estimate(x):
    return (x >> 13) + (x >> 17) + (x >> 21)


def test_what_sams2_subtracts():
    x = 7000 * 7000
    assert (x - estimate(x) - estimate(x) * Q) % Q != x % Q
    assert Sams2(Q).product(Machine(32), x) % Q == x % Q


def test_last_subtraction_of_sams2():
    def subtractions_needed(x):
        return (x - estimate(x) * Q) // Q

    products = [(Q - 1) * v for v in range(Q)]
    assert subtractions_needed(130_577) == 2 and max(map(subtractions_needed, products)) == 3
    sams2, machine = Sams2(Q), Machine(32)
    assert all(sams2.finish(machine, sams2.product(machine, x)) == x % Q for x in products)


def test_shifts_of_sams2_for_12289():
    assert 8192 - estimate(8192) * Q512 < 0
    sams2, machine = Sams2(Q512, terms=6), Machine(32)
    assert sams2.shifts == (14, 16, 18, 20, 22, 24)
    for x in (8192, *range(0, Q512**2, 99_991)):
        assert sams2.product(machine, x) in range(x % Q512, 3 * Q512, Q512)


def test_range_of_incomplete_coefficients():
    """tests/algorithms/test_ntt.py shows that 9724 holds in every layer."""
    u, v = 2043, 0
    difference = u + 4 * Q - v
    folded = difference - (difference >> 13) * Q
    assert 2**13 < folded == 9724 == Incomplete(Q).fold(Machine(32), difference)
    assert Incomplete(Q).finish(Machine(32), folded) == u - v
