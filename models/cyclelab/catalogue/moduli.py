"""What operations ask of a modulus that is given as an input."""

from functools import cache, lru_cache
from math import gcd, isqrt, prod
from random import Random

from cyclelab.catalogue.operation import Value
from cyclelab.errors import InputError

_SMALL = 8192
_ROUNDS = 12  # a composite number passes each with a chance of at most 1/4, and mostly far less


def odd_modulus(name: str, value: Value, bits: int, or_else: str = "") -> int:
    if not isinstance(value, int) or value < 0 or value % 2 == 0 or value.bit_length() != bits:
        raise InputError(f"input {name} must be an odd integer of exactly {bits} bits{or_else}")
    return value


def _has_no_factor(n: int) -> bool:
    return n > 1 and all(n % d for d in range(2, isqrt(n) + 1))


@cache
def _product_of_small_primes() -> int:
    return prod(filter(_has_no_factor, range(_SMALL)))


@lru_cache(maxsize=64)
def is_prime(n: int) -> bool:
    """The Miller-Rabin test. Before it, one gcd rules out seven in eight odd numbers."""
    if n < _SMALL:
        return _has_no_factor(n)
    if gcd(n, _product_of_small_primes()) != 1:
        return False
    twos, bases = ((n - 1) & (1 - n)).bit_length() - 1, Random(n)
    for _ in range(_ROUNDS):
        root = pow(bases.randrange(2, n - 1), n >> twos, n)
        if root != 1 and all(pow(root, 1 << i, n) != n - 1 for i in range(twos)):
            return False
    return True
