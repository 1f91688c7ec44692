"""`lab grade`: judge a class in worker processes, so that no submission can harm another."""

import signal
import tempfile
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from cyclelab import progress
from cyclelab.build.pipeline import SOURCE_SUFFIXES
from cyclelab.errors import InputError
from cyclelab.files import read_bytes
from cyclelab.hardware import rtl
from cyclelab.labs import platforms
from cyclelab.labs.archives import ARCHIVES, entries_of, unpacked
from cyclelab.labs.cases import Case
from cyclelab.labs.drawing import draw_cases
from cyclelab.labs.findings import one_line
from cyclelab.labs.judge import judge
from cyclelab.labs.model import LAB_FILE, Lab
from cyclelab.labs.picking import is_same_text, pick
from cyclelab.labs.platforms import Submission
from cyclelab.labs.report import Report
from cyclelab.labs.workbench import require_tools
from cyclelab.sweeps.pool import Pool
from cyclelab.sweeps.records import Job, Point, Row

MAX_SUBMISSIONS = 10_000


class Grade(NamedTuple):
    name: str
    id: str
    report: Report


@dataclass(frozen=True, kw_only=True)
class _Job(Job):
    submission: Submission


def grade(
    lab: Lab,
    export: Path,
    seed: int,
    seconds: float,
    *,
    single: bool = False,
    jobs: int | None = None,
) -> list[Grade]:
    """`export` is a folder or zip with an entry for each student, or with `single` one's work.

    A submission may take `seconds` of processor time, apart from that of the build tools.
    """
    found = _submissions(lab, export, single)
    cases = draw_cases(lab, seed)
    _try_the_starter(lab, cases)
    work = [
        _Job(Point(each.name, lab.core.key, number), {}, None, None, "", submission=each)
        for number, each in enumerate(found)
    ]
    reports: dict[int | None, Report] = {}
    with (
        tempfile.TemporaryDirectory(prefix="cyclelab-") as scratch,
        closing(Pool(jobs)) as pool,
        progress.task("Grading", len(work), "submissions") as advance,
    ):
        for job, answer in pool.run(partial(_grade_one, lab, cases, seconds, scratch), work):
            report = _lost(lab, answer, seconds) if isinstance(answer, Row) else answer
            reports[job.point.value] = report
            advance(1)
    return [
        Grade(each.name, each.id, replace(reports[n], notes=each.notes + reports[n].notes))
        for n, each in enumerate(found)
    ]


def _submissions(lab: Lab, export: Path, single: bool) -> list[Submission]:
    entries = entries_of(export)
    if single:
        return [Submission(one_line(export.resolve().stem), "", tuple(entries))]
    suffixes = (*SOURCE_SUFFIXES, *rtl.SUFFIXES, *ARCHIVES)
    work = {each.name for each in entries if each.name.endswith(suffixes)}
    is_handed_out = any(each.name == LAB_FILE for each in entries)
    if work & set(lab.submit) and (is_handed_out or work <= {*lab.submit, *lab.given}):
        raise InputError("looks like one student's work, not a class's; add --single", export)
    found = platforms.submissions(entries, lab.submit)
    if not 1 <= len(found) <= MAX_SUBMISSIONS:
        cause = f"has {len(found):,} submissions; from 1 to {MAX_SUBMISSIONS:,} can be graded"
        raise InputError(cause, export)
    return found


def _try_the_starter(lab: Lab, cases: Sequence[Case]) -> None:
    """If even that does not build, the fault is the lab's or this machine's, and no student's."""
    require_tools(lab)
    report = judge(lab, cases[:1], {name: read_bytes(lab.folder / name) for name in lab.submit})
    if report.status == "refused":
        raise InputError(f"the lab's own starter does not build: {report.reason}", lab.name)


def _grade_one(lab: Lab, cases: Sequence[Case], seconds: float, scratch: str, job: Job) -> Report:
    """Runs in a worker. When its time is up the system ends it, whatever it is doing."""
    assert isinstance(job, _Job)
    tempfile.tempdir = scratch  # so that the parent clears up after a worker that is ended
    signal.setitimer(signal.ITIMER_PROF, seconds)
    notes: list[str] = []
    try:
        files = pick(lab, unpacked(job.submission.entries), notes)
        if all(is_same_text(files[name], read_bytes(lab.folder / name)) for name in lab.submit):
            notes.append("this is the starter, unchanged")
        report = judge(lab, cases, files)
    except InputError as error:
        report = Report(lab, "refused", one_line(str(error)))
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
    return replace(report, notes=tuple(map(one_line, notes)))


def _lost(lab: Lab, row: Row, seconds: float) -> Report:
    reason = row.reason or ""
    if str(signal.strsignal(signal.SIGPROF)).lower() in reason:
        reason = f"stopped after {seconds:g} s of processor time"
    return Report(lab, "refused", one_line(reason))
