"""Ways to reduce a coefficient modulo a small prime q, for the butterflies of `ntt`.

A coefficient is one word. `Remainder` divides. `Sams2`, `Montgomery` and `Barrett` only shift and
multiply, and are incomplete: what they return is congruent and small, but not always below q.

>>> machine = Machine(width=32)
>>> for reduction in (Remainder(7681), Sams2(7681), Montgomery(7681)):
...     print(reduction.product(machine, 7000 * reduction.prepare(7000)))
2901
2901
2901
>>> Sams2(7681).product(machine, 7681)
7681

Algorithm numbers are those of "Compact Implementations of Public Key Cryptography".
"""

from dataclasses import dataclass
from typing import Protocol

from cyclelab.algorithms.limbs import Machine
from cyclelab.algorithms.montgomery import negated_inverse

__all__ = ["Barrett", "Incomplete", "Montgomery", "Reduction", "Remainder", "Sams2"]


class Reduction(Protocol):
    """What a butterfly needs in order to work modulo q."""

    @property
    def q(self) -> int:
        """The modulus."""

    @property
    def bias(self) -> int:
        """A multiple of q that no reduced product exceeds. It keeps a difference positive."""

    def prepare(self, w: int) -> int:
        """Return the form in which the constant factor w is stored. This is not counted."""

    def product(self, machine: Machine, x: int) -> int:
        """Reduce x = v*prepare(w) to something congruent to v*w."""

    def fold(self, machine: Machine, x: int) -> int:
        """Reduce a sum or a difference far enough for the next layer."""

    def finish(self, machine: Machine, x: int) -> int:
        """Bring what `fold` returned below q."""


@dataclass(frozen=True)
class Remainder:
    """The % operator everywhere, so that every coefficient is below q.

    >>> Remainder(17).product(Machine(width=16), 16 * 16)
    1
    """

    q: int

    @property
    def bias(self) -> int:
        return self.q

    def prepare(self, w: int) -> int:
        return w

    def product(self, machine: Machine, x: int) -> int:
        return self.fold(machine, x)

    def fold(self, machine: Machine, x: int) -> int:
        return machine.record("mod", (x, self.q), x % self.q, "x mod q")

    def finish(self, machine: Machine, x: int) -> int:
        return x


@dataclass(frozen=True)
class Incomplete:
    """The sums and differences of Algorithm 32, for a q a little below a power of two, 2**k.

    For q = 7681 a folded sum is at most 8702 and a folded difference at most 9724.

    >>> Incomplete(7681).fold(Machine(width=32), 32767)
    9724
    """

    q: int

    @property
    def bias(self) -> int:
        return 4 * self.q

    def fold(self, machine: Machine, x: int) -> int:
        """Take x >> k as the quotient, which is never too large."""
        return machine.mul(_shift(machine, x, self.q.bit_length()), -self.q, x, "x - t*q")

    def finish(self, machine: Machine, x: int) -> int:
        if x >= 2 * self.q:
            raise ValueError(f"one subtraction cannot reduce {x}: {self.q} is too far below 2**k")
        less, borrow = machine.sub(x, self.q, label="x - q")
        return machine.record("select", (x, less), x if borrow else less, "x mod q")


@dataclass(frozen=True)
class Sams2(Incomplete):
    """Shift, add, multiply, subtract, subtract: estimate x/q by the leading bits of 1/q.

    For q = 7681 and x <= 9724*(q - 1), the result is at most 9213.

    >>> Sams2(7681).shifts
    (13, 17, 21)
    >>> Sams2(13).product(Machine(width=16), 12 * 12)  # 144 = 11*13 + 1
    14
    """

    terms: int = 3

    @property
    def shifts(self) -> tuple[int, ...]:
        """The places of the first ones in the binary fraction 1/q. Their sum is below it."""
        places = range(1, self.terms * self.q.bit_length() + 1)
        return tuple(s for s in places if (1 << s) // self.q % 2)[: self.terms]

    def prepare(self, w: int) -> int:
        return w

    def product(self, machine: Machine, x: int) -> int:
        t, *others = (_shift(machine, x, places) for places in self.shifts)
        for term in others:
            t, _ = machine.add(t, term, label="t")  # no carry: t <= x/q
        return self.fold(machine, machine.mul(t, -self.q, x, "x - t*q"))


@dataclass(frozen=True)
class Montgomery(Incomplete):
    """Add the multiple of q that makes x divisible by R = 2**bits, and divide.

    The result is below x/R + q: for q = 7681 and x <= 9724*(q - 1), at most 8820.

    >>> reduction = Montgomery(13, bits=8)
    >>> reduction.product(Machine(width=16), 12 * reduction.prepare(12))
    1
    """

    bits: int = 16

    def prepare(self, w: int) -> int:
        return (w << self.bits) % self.q

    def product(self, machine: Machine, x: int) -> int:
        radix = 1 << self.bits
        m = machine.mul(x % radix, negated_inverse(self.q, radix), label="m = x*q' mod R") % radix
        return _shift(machine, machine.mul(m, self.q, x, "x + m*q"), self.bits)


@dataclass(frozen=True)
class Barrett(Incomplete):
    """Estimate x/q by one product with 2**bits/q, rounded down. That is SAMS2 with every term.

    For x below 2**bits the estimate is at most 1 too small, so the result is below 2q.

    >>> Barrett(13, bits=8).product(Machine(width=16), 12 * 12)  # 144 = 11*13 + 1
    14
    """

    bits: int = 32

    def prepare(self, w: int) -> int:
        return w

    def product(self, machine: Machine, x: int) -> int:
        scaled = machine.mul(x, (1 << self.bits) // self.q, label=f"x * floor(2**{self.bits}/q)")
        return machine.mul(_shift(machine, scaled, self.bits), -self.q, x, "x - t*q")


def _shift(machine: Machine, x: int, places: int) -> int:
    return machine.record("shift", (x, places), x >> places, f"x >> {places}")
