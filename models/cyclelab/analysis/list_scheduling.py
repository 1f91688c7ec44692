"""Order one straight block greedily: next comes whatever could issue soonest.

It takes every core for one that issues in order. `reordering.py` has the engine judge the result.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from cyclelab.analysis.bounds import take_slots
from cyclelab.analysis.chains import distance
from cyclelab.cores import Core
from cyclelab.records import Instruction
from cyclelab.timing.plan import Operation, operations_of

REACH = 64  # how far ahead of the oldest instruction that is left another may be taken from


@dataclass
class Node:
    instruction: Instruction
    follows: set[int] = field(default_factory=set)  # places in the block that must come earlier


class _Clock:
    """When the slots, the units and the results of the instructions so far are free."""

    def __init__(self, core: Core) -> None:
        assert core.pipeline
        self.core, self.width, self.slot = core, core.pipeline.width, 0
        self.units = {name: [0] * unit.count for name, unit in core.units.items()}
        self.results: dict[str, tuple[int, Operation, int]] = {}  # issue, maker and delay
        self.previous: Instruction | None = None

    def _enter(self, operation: Operation) -> tuple[int, int]:
        cycles = [sorted(self.units[unit])[units - 1] for unit, _, units in operation.uses]
        for read in operation.reads:
            if read.cell in self.results:
                issue, maker, delay = self.results[read.cell]
                cycles.append(issue + distance(maker, delay, read))
        free = max(self.slot, self.width * max(cycles, default=0))
        return take_slots(free, (operation.slots, operation.pairing, operation.hold), self.width)

    def cost(self, instruction: Instruction) -> int:
        """The slot in which it would issue, less what it gains by following the last one."""
        here = _operations(self.core, instruction, self.previous)[0]
        gain = _operations(self.core, instruction)[0].hold - here.hold
        return self._enter(here)[0] - gain * self.width

    def issue(self, instruction: Instruction) -> None:
        operations = _operations(self.core, instruction, self.previous)
        slot, self.slot = self._enter(operations[0])
        cycle, self.previous = slot // self.width, instruction
        for operation in operations:
            for unit, cycles, units in operation.uses:
                self.units[unit] = [*sorted(self.units[unit])[units:], *[cycle + cycles] * units]
            for cell, delay in operation.writes:
                self.results[cell] = cycle, operation, delay


def _operations(
    core: Core, instruction: Instruction, previous: Instruction | None = None
) -> tuple[Operation, ...]:
    return operations_of(core, instruction, previous, 0 if instruction.access else None, False)


def list_schedule(nodes: Sequence[Node], core: Core, eager: bool) -> list[int]:
    """The new order, as places in the old. A tie goes to the older or, if `eager`, to the one
    with the longest chain behind it."""
    heights = [0] * len(nodes)
    followers = defaultdict(list)
    for place in reversed(range(len(nodes))):
        heights[place] += max(_operations(core, nodes[place].instruction)[0].latency, 1)
        for earlier in nodes[place].follows:
            heights[earlier] = max(heights[earlier], heights[place])
            followers[earlier].append(place)
    waiting = [len(node.follows) for node in nodes]
    ready = {place for place, count in enumerate(waiting) if not count}
    clock, order = _Clock(core), []
    while ready:
        oldest = min(ready)
        choices = [it for it in ready if it < oldest + REACH]
        place = min(
            choices, key=lambda it: (clock.cost(nodes[it].instruction), -heights[it] * eager, it)
        )
        clock.issue(nodes[place].instruction)
        order.append(place)
        ready.remove(place)
        for follower in followers[place]:
            waiting[follower] -= 1
            ready.update([] if waiting[follower] else [follower])
    return order
