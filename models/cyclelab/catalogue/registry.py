"""The operations, fields and curves that a `kernels.toml` can name."""

from collections.abc import Mapping
from typing import NamedTuple

from cyclelab.catalogue import (
    binary_curves,
    binary_field,
    csidh,
    gcm,
    integer,
    lattice,
    prime_curves,
    prime_field,
    rsa,
    signatures,
)
from cyclelab.catalogue.binary_domains import BINARY_CURVES, BINARY_FIELDS
from cyclelab.catalogue.operation import Named, Operation
from cyclelab.catalogue.prime_domains import PRIME_CURVES

OPERATIONS: dict[str, type[Operation]] = {
    **integer.OPERATIONS,
    **rsa.OPERATIONS,
    **csidh.OPERATIONS,
    **lattice.OPERATIONS,
    **binary_field.OPERATIONS,
    **gcm.OPERATIONS,
}


class NamedSize(NamedTuple):
    """A field or a curve, whose name a kernel has in place of a number of bits."""

    bits: int
    macros: dict[str, int]
    operations: Mapping[str, type[Named]]


_PRIME = {**prime_field.OPERATIONS, **prime_curves.OPERATIONS}
_BINARY = {**binary_curves.OPERATIONS, **signatures.OPERATIONS}
NAMED_SIZES = {
    **{name: NamedSize(x.bits, x.macros, _PRIME) for name, x in PRIME_CURVES.items()},
    **{
        name: NamedSize(x.bits, x.macros, binary_field.IN_A_FIELD)
        for name, x in BINARY_FIELDS.items()
    },
    **{name: NamedSize(x.bits, x.macros, _BINARY) for name, x in BINARY_CURVES.items()},
}
