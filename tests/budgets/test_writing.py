"""`update` and `add` change only what they must."""

import re
import tomllib
from pathlib import Path

import pytest

import cyclelab
from cyclelab import budgets
from cyclelab.budgets import text, updating

LAID_OUT = """\
# Budgets of Zoë's library

  [[budget]]  # the first
  "cycles"   =   1_000   # cycles = 3
  target='f.S:f'
  core = "a53"
  args = [
     "zero:8",   # the sum
     "buf:16",
  ]

# About the second
[[ budget ]]
target = "f.S:f"
core = "a72"
args = ["zero:8", "buf:16"]
tolerance = "5%"
code_bytes = 1
[budget.set]
pipeline.width = 1
# the end
"""
SAVED = {
    "clean": lambda text: text.encode(),
    "mark and CRLF": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "UTF-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "big-endian": lambda text: f"\ufeff{text}".encode("utf-16-be"),
    "Windows-1252": lambda text: text.encode("cp1252"),
    "no last newline": lambda text: text.rstrip().encode(),
    "no-break spaces": lambda text: text.replace("   ", "\xa0 \xa0").encode(),
}


def test_update_changes_only_limits_and_adds_baselines(project):
    project.file.write_text(LAID_OUT)
    project.file.chmod(0o640)
    cycles = budgets.update().verdicts[0].now.counts["cycles"]
    after = project.file.read_text()
    expected = LAID_OUT.replace("1_000", str(cycles)).replace("bytes = 1", "bytes = 16")
    assert re.sub(r"(?m)^ *baseline\..*\n", "", after) == expected
    assert "  ]\n  baseline.counts" in after and "bytes = 16\nbaseline.counts" in after
    assert project.file.stat().st_mode & 0o777 == 0o640
    assert budgets.check().totals == {"passed": 2}
    inode = project.file.stat().st_ino
    assert (budgets.update().totals, project.file.stat().st_ino) == ({"unchanged": 2}, inode)


@pytest.mark.parametrize("save", SAVED.values(), ids=SAVED)
def test_a_file_stays_as_it_was_saved(project, save):
    def edited(content):
        project.file.write_bytes(content)
        assert budgets.update().totals == {"updated": 2}
        budgets.add(project.file, "f.S:f", ["m1"], {"args": ["zero:8", "buf:16"]})
        return project.file.read_bytes()

    assert edited(save(LAID_OUT)) == save(edited(LAID_OUT.encode()).decode())


def test_a_comment_on_a_baseline_stays(project):
    project.record()
    project.edit("budgets.toml", " }\nbaseline.causes", " }  # see #4\nbaseline.causes")
    project.slow_down()
    budgets.update()
    assert "code_bytes = 32 }  # see #4\n" in project.file.read_text()


@pytest.mark.parametrize(
    "old",
    [
        'baseline = { counts = { cycles = 1 }, made_with = { core = "0" } }',
        'baseline.counts.cycles = 1\nbaseline.made_with.core = "0"',
        '[budget.baseline]\nmade_with.core = "0"\n[budget.baseline.counts]\ncycles = 1',
    ],
)
def test_a_baseline_that_a_formatter_has_respelt_is_replaced(project, old):
    project.record()
    clean = tomllib.loads(project.file.read_text())
    project.record(old)
    assert tomllib.loads(project.file.read_text()) == clean


def test_limits_can_be_kept(project):
    project.file.write_text(project.entry + "cycles = 12\n")
    budgets.update(keep_limits=True)
    assert project.check().limits == {"cycles": 12} and project.check().baseline
    project.slow_down()
    before = project.file.read_text()
    assert (budgets.update(keep_limits=True).exit_status, project.file.read_text()) == (1, before)


def test_update_writes_the_sound_entries_and_names_the_new_lines_of_the_others(project):
    limits = ["cycles = 1", "cycles = -1", 'cycles = 1\nsources = "gone.c"']
    project.file.write_text("".join(f"{project.entry}{each}\n" for each in limits))
    updated, checked = budgets.update().verdicts, budgets.check().verdicts
    assert [each.status for each in checked] == ["passed", "error", "error"]
    assert [each.messages for each in updated] == [each.messages for each in checked]


@pytest.mark.parametrize("interrupt", [False, True])
def test_an_edit_or_an_interruption_meanwhile_loses_nothing(project, monkeypatch, interrupt):
    project.file.write_text(LAID_OUT)
    observe = updating.observe

    def meanwhile(budget, **options):
        if budget.core == "a72" and interrupt:
            raise KeyboardInterrupt
        project.file.write_text(LAID_OUT + "# mine" * (not interrupt))
        return observe(budget, **options)

    monkeypatch.setattr(updating, "observe", meanwhile)
    if interrupt:
        with pytest.raises(KeyboardInterrupt):
            budgets.update()
    else:
        assert "changed while" in budgets.update().verdicts[0].messages[0]
    assert project.file.read_text() == LAID_OUT + "# mine" * (not interrupt)


def test_add_writes_the_flags_that_were_given_with_paths_from_the_file(project, cli):
    project.write("tests/data", "0123456789abcdef")
    flags = "--core a53,m1 --arg zero:8 --arg secret:file:tests/data -I . --tolerance 3"
    done = cli(
        "budget", "add", project.folder / "f.S:f", "tests/budgets.toml", *flags.split(),
        "--code-bytes", "--constant-time",
    )  # fmt: skip
    assert done.returncode == 0, done.stderr
    written = tomllib.loads(Path("tests/budgets.toml").read_text())
    entry = written["budget"][1]
    assert entry.pop("cycles") == entry.pop("baseline")["counts"]["cycles"]
    assert (written["version"], entry) == (
        1,
        {
            "target": "../f.S:f",
            "core": "m1",
            "args": ["zero:8", "secret:file:data"],
            "include": [".."],
            "tolerance": 3,
            "constant_time": True,
            "code_bytes": 16,
        },
    )
    assert budgets.check().totals == {"passed": 2}


def test_add_gives_a_kernel_each_of_its_cores_once(project):
    report = budgets.add(project.file, "a32/sqr_dos_512", keys={"inputs": {"a": 1 << 500}})
    assert [each.entry.core for each in report.verdicts] == ["a9", "a15"]
    before = project.file.read_text()
    assert f'a = "{1 << 500:#x}"' in before
    with pytest.raises(cyclelab.InputError, match="duplicate entry"):
        budgets.add(project.file, "a32/sqr_dos_512", ["a53", "a9"], {"inputs": {"a": 1 << 500}})
    assert project.file.read_text() == before


def test_add_says_when_a_call_lacks_an_argument(project):
    """A missing length is 0, so the budget would guard a call that does nothing."""
    project.write("f.c", "void f(char *r, int n) { while (n--) r[n] ^= n; }")
    short, whole = (
        text.render(budgets.add(project.file, "f.c:f", ["m4"], {"args": args}))
        for args in (["buf:8"], ["buf:8", 8])
    )
    assert "f was given only 1 --arg" in short and "--arg" not in whole


def test_add_starts_no_file_for_what_fails(project):
    project.edit("f.S", "    ret", "cbz x2, 1f\n1: ret")
    keys = {"args": ["zero:8", "secret:buf:16"], "constant_time": True}
    with pytest.raises(cyclelab.Finding, match="not constant time on a53"):
        budgets.add(project.file, "f.S:f", ["a53"], keys)
    with pytest.raises(cyclelab.InputError, match="would be found"):
        budgets.add(Path("limits.toml"), "a32/sqr_dos_512")
    assert [each.name for each in project.folder.iterdir()] == ["f.S"]
