"""RSA against Python's integers and the `openssl` command, and its C code at every limb size."""

import base64
import random
from functools import cache
from pathlib import Path

import pytest

import cyclelab
from cyclelab.catalogue.rsa import RsaPrivate, RsaPublic
from kernel_cases import carry_heavy, each, slow
from references import needs_openssl, openssl

E = 65537
HERE = Path(__file__).parent
SOURCES = HERE.parents[1] / "src" / "c" / "integer"
PUBLIC, PRIVATE = (
    [kernel for kernel in cyclelab.kernels() if kernel.operation == operation]
    for operation in ("rsapub", "rsapriv")
)
PRIVATE_ARGUMENTS = ["x", "p", "p_prime", "p_r2", "q", "q_prime", "q_r2", "dp", "dq", "q_inverse"]


@cache
def extreme_primes(bits):
    """The smallest and the largest. Most of their limbs are all zeros, or all ones."""

    def first(candidates):
        return next(n for n in candidates if n % E != 1 and pow(3, n - 1, n) == 1)

    odd = range((1 << bits - 1) + 1, 1 << bits, 2)
    return first(odd), first(odd[::-1])


def private_cases(size):
    """With the primes in both orders. The results are 0 or -1 modulo each prime, or both."""
    small, large = extreme_primes(size // 2)
    n = small * large
    far_apart = (large - 1) + large * (-(large - 1) * pow(large, -1, small) % small)
    return [
        {"p": small, "q": large, "x": pow(far_apart, E, n)},
        {"p": large, "q": small, "x": n - 1},
        {"p": large, "q": small, "x": pow(far_apart, E, n)},
        {"p": small, "q": large, "x": 0},
        {"p": small, "q": large, "x": (1 << size - 2) - 1},
    ]


def is_root(r, given):
    n = given["p"] * given["q"]
    return r < n and pow(r, E, n) == given["x"]


@each(PUBLIC)
def test_public_operation_on_extreme_inputs_in_the_same_number_of_cycles(kernel):
    numbers = carry_heavy(kernel.size, random.Random(kernel.name))
    ones, least, other = (n | 1 << kernel.size - 1 | 1 for n in (numbers[0], 0, numbers[5]))
    cases = [(ones, ones - 1), (ones, 0), (least, least - 1), (least, 1), (other, ones % other)]
    runs = [cyclelab.run(kernel.name, inputs={"n": n, "x": x}) for n, x in cases]
    assert [run.outputs["r"] for run in runs] == [pow(x, E, n) for n, x in cases]
    assert len({run.cycles for run in runs}) == 1


@each(PRIVATE, most_instructions=5_000_000)
def test_private_operation_on_extreme_inputs_in_the_same_number_of_cycles(kernel):
    runs = [(case, cyclelab.run(kernel.name, inputs=case)) for case in private_cases(kernel.size)]
    assert all(is_root(run.outputs["r"], case) for case, run in runs)
    assert len({run.cycles for _, run in runs}) == 1


def integers_in(pem):
    """Those of a PKCS #1 key: a DER sequence of integers."""
    der = base64.b64decode(b"".join(pem.splitlines()[1:-1]))
    found, at = [], 4  # after the tag and the three bytes of the sequence's length
    while at < len(der):
        length, at = der[at + 1], at + 2
        if length > 127:
            length, at = int.from_bytes(der[at : at + length - 128]), at + length - 128
        found.append(int.from_bytes(der[at : at + length]))
        at += length
    return found


@needs_openssl
@each(PUBLIC + PRIVATE, most_instructions=100_000_000)
def test_agrees_with_a_key_and_the_raw_results_of_openssl(kernel, tmp_path):
    key, length = tmp_path / "key.pem", kernel.size // 8
    key.write_bytes(openssl("genrsa", "-traditional", kernel.size))
    _, n, e, _, p, q, dp, dq, q_inverse = integers_in(key.read_bytes())
    x = random.Random(kernel.name).randrange(n)
    public = kernel.operation == "rsapub"
    raw = ["-inkey", key, "-pkeyopt", "rsa_padding_mode:none"]
    theirs = openssl("pkeyutl", "-encrypt" if public else "-decrypt", *raw, data=x.to_bytes(length))

    given = {"x": x, "n": n} if public else {"x": x, "p": p, "q": q}
    run = cyclelab.run(kernel.name, inputs=given)
    assert (e, run.outputs["r"]) == (E, int.from_bytes(theirs)), given
    if not public:
        precomputed = [run.trial.operands[name] for name in ("dp", "dq", "q_inverse")]
        assert precomputed == [dp, dq, q_inverse], given


def run_c(file, operation, names, given, core, defines):
    """Run one of the C files on the tests' own Montgomery product, and return r."""
    operands = operation.operands(given, random.Random(0))
    data = [operands[name].to_bytes(operation.length(name) // 8, "little") for name in names]
    bits = operation.length(names[1])
    defines += ["KERNEL=rsa", "MONTMUL=montmul", f"SIZE={operation.size}", f"PRODUCT_BITS={bits}"]
    run = cyclelab.run(
        f"{SOURCES / file}:rsa",
        core,
        args=[f"buf:{operation.size // 8}", *(f"hex:{each.hex()}" for each in data)],
        sources=[HERE / "plain_montmul.c"],
        define=defines,
        cflags="-Wall -Wextra -Werror",
    )
    return int.from_bytes(run.buffers[0], "little")


@pytest.mark.parametrize(
    ("core", "limb_bits", "window", "size"),
    [
        ("atmega128", 8, 3, 128),
        ("m4", 8, 7, 128),
        ("m4", 16, 1, 256),
        ("a9", 32, 5, 512),
        pytest.param("a53", 64, 6, 1024, marks=slow),
    ],
)
def test_the_c_code_suits_any_limb_and_window(core, limb_bits, window, size):
    defines = (f"LIMB_BITS={limb_bits}", f"WINDOW={window}")
    for given in private_cases(size):
        r = run_c("rsa_private.c", RsaPrivate(size), PRIVATE_ARGUMENTS, given, core, [*defines])
        assert is_root(r, given)

    n = (1 << size - 1) + 1
    names, given = ["x", "n", "n_prime", "n_r2"], {"n": n, "x": n - 2}
    assert run_c("rsa_public.c", RsaPublic(size), names, given, core, [*defines]) == pow(-2, E, n)


def test_a_seed_gives_both_operations_the_same_key_and_x():
    public, private, other = (
        operation(256).operands({}, random.Random(seed))
        for operation, seed in [(RsaPublic, 1), (RsaPrivate, 1), (RsaPrivate, 2)]
    )
    assert (public["n"], public["x"]) == (private["p"] * private["q"], private["x"])
    assert public["n"].bit_length() == 256
    assert len({private["p"], private["q"], other["p"], other["q"]}) == 4


PRIME = (1 << 64) - 59
PSEUDOPRIME = 149491 * 747451 * 34233211  # passes Miller-Rabin to every prime base up to 31


@pytest.mark.parametrize(
    ("operation", "given", "message"),
    [
        (RsaPublic(128), {"n": 1 << 127}, "n must be an odd integer of exactly 128 bits"),
        (RsaPublic(128), {"n": 0}, "n must be an odd integer"),
        (RsaPublic(128), {"n": [3, 5]}, "n must be an odd integer"),
        (RsaPublic(128), {"n": (1 << 127) + 1, "x": (1 << 127) + 1}, "x must be .* below n"),
        (RsaPrivate(128), {"p": PRIME + 2}, "p must be a prime of exactly 64 bits"),
        (RsaPrivate(128), {"q": -PRIME}, "q must be a prime"),
        (RsaPrivate(128), {"q": E}, "q must be a prime of exactly 64 bits"),
        (RsaPrivate(124), {"q": PSEUDOPRIME}, "q must be a prime of exactly 62 bits"),
        (RsaPrivate(40), {"p": 14 * E + 1}, "p has no private exponent"),
        (RsaPrivate(128), {"p": PRIME, "q": PRIME}, "p and q must differ"),
        (RsaPrivate(128), {"x": (1 << 128) - 1}, r"x must be .* below p\*q"),
    ],
)
def test_a_bad_key_or_message_is_refused(operation, given, message):
    with pytest.raises(cyclelab.InputError, match=message):
        operation.operands(given, random.Random(0))
