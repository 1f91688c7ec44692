"""What the tests of the catalogue share: the quick kernels, their outputs, and hard operands."""

import os
import tomllib
from pathlib import Path

import pytest

import cyclelab
from cyclelab.catalogue import find_kernel

BUDGETS = {
    (entry["target"], entry["core"]): entry
    for path in (Path(__file__).parent / "budgets").glob("*.budgets.toml")
    for entry in tomllib.loads(path.read_text())["budget"]
}
# The ARM kernels of the three comparisons, on which the engine is held against its references.
HEADLINES = [
    find_kernel(name)
    for name in [
        "a32/mul_cos_512",
        "a32/mul_product_512",
        "a32/sqr_dos_512",
        "a32/sqr_lazy_512",
        "a32/ntt_sams2_256",
        "a32/ntt_montgomery_256",
        "c/mul_cos_512",
        "c/sqr_dos_512",
        "c/redc_hybrid_512",
        "c/ntt_plain_256",
        "c/ntt_sams2_256",
    ]
]
Q_AND_PSI = {256: (7681, 62), 512: (12289, 49)}
SLOW = bool(os.environ.get("CYCLELAB_SLOW_TESTS"))
slow = pytest.mark.skipif(not SLOW, reason="runs only with scripts/test --slow")


def if_slow(*values):
    """A case of a test that waits for --slow."""
    return pytest.param(*values, marks=slow)


def seeds(quick, in_all):
    return [*range(quick), *map(if_slow, range(quick, in_all))]


def instructions(kernel):
    """How many it runs, as its budget last recorded."""
    budget = BUDGETS.get((kernel.name, kernel.cores[0]))
    return budget["baseline"]["counts"]["instructions"] if budget and "baseline" in budget else 0


def one_of_each(kernels):
    """Of the kernels that differ only in their macros and in what they call, the shortest."""
    longest_first = sorted(kernels, key=instructions, reverse=True)
    return list({(one.language, one.sources): one for one in longest_first}.values())


def each(kernels, most_instructions=20_000_000, one_size=False):
    """Run a test once for each `kernel`. The longer ones wait for --slow, as may other sizes."""
    quick = one_of_each(kernels) if one_size else kernels
    quick = {kernel.name for kernel in quick if instructions(kernel) <= most_instructions}
    cases = [
        pytest.param(kernel, id=kernel.name, marks=[slow] * (kernel.name not in quick))
        for kernel in kernels
    ]
    return pytest.mark.parametrize("kernel", cases)


def result(name, **inputs):
    """The output `r` of a kernel."""
    return cyclelab.run(name, inputs=inputs).outputs["r"]


def point(run):
    return run.outputs["x"], run.outputs["y"]


def carry_heavy(bits, draw):
    """Numbers with long runs of ones and zeros."""
    ones, half = (1 << bits) - 1, draw.getrandbits(bits // 2)
    words = sum(
        draw.choice([0, 1, 0x8000_0000, 0xFFFF_FFFF, 0xFFFF_FFFF]) << at
        for at in range(0, bits, 32)
    )
    sparse = draw.getrandbits(bits) & draw.getrandbits(bits) & draw.getrandbits(bits)
    return [
        ones,
        0,
        1 << bits - 1,
        ones >> bits // 2,
        half << bits // 2 | half,
        words,
        sparse,
        ones ^ sparse,
    ]
