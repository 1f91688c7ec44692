"""Operations on long integers. The oracle is Python's own arithmetic."""

from random import Random

from cyclelab.algorithms.csidh import P512
from cyclelab.algorithms.montgomery import negated_inverse
from cyclelab.catalogue.moduli import odd_modulus
from cyclelab.catalogue.operation import Operation, Values, integer_below, integer_within, integers


class Multiply(Operation):
    """r = a*b"""

    inputs: tuple[str, ...] = ("a", "b")

    def operands(self, given: Values, random: Random) -> Values:
        return {name: integer_within(self.size, name, given, random) for name in self.inputs}

    def length(self, name: str) -> int:
        return 2 * self.size if name == "r" else self.size

    def expected(self, operands: Values, got: Values) -> Values:
        a, b = integers(operands, "a", "b")
        return {"r": a * b}


class Square(Multiply):
    """r = a*a"""

    inputs = ("a",)

    def expected(self, operands: Values, got: Values) -> Values:
        (a,) = integers(operands, "a")
        return {"r": a * a}


def _modulus(size: int, given: Values, random: Random) -> int:
    """The input `m` if it was given, or else a random odd number of exactly `size` bits."""
    m = given.get("m", random.randrange(1 << size) | 1 << size - 1 | 1)
    if size == 512 and m == P512:  # one bit short, but the AArch64 multipliers were made for it
        return P512
    return odd_modulus("m", m, size, ", or the prime of CSIDH-512" if size == 512 else "")


class Reduce(Operation):
    """r = t/R mod m, with R = 2^size and r below R. Precomputed: m_prime = -1/m mod R."""

    inputs: tuple[str, ...] = ("t", "m")

    def operands(self, given: Values, random: Random) -> Values:
        radix, m = 1 << self.size, _modulus(self.size, given, random)
        t = integer_below(m * radix, "t", f"m * 2^{self.size}", given, random)
        return {"t": t, "m": m, "m_prime": negated_inverse(m, radix)}

    def length(self, name: str) -> int:
        return 2 * self.size if name == "t" else self.size

    def expected(self, operands: Values, got: Values) -> Values:
        t, m = integers(operands, "t", "m")
        (r,) = integers(got, "r")
        least = t * pow(2, -self.size, m) % m
        # m is odd, so the lowest bit tells which of the two residues below R was meant.
        unreduced = (r - least) % 2 and (least + m).bit_length() <= self.size
        return {"r": least + m if unreduced else least}


class MontgomeryMultiply(Reduce):
    """r = a*b/R mod m, for a and b below m. The rest is as in `Reduce`."""

    inputs: tuple[str, ...] = ("a", "b", "m")

    def operands(self, given: Values, random: Random) -> Values:
        radix, m = 1 << self.size, _modulus(self.size, given, random)
        factors = {name: integer_below(m, name, "m", given, random) for name in self.inputs[:-1]}
        return {**factors, "m": m, "m_prime": negated_inverse(m, radix)}

    def expected(self, operands: Values, got: Values) -> Values:
        factors = integers(operands, *self.inputs[:-1])
        return super().expected({**operands, "t": factors[0] * factors[-1]}, got)


class MontgomerySquare(MontgomeryMultiply):
    """r = a*a/R mod m"""

    inputs = ("a", "m")


OPERATIONS: dict[str, type[Operation]] = {
    "mul": Multiply,
    "sqr": Square,
    "redc": Reduce,
    "montmul": MontgomeryMultiply,
    "montsqr": MontgomerySquare,
}
