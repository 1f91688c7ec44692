"""The manual's commands run, print what it shows, and its links lead somewhere."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from docs.pages import PAGES, ROOT, anchors, blocks, commands, first_missing, links
from kernel_cases import SLOW

RUNS = {
    "": True,
    "slow": SLOW,
    "needs gem5": bool(shutil.which(os.environ.get("CYCLELAB_GEM5", "gem5.opt"))),
    "not run": False,
}
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


class Reader:
    """Follows a page in a folder of its own."""

    def __init__(self, scratch):
        self.folder = scratch / "work"
        self.folder.mkdir()
        self.last_folder = scratch / "pwd"
        self.variables = {
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
            "LAST_FOLDER": str(self.last_folder),
        }

    def clone(self):
        for part in ("models", "src", "sim", "lessons", "tests/budgets"):
            shutil.copytree(ROOT / part, self.folder / part)
        self.variables["PYTHONPATH"] = str(self.folder / "models")

    def shell(self, script):
        done = subprocess.run(
            ["bash", "-eo", "pipefail", "-c", f"trap 'pwd >\"$LAST_FOLDER\"' EXIT\n{script}"],
            cwd=self.folder,
            env=os.environ | self.variables,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            check=False,
        )
        self.folder = Path(self.last_folder.read_text().strip())
        return done

    def follow(self, block, place):
        if block.title:
            (self.folder / block.title).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / block.title).write_text(block.text)
        elif block.language in ("sh", "python"):
            script = block.text if block.language == "sh" else f"python <<'END'\n{block.text}END"
            done = self.shell(script)
            assert done.returncode == 0, f"{place}: it fails\n{done.stdout}"
        elif block.language == "console":
            for command in commands(block.text):
                done = self.shell(command.text)
                said = f"{place}: {command.text}\n{done.stdout}"
                assert done.returncode == command.status, said
                assert first_missing(command.shown, done.stdout) is None, said


@each_page
def test_the_commands_of_a_page_do_what_it_shows(page, tmp_path):
    reader = Reader(tmp_path)
    if page.name == "contributing.md":
        reader.clone()
    for block in blocks(page.read_text()):
        if RUNS[block.remark.partition(":")[0]]:
            reader.follow(block, f"{page.name}:{block.line}")


@each_page
def test_the_links_of_a_page_lead_somewhere(page):
    for link in links(page.read_text()):
        if not link.startswith("https://"):
            name, _, fragment = link.partition("#")
            target = page.parent / name if name else page
            assert target.exists(), link
            assert not fragment or fragment in anchors(target.read_text()), link


def test_every_page_is_linked_from_another():
    linked = {
        (page.parent / link.partition("#")[0]).resolve()
        for page in PAGES
        for link in links(page.read_text())
    }
    assert [page.name for page in PAGES[1:] if page not in linked] == []


@pytest.mark.parametrize(
    "console",
    ["$ echo 41\n42\n", "$ printf 'a\\nb\\n'\nb\na\n", "$ false\n", "$ true  # exits with 1\n"],
)
def test_a_page_that_shows_something_else_fails(console, tmp_path):
    (block,) = blocks(f"```console\n{console}```\n")
    with pytest.raises(AssertionError):
        Reader(tmp_path).follow(block, "page")
