"""Section 4 of "Compact Implementations of Public Key Cryptography": the field of P-521."""

from itertools import product
from random import Random

from kernel_cases import result

P, W = 2**521 - 1, 2**261
HALF = [0, *range(27, 261, 26)]  # where the limbs of a half start: one of 27 bits, then nine of 26
STARTS = HALF + [261 + start for start in HALF]
A, B = (Random(seed).randrange(P) for seed in (1, 2))
A_HIGH, B_HIGH = A // W, B // W


def terms(a, b):
    """For each (i, j), what limb i of one half times limb j of another adds to column i + j."""
    x, y = ([n % 2 ** STARTS[i + 1] >> STARTS[i] for i in range(10)] for n in (a, b))
    return {
        (i, j): x[i] * y[j] << HALF[i] + HALF[j] - STARTS[i + j]
        for i, j in product(range(10), repeat=2)
    }


def columns(chosen):
    return [sum(term for (i, j), term in chosen.items() if i + j == k) for k in range(20)]


def value(c):
    return sum(column << start for column, start in zip(c, STARTS, strict=True))


def step_6(c, sign_of_low_columns):
    """The columns of a product, times W. Those from 10 up come round twice over, as W^2 = 2."""
    return [-2 * each for each in c[10:]] + [sign_of_low_columns * each for each in c[:10]]


def test_last_step_of_karatsuba_modulo_p521():
    def multiply(a, b):
        (a_high, a_low), (b_high, b_low) = divmod(a, W), divmod(b, W)
        t_high, t_low = divmod((a_low * b_low - a_high * b_high * W) % P, W)
        difference, middle = t_high - t_low, (a_low + a_high) * (b_low + b_high) * W
        printed = difference + t_low - t_high * W + middle
        corrected = difference * W + t_low - 2 * t_high + middle
        return printed % P, corrected % P

    assert multiply(1, 1) == (W, 1)
    printed, corrected = multiply(A, B)
    assert printed != corrected == A * B % P == result("a32/fmul_karatsuba_p521", a=A, b=B)


def test_second_round_of_paired_products():
    first, second = {}, {}
    for (i, j), term in terms(A_HIGH, B_HIGH).items():
        later = (i % 2 and j > 0) or (i > 0 and j == 1) or (i, j) == (1, 0)
        (second if later else first)[i, j] = term
    first, second = columns(first), columns(second)
    assigned = first[:1] + second[1:]  # the second round writes to every column but the lowest
    assert value(assigned) != A_HIGH * B_HIGH
    assert value(map(sum, zip(first, second, strict=True))) == A_HIGH * B_HIGH


def test_signs_of_the_high_product():
    c, wanted = columns(terms(A_HIGH, B_HIGH)), -A_HIGH * B_HIGH * W % P
    assert value(step_6(c, +1)) % P not in (wanted, P - wanted)
    assert value(step_6(c, -1)) % P == wanted


def test_wrapped_columns_of_the_high_square():
    """Each of two slips spoils the result on its own, once the signs above are right."""
    square, wanted = terms(A_HIGH, A_HIGH), -(A_HIGH**2) * W % P
    right = step_6(columns(square), -1)
    assert value(right) % P == wanted

    added = {(2, 8), (3, 7), (4, 6), (3, 8), (4, 7), (5, 6)}
    signed = {ij: -term if tuple(sorted(ij)) in added else term for ij, term in square.items()}
    assert value(step_6(columns(signed), -1)) % P != wanted

    misread = list(right)
    for k in range(0, 10, 2):
        misread[k] = right[k + 10] - 2 * square[5 + k // 2, 5 + k // 2]
    assert value(misread) % P != wanted
    assert result("a32/fsqr_karatsuba_p521", a=A) == A * A % P
