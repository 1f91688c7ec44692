"""Build each design with Verilator, and run its cocotb bench: as it is, and deliberately broken."""

import subprocess
import warnings
import xml.etree.ElementTree as xml
from pathlib import Path

import pytest

from cyclelab.algorithms.reductions import Sams2
from cyclelab.hardware import rtl
from kernel_cases import if_slow

with warnings.catch_warnings(action="ignore"):  # cocotb calls its runner experimental
    from cocotb.runner import get_runner

ROOT = Path(__file__).parents[2]
DESIGN_OF = {module: design for design, modules in rtl.SHIPPED.items() for module in modules}


@pytest.fixture
def failures(tmp_path, monkeypatch):
    """Run a module's bench, with one text of its source replaced, and name the tests that fail."""

    def run(top, parameters, old="", new=""):
        source = rtl.load(DESIGN_OF[top])
        source.write(tmp_path)
        if old:
            (name,) = (name for name, text in source.texts.items() if text.count(old) == 1)
            (tmp_path / name).write_text(source.texts[name].replace(old, new))
        monkeypatch.syspath_prepend(Path(__file__).parent)
        monkeypatch.delenv("PYTEST_CURRENT_TEST")  # or the runner raises at the first failure
        # Most of a build is Verilator's runtime, which ccache keeps from one build to the next.
        monkeypatch.setenv("MAKEFLAGS", "OBJCACHE=ccache OPT_FAST=-O0 OPT_GLOBAL=-O0")
        monkeypatch.setenv("CCACHE_BASEDIR", str(tmp_path))
        runner = get_runner("verilator")
        runner.build(
            sources=[tmp_path / name for name in source.units],
            hdl_toplevel=top,
            parameters=parameters,
            build_args=["-Wno-fatal"] if old else [],
            build_dir=tmp_path / "build",
        )
        results = runner.test(f"bench_{top}", top, seed=1)
        cases = list(xml.parse(results).iter("testcase"))
        assert len(cases) >= 4
        return {case.get("name") for case in cases if case.find("failure") is not None}

    return run


VARIANTS = [
    ("montgomery", {"WIDTH": 8, "BITS": 96}),
    ("montgomery", {"WIDTH": 16, "BITS": 64}),
    ("montgomery", {"WIDTH": 32, "BITS": 128}),
    *(("butterfly_pipeline", {"Q": q, "SAMS2": sams2}) for q in (7681, 12289) for sams2 in (0, 1)),
    ("butterfly", {"Q": 12289, "SAMS2": 1}),
    ("issue_core", {"LATENCY": 4}),
    ("issue_core", {"LATENCY": 2}),
]


QUICK = [VARIANTS[place] for place in (1, 3, 6, 7, 8)]  # each module, modulus and reduction


@pytest.mark.parametrize(
    ("top", "parameters"), [each if each in QUICK else if_slow(*each) for each in VARIANTS], ids=str
)
def test_the_bench_passes(failures, top, parameters):
    assert failures(top, parameters) == set()


@pytest.mark.parametrize(
    ("top", "parameters", "old", "new", "caught_by"),
    [
        ("montgomery", {"BITS": 64}, "top_q[0] ? m_word_i : '0", "WIDTH'(0)", "random_and_extreme_operands"),
        ("montgomery", {"BITS": 64}, "if (!rst_ni) state_q <= IDLE;\n    else ", "", "reset_in_mid_operation"),
        ("butterfly_pipeline", {}, "else if (ready_o) valid_q", "else valid_q", "back_pressure"),
        ("butterfly_pipeline", {"Q": 12289, "SAMS2": 1}, " + REST'(x_i >> 24)", "", "random_and_extreme_operands"),
        ("issue_core", {}, "owed_q[s-1] & ~overwritten", "owed_q[s-1]", "random_streams"),
        if_slow("issue_core", {}, "source_i[LAST] ? result_o : acc_i", "acc_i", "random_streams"),
    ],
)  # fmt: skip
def test_the_bench_fails_on_a_broken_design(failures, top, parameters, old, new, caught_by):
    assert caught_by in failures(top, parameters, old, new)


def lint(path, *flags):
    command = ["verilator", "--lint-only", "-Wall", "-y", rtl.FOLDER, *flags, path]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert (done.returncode, done.stderr) == (0, "")


def test_every_file_passes_verilators_lint():
    for path in [*rtl.FOLDER.glob("*.sv"), *(ROOT / "lessons").rglob("*.sv")]:
        lint(path)
    for path in (ROOT / "tests").rglob("*.sv"):
        lint(path, "-Wno-DECLFILENAME")  # a solution is named after its tier
    for top, parameters in VARIANTS:
        lint(rtl.FOLDER / f"{top}.sv", *(f"-G{key}={value}" for key, value in parameters.items()))


@pytest.mark.parametrize(("q", "terms", "left", "folded"), [(7681, 3, 4, 2), (12289, 6, 8, 3)])
def test_the_bounds_that_reduce_sams2_states_hold_for_every_product(q, terms, left, folded):
    shifts, k = Sams2(q, terms).shifts, q.bit_length()
    assert all(f"x_i >> {s})" in (rtl.FOLDER / "reduce_sams2.sv").read_text() for s in shifts)
    # The estimate changes only at multiples of 2^k, so the ends of those blocks are the extremes.
    ends = [min(x + last, (q - 1) ** 2) for x in range(0, q * q, 1 << k) for last in (0, 2**k - 1)]
    rests = [x - sum(x >> s for s in shifts) * q for x in ends]
    assert min(rests) >= 0 and max(rests) <= left * q < 1 << k + 3
    assert max(rest - (rest >> k) * q for rest in range(max(rests) + 1)) < folded * q
