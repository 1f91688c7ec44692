"""Read the files in `papers/`. docs/contributing.md describes them."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple

from cyclelab.catalogue import all_kernels
from cyclelab.errors import InputError, nearest
from cyclelab.files import read_toml

FOLDER = Path(__file__).parent / "papers"


class Figure(NamedTuple):
    """Cycles that a paper prints, and the kernel and core of ours that stand beside them."""

    table: str
    kernel: str
    core: str
    cycles: int


class Pair(NamedTuple):
    """The kernel that is claimed to be the faster on a core, and its rival."""

    kernel: str
    rival: str
    core: str


@dataclass(frozen=True)
class Claim:
    says: str
    where: str
    cores: Sequence[str]
    kernels: Sequence[Sequence[str]]  # each has the claimed winner, then its rival
    remark: str = ""

    @property
    def names(self) -> set[str]:
        return {name for pair in self.kernels for name in pair}

    @property
    def pairs(self) -> list[Pair]:
        return [Pair(kernel, rival, core) for core in self.cores for kernel, rival in self.kernels]


@dataclass(frozen=True)
class Reason:
    """Why some figures of ours are far from the paper's."""

    kind: Literal["code", "method", "model"]
    why: str
    kernels: Sequence[str] = ("*",)  # globs
    cores: Sequence[str] = ()  # all, if there are none
    ours: Literal["lower", "higher", "either"] = "lower"

    def covers(self, figure: Figure, ratio: float) -> bool:
        return (
            any(fnmatchcase(figure.kernel, glob) for glob in self.kernels)
            and (not self.cores or figure.core in self.cores)
            and self.ours in ("lower" if ratio < 1 else "higher", "either")
        )


@dataclass(frozen=True)
class Paper:
    key: str
    title: str
    measured: str  # how its figures were taken
    tables: Mapping[str, str]  # the name of each, and what it holds
    claims: Sequence[Claim]
    reasons: Sequence[Reason]
    authors: str = ""
    other_machine: Mapping[str, Mapping[str, Mapping[str, int]]] = field(default_factory=dict)

    @property
    def citation(self) -> str:
        return ", ".join(filter(None, (self.authors, self.title)))

    @property
    def figures(self) -> list[Figure]:
        """In the order of the tables, and within one by operation and size."""
        names, kernels = list(self.tables), all_kernels()

        def place(figure: Figure) -> tuple[int, str, int]:
            kernel = kernels[figure.kernel]
            table = names.index(figure.table) if figure.table in names else len(names)
            return table, kernel.operation, kernel.size

        return sorted(self._figures(), key=place)

    def _figures(self) -> Iterator[Figure]:
        for kernel in all_kernels().values():
            if cited := re.match(rf"{re.escape(self.title)}, ([^,(]*[^,( ])", kernel.citation):
                for core, cycles in kernel.paper_cycles.items():
                    yield Figure(cited[1], kernel.name, core, cycles)
        for table, kernels in self.other_machine.items():
            for name, figures in kernels.items():
                for core, cycles in figures.items():
                    yield Figure(table, name, core, cycles)


def read_paper(path: Path) -> Paper:
    entries = read_toml(path)
    entries["claims"] = [Claim(**each) for each in entries.get("claims", ())]
    entries["reasons"] = [Reason(**each) for each in entries.get("reasons", ())]
    return Paper(key=path.stem, **entries)


@cache
def all_papers() -> dict[str, Paper]:
    return {path.stem: read_paper(path) for path in sorted(FOLDER.glob("*.toml"))}


def find_paper(name: str) -> Paper:
    """By its key, or by words from its title or authors that fit no other.

    >>> find_paper("Silver Bullet").key
    'seo'
    """
    papers, wanted = all_papers(), name.casefold()
    if wanted in papers:
        return papers[wanted]
    found = [paper for paper in papers.values() if wanted in paper.citation.casefold()]
    if len(found) > 1:
        raise InputError(f"{name!r} fits {' and '.join(paper.key for paper in found)}; choose one")
    if not found:
        raise InputError(f"unknown paper {name}; {nearest(wanted, papers)}")
    return found[0]
