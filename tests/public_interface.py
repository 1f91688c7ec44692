"""What programs may rely on, a line for each thing. Run this to print today's list."""

import inspect
import re
from importlib import import_module
from pathlib import Path

import click

import cyclelab
from cyclelab import algorithms, cli
from cyclelab.api.options import Options

MODULES = [
    *("cyclelab", "cyclelab.course", "cyclelab.course.evidence", "cyclelab.labs"),
    *(f"cyclelab.algorithms.{name}" for name in algorithms.__all__),
]
MANUAL = Path(__file__).parents[1] / "docs" / "python.md"


def attributes():
    """Of each result and record, from the manual's tables."""
    rows = re.findall(r"^\| `([A-Z]\w+)` \| ((?:`\w+` )+)\|", MANUAL.read_text(), re.M)
    return {name: cell.replace("`", "").split() for name, cell in rows}


def flags(command, name):
    options = [each for each in command.params if isinstance(each, click.Option)]
    yield " ".join(
        [name, ":", *(flag for each in options for flag in each.opts + each.secondary_opts)]
    )
    if isinstance(command, click.Group):
        context = click.Context(command)
        for each in command.list_commands(context):
            yield from flags(command.get_command(context, each), f"{name} {each}")


def parameters(function):
    """One that can be passed by position has that position."""
    for place, each in enumerate(inspect.signature(function).parameters.values()):
        if each.kind == each.POSITIONAL_OR_KEYWORD:
            yield f"{place}={each.name}"
        elif each.kind == each.KEYWORD_ONLY:
            yield each.name


def names(module):
    for name in module.__all__:
        value, place = getattr(module, name), f"{module.__name__}.{name}"
        is_built = inspect.isclass(value) and module is not cyclelab  # a result is only read
        is_called = is_built or inspect.isfunction(inspect.unwrap(value))
        yield " ".join([place, ":", *(parameters(value) if is_called else ())])
        for key, method in vars(value).items() if inspect.isclass(value) else ():
            if inspect.isfunction(method) and not key.startswith("_"):
                yield " ".join([f"{place}.{key}", ":", *parameters(method)])


def lines():
    yield from flags(cli.cyclelab, "cyclelab")
    yield " ".join(["options :", *Options.__annotations__])
    for module in MODULES:
        yield from names(import_module(module))
    for name, listed in attributes().items():
        yield " ".join([name, ":", *listed])


if __name__ == "__main__":
    print(*lines(), sep="\n")
