"""What came of checking or updating budgets."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from cyclelab.analysis.profile import Line
from cyclelab.budgets.baseline import Baseline, Cycles
from cyclelab.budgets.entries import Budget, Entry
from cyclelab.budgets.provenance import Drift, drift
from cyclelab.cores import Core
from cyclelab.errors import Finding, InputError

Status = Literal["passed", "broken", "error", "skipped", "updated", "unchanged", "added"]
WIDE_MARGIN = 0.1  # of a limit


class Problem(NamedTuple):
    """`kind` is a limit's key, constant_time, outputs, return, arguments, wrong or error."""

    kind: str
    key: str  # whose line to name
    cause: str


class Culprit(NamedTuple):
    """The costliest lines of the function that gained most."""

    function: str
    lines: list[Line]
    core: Core


class Row(NamedTuple):
    name: str
    before: float | None
    after: float

    @property
    def change(self) -> float:
        return round(self.after - (self.before or 0), 2)


@dataclass(frozen=True)
class Verdict:
    entry: Entry
    status: Status
    problems: tuple[Problem, ...] = ()
    now: Baseline | None = None  # if it ran, and was right
    unguarded: bool = False  # nothing would notice if it failed early
    culprit: Culprit | None = None
    leaks: str = ""  # the report of `leaks`, if it found any
    moved: Cycles = field(default_factory=dict)  # the limits that `update` set
    remarks: tuple[str, ...] = ()  # what `run` says of the call, such as that it lacks an argument
    edits: tuple[str, ...] = ()  # all that `update` did, in words

    @property
    def budget(self) -> Budget | None:
        return self.entry if isinstance(self.entry, Budget) else None

    @property
    def baseline(self) -> Baseline | None:
        return self.budget.baseline if self.budget else None

    @property
    def limits(self) -> Cycles:
        """As the file has them now."""
        return {**(self.budget.limits if self.budget else {}), **self.moved}

    @property
    def messages(self) -> list[str]:
        if not isinstance(self.entry, Budget):
            return [str(self.entry.error)]
        return [self.message(each.cause, each.key) for each in self.problems]

    def message(self, cause: str, key: str = "") -> str:
        """`file:line: name: cause`, at the line of a key or else of the entry."""
        place = self.budget.place_of(key) if self.budget else self.entry.place
        return f"{place}: {self.entry.name}: {cause}"

    @property
    def failed(self) -> bool:
        return self.status in ("broken", "error")

    @property
    def drift(self) -> list[Drift]:
        if not (self.baseline and self.now):
            return []
        return drift(self.baseline.made_with, self.now.made_with)

    @property
    def slack(self) -> dict[str, float]:
        """The limits that a passing budget beats by a wide margin, and what each could be."""
        if not (self.status == "passed" and self.budget and self.now):
            return {}
        counts, limits = self.now.counts, self.budget.limits
        return {key: counts[key] for key in limits if counts[key] < limits[key] * (1 - WIDE_MARGIN)}

    def rows(self, table: str) -> list[Row]:
        """The baseline beside this run, for its counts, causes, functions or phases."""
        if not (self.now and (after := _table(self.now, table))):
            return []
        before = _table(self.baseline, table) if self.baseline else {}
        return [
            Row(name, before.get(name, 0) if before else None, after.get(name, 0))
            for name in {**after, **before}
        ]


def _table(baseline: Baseline, table: str) -> Cycles:
    found: Cycles = getattr(baseline, table)
    return baseline.functions if table == "phases" and not found else found


@dataclass(frozen=True)
class Report:
    verdicts: list[Verdict]

    @property
    def totals(self) -> Counter[Status]:
        return Counter(each.status for each in self.verdicts)

    @property
    def exit_status(self) -> int:
        if self.totals["error"]:
            return InputError.exit_status
        return Finding.exit_status if self.totals["broken"] else 0
