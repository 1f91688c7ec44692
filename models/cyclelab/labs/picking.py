"""Pick a student's work out of whatever was handed in."""

import re
from codecs import BOM_UTF8
from collections.abc import Sequence
from pathlib import PurePosixPath

from cyclelab.errors import InputError
from cyclelab.labs.archives import NOTHING, Entry
from cyclelab.labs.model import LAB_FILE, Lab
from cyclelab.views.layout import listing

MAX_FILE_BYTES, MAX_INCLUDED = 1 << 20, 32
NOT_FOUND = "not found"
_MAIN = re.compile(rb"\bint\s+main\s*\(")
_LONGEST_PATH = 250  # bytes
_INCLUDED = (".h", ".inc", ".i", ".s", ".c", ".bin", ".txt", ".svh", ".vh")
# What platforms, browsers and editors add: mul-2.S, mul (2).S, mul.S.txt
_RESUBMITTED = re.compile(r"(.+?)(?:-(\d{1,3})| ?\((\d{1,3})\))?(\.\w+?)(?:\.txt)?", re.S)


def _original(name: str) -> tuple[str, int]:
    """A file's name before it was handed in again, and how often that was.

    >>> _original("mul (2).S"), _original("mul.S.txt")
    (('mul.S', 2), ('mul.S', 0))
    """
    found = _RESUBMITTED.fullmatch(name)
    return (found[1] + found[4], int(found[2] or found[3] or 0)) if found else (name, 0)


def pick(
    lab: Lab, entries: Sequence[Entry], notes: list[str], in_place: bool = False
) -> dict[str, bytes]:
    """The files to build, by their names in the lab. Any guess is added to `notes`.

    In the folder that a student works in, `in_place`, a file of the right name has no rival.
    """
    sure = {each.name: each for each in entries if in_place}
    chosen = {name: sure.get(name) or _choose(name, lab, entries, notes) for name in lab.submit}
    files = {name: entry.read(MAX_FILE_BYTES) for name, entry in chosen.items()}
    # What they include comes along, and nothing else: so no TOML or Python file is ever read.
    home = chosen[lab.submit[0]].parts[:-1]
    beside: dict[str, Entry] = {}
    for entry in sorted(entries, key=lambda each: each.attempt):
        if entry.parts[: len(home)] == home and entry.name.lower().endswith(_INCLUDED):
            *folders, name = entry.parts[len(home) :] or [""]
            if not (name and entry.name.isprintable() and len(entry.name.encode()) < _LONGEST_PATH):
                continue
            beside["/".join([*folders, name])] = entry
            if entry.attempt:
                beside["/".join([*folders, _original(name)[0]])] = entry
    waiting = list(files.values())
    for content in waiting:  # the list grows meanwhile
        text = content.replace(b"\0", b"")  # enough to find a name in UTF-16
        for name, entry in beside.items():
            is_named = name.rpartition("/")[2].encode() in text
            if is_named and name not in files and name not in lab.given:
                if len(files) - len(chosen) == MAX_INCLUDED:
                    raise InputError(f"more than {MAX_INCLUDED} files are included", entry.name)
                files[name] = entry.read(MAX_FILE_BYTES)
                waiting.append(files[name])
    return files


def _choose(name: str, lab: Lab, entries: Sequence[Entry], notes: list[str]) -> Entry:
    starter = None if lab.recorded else (lab.folder / name).read_bytes()

    def is_changed(entry: Entry) -> bool:
        return starter is None or not is_same_text(_content(entry), starter)

    named, similar, alike = _candidates(name, lab, entries)
    if not named:
        candidates = similar or alike
    elif any(map(is_changed, named)):  # a later attempt counts, whatever the student called it
        latest = max(each.attempt for each in named)
        candidates = named + [each for each in similar if each.attempt > latest]
    else:  # the student kept the starter, and may have worked on a copy
        candidates = named + [each for each in similar + alike if _is_work(_content(each), lab)]
    if not candidates:
        for entry in (each for each in entries if each.refusal):
            entry.read(0)  # says why it cannot be
        there = [each.name for each in entries if each.parts[-1] != NOTHING]
        cause = f"{NOT_FOUND}; the submission has {listing(there[:5]) or 'no files'}"
        if any(each.lower().endswith((".rar", ".7z")) for each in there):
            cause += ", and only zip and tar archives are opened"
        raise InputError(cause, name)
    checked = {each.parts[:-1] for each in entries if each.parts[-1] == LAB_FILE}

    def rank(entry: Entry) -> tuple[object, ...]:
        was_checked = entry.parts[-1] == name and entry.parts[:-1] in checked
        repeats = [_original(part)[1] for part in entry.parts]
        merits = is_changed(entry), was_checked, entry in named or _is_work(_content(entry), lab)
        return entry.attempt, *merits, -len(entry.parts), repeats, entry.name

    best = max(candidates, key=rank) if len(candidates) > 1 else candidates[0]
    if others := [each.name for each in candidates if each is not best]:
        notes.append(f"took {best.name} as {name}, and left {listing(others[:5])}")
    elif best.parts[-1] != name:
        notes.append(f"took {best.name} as {name}")
    return best


def is_same_text(one: bytes, other: bytes) -> bool:
    """An editor that only saves a file may add a byte-order mark and change its line endings."""
    return one.removeprefix(BOM_UTF8).split() == other.removeprefix(BOM_UTF8).split()


def _content(entry: Entry) -> bytes:
    """For weighing a file. If it cannot be read and is chosen, the reason comes out then."""
    try:
        return entry.read(MAX_FILE_BYTES)
    except InputError:
        return b""


def _is_work(content: bytes, lab: Lab) -> bool:
    """Whether it names a function or module of the lab, and is no test program of the student's."""
    text = content.replace(b"\0", b"")
    names = [lab.device.top, *lab.functions] if lab.device else lab.functions
    return any(name.encode() in text for name in names) and not _MAIN.search(text)


def _candidates(
    name: str, lab: Lab, entries: Sequence[Entry]
) -> tuple[list[Entry], list[Entry], list[Entry]]:
    """Files of that name, those with that name in theirs, and those of that kind."""
    wanted = PurePosixPath(name.lower())
    others = {PurePosixPath(each).name.lower() for each in (*lab.submit, *lab.given)} - {
        wanted.name
    }
    is_only_one = not any(
        each.lower().endswith(wanted.suffix) for each in lab.submit if each != name
    )
    suffixes = (".s", ".asm") if wanted.suffix == ".s" else (wanted.suffix,)
    named: list[Entry] = []
    similar: list[Entry] = []
    alike: list[Entry] = []
    for entry in entries:
        own = entry.parts[-1].lower()
        original = PurePosixPath(_original(own)[0])
        if wanted.name in (own, original.name) and own not in others:
            named.append(entry)
        elif original.suffix in suffixes and not others & {own, original.name}:
            (similar if wanted.stem in original.stem else alike).append(entry)
    return named, similar, alike if is_only_one else []
