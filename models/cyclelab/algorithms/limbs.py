"""Long integers as lists of limbs, and a machine that records what is done to them.

A limb is one word of a long integer, and lists start at the least significant limb. With limbs
of four bits, each is one hexadecimal digit:

>>> machine = Machine(width=4)
>>> with machine.phase("sum"):
...     total, carry = add(machine, machine.split(0x9C, 2), machine.split(0x85, 2))
>>> hex(machine.join(total)), carry
('0x21', 1)

Afterwards the work can be counted, or replayed step by step:

>>> machine.counts()
Counter({'add': 2})
>>> machine.steps[0]
Step(operation='add', inputs=(12, 5, 0), output=(1, 1), label='limb 0', phases=('sum',))
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TypeVar

__all__ = ["Limbs", "Machine", "Step", "Value", "add", "join", "split", "subtract"]

Limbs = list[int]
Value = int | tuple[int, ...]
"""What an operation reads or writes: one number, or several, such as the lanes of a vector."""

_Output = TypeVar("_Output", bound=Value)


def split(value: int, count: int, width: int) -> Limbs:
    """Cut `value` into `count` limbs of `width` bits.

    >>> split(0x1234, count=3, width=8)
    [52, 18, 0]
    """
    if not 0 <= value < 1 << (count * width):
        raise ValueError(f"{value:#x} does not fit in {count} limbs of {width} bits")
    return [(value >> (i * width)) % (1 << width) for i in range(count)]


def join(limbs: Sequence[int], width: int) -> int:
    """Add up limbs at their weights. A limb may exceed `width` bits, as unpropagated sums do.

    >>> hex(join([0x34, 0x12], width=8))
    '0x1234'
    """
    return sum(limb << (i * width) for i, limb in enumerate(limbs))


@dataclass(frozen=True)
class Step:
    """One word operation, with its place in the algorithm."""

    operation: str
    inputs: tuple[Value, ...]
    output: Value
    label: str  # the mathematics, such as "a[2]*b[5]"
    phases: tuple[str, ...]  # the phases that were open, outermost first


class Machine:
    """Does arithmetic on words of `width` bits and keeps every operation in `steps`.

    An algorithm with operations of its own passes their results through `record`:

    >>> machine = Machine(width=16)
    >>> machine.record("butterfly", (5, 3), (5 + 3, 5 - 3))
    (8, 2)
    >>> machine.counts()
    Counter({'butterfly': 1})
    """

    def __init__(self, width: int) -> None:
        if width < 1:
            raise ValueError(f"a limb needs at least one bit, not {width}")
        self.width = width
        self.radix = 1 << width
        self.steps: list[Step] = []
        self._phases: tuple[str, ...] = ()

    def split(self, value: int, count: int) -> Limbs:
        """Cut `value` into `count` limbs of this machine's width."""
        return split(value, count, self.width)

    def join(self, limbs: Sequence[int]) -> int:
        """Return the integer that `limbs` stand for."""
        return join(limbs, self.width)

    def record(
        self, operation: str, inputs: tuple[Value, ...], output: _Output, label: str = ""
    ) -> _Output:
        """Note one step and hand its output back."""
        self.steps.append(Step(operation, inputs, output, label, self._phases))
        return output

    @contextmanager
    def phase(self, name: str) -> Iterator[None]:
        """Mark the steps taken inside a `with` block. Phases nest."""
        outer = self._phases
        self._phases = (*outer, name)
        try:
            yield
        finally:
            self._phases = outer

    def counts(self, phase: str | None = None) -> Counter[str]:
        """Count the steps by operation: all of them, or those taken inside `phase`."""
        return Counter(
            step.operation for step in self.steps if phase is None or phase in step.phases
        )

    def mul(self, a: int, b: int, plus: int = 0, label: str = "") -> int:
        """Return a*b + plus in full: one multiplication, into an accumulator of any length."""
        return self.record("mul", (a, b, plus), a * b + plus, label)

    def add(self, a: int, b: int, carry: int = 0, label: str = "") -> tuple[int, int]:
        """Return the low word of a + b + carry, and the carry out of it."""
        high, low = divmod(a + b + carry, self.radix)
        return self.record("add", (a, b, carry), (low, high), label)

    def sub(self, a: int, b: int, borrow: int = 0, label: str = "") -> tuple[int, int]:
        """Return the low word of a - b - borrow, and the borrow out of it."""
        high, low = divmod(a - b - borrow, self.radix)
        return self.record("sub", (a, b, borrow), (low, -high), label)


def add(machine: Machine, a: Limbs, b: Limbs, carry: int = 0) -> tuple[Limbs, int]:
    """Return a + b + carry as limbs and a carry out. The operands have the same length.

    >>> add(Machine(width=4), [15, 15], [1, 0])
    ([0, 0], 1)
    """
    total = []
    for i, (a_i, b_i) in enumerate(zip(a, b, strict=True)):
        limb, carry = machine.add(a_i, b_i, carry, f"limb {i}")
        total.append(limb)
    return total, carry


def subtract(machine: Machine, a: Limbs, b: Limbs, borrow: int = 0) -> tuple[Limbs, int]:
    """Return a - b - borrow as limbs and a borrow out. The operands have the same length.

    >>> subtract(Machine(width=4), [0, 0], [1, 0])
    ([15, 15], 1)
    """
    difference = []
    for i, (a_i, b_i) in enumerate(zip(a, b, strict=True)):
        limb, borrow = machine.sub(a_i, b_i, borrow, f"limb {i}")
        difference.append(limb)
    return difference, borrow
