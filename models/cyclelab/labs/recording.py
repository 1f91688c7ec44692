"""The public cases as a file, so that a student's folder needs none of the lecturer's code."""

import json
from collections.abc import Mapping, Sequence

from cyclelab.errors import InputError
from cyclelab.files import display_path, read_text
from cyclelab.labs.cases import Case
from cyclelab.labs.model import VERSION, Lab, Parameter, Sizes, too_new
from cyclelab.labs.values import size_in_bytes


def record(cases: Sequence[Case]) -> str:
    """JSON with a line for each case."""
    lines = (
        json.dumps(
            {
                "function": case.function.name,
                "sizes": case.sizes,
                "operands": {name: data.hex() for name, data in case.operands.items()},
                "expected": {name: data.hex() for name, data in case.expected.items()},
            }
        )
        for case in cases
    )
    return f'{{"version": {VERSION}, "cases": [\n' + ",\n".join(lines) + "\n]}\n"


def recorded_cases(lab: Lab) -> list[Case]:
    assert lab.recorded
    path, cases = lab.folder / lab.recorded, []
    try:
        document = json.loads(read_text(path))
        if document["version"] > VERSION:
            raise InputError(too_new(document["version"]), display_path(path))
        for each in document["cases"]:
            function, sizes = lab.functions[each["function"]], each["sizes"]
            operands = _values(each["operands"], function.inputs, sizes)
            cases.append(
                Case(function, sizes, operands, _values(each["expected"], function.results, sizes))
            )
        covered = {case.function.name for case in cases}
        if document["version"] != VERSION or covered != lab.functions.keys():
            raise ValueError
    except (ValueError, LookupError, TypeError):
        cause = "damaged, or not of this lab; copy it again from the folder that you were given"
        raise InputError(cause, display_path(path)) from None
    return cases


def _values(texts: Mapping[str, str], wanted: list[Parameter], sizes: Sizes) -> dict[str, bytes]:
    values = {each.name: bytes.fromhex(texts[each.name]) for each in wanted}
    if any(len(values[each.name]) != size_in_bytes(each, sizes) for each in wanted):
        raise ValueError
    return values
