"""Polynomials over GF(2), a bit at a time. Bit i of an integer is the coefficient of z^i.

>>> bin(clmul(0b11, 0b11))  # (z + 1)^2 = z^2 + 1, as z + z = 0
'0b101'
>>> aes = BinaryField(0x11B)
>>> hex(aes.multiply(0x57, 0x83)), hex(aes.invert(0x53))
('0xc1', '0xca')

This is the oracle of the kernels, which multiply whole bytes or words.
"""

from dataclasses import dataclass

__all__ = ["BinaryField", "clmul"]


def clmul(a: int, b: int) -> int:
    """The carry-less product."""
    product = 0
    for bit in f"{b:b}":
        product = product << 1 ^ (a if bit == "1" else 0)
    return product


@dataclass(frozen=True)
class BinaryField:
    """GF(2^m): the polynomials modulo an irreducible one of degree m. Adding is `^`."""

    modulus: int

    @property
    def bits(self) -> int:
        return self.modulus.bit_length() - 1

    def multiply(self, a: int, b: int) -> int:
        product, top = 0, 1 << self.bits
        for bit in f"{b:b}":
            product <<= 1
            if product >= top:
                product ^= self.modulus
            if bit == "1":
                product ^= a
        return product

    def square(self, a: int) -> int:
        return self.multiply(a, a)

    def divide(self, above: int, below: int) -> int:
        return self.multiply(above, self.invert(below))

    def invert(self, a: int) -> int:
        """By Euclid's algorithm, in which x = u*a and y = v*a throughout. 0 gives 0."""
        x, y, u, v = a, self.modulus, 1, 0
        while x > 1:
            gap = x.bit_length() - y.bit_length()
            if gap < 0:
                x, y, u, v, gap = y, x, v, u, -gap
            x, u = x ^ y << gap, u ^ v << gap
        return u if a else 0
