"""Write the course's files into a student's folder, but never over the student's work."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Literal

from cyclelab.errors import InputError
from cyclelab.files import digest, read_bytes, write_atomically

RECORD = ".cyclelab-lessons.json"  # the digest of each file, as it was last written
VERSION = 1

Fate = Literal["written", "renewed", "current", "kept"]


def write_files(folder: Path, files: Mapping[str, str]) -> dict[str, Fate]:
    """A file is replaced only if it is still, byte for byte, what an earlier call wrote."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot make the folder: {error.strerror}", folder) from None
    record = _read_record(folder / RECORD)
    fates: dict[str, Fate] = {}
    for name, text in files.items():
        fates[name] = fate = _fate(folder / name, digest(text), record.get(name))
        if fate in ("written", "renewed"):
            write_atomically(folder / name, text)
        if fate != "kept" and record.get(name) != digest(text):
            record[name] = digest(text)
            write_atomically(
                folder / RECORD, json.dumps({"version": VERSION, "files": record}, indent=1)
            )
    return fates


def _fate(path: Path, new: str, recorded: object) -> Fate:
    if path.is_symlink() or (path.exists() and not path.is_file()):
        return "kept"
    if not path.exists():
        return "written"
    found = digest(read_bytes(path))
    if found == new:
        return "current"
    return "renewed" if found == recorded else "kept"


def _read_record(path: Path) -> dict[str, object]:
    """Without a readable record, every file that differs counts as the student's."""
    try:
        record = json.loads(read_bytes(path))
        if record["version"] <= VERSION:
            return dict(record["files"])
    except (InputError, ValueError, LookupError, TypeError):
        return {}
    cause = f"version {record['version']} is newer than the {VERSION} that this release reads"
    raise InputError(f"{cause}; upgrade cyclelab, or choose another folder", path)
