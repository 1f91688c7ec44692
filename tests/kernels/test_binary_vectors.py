"""NIST's binary curves against the openssl command, and against the vectors that NIST publishes."""

import hashlib

import pytest

import cyclelab
from cyclelab.catalogue.binary_domains import BINARY_CURVES
from kernel_cases import SLOW
from references import key_pair, needs_openssl, numbers, openssl, shared_secret, vectors

OPENSSL_NAMES = {"b283": "sect283r1", "k283": "sect283k1", "b571": "sect571r1", "k571": "sect571k1"}
each_curve = pytest.mark.parametrize("curve", OPENSSL_NAMES)


def heading(curve):
    return f"{curve[0].upper()}-{curve[1:]}"


def as_a_number(message, curve):
    """ECDSA takes as many of the hash's first bits as the order has."""
    digest = int.from_bytes(hashlib.sha512(message).digest())
    return digest >> max(0, 512 - BINARY_CURVES[curve].order.bit_length())


def some(records, curve):
    return records if SLOW else records[: 1 if "571" in curve else 3]


def verifies(curve, **inputs):
    return cyclelab.run(f"a32/ecdsaverify_interleaved_{curve}", inputs=inputs).outputs["valid"]


@each_curve
def test_nists_signatures(curve):
    records = vectors("asymmetric/ECDSA/FIPS_186-3/SigGen.txt", f"{heading(curve)},SHA-512", "Msg")
    assert len(records) == 15
    for record in some(records, curve):
        z = as_a_number(bytes.fromhex(record["Msg"]), curve)
        inputs = {"z": z, **numbers(record, d="d", k="k")}
        run = cyclelab.run(f"a32/ecdsasign_comb_{curve}", inputs=inputs)
        assert run.outputs == numbers(record, r="R", s="S")


@each_curve
def test_nists_signatures_are_taken_or_refused(curve):
    records = vectors("asymmetric/ECDSA/FIPS_186-3/SigVer.rsp", f"{heading(curve)},SHA-512", "Msg")
    for verdict in "PF":
        chosen = [record for record in records if record["Result"] == verdict]
        assert len(chosen) >= 3
        for record in some(chosen, curve):
            z = as_a_number(bytes.fromhex(record["Msg"]), curve)
            given = numbers(record, r="R", s="S", x="Qx", y="Qy")
            assert verifies(curve, z=z, **given) == (verdict == "P")


def test_nists_key_pairs_by_tnaf():
    records = vectors("asymmetric/ECDSA/FIPS_186-3/KeyPair.rsp", "K-571", "d")
    assert len(records) == 10
    for record in records if SLOW else records[:2]:
        run = cyclelab.run("a64/gmul_tnaf4_k571", inputs=numbers(record, k="d"))
        assert run.outputs == numbers(record, x="Qx", y="Qy")


def der(tag, content):
    return bytes([tag, *[0x81] * (len(content) > 127), len(content)]) + content


def signature_to_der(r, s):
    return der(0x30, b"".join(der(2, x.to_bytes(x.bit_length() // 8 + 1)) for x in (r, s)))


def signature_from_der(data):
    r_at = 5 if data[1] == 0x81 else 4
    r_end = r_at + data[r_at - 1]
    return {"r": int.from_bytes(data[r_at:r_end]), "s": int.from_bytes(data[r_end + 2 :])}


@needs_openssl
@each_curve
def test_openssl_has_the_same_shared_secret_and_each_verifies_the_other(curve, tmp_path):
    ours, theirs, message = tmp_path / "ours", tmp_path / "theirs", tmp_path / "message"
    (d, *public), (_, x, y) = (key_pair(OPENSSL_NAMES[curve], path) for path in (ours, theirs))
    given, secret = {"k": d, "x": x, "y": y}, shared_secret(ours, theirs)
    assert cyclelab.run(f"a32/smul_ladder_{curve}", inputs=given).outputs["x"] == secret, given
    if curve == "k571":
        outputs = cyclelab.run("a64/ecdh_tnaf4_k571", inputs=given).outputs
        assert [outputs[name] for name in ("public_x", "public_y", "x")] == [*public, secret], given

    message.write_bytes(b"Lab on Monday")
    z = as_a_number(message.read_bytes(), curve)
    signature = signature_from_der(openssl("dgst", "-sha512", "-sign", theirs, message))
    assert verifies(curve, z=z, x=x, y=y, **signature), (x, y, signature)

    signature = cyclelab.run(f"a32/ecdsasign_comb_{curve}", inputs={"z": z, "d": d}).outputs
    (path := tmp_path / "signature").write_bytes(signature_to_der(**signature))
    assert b"OK" in openssl("dgst", "-sha512", "-prverify", ours, "-signature", path, message), d
