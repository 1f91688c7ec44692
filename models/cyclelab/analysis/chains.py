"""Dependency chains: how long the run would take if only its operands held it back.

Each operation issues as soon as its inputs allow, by the engine's own rules for read stages,
bypasses and memory, on a core with endless width and units.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from cyclelab.records import Instruction, Trace
from cyclelab.timing.plan import Operation, Read

Plan = Sequence[tuple[Operation, ...]]  # the operations of each executed instruction


@dataclass(frozen=True, eq=False, slots=True)
class Node:
    """An operation at its earliest issue, and the producer that allows it no sooner."""

    position: int  # of its instruction in the trace
    part: int  # 0, or 1 for the update of a base register
    operation: Operation
    issue: int
    after: "Node | None"
    via: str

    @property
    def complete(self) -> int:
        return self.issue + max(self.operation.latency, 1)


class Hop(NamedTuple):
    """`consumer` can issue `cycles` after `producer`, whose result it reads through `via`."""

    producer: Instruction
    consumer: Instruction
    via: str
    cycles: int


@dataclass(frozen=True)
class CarriedChain:
    """A ring of dependencies that comes back to its start after some `iterations`."""

    hops: tuple[Hop, ...]
    iterations: int

    @property
    def cycles_per_iteration(self) -> float:
        return round(sum(hop.cycles for hop in self.hops) / self.iterations, 2)


def earliest(trace: Trace, plan: Plan) -> list[Node]:
    nodes = []
    registers: dict[str, tuple[Node, int]] = {}  # the writer, and its delay
    memory: dict[int, Node] = {}
    for index, operations in enumerate(plan):
        for part, operation in enumerate(operations):
            issue, after, via = 0, None, ""
            for read in operation.reads:
                if read.cell in registers:
                    writer, delay = registers[read.cell]
                    if (cycle := writer.issue + distance(writer.operation, delay, read)) > issue:
                        issue, after, via = cycle, writer, read.name
            if operation.loads:
                for store in map(memory.get, trace.bytes_used(index)):
                    if store and store.complete > issue:
                        issue, after, via = store.complete, store, "memory"
            node = Node(index, part, operation, issue, after, via)
            nodes.append(node)
            for cell, delay in operation.writes:
                registers[cell] = node, delay
            if operation.stores:
                memory.update(dict.fromkeys(trace.bytes_used(index), node))
    return nodes


def distance(producer: Operation, delay: int, read: Read) -> int:
    """The fewest cycles from the producer's issue to the reader's."""
    for path, latency in reversed(read.bypasses):
        if path in producer.bypasses:
            return latency
    return max(delay - read.stage, 0)


def longest(trace: Trace, nodes: Sequence[Node]) -> tuple[int, list[Hop]]:
    """The longest chain: its cycles until the last result, and its hops from first to last."""
    last = max(nodes, key=lambda node: node.complete)
    return last.complete, _hops(trace, list(_back_from(last)))


def carried(trace: Trace, nodes: Sequence[Node], iterations: int) -> CarriedChain | None:
    """The slowest chain that each iteration of a loop hands on to a later one.

    The operation that falls furthest behind in the loop's second half hangs on that chain. Walking
    back from it comes round to the same place in the body, and what lies between is the ring.
    """
    body, half = len(trace) // iterations, len(nodes) // 2
    last_iteration = range(len(nodes) - len(nodes) // iterations, len(nodes))
    slowest = max(last_iteration, key=lambda at: nodes[at].issue - nodes[at - half].issue)
    path: list[Node] = []
    seen: dict[tuple[int, int], int] = {}
    for node in _back_from(nodes[slowest]):
        path.append(node)
        start = seen.setdefault((node.position % body, node.part), len(path) - 1)
        if path[start] is not node:
            hops = _hops(trace, path[start:])
            first = min(range(len(hops)), key=lambda at: hops[at].producer.address)
            spanned = (path[start].position - node.position) // body
            return CarriedChain((*hops[first:], *hops[:first]), spanned)
    return None


def _back_from(node: Node | None) -> Iterator[Node]:
    while node:
        yield node
        node = node.after


def _hops(trace: Trace, backwards: Sequence[Node]) -> list[Hop]:
    executed = trace.instructions
    return [
        Hop(executed[made.position], executed[read.position], read.via, read.issue - made.issue)
        for made, read in pairwise(reversed(backwards))
    ]
