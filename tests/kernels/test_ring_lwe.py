"""Ring-LWE across cores. Every run is also held to the model, on the same random bytes."""

import random

import pytest

import cyclelab
from kernel_cases import Q_AND_PSI, slow

Q = {n: q for n, (q, _) in Q_AND_PSI.items()}
AVR, NEON = "avr/{}_montgomery_{}", "a32/{}_sams2_{}"
FAILING = 92  # a seed whose key and ciphertext have too much noise
SIZES = [256, pytest.param(512, marks=slow)]


def outputs(family, operation, n, seed=0, **inputs):
    return cyclelab.run(family.format(operation, n), inputs=inputs, seed=seed).outputs


@pytest.mark.parametrize("n", SIZES)
@pytest.mark.parametrize(("sender", "receiver"), [(AVR, NEON), (NEON, AVR)], ids=["avr", "neon"])
def test_what_one_core_encrypts_the_other_decrypts(sender, receiver, n):
    """With these seeds the noise stays small. The next test has some with which it does not."""
    draw = random.Random(n)
    a, m = [draw.randrange(Q[n]) for _ in range(n)], draw.getrandbits(n)
    keys = outputs(receiver, "rlwegen", n, seed=1, a=a)
    ciphertext = outputs(sender, "rlweenc", n, seed=2, a=a, p=keys["p"], m=m)
    assert outputs(receiver, "rlwedec", n, s=keys["s"], **ciphertext) == {"m": m}


def test_noise_can_spoil_a_bit_and_both_cores_spoil_the_same_one():
    sent = cyclelab.run(AVR.format("rlweenc", 256), seed=FAILING).trial.operands["m"]
    on_avr, on_neon = (outputs(family, "rlwedec", 256, FAILING)["m"] for family in (AVR, NEON))
    assert on_avr == on_neon and (sent ^ on_avr).bit_count() == 1


@pytest.mark.parametrize("n", SIZES)
@pytest.mark.parametrize("family", [AVR, NEON], ids=["avr", "neon"])
def test_decryption_rounds_at_exactly_a_quarter_and_three_quarters(family, n):
    q, psi = Q_AND_PSI[n]
    edges = {0: 0, q // 4: 0, q // 4 + 1: 1, q // 2: 1, 3 * q // 4: 1, 3 * q // 4 + 1: 0, q - 1: 0}
    points = [pow(psi, 2 * i + 1, q) for i in range(n)]
    # With s = c1 = -1, the largest factors, s*c1 + c2 has the edges as its first coefficients.
    c2 = [(sum(c * x**j for j, c in enumerate(edges)) - 1) % q for x in points]
    found = outputs(family, "rlwedec", n, s=[q - 1] * n, c1=[q - 1] * n, c2=c2)
    assert found == {"m": sum(bit << j for j, bit in enumerate(edges.values()))}


@pytest.mark.parametrize("family", [AVR, NEON], ids=["avr", "neon"])
def test_a_private_key_of_zero_makes_the_largest_factor(family):
    """Key generation multiplies by q - s, which is then q itself."""
    to_zero = next(at for at, row in enumerate(sampler_table()[:256]) if row == 0)
    keys = outputs(family, "rlwegen", 256, a=[Q[256] - 1] * 256, random=[to_zero] * 768)
    assert keys == {"p": [0] * 256, "s": [0] * 256}


def sampler_table():
    return cyclelab.run("avr/gauss_knuthyao_256").call.arguments[2].data


def test_reports_name_how_the_papers_chip_differs():
    for name in ("avr/gauss_knuthyao_256", "avr/rlwedec_montgomery_256", "avr/ntt_sams2_256"):
        report = " ".join(str(cyclelab.run(name)).split())
        assert "ATxmega" in report and "faster stores" in report and "AES engine" in report
        assert ("seeded buffer" in report) == ("gauss" in name)
    assert "ATxmega" not in str(cyclelab.run("a32/ntt_sams2_256"))


@pytest.mark.parametrize(
    ("name", "inputs", "message"),
    [
        ("avr/polymul_montgomery_512", {"b": [12289] * 512}, "b must be 512 .* to 12288"),
        ("avr/gauss_knuthyao_256", {"random": 5}, "random must be 384 integers from 0 to 255"),
        ("avr/rlwegen_montgomery_256", {"random": [256] * 768}, "768 integers from 0 to 255"),
        ("avr/rlweenc_montgomery_256", {"m": 1 << 256}, r"m must be one integer .* 2\^256"),
        ("avr/rlweenc_montgomery_256", {"p": [-1] * 256}, "p must be 256 integers"),
        ("avr/rlweenc_montgomery_256", {"a": [1, 2]}, "a must be 256 integers"),
        ("a32/rlwedec_sams2_256", {"c1": [0] * 255}, "c1 must be 256 integers"),
        ("a32/rlwedec_sams2_256", {"m": 1}, "has no input m; it takes s, c1, c2"),
    ],
)
def test_an_input_out_of_range_is_refused(name, inputs, message):
    with pytest.raises(cyclelab.InputError, match=message):
        cyclelab.run(name, inputs=inputs)
