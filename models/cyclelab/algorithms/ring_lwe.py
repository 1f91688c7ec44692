"""Ring-LWE encryption on plain lists of coefficients, with no transform. The caller supplies the
noise, so that a lesson can choose it and an oracle can use a kernel's.

>>> ring = Ring(4, 97)
>>> a, s = [17, 80, 45, 3], [1, 0, -1, 1]
>>> p = ring.public_key(a, s, e=[0, 1, 1, -1])
>>> c1, c2 = ring.encrypt(a, p, [1, 0, 1, 1], e1=[1, -1, 0, 0], e2=[0, 0, 1, 1], e3=[1, 0, 0, -1])
>>> ring.unmask(s, c1, c2), ring.decrypt(s, c1, c2)
([49, 1, 48, 46], [1, 0, 1, 1])

The scheme is that of "Compact Implementations of Public Key Cryptography", section 6.1.
"""

from dataclasses import dataclass
from operator import mul

__all__ = ["Polynomial", "Ring"]

Polynomial = list[int]  # from degree 0


@dataclass(frozen=True)
class Ring:
    """The polynomials modulo x**n + 1 and q."""

    n: int
    q: int

    def add(self, *terms: Polynomial) -> Polynomial:
        return [sum(column) % self.q for column in zip(*terms, strict=True)]

    def multiply(self, a: Polynomial, b: Polynomial) -> Polynomial:
        """Schoolbook. A term that passes degree n - 1 comes round with the other sign.

        >>> Ring(4, 17).multiply([0, 1, 0, 0], [1, 2, 3, 4])
        [13, 1, 2, 3]
        """
        if not len(a) == len(b) == self.n:
            raise ValueError(f"a polynomial must have {self.n} coefficients")
        downwards = [*reversed(b), *(-each for each in reversed(b))]  # b[n-1] ... b[0], -b[n-1] ...
        return [sum(map(mul, a, downwards[self.n - 1 - k :])) % self.q for k in range(self.n)]

    def centred(self, a: Polynomial) -> Polynomial:
        """Each coefficient as the number from -q/2 to q/2 that it is congruent to."""
        return [(each + self.q // 2) % self.q - self.q // 2 for each in a]

    def encode(self, bits: list[int]) -> Polynomial:
        return [bit * (self.q // 2) for bit in bits]

    def decode(self, noisy: Polynomial) -> list[int]:
        """A one for each coefficient that is nearer to q/2 than to 0."""
        return [int(4 * abs(each) > self.q) for each in self.centred(noisy)]

    def public_key(self, a: Polynomial, s: Polynomial, e: Polynomial) -> Polynomial:
        """p = e - a*s, for a uniform a and the private key s."""
        return self.add(e, [-each for each in self.multiply(a, s)])

    def encrypt(
        self,
        a: Polynomial,
        p: Polynomial,
        bits: list[int],
        e1: Polynomial,
        e2: Polynomial,
        e3: Polynomial,
    ) -> tuple[Polynomial, Polynomial]:
        c1 = self.add(self.multiply(a, e1), e2)
        c2 = self.add(self.multiply(p, e1), e3, self.encode(bits))
        return c1, c2

    def unmask(self, s: Polynomial, c1: Polynomial, c2: Polynomial) -> Polynomial:
        """s*c1 + c2. The terms with a cancel, and leave the encoded bits + e*e1 + s*e2 + e3."""
        return self.add(self.multiply(s, c1), c2)

    def decrypt(self, s: Polynomial, c1: Polynomial, c2: Polynomial) -> list[int]:
        return self.decode(self.unmask(s, c1, c2))
