"""Lower bounds: the cycles that one limit of the core would cost if there were no other.

The model can never take fewer cycles than any of them. In a loop each is a rate: the cycles for
one iteration, once the start and the end no longer count.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from cyclelab.analysis import chains
from cyclelab.analysis.chains import CarriedChain, Hop
from cyclelab.cores import Core
from cyclelab.records import Instruction, Trace
from cyclelab.timing.plan import Operation, plan


@dataclass(frozen=True)
class Bound:
    kind: str  # "chain", "unit", "dispatch" or "issue"
    name: str  # the key of the unit, or of the in-order queue
    cycles: float
    hops: tuple[Hop, ...] | None = ()  # of a chain; None in a long run
    # The cycles of the whole run that each instruction puts on a unit or a stage.
    work: Mapping[Instruction, float] = field(default_factory=dict, compare=False, repr=False)


@dataclass(frozen=True)
class Limits:
    bounds: tuple[Bound, ...] = ()  # the highest first
    carried_chain: CarriedChain | None = None

    @classmethod
    def of(cls, bounds: Iterable[Bound], carried_chain: CarriedChain | None = None) -> "Limits":
        return cls(tuple(sorted(bounds, key=lambda bound: -bound.cycles)), carried_chain)


def limits(trace: Trace, core: Core, iterations: int | None) -> Limits:
    nodes = chains.earliest(trace, list(plan(trace, core)))
    operations = [(trace.instructions[node.position], node.operation) for node in nodes]
    ring = None
    if iterations:
        ring = chains.carried(trace, nodes, iterations)
        found = [Bound("chain", "", ring.cycles_per_iteration, ring.hops)] if ring else []
    else:
        cycles, hops = chains.longest(trace, nodes)
        found = [Bound("chain", "", cycles, tuple(hops))]
    used: dict[str, Counter[Instruction]] = defaultdict(Counter)
    for instruction, operation in operations:
        for unit, cycles, units in operation.uses:
            used[unit][instruction] += cycles * units
    found += unit_bounds((operation for _, operation in operations), used, core, iterations)
    found += _widths(operations, core, iterations)
    return Limits.of(found, ring)


def shared(work: Mapping[Instruction, int], ways: int) -> dict[Instruction, float]:
    """The cycles that some work takes, if so many units or slots share it."""
    return {instruction: amount / ways for instruction, amount in work.items() if amount}


def unit_bounds(
    operations: Iterable[Operation],
    used: Mapping[str, Mapping[Instruction, int]],
    core: Core,
    iterations: int | None = None,
) -> Iterator[Bound]:
    """Each pool's work, shared evenly among its units. `used` has its cycles by instruction."""
    overhang: Counter[str] = Counter()  # a unit can stay busy after the last result is out
    for operation in operations:
        for unit, cycles, _ in operation.uses:
            overhang[unit] = max(overhang[unit], cycles - max(operation.latency, 1))
    for unit in overhang:
        count, total = core.units[unit].count, sum(used[unit].values())
        if iterations:
            least = round(total / count / iterations, 2)
        else:
            least = max(-(-total // count) - overhang[unit], 1)
        yield Bound("unit", unit, least, work=shared(used[unit], count))


def _widths(
    operations: Sequence[tuple[Instruction, Operation]], core: Core, iterations: int | None
) -> Iterator[Bound]:
    """Dispatch, and each in-order queue, with nothing to wait for but its own slots."""
    assert core.pipeline
    in_order = {name: queue for name, queue in core.queues.items() if queue.in_order}
    slotted = [(each, op) for each, op in operations if op.slots]
    dispatched = [
        (each, (op.slots, "any" if op.queue in in_order else op.pairing, 0)) for each, op in slotted
    ]
    stages = [("dispatch", "", core.pipeline.width, dispatched)]
    for name, queue in in_order.items():
        issued = [
            (each, (op.slots, op.pairing, op.hold)) for each, op in slotted if op.queue == name
        ]
        stages.append(("issue", name, queue.width, issued))
    for kind, name, width, passing in stages:
        if not passing:
            continue
        instructions, needs = zip(*passing, strict=True)
        first, free = zip(*_slots(needs, width), strict=True)
        taken: Counter[Instruction] = Counter()
        for instruction, (before, after) in zip(instructions, pairwise((0, *free)), strict=True):
            taken[instruction] += after - before
        if iterations:
            second_half = first[-1] - first[len(first) // 2 - 1]
            least = round(second_half / width / (iterations // 2), 2)
        else:
            least = first[-1] // width + 1
        yield Bound(kind, name, least, work=shared(taken, width))


def _slots(passing: Sequence[tuple[int, str, int]], width: int) -> Iterator[tuple[int, int]]:
    """Given each operation's slots, pairing and hold: where it enters a stage, and the next can.

    >>> list(_slots([(1, "any", 0), (1, "alone", 0), (1, "any", 0)], width=2))
    [(0, 1), (2, 4), (4, 5)]
    """
    free = 0
    for needs in passing:
        first, free = take_slots(free, needs, width)
        yield first, free


def take_slots(free: int, needs: tuple[int, str, int], width: int) -> tuple[int, int]:
    """The same for one operation, when the slots from number `free` on are free."""
    slots, pairing, hold = needs
    first = free if pairing == "any" else free + -free % width
    last_cycle = first // width + max(hold, 1) - 1
    if pairing == "alone":
        return first, max(first + slots, (last_cycle + 1) * width)
    return first, max(first + slots, last_cycle * width + 1) if hold > 1 else first + slots
