"""Outside references: the openssl command, and NIST's vectors in `cryptography_vectors`."""

import re
import shutil
import subprocess

import pytest
from cryptography_vectors import open_vector_file

needs_openssl = pytest.mark.skipif(not shutil.which("openssl"), reason="needs the openssl command")


def vectors(path, section, first):
    """The records under a heading, or in the whole file. Each starts with the field `first`."""
    with open_vector_file(path, "r") as file:
        text = file.read()
    if section:
        text = re.split(r"^\[[BKP]-", text.partition(f"[{section}]")[2], flags=re.MULTILINE)[0]
    records = re.split(rf"^(?={first} =)", text, flags=re.MULTILINE)[1:]
    return [dict(re.findall(r"^(\w+) = ?(\w*)", each, re.MULTILINE)) for each in records]


def numbers(record, **names):
    return {ours: int(record[theirs], 16) for ours, theirs in names.items()}


def openssl(*arguments, data=b""):
    command = ["openssl", *map(str, arguments)]
    return subprocess.run(command, input=data, capture_output=True, check=True).stdout


def key_pair(curve, path):
    """A fresh key in a file, and its private number, x and y."""
    path.write_bytes(openssl("ecparam", "-name", curve, "-genkey", "-noout"))
    text = re.sub(r"[\s:]", "", openssl("pkey", "-in", path, "-text", "-noout").decode())
    private, point = re.search(r"priv(\w+)pub04(\w+)ASN1", text).groups()
    return [int(each, 16) for each in (private, point[: len(point) // 2], point[len(point) // 2 :])]


def shared_secret(ours, theirs):
    peer = theirs.with_suffix(".public")
    openssl("pkey", "-in", theirs, "-pubout", "-out", peer)
    return int.from_bytes(openssl("pkeyutl", "-derive", "-inkey", ours, "-peerkey", peer))
