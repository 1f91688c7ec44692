"""The iterative number-theoretic transform (NTT), with a choice of reduction.

For psi of order 2n modulo q, the transform evaluates a polynomial at the n roots of x**n + 1,
which are the odd powers of psi. That takes n*log2(n)/2 butterflies instead of n*n products.

>>> from cyclelab.algorithms.reductions import Sams2
>>> machine = Machine(width=32)
>>> ntt(machine, [0, 1] + [0] * 254, 62, Sams2(7681))[:3]  # the polynomial x
[62, 217, 4600]
>>> machine.counts("multiply")["mul"], machine.counts("reduce product")["mul"]
(1024, 2048)

This is Algorithm 28 of "Compact Implementations of Public Key Cryptography", with the twiddle
factors of x**n + 1 in place of those of x**n - 1.
"""

from typing import NamedTuple

from cyclelab.algorithms.limbs import Machine
from cyclelab.algorithms.reductions import Reduction

__all__ = ["Layer", "bit_reverse", "butterfly", "layers", "ntt"]


class Layer(NamedTuple):
    """One layer of butterflies. That on coefficients k and k + h has the factor `twiddles[k]`."""

    h: int
    twiddles: dict[int, int]
    before: list[int]
    after: list[int]


def bit_reverse(a: list[int]) -> list[int]:
    """Put each element at the index that has its own index's bits in reverse.

    >>> bit_reverse([0, 1, 2, 3, 4, 5, 6, 7])
    [0, 4, 2, 6, 1, 5, 3, 7]
    """
    return list(a) if len(a) < 2 else bit_reverse(a[::2]) + bit_reverse(a[1::2])


def butterfly(machine: Machine, u: int, v: int, w: int, reduction: Reduction) -> tuple[int, int]:
    """Return u + w*v and u - w*v, as far reduced as `reduction` takes them.

    >>> from cyclelab.algorithms.reductions import Remainder
    >>> butterfly(Machine(width=16), 1, 2, 4, Remainder(17))
    (9, 10)
    """
    with machine.phase("multiply"):
        v = machine.mul(v, reduction.prepare(w), label="w*v")
    if v >= machine.radix:
        raise ValueError(f"the product {v} does not fit in a word of {machine.width} bits")
    with machine.phase("reduce product"):
        v = reduction.product(machine, v)
    if v > reduction.bias:
        raise ValueError(f"a product was only reduced to {v}, above the bias of {reduction.bias}")
    with machine.phase("add and subtract"):
        total = machine.record("add", (u, v), u + v, "u + w*v")
        biased = machine.record("add", (u, reduction.bias), u + reduction.bias, "u + bias")
        difference = machine.record("sub", (biased, v), biased - v, "u + bias - w*v")
    with machine.phase("reduce sums"):
        return reduction.fold(machine, total), reduction.fold(machine, difference)


def ntt(machine: Machine, a: list[int], psi: int, reduction: Reduction) -> list[int]:
    """Return r[i] = the sum of a[j] * psi**((2i+1)*j) mod q. Both lists are in natural order.

    Layer h cuts the list into blocks of 2h and does h butterflies in each. Its steps are in the
    phase "layer h". The twiddle factors come from a table in the kernels, and are not counted.

    >>> from cyclelab.algorithms.reductions import Remainder
    >>> ntt(Machine(width=16), [1, 2, 3, 4], 2, Remainder(17))  # at 2, 8, 15 and 9
    [15, 13, 11, 16]
    """
    r = layers(machine, a, psi, reduction)[-1].after
    with machine.phase("reduce sums"):
        return [reduction.finish(machine, each) for each in r]


def layers(machine: Machine, a: list[int], psi: int, reduction: Reduction) -> list[Layer]:
    """Do the butterflies of `ntt`, and keep the coefficients on both sides of each layer.

    >>> from cyclelab.algorithms.reductions import Remainder
    >>> layers(Machine(width=16), [1, 2, 3, 4], 2, Remainder(17))[0]
    Layer(h=1, twiddles={0: 4, 2: 4}, before=[1, 3, 2, 4], after=[13, 6, 1, 3])
    """
    n, q = len(a), reduction.q
    if n < 2 or n & (n - 1):
        raise ValueError(f"the length must be a power of two from 2 up, not {n}")
    if pow(psi, n, q) != q - 1:
        raise ValueError(f"psi**{n} must be -1 modulo {q}")
    if not all(0 <= each < q for each in a):
        raise ValueError(f"coefficients must be from 0 to {q - 1}")
    r, done = bit_reverse(a), []
    for h in (1 << layer for layer in range(n.bit_length() - 1)):
        before, twiddles = list(r), {}
        with machine.phase(f"layer {h}"):
            for j in range(h):
                w = pow(psi, (2 * j + 1) * n // (2 * h), q)
                for k in range(j, n, 2 * h):
                    r[k], r[k + h] = butterfly(machine, r[k], r[k + h], w, reduction)
                    twiddles[k] = w
        done.append(Layer(h, twiddles, before, list(r)))
    return done
