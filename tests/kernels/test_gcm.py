"""GHASH and AES-128-GCM against NIST's vectors and OpenSSL's library."""

import ctypes
import ctypes.util
import random

import pytest

import cyclelab
from kernel_cases import SLOW
from references import numbers, vectors

GET_TAG = 0x10  # EVP_CTRL_GCM_GET_TAG
LIBCRYPTO = ctypes.util.find_library("crypto")


def ours(key, iv, message, associated):
    given = {"key": int.from_bytes(key), "iv": int.from_bytes(iv)}
    given |= {"data": list(message), "associated": list(associated)}
    outputs = cyclelab.run("a32/gcm_vmull_4096", inputs=given).outputs
    return bytes(outputs["ciphertext"]), outputs["tag"].to_bytes(16)


def openssls(key, iv, message, associated):
    """The openssl command does not offer GCM."""
    library, written = ctypes.CDLL(LIBCRYPTO), ctypes.byref(ctypes.c_int())
    library.EVP_CIPHER_CTX_new.restype = library.EVP_aes_128_gcm.restype = ctypes.c_void_p
    context = ctypes.c_void_p(library.EVP_CIPHER_CTX_new())
    cipher = ctypes.c_void_p(library.EVP_aes_128_gcm())
    out, tag = ctypes.create_string_buffer(len(message) + 16), ctypes.create_string_buffer(16)
    assert library.EVP_EncryptInit_ex(context, cipher, None, key, iv)
    assert library.EVP_EncryptUpdate(context, None, written, associated, len(associated))
    assert library.EVP_EncryptUpdate(context, out, written, message, len(message))
    assert library.EVP_EncryptFinal_ex(context, tag, written)
    assert library.EVP_CIPHER_CTX_ctrl(context, GET_TAG, 16, tag)
    library.EVP_CIPHER_CTX_free(context)
    return out.raw[: len(message)], tag.raw


@pytest.mark.skipif(not LIBCRYPTO, reason="needs OpenSSL's library")
@pytest.mark.parametrize("associated", [0, 21])
@pytest.mark.parametrize("length", [0, 1, 16, 127, 128, 129, 4200])
def test_agrees_with_openssl(length, associated):
    draw = random.Random(length)
    given = [draw.randbytes(n) for n in (16, 12, length, associated)]
    assert ours(*given) == openssls(*given)


def test_nists_vectors():
    records = vectors("ciphers/AES/GCM/gcmEncryptExtIV128.rsp", None, "Count")
    records = [each for each in records if (len(each["IV"]), len(each["Tag"])) == (24, 32)]
    assert len(records) == 375
    for record in records[:: 1 if SLOW else 15]:  # there are 15 for each pair of lengths
        given = [bytes.fromhex(record[name]) for name in ("Key", "IV", "PT", "AAD")]
        ciphertext, tag = ours(*given)
        assert (ciphertext.hex(), int.from_bytes(tag)) == (
            record["CT"],
            numbers(record, t="Tag")["t"],
        )


@pytest.mark.parametrize("h", [0, 1, 1 << 127, 2**128 - 1])
def test_ghash_with_extreme_keys_and_blocks(h):
    message = [255] * 16 + [0] * 15 + [1]
    run = cyclelab.run("a32/ghash_vmull_4096", inputs={"h": h, "data": message})
    assert run.checked
    if h == 1 << 127:  # the polynomial 1
        assert run.outputs["r"] == 2**128 - 2


def test_ghash_of_nothing_leaves_y():
    assert cyclelab.run("a32/ghash_vmull_4096", inputs={"y": 7, "data": []}).outputs == {"r": 7}


def test_data_as_a_number_is_the_same_bytes_highest_first():
    data = random.Random(0).randbytes(4096)
    as_number, as_list = (
        cyclelab.run("a32/gcm_vmull_4096", inputs={"data": each}).outputs
        for each in (int.from_bytes(data), list(data))
    )
    assert as_number == as_list | {"ciphertext": int.from_bytes(as_list["ciphertext"])}


def test_the_command_takes_a_number_or_a_list(cli):
    for data, shown in [("5", '"ciphertext": "0x'), ("[]", '"ciphertext": []')]:
        done = cli("run", "a32/gcm_vmull_4096", "--in", f"data={data}", "--json")
        assert done.returncode == 0 and shown in done.stdout, done.stderr


@pytest.mark.parametrize(
    ("name", "inputs", "message"),
    [
        ("ghash", {"data": [1, 2]}, "whole blocks of 16 bytes, not 2"),
        ("gcm", {"data": [256]}, "integers from 0 to 255"),
        ("gcm", {"data": -1}, r"input data must be .* below 2\^32768"),
        ("gcm", {"associated": [0] * (2**20 + 1)}, "up to 1,048,576"),
        ("gcm", {"iv": 2**96}, r"input iv must be .* below 2\^96"),
    ],
)
def test_what_they_cannot_take_is_refused(name, inputs, message):
    with pytest.raises(cyclelab.InputError, match=message):
        cyclelab.run(f"a32/{name}_vmull_4096", inputs=inputs)
