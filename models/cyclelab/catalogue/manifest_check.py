"""Say what is wrong with an entry of a `kernels.toml`."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from cyclelab.catalogue.encodings import ENCODINGS
from cyclelab.catalogue.registry import NAMED_SIZES, OPERATIONS
from cyclelab.cores import shipped_cores
from cyclelab.errors import nearest

_REQUIRED = {"summary", "operation", "sizes", "cores", "sources", "arguments"}
_OPTIONAL = {"name", "needs", "secret", "leaks", "paper", "cflags", "limit", "macros", "isas"}
_CORES = shipped_cores()
_LEAK_KINDS = ("branch", "address", "latency")
_LEAK_KEYS = ("kind", "reason", "source", "function", "cores")
_ARGUMENT_KEYS = ("in", "out", "encoding", "out_encoding")

Entry = Mapping[str, Any]


def entry_problem(entry: Entry, folder: Path) -> str | None:
    for key in entry.keys() - _REQUIRED - _OPTIONAL:
        return f"unknown key {key}; {nearest(key, _REQUIRED | _OPTIONAL)}"
    for key in _REQUIRED - entry.keys():
        return f"{key} is missing"
    for key in ("sizes", "cores", "sources", "arguments"):
        if not isinstance(entry[key], list):
            return f"{key} must be a list"
    if not entry["cores"]:
        return "it needs a core"
    for core in entry["cores"]:
        if core not in _CORES:
            return f"unknown core {core}; {nearest(str(core), _CORES)}"
    for source in entry["sources"]:
        if not (folder / source).is_file():
            return f"there is no source {source}"
    if type(limit := entry.get("limit", 1)) is not int or limit < 1:
        return "limit must be a number of instructions"
    return _arguments_problem(entry) or _operation_problem(entry) or _secrets_problem(entry)


def _arguments_problem(entry: Entry) -> str | None:
    for argument in entry["arguments"]:
        if not isinstance(argument, dict) or not argument.keys() & {"in", "out"}:
            return 'an argument needs an in or an out, as in { in = "a" }'
        for key, value in argument.items():
            if key not in _ARGUMENT_KEYS:
                return f"unknown key {key} in an argument; {nearest(key, _ARGUMENT_KEYS)}"
            if key.endswith("encoding") and value not in ENCODINGS:
                return f"unknown encoding {value}; {nearest(value, ENCODINGS)}"
    return None


def _operation_problem(entry: Entry) -> str | None:
    name = entry["operation"]
    named = {size: x.operations[name] for size, x in NAMED_SIZES.items() if name in x.operations}
    if not named and name not in OPERATIONS:
        known = {*OPERATIONS, *(each for x in NAMED_SIZES.values() for each in x.operations)}
        return f"unknown operation {name}; {nearest(name, known)}"
    written = sorted(argument["out"] for argument in entry["arguments"] if "out" in argument)
    for size in entry["sizes"]:
        if named and size not in named:
            return f"the sizes of {name} are fields or curves, not {size}: {', '.join(named)}"
        if not named and type(size) is not int:
            return f"the sizes of {name} are numbers, not {size}"
        outputs = (named[size] if named else OPERATIONS[name]).outputs
        if written != sorted(outputs):  # or a result would go unchecked
            return f"the arguments of {name} need one out for each of {', '.join(outputs)}"
    return None


def _secrets_problem(entry: Entry) -> str | None:
    inputs = [argument["in"] for argument in entry["arguments"] if "in" in argument]
    for name in entry.get("secret", ()):
        if name not in inputs:
            return f"the secret {name} is not an input; {nearest(name, inputs)}"
    leaks = entry.get("leaks", [])
    if not isinstance(leaks, list) or not all(isinstance(leak, dict) for leak in leaks):
        return 'leaks must be a list, as in [{ kind = "branch", source = "...", reason = "..." }]'
    if leaks and not entry.get("secret"):
        return "it declares a leak, but has no secret"
    return next(filter(None, map(_leak_problem, leaks)), None)


def _leak_problem(leak: Mapping[str, Any]) -> str | None:
    for key, value in leak.items():
        if key not in _LEAK_KEYS:
            return f"unknown key {key} in a leak; {nearest(key, _LEAK_KEYS)}"
        if not isinstance(value, list if key == "cores" else str):
            return f"a leak's {key} must be {'a list' if key == 'cores' else 'a string'}"
    if leak.get("kind") not in _LEAK_KINDS:
        return f"a leak's kind must be one of {', '.join(_LEAK_KINDS)}"
    if not leak.get("reason", "").strip():
        return "a leak needs a reason, which says why it is acceptable"
    if not (leak.get("source", "").strip() or leak.get("function")):
        return "a leak needs a source or a function, which says where it is"
    for core in leak.get("cores", ()):
        if core not in _CORES:
            return f"unknown core {core} in a leak; {nearest(str(core), _CORES)}"
    return None
