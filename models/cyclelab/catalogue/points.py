"""Points and scalars as inputs, on curves of any kind."""

from random import Random

from cyclelab.algorithms.curves import Group, Point
from cyclelab.catalogue.operation import Values, integer_below, integer_within
from cyclelab.errors import InputError

TABLE_REMARK = "The table of the base point's multiples is made beforehand, and is not counted."


def a_point(
    curve: Group,
    base: Point,
    curve_name: str,
    bound: tuple[int, str],
    given: Values,
    random: Random,
    names: tuple[str, str] = ("x", "y"),
    infinity: bool = False,
) -> Point:
    """The point with these coordinates if it was given, or else one of the base's multiples.

    `bound` is what a coordinate must be below, and how to say that.
    """
    factor = random.getrandbits(64) | 1
    if not given.keys() & names:
        return curve.multiply(factor, base)
    both = " and ".join(names)
    if not given.keys() >= {*names}:
        raise InputError(f"inputs {both} are one point: give both, or neither")
    x, y = (integer_below(bound[0], name, bound[1], given, Random(0)) for name in names)
    if not curve.contains((x, y)) and not (infinity and (x, y) == curve.neutral):
        raise InputError(f"inputs {both} are not a point on the curve {curve_name}")
    return x, y


def a_scalar(order: int, bits: int, given: Values, random: Random) -> int:
    """Any k of the field's length may be given, so the order and those past it too."""
    drawn = {"k": random.randrange(1, order), **given}
    return integer_within(bits, "k", drawn, random)


def a_private_key(name: str, order: int, given: Values, random: Random) -> int:
    value = given.get(name, random.randrange(1, order))
    if not isinstance(value, int) or not 0 < value < order:
        raise InputError(f"input {name} must be a private key: from 1 to below the curve's order")
    return value
