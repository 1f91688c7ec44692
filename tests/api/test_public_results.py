"""What a script may rely on in a result. Add to this table; never take from it."""

from collections.abc import Mapping

import cyclelab
from cyclelab.validation.measure import Row
from cyclelab.validation.table import routines

PUBLIC = {
    "Run": "target core seed backend cycles cycles_per_call cycles_per_iteration instructions mix "
    "calls stack_bytes code_bytes outputs returned buffers checked is_exact accuracy paper_cycles",
    "Explanation": "run cycles causes phases functions lines source_lines pressure registers "
    "bottleneck bounds stalls carried_chain spill_pairs what_if",
    "Comparison": "cores",
    "Leaks": "run secrets leaks undeclared passed",
    "Validation": "backend rows by_core overall stock",
    # The records that those lead to. They are reached through a result, and not imported.
    "Core": "key name",
    "Accuracy": "rows error worst",
    "Source": "file line text",
    "Instruction": "text address source",
    "Function": "name calls instructions cycles total_cycles causes",
    "Line": "source instructions count cycles causes pressure",
    "Pressure": "general vector",
    "Bottleneck": "kind share source",
    "Bound": "kind name cycles",
    "Part": "mnemonic times cycles",
    "StallSite": "cause waiter on via count wait cycles",
    "CarriedChain": "cycles_per_iteration iterations",
    "SpillPair": "kind store loads registers slot stores reloads cycles",
    "Experiment": "change cycles saved",
    "Change": "kind settings in_the_code",
    "Contest": "core cycles profiles winners overall steps",
    "Difference": "cycles causes phases instructions mix within_error",
    "Leak": "kind source function count secret",
    "Row": "core predicted error skipped",
    "Summary": "rows skipped error worst",
}
LEAKY = "str x1, [sp, #-16]!\nldr x2, [sp], #16\nmul x2, x2, x2\ncbz x2, 1f\n1: ret"


def records_in(value):
    """The names of the types that public attributes lead to. Any other type fails."""
    name = type(value).__name__
    if name in PUBLIC:
        parts = [getattr(value, attribute) for attribute in PUBLIC[name].split()]
    elif isinstance(value, Mapping):
        parts = [*value, *value.values()]
    elif type(value) in (list, tuple):
        parts = value
    else:
        assert isinstance(value, int | float | str | bytes | None), name
        return set()
    return ({name} & PUBLIC.keys()).union(*map(records_in, parts))


def test_public_attributes_lead_only_to_plain_data_and_listed_records(function, tmp_path):
    target, options = function(LEAKY), {"args": [0, "secret:7"]}
    (tmp_path / "loop.s").write_text("mul x0, x0, x1\n")
    loop = cyclelab.explain(str(tmp_path / "loop.s"), "a53", loop=True)
    results = [
        cyclelab.run("a32/sqr_dos_512"),
        cyclelab.compare([target, target], "a53", **options),
        cyclelab.leaks(target, "a53", **options),
        [loop, loop.costliest(1), [loop.parts_of(each) for each in loop.bounds]],
    ]
    assert records_in(results) == PUBLIC.keys() - {"Validation", "Row", "Summary"}


def test_a_validation_does_too():
    routine = routines()[0]
    rows = tuple(Row(routine, core, figure, 2.0) for core, figure in routine.measured.items())
    assert records_in(cyclelab.Validation(rows)) == {"Validation", "Row", "Summary"}
