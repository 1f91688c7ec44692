from functools import cache
from pathlib import Path

import pytest

from cyclelab.labs.drawing import draw_cases
from cyclelab.labs.judge import judge
from cyclelab.labs.lab_file import find_lab

SOLUTIONS = Path(__file__).with_name("solutions")
TINY = """\
version = 1
name = "tiny"
title = "Add one"
core = "m4"
submit = ["f.S"]
limit = 1000

[function.f]
arguments = [
    { name = "x", type = "u32" },
]
returns = "u32"
generator = "cases.py:operands"
reference = "cases.py:f"

[tier.right]
points = 1

[tier.fast]
points = 2.5
cycles = 4
"""
TINY_CASES = """\
def operands(random):
    yield {"x": random.getrandbits(32)}

def f(x):
    return (x + 1) % 2**32
"""


@cache
def _lab_and_cases(name):
    lab = find_lab(name)
    return lab, draw_cases(lab, seed=20300131)


@pytest.fixture
def answer():
    """The text of a tier's solution, or of the starter."""

    def read(name, tier):
        lab = _lab_and_cases(name)[0]
        own = next((SOLUTIONS / name).glob(f"{tier}.*"), None)
        assert own or tier == "starter", f"add {SOLUTIONS / name / tier} with the file's suffix"
        return (lab.folder / lab.submit[0] if tier == "starter" else own).read_text()

    return read


@pytest.fixture
def judged():
    """Judge a text as a lab's first file, on public and hidden cases."""

    def run(name, text, **others):
        lab, cases = _lab_and_cases(name)
        files = {lab.submit[0]: text, **others}
        return judge(lab, cases, {file: each.encode() for file, each in files.items()})

    return run


@pytest.fixture
def thumb():
    """The function f of the tiny lab, with this body from line 2 on."""
    return lambda body: f".syntax unified; .thumb; .global f; .type f, %function; f:\n{body}\n"


@pytest.fixture
def tiny(tmp_path, thumb):
    """Write a lecturer's lab that is quick to judge, with changes to its file."""

    def write(*changes, **files):
        folder, text = tmp_path / "tiny", TINY
        for old, new in changes:
            assert old in text
            text = text.replace(old, new)
        starter = thumb("nop\nadds r0, #1\nbx lr")
        folder.mkdir(exist_ok=True)
        for name, each in (
            {"lab.toml": text, "cases.py": TINY_CASES, "f.S": starter} | files
        ).items():
            (folder / name).write_text(each)
        return folder

    return write
