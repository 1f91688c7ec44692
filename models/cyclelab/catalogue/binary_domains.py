"""The named fields and curves, on which the kernels of the binary family work.

B-283, K-283, B-571 and K-571 are NIST's, from FIPS 186. B-251 is the curve that the RELIC library
calls EBACS_B251.
"""

from dataclasses import dataclass

from cyclelab.algorithms.binary_curves import BinaryCurve
from cyclelab.algorithms.curves import Point
from cyclelab.algorithms.polynomials import BinaryField
from cyclelab.catalogue.prime_domains import from_hex


@dataclass(frozen=True)
class NamedField:
    """GF(2^bits), modulo z^bits + z^TAP3 + z^TAP2 + z^TAP1 + 1."""

    bits: int
    taps: tuple[int, int, int]

    @property
    def field(self) -> BinaryField:
        return BinaryField(sum(1 << n for n in (0, *self.taps, self.bits)))

    @property
    def macros(self) -> dict[str, int]:
        return {f"TAP{n}": tap for n, tap in enumerate(self.taps, 1)}


@dataclass(frozen=True)
class BinaryDomain:
    """A curve, and a point of prime order on it."""

    curve: BinaryCurve
    order: int
    base: Point

    @property
    def bits(self) -> int:
        return self.curve.field.bits

    @property
    def is_koblitz(self) -> bool:
        return (self.curve.a, self.curve.b) == (0, 1)

    @property
    def macros(self) -> dict[str, int]:
        macros = {"CURVE_A": self.curve.a, "ORDER_BITS": self.order.bit_length()}
        return macros | ({"KOBLITZ": 1} if self.is_koblitz else {})


BINARY_FIELDS = {
    "gf251": NamedField(251, (2, 4, 7)),
    "gf283": NamedField(283, (5, 7, 12)),
    "gf571": NamedField(571, (2, 5, 10)),
}

BINARY_CURVES = {
    "b251": BinaryDomain(
        BinaryCurve(BINARY_FIELDS["gf251"].field, a=0, b=0x2387),
        order=0x1FFFFFFFFFFFFFFFFFFFFFFFFFFFFFFF3E3AA131A2E1A8200BEF3B9ABB767E1,
        base=(
            0x6AD0278D8686F4BA4250B2DE565F0A373AA54D9A154ABEFACB90DC03501D57C,
            0x50B1D29DAD5616363249F477B05A1592BA16045BE1A9F218180C5150ABE8573,
        ),
    ),
    "b283": BinaryDomain(
        BinaryCurve(
            BINARY_FIELDS["gf283"].field,
            a=1,
            b=0x27B680AC8B8596DA5A4AF8A19A0303FCA97FD7645309FA2A581485AF6263E313B79A2F5,
        ),
        order=0x3FFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFEF90399660FC938A90165B042A7CEFADB307,
        base=(
            0x5F939258DB7DD90E1934F8C70B0DFEC2EED25B8557EAC9C80E2E198F8CDBECD86B12053,
            0x3676854FE24141CB98FE6D4B20D02B4516FF702350EDDB0826779C813F0DF45BE8112F4,
        ),
    ),
    "k283": BinaryDomain(
        BinaryCurve(BINARY_FIELDS["gf283"].field, a=0, b=1),
        order=0x1FFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFE9AE2ED07577265DFF7F94451E061E163C61,
        base=(
            0x503213F78CA44883F1A3B8162F188E553CD265F23C1567A16876913B0C2AC2458492836,
            0x1CCDA380F1C9E318D90F95D07E5426FE87E45C0E8184698E45962364E34116177DD2259,
        ),
    ),
    "b571": BinaryDomain(
        BinaryCurve(
            BINARY_FIELDS["gf571"].field,
            a=1,
            b=from_hex(
                "2f40e7e2221f295de297117b7f3d62f5c6a97ffcb8ceff1cd6ba8ce4a9a18ad84ffabbd8",
                "efa59332be7ad6756a66e294afd185a78ff12aa520e4de739baca0c7ffeff7f2955727a",
            ),
        ),
        order=from_hex(
            "3ffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffe",
            "661ce18ff55987308059b186823851ec7dd9ca1161de93d5174d66e8382e9bb2fe84e47",
        ),
        base=(
            from_hex(
                "303001d34b856296c16c0d40d3cd7750a93d1d2955fa80aa5f40fc8db7b2abdbde53950f",
                "4c0d293cdd711a35b67fb1499ae60038614f1394abfa3b4c850d927e1e7769c8eec2d19",
            ),
            from_hex(
                "37bf27342da639b6dccfffeb73d69d78c6c27a6009cbbca1980f8533921e8a684423e43b",
                "ab08a576291af8f461bb2a8b3531d2f0485c19b16e2f1516e23dd3c1a4827af1b8ac15b",
            ),
        ),
    ),
    "k571": BinaryDomain(
        BinaryCurve(BINARY_FIELDS["gf571"].field, a=0, b=1),
        order=from_hex(
            "200000000000000000000000000000000000000000000000000000000000000000000001",
            "31850e1f19a63e4b391a8db917f4138b630d84be5d639381e91deb45cfe778f637c1001",
        ),
        base=(
            from_hex(
                "26eb7a859923fbc82189631f8103fe4ac9ca2970012d5d46024804801841ca4437095849",
                "3b205e647da304db4ceb08cbbd1ba39494776fb988b47174dca88c7e2945283a01c8972",
            ),
            from_hex(
                "349dc807f4fbf374f4aeade3bca95314dd58cec9f307a54ffc61efc006d8a2c9d4979c0a",
                "c44aea74fbebbb9f772aedcb620b01a7ba7af1b320430c8591984f601cd4c143ef1c7a3",
            ),
        ),
    ),
}
