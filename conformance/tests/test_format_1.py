"""Files that lrparity wrote or read in format 1. They are never regenerated.

whole, shards        run -f torch --cases cases.toml --record, also with --shard 1/2 and 2/2
baseline, candidate  gate -f jax optax==0.2.7 optax==0.2.6 --with jax==0.7.2 --json gate.json
                          --quick --mode eager --place cpu -k cosine_onecycle
"""

import json
import shutil
import tomllib
from pathlib import Path

import msgspec
import pytest
from click.testing import CliRunner

from lrparity._cli import main
from lrparity_adapters import registry
from lrparity_reports import format_1, merging, storage

FILES = Path(__file__).parent / "format_1"


def lrparity(command):
    return CliRunner().invoke(main, command.split(), catch_exceptions=False)


@pytest.fixture(autouse=True)
def _files(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(FILES, tmp_path / "files"))


def within(old, new):
    """`new` without the keys that `old` lacks."""
    if isinstance(old, dict):
        return {key: within(value, new[key]) for key, value in old.items()}
    if isinstance(old, list):
        return [within(*pair) for pair in zip(old, new, strict=True)]
    return new


@pytest.mark.parametrize("path", sorted(FILES.glob("*/*.json")), ids=lambda path: path.stem)
def test_a_run_file_opens_whole(path):
    written, run = json.loads(path.read_bytes()), storage.read(path)
    assert within(written, json.loads(msgspec.json.encode(run))) == written
    assert {result.scenario for result in run.results} <= {check.name for check in run.checks}
    assert storage.read(storage.write(run, Path("again"))) == run


def test_shards_merge_into_the_whole_run():
    assert lrparity("merge shards --out merged").exit_code == 0
    whole, merged = merging.load([Path("whole"), Path("merged")])
    assert msgspec.structs.replace(merged, date=whole.date, timing=whole.timing) == whole
    done = lrparity("gate whole shards")
    assert (done.exit_code, done.stdout.splitlines()[-1]) == (0, "PASSED: 21 results; 21 not run")


def test_an_emptied_shard_is_refused():
    (path,) = Path("shards").glob("*2-of-2.json")
    path.write_text(json.dumps(json.loads(path.read_bytes()) | {"results": []}))
    done = lrparity("merge shards --out merged")
    assert (done.exit_code, "shard 2/2 has lost its results" in done.stderr) == (2, True)


def test_the_gates_json_only_gained_keys():
    done, written = lrparity("gate baseline candidate --json -"), Path("gate.json").read_bytes()
    assert done.exit_code == 1
    assert within(json.loads(written), json.loads(done.stdout)) == json.loads(written)


def test_an_accept_file_still_accepts():
    assert lrparity("gate baseline candidate --accept accept.toml").exit_code == 0


def test_the_site_is_built_from_them():
    assert lrparity("report baseline candidate shards --html site").exit_code == 0
    assert "It compared 21 results" in Path("site/frameworks/jax.html").read_text(encoding="utf-8")
    page = Path("site/findings/torch/rebuild-decays-twice.html").read_text(encoding="utf-8")
    assert "<dd>rebuild</dd>" in page
    assert "Ungraded" in page


@pytest.mark.framework
def test_a_stored_baseline_passes_a_new_run_of_its_release_and_cases():
    assert (
        lrparity("run -f torch --install torch==2.13.0 --cases cases.toml --out new").exit_code == 0
    )
    for sides in "whole new", "new whole":
        done = lrparity(f"gate {sides} --json -")
        assert done.exit_code == 0
        assert json.loads(done.stdout)["comparisons"][0]["compared"] == 21


@pytest.mark.framework
def test_a_stored_baseline_blocks_a_real_regression_until_its_accept_file_is_given():
    narrowed = "--mode eager --place cpu -k cosine_onecycle"
    lrparity(f"run -f jax --install optax==0.2.6 jax==0.7.2 {narrowed} --record --out new")
    assert lrparity("gate candidate new").exit_code == 0
    assert lrparity("gate baseline new").exit_code == 1
    assert lrparity("gate baseline new --accept accept.toml").exit_code == 0


@pytest.mark.parametrize("name", registry.NAMES)
def test_describing_the_fault_of_an_older_release_does_not_hide_it_from_a_stored_baseline(name):
    adapter = registry.load(name)
    table = tomllib.loads(Path(format_1.__file__).with_suffix(".toml").read_text())
    trainers = {trainer.api for trainer in adapter.trainers}  # Format 1 ran none.
    for finding in (each for each in adapter.findings if each not in adapter.current_findings):
        assert set(finding.apis) - trainers <= set(table.get(finding.id, ())), finding.id
