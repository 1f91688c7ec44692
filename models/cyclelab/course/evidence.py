"""What lesson 10 weighs: recorded errors against silicon, and gem5's second opinion."""

import os
from shutil import which
from typing import NamedTuple

from cyclelab import api
from cyclelab.cores import load_core
from cyclelab.errors import InputError, nearest
from cyclelab.validation.accuracy import recorded
from cyclelab.validation.table import routines

__all__ = ["has_gem5", "neon_numbers", "records", "second_opinion"]

BACKENDS = ("model", "gem5", "gem5-stock")


class Record(NamedTuple):
    """One routine on one core: its cycles for each `unit` on silicon, and a prediction's error."""

    core: str
    routine: str
    unit: str
    low: float
    high: float
    error: float


def records(backend: str = "model") -> list[Record]:
    """What `cyclelab validate` found for a back end. Nothing is run or downloaded."""
    if backend not in BACKENDS:
        raise InputError(f"nothing is recorded for {backend}; {nearest(backend, BACKENDS)}")
    known = {routine.name: routine for routine in routines()}
    found = []
    for row in recorded(backend):
        routine = known[row["routine"]]
        figure = routine.measured[row["core"]]
        found.append(
            Record(
                row["core"],
                routine.name,
                routine.unit,
                figure.low,
                figure.high,
                float(row["error"]),
            )
        )
    return found


def neon_numbers(core: str) -> dict[str, int]:
    """What a core's file assumes of NEON, by the keys that `settings` takes."""
    model = load_core(core)
    timings = {kind: model.timing(kind, frozenset()) for kind in ("vmul", "vadd", "vaccumulate")}
    latencies = {f"timing.{kind}.latency": each.latency for kind, each in timings.items() if each}
    units = {"units.neon.count": model.units["neon"].count} if "neon" in model.units else {}
    return latencies | units


def has_gem5() -> bool:
    """Whether the user has named a gem5, or has one on `PATH`. A broken one is an error later."""
    return bool(os.environ.get("CYCLELAB_GEM5") or which("gem5.opt"))


def second_opinion(kernels: list[str], core: str) -> list[dict[str, object]]:
    """Rows that set gem5 beside our model: live on `kernels`, or else from the recorded runs."""
    if has_gem5():
        return [
            {
                "source": "live run",
                "code": kernel,
                "cycles, our model": api.run(kernel, core).cycles,
                "cycles, gem5": api.run(kernel, core, backend="gem5").cycles,
            }
            for kernel in kernels
        ]
    key = load_core(core).key
    ours = {each.routine: each.error for each in records("model") if each.core == key}
    theirs = {row["routine"]: row for row in recorded("gem5") if row["core"] == key}
    return [
        {
            "source": "recorded run (no gem5 here)",
            "code": routine,
            "error, our model": f"{ours[routine]:+z.0%}",
            "error, gem5": f"{float(row['error']):+z.0%}",
        }
        for routine, row in theirs.items()
        if "multiplier" in row["units"]
    ]
