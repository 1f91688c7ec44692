"""A quicker order for the instructions between one branch and the next.

A greedy list scheduler proposes orders, by a rough idea of the core. The engine then times the
whole run in each, so a saving is the model's own. It is not the best that any order could do.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from cyclelab import timing
from cyclelab.analysis.list_scheduling import Node, list_schedule
from cyclelab.analysis.measurement import Measurement, steady_state
from cyclelab.analysis.renaming import cells, renamed, spare_registers
from cyclelab.records import Instruction, Trace

Block = tuple[Instruction, ...]

# Disassembled, these have a number where their source has a label, so they could not be pasted.
_BY_ADDRESS = re.compile(r"^adr|\bpc\b|^(?:ldr|prfm)[^[]*$")
_RELOCATED = re.compile(r":\w*(?:lo12|lower16|upper16|abs_g)\w*:|@\w*PAGEOFF")


@dataclass(frozen=True)
class Reordering:
    blocks: Mapping[Block, Block]  # those that changed: as they are, and as they could be
    cycles: float  # of one iteration, in a loop
    renames: bool  # whether some values move to spare registers


def reorder(run: Measurement) -> Reordering:
    """The quickest of a few orders, the present one included. A tie goes to the simpler."""
    trace, isa = run.schedule.trace, run.program.isa
    spans = list(_straight_spans(trace))
    conflicts: dict[Block, set[tuple[int, int]]] = defaultdict(set)
    for span in spans:
        conflicts[_block(trace, span)].update(_memory_conflicts(trace, span))
    best = Reordering({}, run.cycles_per_iteration or run.cycles, False)
    for spare in ([], spare_registers(run.counts, isa)):
        graphs = {old: _graph(renamed(old, spare, isa), pairs) for old, pairs in conflicts.items()}
        for eager in (False, True):
            orders = {old: list_schedule(nodes, run.core, eager) for old, nodes in graphs.items()}
            blocks = {
                old: _laid_out([graphs[old][place].instruction for place in order])
                for old, order in orders.items()
                if order != sorted(order)
            }
            if blocks and (cycles := _time(run, spans, orders, blocks)) < best.cycles:
                best = Reordering(blocks, cycles, bool(spare))
    return best


def _block(trace: Trace, span: range) -> Block:
    return tuple(trace.instructions[span.start : span.stop])


def _straight_spans(trace: Trace) -> Iterator[range]:
    """Stretches that are entered only at the top. What is fixed stays between them."""
    executed = trace.instructions
    targets = {after for before, after in pairwise(executed) if after.address != before.end}
    start = 0
    for index, each in enumerate([*executed, None]):
        fixed = each is None or _is_fixed(each)
        if fixed or each in targets:
            if index - start > 1:
                yield range(start, index)
            start = index + fixed


def _is_fixed(instruction: Instruction) -> bool:
    conditional = instruction.condition and "aarch32" in instruction.tags
    steers = instruction.flow or instruction.kind in ("branch", "status")
    frames = "sp" in cells(instruction.writes)  # an interrupt may overwrite what is below sp
    placed = _BY_ADDRESS.search(instruction.text) or _RELOCATED.search(instruction.source.text)
    return bool(conditional or steers or frames or placed or instruction.text.startswith("it"))


def _memory_conflicts(trace: Trace, span: range) -> Iterator[tuple[int, int]]:
    """Places in a block that touched the same byte, when at least one of them stored."""
    stores: dict[int, int] = {}
    loads: dict[int, list[int]] = defaultdict(list)
    for place, index in enumerate(span):
        access = trace.instructions[index].access
        for byte in trace.bytes_used(index):
            if byte in stores:
                yield stores[byte], place
            if access and access.store:
                yield from ((load, place) for load in loads.pop(byte, ()))
                stores[byte] = place
            else:
                loads[byte].append(place)


def _graph(block: Iterable[Instruction], conflicts: set[tuple[int, int]]) -> list[Node]:
    """Each instruction with those that must stay in front of it."""
    nodes = [Node(each) for each in block]
    for earlier, later in conflicts:
        nodes[later].follows.add(earlier)
    writers: dict[str, int] = {}
    readers: dict[str, list[int]] = defaultdict(list)
    for place, node in enumerate(nodes):
        for cell in cells(node.instruction.reads):
            node.follows.update([writers[cell]] if cell in writers else [])
            readers[cell].append(place)
        for cell in cells(node.instruction.writes):
            node.follows.update(readers.pop(cell, ()), [writers[cell]] if cell in writers else [])
            writers[cell] = place
        node.follows.discard(place)
    return nodes


def _laid_out(instructions: Sequence[Instruction]) -> Block:
    """Fill the block's addresses in the new order, so that the same branches count as taken."""
    address, placed = min(each.address for each in instructions), []
    for each in instructions:
        placed.append(replace(each, address=address))
        address += each.size
    return tuple(placed)


def _time(
    run: Measurement,
    spans: Sequence[range],
    orders: Mapping[Block, list[int]],
    blocks: Mapping[Block, Block],
) -> float:
    trace = run.schedule.trace
    executed, addresses = list(trace.instructions), list(trace.addresses)
    for span in spans:
        if (old := _block(trace, span)) in blocks:
            executed[span.start : span.stop] = blocks[old]
            addresses[span.start : span.stop] = [trace.addresses[span[at]] for at in orders[old]]
    schedule = timing.schedule(replace(trace, instructions=executed, addresses=addresses), run.core)
    return steady_state(schedule, run.iterations) if run.iterations else schedule.cycles
