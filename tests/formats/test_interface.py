"""The commands, flags, names, parameters and JSON fields of the first release are all still there."""

import json
from pathlib import Path

import pytest

import cyclelab
import public_interface

V1 = Path(__file__).parent / "v1"
FIELDS = json.loads((V1 / "fields.json").read_text())


def facts(lines):
    """Each thing alone, and with each of its parts."""
    pairs = (line.partition(" :")[::2] for line in lines)
    return {(thing, part) for thing, parts in pairs for part in ("", *parts.split())}


def paths(value, above=""):
    """Every key of some JSON, as `lines.file`."""
    if isinstance(value, list):
        return {path for each in value for path in paths(each, above)}
    if isinstance(value, dict):
        return {
            path for key in value for path in {above + key, *paths(value[key], f"{above}{key}.")}
        }
    return set()


def test_nothing_public_has_gone():
    released = (V1 / "interface.txt").read_text().splitlines()
    assert facts(released) - facts(public_interface.lines()) == set()


def test_what_is_public_is_on_the_list():
    released = (V1 / "interface.txt").read_text().splitlines()
    assert facts(public_interface.lines()) - facts(released) == set()


@pytest.mark.parametrize("name", cyclelab.__all__)
def test_the_manual_names_what_the_package_exports(name):
    assert f"`{name}" in public_interface.MANUAL.read_text()


@pytest.mark.parametrize("command", FIELDS)
def test_no_json_field_has_gone(cli, command):
    printed = json.loads(cli(*command.split(), "--json").stdout)
    assert set(FIELDS[command].split()) - paths(printed) == set()
