import errno
import json
import os

import pytest

from lrparity_reports import storage
from lrparity_reports.runfile import FORMAT, Shard, number
from lrparity_reports.storage import ReportError


@pytest.fixture
def run(make):
    fault = make.fault(observed=number(float("nan")), band=number(float("inf")))
    return make.run(make.result(verdict="diverges", evidence=fault, detail="é\0"))


def test_a_run_survives_as_strict_json(run, tmp_path):
    path = storage.write(run, tmp_path)
    json.loads(path.read_bytes(), parse_constant=pytest.fail)
    assert storage.read(path) == run


def test_a_file_saved_again_on_windows_is_read(run, tmp_path):
    path = storage.write(run, tmp_path)
    text = json.dumps(json.loads(path.read_bytes()), indent=2)
    path.write_text(text, encoding="utf-8-sig", newline="\r\n")
    assert storage.read(path) == run


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda whole: whole[:-20], "cut short"),
        (lambda whole: b"", "cut short"),
        (lambda whole: whole.decode().encode("utf-16"), "UTF-8"),
        (lambda whole: b'{"name": "a package"}', "not a run file"),
        (lambda whole: b"[1, 2]", "not a run file"),
        (lambda whole: whole.replace(b'"diverges"', b'"wobbles"'), "not a run file.*wobbles"),
        (lambda whole: b'{"format": %d}' % (FORMAT + 1), "has format.*upgrade"),
    ],
)
def test_a_bad_file_is_named_with_the_cause(run, tmp_path, spoil, message):
    path = storage.write(run, tmp_path)
    path.write_bytes(spoil(path.read_bytes()))
    with pytest.raises(ReportError, match=f"{path.name}.*{message}"):
        storage.read(path)


def test_a_partial_run_or_a_shard_never_replaces_a_whole_run(make, run, tmp_path):
    whole = storage.write(run, tmp_path)
    partial = storage.write(make.run(complete=False), tmp_path)
    storage.write(make.run(shard=Shard(1, 2)), tmp_path)
    assert storage.read(whole) == run
    assert not storage.read(partial).complete
    storage.write(run, tmp_path)
    assert not partial.exists()


@pytest.mark.parametrize(
    ("mishap", "raised"),
    [
        (OSError(errno.ENOSPC, "No space left"), ReportError),
        (KeyboardInterrupt(), KeyboardInterrupt),
    ],
)
def test_a_failed_write_leaves_the_earlier_file(make, run, tmp_path, monkeypatch, mishap, raised):
    def fail(descriptor):
        raise mishap

    path = storage.write(run, tmp_path)
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(raised):
        storage.write(make.run(make.result()), tmp_path)
    assert list(tmp_path.iterdir()) == [path]
    assert storage.read(path) == run


def test_a_version_cannot_steer_the_file_out_of_its_folder(make, tmp_path):
    assert storage.write(make.run(version="../../1.0"), tmp_path).parent == tmp_path
