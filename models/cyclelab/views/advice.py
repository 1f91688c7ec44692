"""What to try: the few changes to the code that its diagnosis points to, a sentence or two each."""

from collections import Counter
from collections.abc import Iterator

from cyclelab.analysis.bounds import Bound
from cyclelab.analysis.diagnosis import NEAR, Diagnosis
from cyclelab.records import Source
from cyclelab.views import diagnosis_words as say
from cyclelab.views import words
from cyclelab.views.layout import counted, listing

_WORTH_TRYING = 0.05  # of the cycles
_WORTH_REORDERING = 0.02  # less, because it is no work


def advice(found: Diagnosis, what_if: bool) -> list[str]:
    """With `what_if`, another order has been timed; without, it is only suggested."""
    if found.run.is_exact:
        return [*_less_work(found), *_closer_look(found)]
    if not found.bounds:  # gem5 shows too little
        return []
    order = _order(found, what_if)
    return [*order, *_branches(found), *_spills(found), *_bound(found), *_closer_look(found)]


def _cost(found: Diagnosis, *causes: str, via: str = "") -> tuple[str, str] | None:
    """The costliest line for some causes and the share of them all, if that is large enough."""
    lines: Counter[Source] = Counter()
    for line in found.source_lines:
        for reason, cycles in line.reasons.items():
            if reason.cause in causes and reason.via == via:
                lines[line.source] += cycles
    if (share := lines.total() / found.cycles) < _WORTH_TRYING:
        return None
    return words.place(lines.most_common(1)[0][0]), f"{share:.0%} of the cycles"


def _order(found: Diagnosis, what_if: bool) -> Iterator[str]:
    order = found.reordering if what_if else None
    if order and (saved := found.pace - order.cycles) >= _WORTH_REORDERING * found.pace:
        spare = ", with some values in spare registers," * order.renames
        yield (
            f"Reorder. The same instructions{spare} take {say.cycles(order.cycles)} in another "
            f"order, {say.number(saved)} fewer. --reorder FILE writes it."
        )
        return
    stall = next((each for each in found.stalls if each.cause == "raw" and each.cycles), None)
    waits = sum(each.cycles for each in found.stalls if each.cause == "raw")
    hidable = min(waits, found.pace - found.bounds[0].cycles)
    if stall and stall.on and hidable > (1 - NEAR) * found.pace:
        wait = f"{words.place(stall.waiter.source)} {say.stall(stall, found.run.core)}"
        how = (
            "Another order of the instructions between branches gains little, so bring it from "
            "further off: unroll a loop, and interleave its iterations."
            if order
            else "Interleave two computations, or two iterations of a loop."
        )
        tries = " --what-if tries another order." * (not what_if and not found.run.long_trace)
        yield f"Put independent work into the waits, as where {wait}. {how}{tries}"
    elif not order and _loads_pair_up(found):
        yield "Put loads side by side: on this core, one that follows another is quicker."


def _loads_pair_up(found: Diagnosis) -> bool:
    core = found.run.core
    alone, second = (core.timing("load", frozenset(tags)) for tags in ([], ["after_load"]))
    if not (alone and second and found.run.mix.get("load")):
        return False
    first_of_a_row = sum(
        line.count
        for before, line in zip(found.lines, found.lines[1:], strict=False)
        if before.instructions[0].kind != "load" == line.instructions[0].kind
    )
    return first_of_a_row * (alone.hold - second.hold) >= 2 * _WORTH_TRYING * found.cycles


def _branches(found: Diagnosis) -> Iterator[str]:
    if cost := _cost(found, "branch", via="mispredicted"):
        yield (
            f"Replace the branch at {cost[0]} by a mask or a select or, if it ends a short loop, "
            f"unroll that. Mispredictions take {cost[1]}."
        )
    if cost := _cost(found, "branch", via="taken"):
        yield f"Unroll the loop or inline the call at {cost[0]}. Taken branches take {cost[1]}."


def _spills(found: Diagnosis) -> Iterator[str]:
    spills = [each for each in found.spill_pairs if each.kind == "spill"]
    if (share := sum(each.cycles for each in spills) / found.pace) >= 2 * _WORTH_TRYING:
        yield (
            f"Keep less on the stack, as at {words.place(spills[0].store.source)}: finish with "
            f"each value sooner, or work on smaller parts. Spills take {share:.0%} of the cycles."
        )


def _bound(found: Diagnosis) -> Iterator[str]:
    """What it takes to get below the highest bound."""
    bound, core = found.bounds[0], found.run.core
    below = f"To get below {say.cycles(bound.cycles)}"
    if bound.kind == "chain":
        if bound.hops != ():
            source = found.bottleneck.source if found.bottleneck.bound else None
            at = f" at {words.place(source)}" if source else ""
            yield (
                f"{below}, shorten the chain{at}: add up in several accumulators and join them at "
                f"the end, or work on two inputs at once.{_next_bound(found, bound)}"
            )
        return
    parts = found.parts_of(bound)
    total = sum(part.cycles for part in parts)
    largest = listing([f"{part.mnemonic} ({part.cycles / total:.0%})" for part in parts[:2]])
    how = (
        f"give the {core.unit_name(bound.name)} less to do, or move work to another unit"
        if bound.kind == "unit"
        else "use fewer or cheaper instructions"
    )
    yield f"{below}, {how}. The largest share goes to {largest}.{_next_bound(found, bound)}"


def _next_bound(found: Diagnosis, bound: Bound) -> str:
    """Fewer instructions lower the units and both widths together, so those name only the chain."""
    width = bound.kind in ("dispatch", "issue")
    rest = [each for each in found.bounds[1:] if each.kind == "chain" or not width]
    if not rest or rest[0].cycles < bound.cycles / 2:
        return ""
    name = say.in_short(rest[0], found.run.core)
    return f" At {say.cycles(rest[0].cycles)}, {name} takes over."


def _less_work(found: Diagnosis) -> Iterator[str]:
    """On an AVR, an instruction that is taken out saves exactly its own cycles."""
    free = found.registers.general - found.pressure.general
    room = f" At the peak, {counted(free, 'register')} {'is' if free == 1 else 'are'} free."
    remedies = {
        ("control",): "Unroll the loop or inline the call at {}. Loops and calls take {}.",
        ("load", "store"): "Keep operands in registers and use each more often, as at {}. Loads "
        "and stores take {}." + room * (free > 0),
        ("spill",): "Save and spill fewer registers, as at {}. The stack takes {}.",
        ("move",): "Make results where they are needed, or move two bytes with movw, as at {}. "
        "Moves take {}.",
    }
    for causes in sorted(remedies, key=lambda it: -sum(found.causes[each] for each in it)):
        if cost := _cost(found, *causes):
            yield remedies[causes].format(*cost)


def _closer_look(found: Diagnosis) -> Iterator[str]:
    """Inline assembly, or a macro of the preprocessor, is all on one line."""
    for line in found.costliest(1):
        if line.cycles > found.cycles / 2 and len({it.kind for it in line.instructions}) > 2:
            yield (
                f"Look closer with --instructions: {words.place(line.source)} is "
                f"{len(line.instructions):,} instructions, with {line.cycles / found.cycles:.0%} "
                "of the cycles."
            )
