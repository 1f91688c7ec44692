"""Section 5 of "Compact Implementations of Public Key Cryptography": K-571."""

from functools import reduce
from operator import xor
from random import Random

from cyclelab.algorithms.polynomials import clmul
from cyclelab.catalogue.binary_domains import BINARY_CURVES
from kernel_cases import result

K571 = BINARY_CURVES["k571"]
FIELD = K571.curve.field
A, B = (Random(seed).getrandbits(571) for seed in (1, 2))


def words(number, bits, count):
    return [number >> bits * i & (1 << bits) - 1 for i in range(count)]


def test_mixed_addition():
    """(X, Y, Z) stands for (X/Z, Y/Z^2). The oracle adds affine points."""
    curve, times, square = K571.curve, FIELD.multiply, FIELD.square
    first, (x2, y2), z1 = curve.multiply(2, K571.base), K571.base, A
    x1, y1 = times(first[0], z1), times(first[1], square(z1))

    a, b = y1 ^ times(y2, square(z1)), x1 ^ times(x2, z1)
    c = times(b, z1)
    z3, x3 = square(c), square(a) ^ times(c, a ^ square(b))

    def affine(factor):
        y3 = times(times(x2, z3) ^ x3, factor) ^ times(x2 ^ y2, square(z3))
        return FIELD.divide(x3, z3), FIELD.divide(y3, square(z3))

    assert not curve.contains(affine(times(times(a, c), z3)))
    assert affine(times(a, c) ^ z3) == curve.add(first, (x2, y2))


def test_second_operand_of_addition():
    def add(a, b):
        pairs = zip(words(a, 64, 9), words(b, 64, 9), strict=True)
        return sum((x ^ y) << 64 * i for i, (x, y) in enumerate(pairs))

    assert add(A, A) == 0 != A ^ B
    assert add(A, B) == A ^ B == result("a64/fadd_xor_gf571", a=A, b=B)


def test_last_step_of_three_way_karatsuba():
    def multiply(a, b):
        x, y = words(a, 192, 3), words(b, 192, 3)
        t = reduce(xor, (clmul(x[i], y[i]) << 192 * i for i in range(3)))
        pairs = [(0, 1), (0, 2), (1, 2)]
        printed = reduce(xor, (clmul(x[i] ^ x[j], y[i] ^ y[j]) << 192 * (i + j) for i, j in pairs))
        return printed, printed ^ t ^ t << 192 ^ t << 384

    assert multiply(1, 1) == (2**384 + 2**192, 1)
    printed, corrected = multiply(A, B)
    assert printed != corrected == clmul(A, B)
    assert result("a64/fmul_knp_gf571", a=A, b=B) == FIELD.multiply(A, B)


def test_places_of_the_squared_words():
    def square(a, stride):
        c = [0] * 18
        for i, word in enumerate(words(a, 64, 9)):
            c[stride * i : stride * i + 2] = words(clmul(word, word), 64, 2)
        return sum(word << 64 * i for i, word in enumerate(c))

    assert square(2**64, stride=1) == 2**64
    assert square(A, stride=1) != square(A, stride=2) == clmul(A, A)
    assert result("a64/fsqr_pmull_gf571", a=2**64) == 2**128
