"""Seo, Sanal, Lee and Azarderakhsh, "No Silver Bullet"."""

from random import Random

from cyclelab.algorithms.limbs import Machine
from cyclelab.algorithms.montgomery import sub_reduction
from kernel_cases import result

R, M = 2**512, 2**512 - 569


def unreduced(t, m, radix=R):
    return (t + -t * pow(m, -1, radix) % radix * m) // radix


def test_comparison_before_the_last_subtraction():
    m, a, b = R - 1, 3, (R - 1) // 3
    z = unreduced(a * b, m)
    assert (z - m if z > m else z) == m != a * b % m
    assert (z - m if z >= m else z) == 0 == result("a64/montmul_karatsuba_512", a=a, b=b, m=m)


def test_second_word_of_the_quotient():
    """The two lowest words of t + q*m must be zero."""
    w, draw = 2**64, Random(0)
    t, m = draw.getrandbits(512), draw.getrandbits(256) | 1
    m_prime = -pow(m, -1, w)
    q0 = t * m_prime % w
    too_early, in_time = ((t + q0 * added) // w * m_prime % w for added in (m % w, m))
    assert (t + (q0 + too_early * w) * m) % w**2 != 0
    assert (t + (q0 + in_time * w) * m) % w**2 == 0

    machine = Machine(64)
    assert sub_reduction(machine, machine.split(t, 8), machine.split(m, 4)).q[:2] == [q0, in_time]


def test_sign_of_the_masked_modulus():
    a, b = 2, 3
    z, right = unreduced(a * b, M), a * b * pow(R, -1, M) % M
    masked = M if z < M else 0
    assert (z - M - masked) % R != right
    assert (z - M + masked) % R == right == result("a64/montmul_karatsuba_512", a=a, b=b, m=M)
