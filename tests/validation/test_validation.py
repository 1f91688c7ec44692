"""The models against silicon. A core's error may fall, and must not rise."""

import json
import lzma
import shutil
from dataclasses import replace
from pathlib import Path
from statistics import fmean

import pytest

import cyclelab
from cyclelab.validation import accuracy, debian, routines, table

# Mean error in percent, as last measured. Lower one when its core improves.
CEILINGS = {
    "a8": 2.9,
    "a9": 3.9,
    "a15": 2.6,
    "a53": 9.5,
    "a57": 8.2,
    "a72": 7.2,
    "cyclone": 4.1,
    "m1": 10.2,
}


def test_no_row_is_refused_and_the_error_has_not_risen(downloads):
    report = cyclelab.validate()
    assert report.overall.skipped == 0
    for core in table.measured_cores():
        assert 100 * report.by_core[core].error <= CEILINGS[core] <= 12, core
    recorded = accuracy.record_file("model").read_text()
    assert accuracy.to_csv(report.rows) == recorded, "run scripts/record_accuracy.py"


def test_the_mean_over_all_rows_is_within_the_target():
    errors = [abs(float(row["error"])) for row in accuracy.recorded("model")]
    assert len(errors) == sum(len(each.measured) for each in table.routines()) == 164
    assert fmean(errors) <= 0.08


def test_a_worse_core_file_shows_a_larger_error(tmp_path, downloads):
    (tmp_path / "slow.toml").write_text(
        'extends = "a72"\ntiming.aes = { latency = 9, source = "assumed" }'
    )
    assert cyclelab.validate([tmp_path / "slow.toml"]).overall.error > 0.5


def test_the_command_prints_rows_beside_llvm_mca_and_draws_them(cli, tmp_path, downloads):
    text = cli("validate", "--core", "a72", "--plot", tmp_path / "errors.svg").stdout
    assert "openssl/a64/aes_v8_cbc_encrypt" in text
    assert "llvm-mca's mean" in text
    assert "on 4 rows" in (tmp_path / "errors.svg").read_text()
    found = json.loads(
        cli("validate", "--core", "a72", "--plot", tmp_path / "errors.png", "--json").stdout
    )
    assert [row["llvm_mca"] for row in found["rows"]] == [1.188, 2.438, 1.188, 1.188]


def test_without_any_package_it_says_how_to_get_them(cli, tmp_path):
    done = cli("validate", "--core", "a72", "--offline", "--packages", tmp_path)
    assert done.returncode == 2
    assert "CYCLELAB_DEBIAN_MIRROR" in done.stderr
    assert "pool/main/o/openssl/libssl-dev_" in done.stderr


def test_rows_of_a_missing_or_damaged_package_are_skipped_visibly(tmp_path, downloads):
    shutil.copy(downloads.get(table.packages()["openssl-arm64"]), tmp_path)
    missing = cyclelab.validate(["a72"], packages=tmp_path, offline=True)
    assert (missing.overall.rows, missing.overall.skipped) == (3, 1)
    assert "Skipped 1 row: libssl-dev" in str(missing)
    (tmp_path / "libssl-dev_9_armhf.deb").write_bytes(b"not a package")
    assert "Skipped 1 row: cannot take routines" in str(
        cyclelab.validate(["a72"], packages=tmp_path, offline=True)
    )


def test_changed_code_is_not_run(downloads, tmp_path):
    with pytest.raises(debian.Unavailable, match="is not the code that was measured"):
        routines.object_file(replace(table.routines()[0], sha256="0" * 64), downloads)
    (tmp_path / Path(table.packages()["gmp-source"].path).name).write_bytes(b"other macros")
    from_source = next(each for each in table.routines() if each.package == "gmp-source")
    with pytest.raises(debian.Unavailable, match="is not the source package"):
        routines.object_file(from_source, debian.Downloads(tmp_path, offline=True))


def test_a_replaced_version_is_found_through_the_mirrors_index(tmp_path, monkeypatch):
    package = table.packages()["openssl-arm64"]
    newer = "pool/main/o/openssl/libssl-dev_9.9_arm64.deb"
    index = lzma.compress(f"Package: libssl-dev\nFilename: {newer}\n".encode())
    for name, content in {
        newer: b"new",
        "dists/bookworm/main/binary-arm64/Packages.xz": index,
    }.items():
        (tmp_path / "mirror" / name).parent.mkdir(parents=True)
        (tmp_path / "mirror" / name).write_bytes(content)
    monkeypatch.setenv("CYCLELAB_DEBIAN_MIRROR", (tmp_path / "mirror").as_uri())
    assert debian.Downloads(tmp_path).get(package).read_bytes() == b"new"


@pytest.mark.parametrize(
    ("kernel", "core", "said"),
    [
        ("c/ntt_plain_256", "a9", "routines using the integer multiplier"),
        ("a32/sqr_dos_512", "a15", "only 2 routines using the NEON multiplier"),
        ("a32/sqr_dos_512", "a72", "no routines using the NEON multiplier have been measured"),
        ("c/sqr_dos_512", "m4", "so the error is unknown"),
    ],
)
def test_every_arm_report_states_its_error(kernel, core, said):
    for report in (
        cyclelab.run(kernel, core),
        cyclelab.explain(kernel, core),
        cyclelab.compare([kernel] * 2, core),
    ):
        assert said in " ".join(str(report).split())
