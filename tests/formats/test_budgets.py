"""Budget files of every released version are read whole, and newer ones are refused."""

import tomllib
from dataclasses import asdict
from pathlib import Path

import pytest

from cyclelab import InputError, budgets

SPECIMEN = Path(__file__).parent / "v1" / "budgets" / "every-key.toml"
NEWER = '# from the future\nversion = 2\nnovelty = 1\n[[budget]]\nenergy = "3 nJ"\n'
ADVICE = "budgets.toml:2: version 2 is newer than the 1 that this release reads; upgrade cyclelab"


def test_every_key_of_version_1_is_read():
    _, entries = budgets.read_entries(SPECIMEN)
    forms, driver, loop, kernel, tools = entries
    assert forms.limits == {"cycles": 500, "stack_bytes": 200, "code_bytes": 1000}
    assert (forms.returns, forms.outputs, forms.constant_time) == ("word", [0], True)
    assert (forms.ceiling("cycles"), driver.ceiling("cycles")) == (512, 503)
    assert (forms.core, forms.options["seed"]) == ("../cores/standalone.toml", 5)
    assert driver.keywords == {
        "target": "sum.c:driver",
        "core": "m4",
        "args": ["hex:0102", "buf:2", "2"],
        "measure": "sum",
        "expect": ["return=4"],
        "reference": "sum.c:driver",
        "optimise": "s",
        "isa": "t32",
        "clobbers": ["r4"],
        "limit": 10_000,
        "settings": {"timing.alu.latency": 2},
        "include": ["include"],
        "define": ["FIRST=2"],
        "cflags": "-DSECOND=3",
        "sources": ["twice.c"],
    }
    assert (loop.limits, loop.options["loop"]) == ({"cycles": 50.5}, True)
    assert loop.options["region"] == "chain"
    assert kernel.options == {"inputs": {"a": 31}}
    assert tools.slow and tools.options == {
        "cc": "aarch64-linux-gnu-gcc",
        "backend": "gem5",
        "keep": "m5out",
        "timeout": 60,
        "args": ["zero:2", "buf:2", "2"],
        "include": ["include"],
        "define": ["FIRST=4"],
        "optimise": "3",
        "cflags": "-DSECOND=3",
        "sources": ["twice.c"],
        "settings": {"pipeline.width": 1},
    }
    for entry, written in zip(entries, tomllib.loads(SPECIMEN.read_text())["budget"], strict=True):
        lines = asdict(entry.baseline) if entry.baseline else {}
        assert {key: line for key, line in lines.items() if line} == written.get("baseline", {})


def test_the_hashes_in_a_baseline_of_version_1_still_match():
    """Seeded buffers, and the hashes of arguments, results, flags and cores, are in the format."""
    report = budgets.check([SPECIMEN], skip_slow=True)
    assert report.totals == {"passed": 4, "skipped": 1}
    forms, driver, loop, kernel, _ = report.verdicts
    for verdict in (forms, driver):
        assert verdict.now.outputs == verdict.baseline.outputs != {}
        assert verdict.now.call["arguments"] == verdict.baseline.call["arguments"]
    for verdict in (forms, loop):  # whose core is frozen too
        assert {each.what for each in verdict.drift} <= {"cyclelab", "toolchain"}
    assert "flags" not in {each.what for each in (*driver.drift, *kernel.drift)}


def test_a_newer_file_asks_for_an_upgrade_and_is_left_alone(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (path := tmp_path / "budgets.toml").write_text(NEWER)
    for report in (budgets.check(), budgets.update()):
        assert (report.exit_status, report.verdicts[0].messages) == (2, [ADVICE])
    with pytest.raises(InputError, match=ADVICE):
        budgets.add(path, "a32/sqr_dos_512")
    assert path.read_text() == NEWER
