"""The lattice parameters, and the tables that kernels are given because only those decide them."""

from functools import cache
from typing import NamedTuple

from cyclelab.algorithms.gaussian import Matrix, bits_of, gaussian_matrix
from cyclelab.algorithms.ntt import bit_reverse

_COLUMNS = 109
_UNFINISHED = 0x80


class Parameters(NamedTuple):
    n: int
    q: int
    psi: int  # a root of unity of order 2n
    s: str  # the Gaussian's standard deviation times sqrt(2*pi)
    rows: int  # enough for 12 standard deviations

    @property
    def matrix(self) -> Matrix:
        return gaussian_matrix(self.s, self.rows, _COLUMNS)

    @property
    def random_bytes(self) -> int:
        """What a sampler is given for one polynomial."""
        return self.n // 2 * 3


PARAMETERS = {
    256: Parameters(256, 7681, 62, "11.31", 55),
    512: Parameters(512, 12289, 49, "12.18", 59),
}


@cache
def tables(n: int) -> dict[str, list[int]]:
    """Every table, by the name that a `kernels.toml` knows it by.

    - `twiddles`: for h = 1, 2, 4 ... n/2 and j below h, element h + j is psi^((2j+1) n/2h), the
      factor of butterfly j in the layer whose blocks have h butterflies.
    - `tables`: the `ring_tables` of src/c/lattice/ring.h.
    - `montgomery_twiddles`, `montgomery_tables`: the same, with each twiddle factor times 2^16.
    - `matrix`, `matrix_with_table`: for gauss_bitwise.c and for gauss_knuthyao.c.
    - `barrett_twiddles`: for ntt_barrett16.S.
    """
    parameters = PARAMETERS[n]
    q, psi = parameters.q, parameters.psi
    places = [(1 << layer, j) for layer in range(n.bit_length() - 1) for j in range(1 << layer)]
    forward = [0, *(pow(psi, (2 * j + 1) * n // (2 * h), q) for h, j in places)]
    backward = [0, *(pow(psi, -j * n // h, q) for h, j in places)]
    others = [pow(psi, -j, q) * pow(n, -1, q) % q for j in range(n)] + bit_reverse(list(range(n)))
    times_r = [(each << 16) % q for each in forward + backward]
    return {
        "twiddles": forward,
        "montgomery_twiddles": times_r[:n],
        "tables": forward + backward + others,
        "montgomery_tables": times_r + others,
        "matrix": _columns(parameters.matrix, 0),
        "matrix_with_table": _first_steps(parameters.matrix) + _columns(parameters.matrix, 8),
        "barrett_twiddles": _barrett_twiddles(parameters),
    }


def _columns(matrix: Matrix, first: int) -> list[int]:
    """Each column as a count of bytes and then those bytes, from the highest rows down."""
    stored = []
    for leaves in matrix.leaves[first:]:
        column = sum(1 << row for row in leaves)
        count = -(-column.bit_length() // 8)
        stored += [count, *column.to_bytes(count, "big")]
    return stored


def _first_steps(matrix: Matrix) -> list[int]:
    walks = (matrix.walk(bits_of([byte])) for byte in range(256))
    return [_UNFINISHED + walk.d if walk.row is None else walk.row for walk in walks]


def _barrett_twiddles(parameters: Parameters) -> list[int]:
    """Groups of registers of eight lanes: a group's factors w, then its round(2^15 * w/q).

    In the layer that has m blocks, block b has the factor number m + b, which is psi to the power
    of that number with its bits in reverse. The first group serves layers 1 to 3. Then each 64
    coefficients have one group for layers 4 and 5, one for layer 6, and two each for 7 and 8.
    """
    n, q, psi = parameters.n, parameters.q, parameters.psi
    lanes = (0, 4, 1, 5, 2, 6, 3, 7)  # which eight coefficients each lane has, once transposed
    groups = [list(range(8))]
    for part in range(4, 8):
        groups.append([0, 0, *range(2 * part, 2 * part + 2), *range(4 * part, 4 * part + 4)])
        for count, chosen in [(1, [0]), (2, [0]), (2, [1]), (4, [0, 1]), (4, [2, 3])]:
            # Eight coefficients make `count` blocks. Each chosen one gets a register.
            groups.append([count * (8 * part + lane) + b for b in chosen for lane in lanes])
    powers = bit_reverse([(pow(psi, k, q) + q // 2) % q - q // 2 for k in range(n)])
    stored = []
    for group in groups:
        factors = [powers[number] for number in group]
        stored += factors + [((w << 15) + q // 2) // q for w in factors]
    return [each % 2**16 for each in stored]
