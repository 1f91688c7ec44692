"""Carry-less products and binary fields on extreme operands, against products of single bits."""

import random
from functools import reduce
from itertools import product
from operator import xor

import pytest

import cyclelab
from cyclelab.records import Buffer
from kernel_cases import carry_heavy, each, result
from raw_calls import call_again, result_again

TAILS = {251: 0b10010101, 283: 0b1000010100001, 571: 0b10000100101}
KERNELS = [
    kernel
    for kernel in cyclelab.kernels()
    if kernel.subject == "binary" and kernel.operation in ("clmul", "fmul", "fsqr")
]


def times(a, b, bits=None):
    whole = reduce(xor, (a << i for i in range(b.bit_length()) if b >> i & 1), 0)
    while bits and whole >> bits:
        whole ^= (1 << bits | TAILS[bits]) << whole.bit_length() - 1 - bits
    return whole


def hard_operands(bits, draw):
    ones = (1 << bits) - 1
    return [ones, 1 << bits - 1, 1, *(x & ones for x in carry_heavy(bits, draw)[1:]), ones // 3]


@each(KERNELS)
def test_right_on_extreme_operands_and_in_place(kernel):
    run, draw = cyclelab.run(kernel.name), random.Random(kernel.name)
    hard = hard_operands(kernel.size, draw)
    pairs = [*product(hard[:2], repeat=2), *((a, draw.choice(hard)) for a in hard[2:])]
    length = len(run.call.arguments[1].data)
    for number, pair in enumerate(pairs):
        a, b = pair[:1] * 2 if kernel.operation == "fsqr" else pair
        factors = [Buffer(name, x.to_bytes(length, "little")) for name, x in (("a", a), ("b", b))]
        factors = factors[: len(run.call.arguments) - 1]
        in_a_field = kernel.operation != "clmul"
        r = factors[number % len(factors)] if in_a_field else run.call.arguments[0]
        got = int.from_bytes(call_again(run, r, *factors).contents[r], "little")
        assert got == times(a, b, kernel.size if in_a_field else None), (hex(a), hex(b))


def test_every_pair_of_bytes_lands_in_its_place():
    """The product is linear in each operand, and an instruction multiplies within the bytes."""
    run = cyclelab.run("a32/clmul_vmull_64")
    for i, j in product(range(8), repeat=2):
        a, b = 0xFF << 8 * i, 0xB5 << 8 * j
        assert result_again(run, a, b) == times(a, b)


def test_that_takes_eight_multiplications():
    counts = cyclelab.run("a32/clmul_vmull_64").counts
    assert [times for one, times in counts.items() if "vmull.p8" in one.text] == [1] * 8


@each(cyclelab.kernels("*/finv_itoh_*"))
def test_inversion_of_zero_and_of_extreme_elements(kernel):
    def inverse(a):
        return result(kernel.name, a=a)

    assert inverse(0) == 0
    for a in (1, (1 << kernel.size) - 1):
        assert times(a, inverse(a), kernel.size) == 1


@pytest.mark.parametrize("name", ["a32/fmul_ld_gf251", "a32/fsqr_table_gf251"])
def test_the_table_methods_leak_addresses_and_say_so(name):
    result = cyclelab.leaks(name)
    assert {leak.kind for leak in result.leaks} == {"address"} and result.passed
    assert "not constant time" in cyclelab.kernels(name)[0].summary


def test_an_element_that_is_too_long_is_refused():
    with pytest.raises(cyclelab.InputError, match=r"input a must be .* below 2\^283"):
        cyclelab.run("a32/fmul_knv_gf283", inputs={"a": 1 << 283})
