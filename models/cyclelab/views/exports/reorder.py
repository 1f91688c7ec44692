"""The quicker order that `--what-if` times, as assembly to paste over the old."""

from collections.abc import Iterator
from pathlib import Path

from cyclelab.analysis.diagnosis import Diagnosis
from cyclelab.analysis.reordering import Block
from cyclelab.build import SourceMap
from cyclelab.errors import InputError
from cyclelab.files import write_atomically
from cyclelab.views import diagnosis_words as say
from cyclelab.views import words
from cyclelab.views.layout import counted, printable

HELP = "Write a quicker order of the instructions, as assembly."


def write(found: Diagnosis, path: Path, start: int | None, rows: int | None) -> None:
    run, order = found.run, found.reordering
    if order is None:
        raise InputError(f"--reorder needs {_needs(found)}", run.target)
    cycles = say.cycles(order.cycles) + " an iteration" * bool(run.iterations)
    lines = [f"// {run.target} on the {run.core.name}"]
    if order.blocks:
        lines.append(f"// In this order it takes {cycles}, not {say.number(found.pace)}.")
        lines += [
            "// Some values have moved to registers that the run did not use."
        ] * order.renames
        lines.append(
            "// It suits the path and the addresses of this run. Check it with --reference."
        )
    else:
        lines.append(f"// It takes {cycles}, and cyclelab found no quicker order.")
    for old in sorted(order.blocks, key=lambda block: block[0].address):
        lines += _block(old, order.blocks[old], SourceMap.of(run.program))
    write_atomically(path, "".join(printable(line).replace("\n", "?") + "\n" for line in lines))


def _needs(found: Diagnosis) -> str:
    if found.run.is_exact:
        return "a pipeline; on an AVR, every order takes the same time"
    if found.run.simulation:
        return "cyclelab's own model; use it without --backend gem5"
    return "a short run; give it an inner function as FILE:SYMBOL, or smaller arguments"


def _block(old: Block, new: Block, sources: SourceMap) -> Iterator[str]:
    first, last = (sources.outermost(each.address) for each in (old[0], old[-1]))
    ends = f"from {words.place(first)} to {say.near(last, first)}"
    yield ""
    yield f"// In place of the {counted(len(old), 'instruction')} {ends}:"
    width = max(len(each.text) for each in new)
    yield from (f"    {each.text:{width}}  // {words.place(each.source)}" for each in new)
