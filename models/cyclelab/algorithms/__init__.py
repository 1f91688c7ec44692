"""The mathematics of the kernels in plain Python. It is for reading, and is not constant time.

The modules here are public, and so is each name in a module's `__all__`. Nothing else is.

Word by word. These take a `limbs.Machine` first, which fixes the width of a limb and records each
operation, so that a lesson can count the operations or step through them:

    limbs                                     the machine; addition and subtraction
    scanning, karatsuba, cos, squaring        products of long integers
    montgomery, interleaving, toeplitz        modular products
    ntt, reductions                           the number-theoretic transform

On whole numbers. The kernels' results are checked against these:

    curves, csidh                             curves over a prime field
    polynomials, binary_curves, tau, gcm      binary fields, and what is built on them
    gaussian, ring_lwe                        lattice encryption
"""

__all__ = [
    "binary_curves",
    "cos",
    "csidh",
    "curves",
    "gaussian",
    "gcm",
    "interleaving",
    "karatsuba",
    "limbs",
    "montgomery",
    "ntt",
    "polynomials",
    "reductions",
    "ring_lwe",
    "scanning",
    "squaring",
    "tau",
    "toeplitz",
]
