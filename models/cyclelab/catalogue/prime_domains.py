"""The named curves, on which the kernels of the prime family work.

P-521 is NIST's, from FIPS 186. E-521 is from Aranha, Barreto, Pereira and Ricardini, "A note on
high-security general-purpose elliptic curves". The NUMS curves are the revised ones, as in the
Apache Milagro library. For Ted379 no published parameters were found: docs/prime-avr.md says how
far ours can be trusted.
"""

from dataclasses import dataclass

from cyclelab.algorithms.curves import Edwards, Montgomery, Point, Weierstrass


@dataclass(frozen=True)
class PrimeDomain:
    """A curve over a prime just below a power of two, and a point of prime order on it."""

    curve: Weierstrass | Edwards
    order: int
    base: Point
    ladder_a: int = 0  # of a Montgomery curve with as many points, which is not the birational one
    ladder_base: int = 0  # the least u on it with that order

    @property
    def bits(self) -> int:
        return self.curve.p.bit_length()

    @property
    def montgomery(self) -> Montgomery:
        return Montgomery(self.curve.p, self.ladder_a)

    @property
    def macros(self) -> dict[str, int]:
        """What the sources are told besides SIZE. p = 2^SIZE - PRIME_OFFSET."""
        macros = {"PRIME_OFFSET": (1 << self.bits) - self.curve.p}
        if isinstance(self.curve, Edwards):
            macros["EDWARDS_A"] = self.curve.a
        if self.ladder_a:
            macros["LADDER_A24"] = (self.ladder_a + 2) // 4
        return macros


def from_hex(*lines: str) -> int:
    return int("".join(lines), 16)


PRIME_CURVES = {
    "nums256": PrimeDomain(
        Edwards(2**256 - 189, a=1, d=-15342),
        order=0x4000000000000000000000000000000041955AA52F59439B1A47B190EEDD4AF5,
        base=(
            0x8A7514FB6AEA237DCD1E3D5F69209BD60C398A0EE3083586A0DEC0902EED13DA,
            0x44D53E9FD9D925C7CE9665D9A64B8010715F61D810856ED32FA616E7798A89E6,
        ),
        ladder_a=61370,
        ladder_base=6,
    ),
    "ted379": PrimeDomain(
        Edwards(2**379 - 19, a=-1, d=143305),
        order=from_hex(
            "fffffffffffffffffffffffffffffffffffffffffffffff",
            "753d798b1d68b9d18a3275d50226fc291d59b7a56d87475",
        ),
        base=(
            from_hex(
                "8b402c24b5e99614bfb3c289a343fa3ac8e65785859cd43",
                "c0af815fed7c90bb73190d6f93bee1a79bb09fe7c69f106",
            ),
            0x9,
        ),
        ladder_a=573222,
        ladder_base=36,
    ),
    "nums384": PrimeDomain(
        Edwards(2**384 - 317, a=1, d=-11556),
        order=from_hex(
            "3fffffffffffffffffffffffffffffffffffffffffffffff",
            "e2471a1cb46be1cf61e4555aab35c87920b9dcc4e6a3897d",
        ),
        base=(
            from_hex(
                "61b111fb45a9266cc0b6a2129ae55db5b30bf446e5be4c00",
                "5763ffa8f33163406ff292b16545941350d540e46c206bde",
            ),
            from_hex(
                "82983e67b9a6eeb08738b1a423b10dd716ad8274f1425f56",
                "830f98f7f645964b0072b0f946ec48dc9d8d03e1f0729392",
            ),
        ),
        ladder_a=46226,
        ladder_base=7,
    ),
    "e521": PrimeDomain(
        Edwards(2**521 - 1, a=1, d=-376014),
        order=from_hex(
            "7ffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff",
            "d15b6c64746fc85f736b8af5e7ec53f04fbd8c4569a8f1f4540ea2435f5180d6b",
        ),
        base=(
            from_hex(
                "752cb45c48648b189df90cb2296b2878a3bfd9f42fc6c818ec8bf3c9c0c620391",
                "3f6ecc5ccc72434b1ae949d568fc99c6059d0fb13364838aa302a940a2f19ba6c",
            ),
            0xC,
        ),
    ),
    "p521": PrimeDomain(
        Weierstrass(
            2**521 - 1,
            b=from_hex(
                "51953eb9618e1c9a1f929a21a0b68540eea2da725b99b315f3b8b489918ef109e",
                "156193951ec7e937b1652c0bd3bb1bf073573df883d2c34f1ef451fd46b503f00",
            ),
        ),
        order=from_hex(
            "1fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff",
            "a51868783bf2f966b7fcc0148f709a5d03bb5c9b8899c47aebb6fb71e91386409",
        ),
        base=(
            from_hex(
                "c6858e06b70404e9cd9e3ecb662395b4429c648139053fb521f828af606b4d3db",
                "aa14b5e77efe75928fe1dc127a2ffa8de3348b3c1856a429bf97e7e31c2e5bd66",
            ),
            from_hex(
                "11839296a789a3bc0045c8a5fb42c7d1bd998f54449579b446817afbd17273e662",
                "c97ee72995ef42640c550b9013fad0761353c7086a272c24088be94769fd16650",
            ),
        ),
    ),
}
