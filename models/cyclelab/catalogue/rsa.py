"""The RSA operations, with e = 65537 and no padding. The oracle is Python's own arithmetic."""

from functools import lru_cache
from math import prod
from random import Random

from cyclelab.algorithms.montgomery import negated_inverse
from cyclelab.catalogue.moduli import is_prime, odd_modulus
from cyclelab.catalogue.operation import Operation, Values, integer_below, integers
from cyclelab.errors import InputError

E = 65537


@lru_cache(maxsize=64)
def _draw_prime(bits: int, seed: int) -> int:
    """A prime that suits E. Its two top bits are set, so two of them have a full-size product."""
    random = Random(seed)
    while True:
        p = random.getrandbits(bits) | 3 << bits - 2 | 1
        if p % E != 1 and is_prime(p):
            return p


def _with_constants(name: str, modulus: int) -> Values:
    """A modulus, and what Montgomery arithmetic needs of it."""
    radix = 1 << modulus.bit_length()
    return {
        name: modulus,
        f"{name}_prime": negated_inverse(modulus, radix),
        f"{name}_r2": radix * radix % modulus,
    }


class RsaPublic(Operation):
    """r = x^E mod n. Precomputed, with R = 2^size: n_prime = -1/n mod R and n_r2 = R^2 mod n."""

    inputs = ("x", "n")

    def operands(self, given: Values, random: Random) -> Values:
        seeds = [random.getrandbits(64) for _ in "pq"]  # the same key as `RsaPrivate` draws
        n = given["n"] if "n" in given else prod(_draw_prime(self.size // 2, s) for s in seeds)
        n = odd_modulus("n", n, self.size)
        return {"x": integer_below(n, "x", "n", given, random), **_with_constants("n", n)}

    def length(self, name: str) -> int:
        return self.size

    def expected(self, operands: Values, got: Values) -> Values:
        x, n = integers(operands, "x", "n")
        return {"r": pow(x, E, n)}


class RsaPrivate(Operation):
    """r = x^d mod p*q, where d*E = 1 mod (p-1)*(q-1), for two primes of half the size.

    Precomputed, with R = 2^(size/2): p_prime = -1/p mod R, p_r2 = R^2 mod p and dp = d mod (p-1);
    the same three for q; and q_inverse = 1/q mod p.
    """

    inputs = ("x", "p", "q")

    def operands(self, given: Values, random: Random) -> Values:
        p, q = (self._prime(name, given, random.getrandbits(64)) for name in "pq")
        if p == q:
            raise InputError("inputs p and q must differ")
        return {
            "x": integer_below(p * q, "x", "p*q", given, random),
            **_with_constants("p", p),
            **_with_constants("q", q),
            "dp": pow(E, -1, p - 1),
            "dq": pow(E, -1, q - 1),
            "q_inverse": pow(q, -1, p),
        }

    def _prime(self, name: str, given: Values, seed: int) -> int:
        bits = self.size // 2
        if name not in given:
            return _draw_prime(bits, seed)
        p = given[name]
        if not isinstance(p, int) or p < 0 or p.bit_length() != bits or not is_prime(p):
            raise InputError(f"input {name} must be a prime of exactly {bits} bits")
        if p % E == 1:
            raise InputError(f"input {name} has no private exponent, as {E} divides {name} - 1")
        return p

    def length(self, name: str) -> int:
        return self.size if name in ("r", "x") else self.size // 2

    def expected(self, operands: Values, got: Values) -> Values:
        x, p, q = integers(operands, "x", "p", "q")
        return {"r": pow(x, pow(E, -1, (p - 1) * (q - 1)), p * q)}


OPERATIONS: dict[str, type[Operation]] = {"rsapub": RsaPublic, "rsapriv": RsaPrivate}
