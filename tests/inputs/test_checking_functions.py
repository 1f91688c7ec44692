"""--measure, --expect, --reference, and arguments that were forgotten."""

import pytest

import cyclelab
from cyclelab import Finding, InputError

SOURCE = """
#include <stdint.h>
__attribute__((noinline)) void bump(uint8_t *p, int n) { while (n--) p[n]++; }
void bump_but_one(uint8_t *p, int n) { while (--n) p[n]++; }
void bump_upwards(uint8_t *p, int n) { for (int i = 0; i < n; i++) p[i] += 1; }
int status(int x) { return x ? -1 : 0; }
int other_status(int x) { return x ? -2 : 0; }
void driver(uint8_t *p, int n) { for (volatile int i = 0; i < 3; i++) bump(p, n); }
"""
CORES = pytest.mark.parametrize("core", ["a9", "m4", "m1", "atmega128"])


@pytest.fixture
def source(tmp_path):
    (tmp_path / "lib.c").write_text(SOURCE)
    return tmp_path / "lib.c"


@CORES
def test_measure_counts_only_the_calls(source, core):
    one = cyclelab.run(f"{source}:bump", core, args=["zero:4", 4])
    found = cyclelab.explain(f"{source}:driver", core, args=["zero:4", 4], measure="bump").to_json()
    assert (found["calls"], found["instructions"], found["buffers"]) == (
        3,
        3 * one.instructions,
        ["03" * 4],
    )
    assert found["cycles"] == sum(found["causes"].values()) == pytest.approx(3 * one.cycles, abs=3)
    with pytest.raises(InputError, match="status was never called"):
        cyclelab.run(f"{source}:driver", core, args=["zero:4", 4], measure="status")


@CORES
def test_expect(source, core):
    assert cyclelab.run(
        f"{source}:status", core, args=[1], expect=["return=-1", "return=u8:255"]
    ).checked
    assert cyclelab.run(f"{source}:bump", core, args=["hex:0102", 2], expect=["0=hex:0203"]).checked
    with pytest.raises(Finding, match=r"lib.c:6: wrong result: status returns 0xf+, not 0"):
        cyclelab.run(f"{source}:status", core, args=[1], expect=["return=0"])
    with pytest.raises(
        Finding, match=r"lib.c:3: wrong result: byte 1 of argument 0 is 0x03, not 0x04"
    ):
        cyclelab.run(f"{source}:bump", core, args=["hex:0102", 2], expect=["0=hex:0204"])


@pytest.mark.parametrize(
    "text", ["return", "return=x", "0=12", "1=hex:00", "0=hex:000000", "0=hex:", "return=u64:1"]
)
def test_an_expectation_that_cannot_be_checked_is_refused(source, text):
    with pytest.raises(InputError, match="--expect"):
        cyclelab.run(f"{source}:bump", "a9", args=["hex:0102", 2], expect=[text])


@CORES
def test_reference(source, core):
    options = {"args": ["buf:8", 8], "reference": f"{source}:bump"}
    assert cyclelab.run(f"{source}:bump_upwards", core, **options).checked
    with pytest.raises(Finding, match=r"byte 0 of argument 0 .* as .*lib.c:bump has it"):
        cyclelab.run(f"{source}:bump_but_one", core, **options)
    with pytest.raises(Finding, match="it returns"):
        cyclelab.run(f"{source}:status", core, args=[1], reference=f"{source}:other_status")


@pytest.mark.parametrize(("other", "differ"), [("bump_upwards", False), ("bump_but_one", True)])
def test_compare_says_whether_two_versions_differ(source, other, differ):
    found = cyclelab.compare([f"{source}:bump", f"{source}:{other}"], "a9", args=["buf:8", 8])
    assert found.to_json()["cores"]["a9"]["results_differ"] is differ
    assert ("THE RESULTS DIFFER" in str(found)) is differ


@pytest.mark.parametrize(
    ("isa", "core", "body", "register"),
    [
        ("a64", "a53", "nop\nldr x0, [x1]\nret", "x1"),
        ("a32", "a9", "push {r1, lr}\nstr r0, [r1]\npop {r1, pc}", "r1"),
        ("avr", "atmega128", "nop\nmovw r26, r22\nst X, r24\nret", "r22"),
    ],
)
def test_a_crash_for_want_of_an_argument_asks_for_it(function, isa, core, body, register):
    with pytest.raises(
        InputError, match=f":3: .* reads the argument in {register}, but f was given only 1 --arg"
    ):
        cyclelab.run(function(body, isa), core, args=[7])


def test_a_run_that_survives_without_an_argument_says_so(function):
    assert "reads the argument in x1" in " ".join(
        str(cyclelab.run(function("add x0, x0, x1\nret"), "a53", args=[1])).split()
    )


def test_the_build_flags_reach_the_compiler(cli, tmp_path):
    (tmp_path / "inc").mkdir()
    (tmp_path / "inc" / "base.h").write_text("#define BASE 100\nint more(void);\n")
    (tmp_path / "f.c").write_text(
        '#include "base.h"\nint f(void) { return BASE + TENS + ONES + more(); }\n'
    )
    (tmp_path / "g.c").write_text("int more(void) { return 1000; }\n")
    flags = ["-I", "inc", "-DTENS=20", "--cflags", "-DONES=3", "--source", "g.c", "-O0"]
    done = cli("run", "f.c:f", "--core", "m4", *flags, "--expect", "return=1123", cwd=tmp_path)
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.parametrize("core", ["m4", "atmega128"])
def test_a_load_past_the_end_of_a_buffer_gets_a_remark(tmp_path, core):
    (tmp_path / "f.c").write_text("char f(char *p) { return p[9]; }")

    def notes(size):
        return cyclelab.run(f"{tmp_path}/f.c:f", core, args=[f"buf:{size}"]).to_json()["notes"]

    assert notes(10) == []
    assert "reads past the end of argument 0 (8 bytes), at offset 9" in notes(8)[0]


def test_a_function_that_is_run_as_a_fragment_gets_a_remark(function):
    target = function("ret")
    assert f"give {target}." in cyclelab.run(target.removesuffix(":f"), "a53").to_json()["notes"][0]
