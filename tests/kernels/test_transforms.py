"""The NTTs against Horner's rule, and the products that are built on them."""

import random

import pytest

import cyclelab
from cyclelab.catalogue import find_kernel
from kernel_cases import Q_AND_PSI, each, slow


def evaluate(a, point, q):
    value = 0
    for coefficient in reversed(a):
        value = (value * point + coefficient) % q
    return value


@each([kernel for kernel in cyclelab.kernels() if kernel.operation == "ntt"])
def test_right_on_extreme_operands_in_the_same_number_of_cycles(kernel):
    draw, n, (q, psi) = random.Random(kernel.name), kernel.size, Q_AND_PSI[kernel.size]
    cycles = set()
    for a in ([q - 1] * n, [0] * n, [draw.choice([0, 1, q - 1]) for _ in range(n)]):
        run = cyclelab.run(kernel.name, inputs={"a": a})
        assert run.outputs["r"] == [evaluate(a, pow(psi, 2 * i + 1, q), q) for i in range(n)]
        cycles.add(run.cycles)
    if kernel.language != "c":  # a compiler is free to branch
        assert len(cycles) == 1


@pytest.mark.parametrize("direction", [max, min])
def test_barrett16_is_right_when_every_layer_pushes_one_sum_the_same_way(direction):
    """Coefficient 0 gains a[128], a[64] ... a[1] in turn, each times a factor and barely reduced."""
    q, psi = Q_AND_PSI[256]
    a, gained = [q - 1 if direction is max else 0] + [0] * 255, []
    for place in (128, 64, 32, 16, 8, 4, 2, 1):
        w = (pow(psi, place, q) + q // 2) % q - q // 2
        scaled = round(w * 2**15 / q)
        gain, a[place] = direction((v * w - (v * scaled + 2**14 >> 15) * q, v) for v in range(q))
        gained.append(gain)
    assert abs(a[0] + sum(gained)) > 2**15 - q // 2  # at or past the edge, if it were not reduced
    run = cyclelab.run("a32/ntt_barrett16_256", inputs={"a": a})
    assert run.outputs["r"] == [evaluate(a, pow(psi, 2 * i + 1, q), q) for i in range(256)]


def negacyclic_product(a, b, q):
    r = [0] * (2 * len(a))
    for i, x in enumerate(a):
        for j, y in enumerate(b):
            r[i + j] += x * y
    return [(low - high) % q for low, high in zip(r[: len(a)], r[len(a) :], strict=True)]


@pytest.mark.parametrize(
    "name",
    [
        "avr/polymul_montgomery_256",
        "avr/polymul_montgomery_512",
        "a32/polymul_sams2_256",
        pytest.param("a32/polymul_sams2_512", marks=slow),
    ],
)
def test_products_are_negacyclic_convolutions(name):
    kernel = find_kernel(name)
    draw, n, (q, _) = random.Random(kernel.name), kernel.size, Q_AND_PSI[kernel.size]
    top, rough = [q - 1] * n, [draw.choice([0, 1, q - 1]) for _ in range(n)]
    minus_one = [q - 1] + [0] * (n - 1)  # every value of it is q - 1, the largest factor
    for a, b in [(top, rough), (minus_one, minus_one)]:
        run = cyclelab.run(kernel.name, inputs={"a": a, "b": b})
        assert run.outputs["r"] == negacyclic_product(a, b, q)
