"""`lrparity gate`, `lrparity merge` and the Action's script, on saved runs."""

import json
import os
import runpy
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
import yaml
from click.testing import CliRunner

from lrparity._cli import main
from lrparity_reports import storage
from lrparity_reports.gate import pairing
from lrparity_reports.runfile import Shard

ROOT = Path(__file__).parents[2]
make = runpy.run_path(str(ROOT / "reports/tests/conftest.py"))["Make"]


def lrparity(command):
    return CliRunner().invoke(main, command.split(), catch_exceptions=False)


def save(folder, verdict="conforms", case="plain", **fields):
    storage.write(make.run(make.result(case, verdict), **fields), Path(folder))


@pytest.fixture(autouse=True)
def _runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save("old")
    save("same", version="1.1")
    save("worse", "diverges", version="1.1")


@pytest.mark.parametrize(
    ("sides", "status", "answer"),
    [
        ("old same", 0, "PASSED: 1 result"),
        ("old/toy-1.0.json worse/toy-1.1.json", 1, "BLOCKED: 1 result, 1 regressed"),
        ("worse old/toy-1.0.json", 0, "PASSED: 1 result, 1 fixed"),
    ],
)
def test_the_answer_is_the_last_line_and_the_status(sides, status, answer):
    done = lrparity(f"gate {sides}")
    assert (done.exit_code, done.stdout.splitlines()[-1]) == (status, answer)


def test_one_framework_of_several_blocks():
    save("old", framework="other")
    save("worse", framework="other")
    done = lrparity("gate old worse")
    assert (done.exit_code, done.stdout.splitlines()[-1]) == (1, "BLOCKED: 2 results, 1 regressed")


def test_a_blocked_gate_writes_all_its_outputs():
    done = lrparity("gate old worse --junit a/b.xml --markdown a/b.md --json -")
    assert done.exit_code == 1
    assert json.loads(done.stdout)["blocks"]
    assert "<failure" in Path("a/b.xml").read_text()
    assert "BLOCKED" in Path("a/b.md").read_text()
    assert "BLOCKED" in done.stderr


@pytest.mark.parametrize(
    "arguments", ["old nowhere", "old same --accept none.toml", "old same --markdown gate.json"]
)
def test_no_earlier_answer_outlives_exit_2(arguments):
    outputs = "--junit gate.xml --json gate.json"
    assert lrparity(f"gate old same {outputs}").exit_code == 0
    done = lrparity(f"gate {arguments} {outputs}")
    assert done.exit_code == 2
    error = ElementTree.parse("gate.xml").find(".//error")
    assert error.get("message") in done.stderr
    assert '"blocks":false' not in Path("gate.json").read_text()


def test_without_an_answer_the_summary_and_the_json_say_why():
    assert lrparity("gate old nowhere --markdown gate.md --json gate.json").exit_code == 2
    answer = json.loads(Path("gate.json").read_text())
    assert (answer["blocks"], answer["comparisons"]) == (True, [])
    assert "cannot read nowhere" in answer["error"] in Path("gate.md").read_text()


def test_a_gate_that_is_cut_off_leaves_no_earlier_answer(monkeypatch):
    def interrupt(*sides):
        raise KeyboardInterrupt

    lrparity("gate old same --markdown gate.md")
    monkeypatch.setattr(pairing, "paired", interrupt)
    assert lrparity("gate old same --markdown gate.md").exit_code == 2
    assert "the gate did not finish" in Path("gate.md").read_text()


@pytest.mark.parametrize("verdict", ["not_run", "unsupported"])
def test_accepting_every_loss_passes_no_candidate_in_which_nothing_ran(verdict):
    save("idle", verdict)
    Path("all.toml").write_text('[[accept]]\nchange="lost"\nresults="*"\nreason="Why."')
    done = lrparity("gate old idle --accept all.toml")
    assert (done.exit_code, "nothing was checked in the candidate" in done.stderr) == (2, True)


def test_an_accepted_change_passes_until_its_entry_is_stale():
    Path("ok.toml").write_text('[[accept]]\nchange="regressed"\ncause="late-step"\nreason="Why."')
    assert lrparity("gate old worse --accept ok.toml").exit_code == 0
    stale = lrparity("gate old same --accept ok.toml")
    assert (stale.exit_code, stale.stdout) == (2, "")
    assert "ok.toml, entry 1 matches nothing" in stale.stderr


@pytest.mark.parametrize(
    ("extra", "message"),
    [
        ({"version": "1.2"}, "holds both toy 1.1 and toy 1.2"),
        ({"version": "1.1", "complete": False}, "partial run of toy 1.1"),
        ({"framework": "other"}, "old has no run of other"),
        ({"framework": "other", "shard": Shard(1, 2)}, "shard 2/2 is missing"),
    ],
)
@pytest.mark.parametrize("sides", ["old same", "same old"])
def test_no_run_in_a_folder_is_passed_over(sides, extra, message):
    save("same", **extra)
    done = lrparity(f"gate {sides}")
    assert done.exit_code == 2
    assert message in done.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("old nowhere", "cannot read nowhere"),
        ("old same --accept none.toml", "cannot read none.toml"),
        ("old same -k Step", "-k needs -f"),
        ("toy==1.0 toy==1.1", "name its framework with -f"),
        ("-f torch old/toy-1.0.json same/toy-1.1.json", "leave out -f"),
        ("-f torch torch==2.13.0 dist/none.whl", "no such file"),
        ("old/toy-1.0.json same --json old/toy-1.0.json", "named twice"),
        ("old same --json same/toy-1.1.json", "among the run files"),
        ("old same --junit old/toy-1.0.json/gate.xml", "cannot create"),
    ],
)
def test_bad_input_gets_one_line_and_loses_nothing(arguments, message):
    before = {path: path.read_bytes() for path in Path().rglob("*.json")}
    done = lrparity(f"gate {arguments}")
    (line,) = done.output.splitlines()
    assert (done.exit_code, message in line) == (2, True)
    assert {path: path.read_bytes() for path in before} == before


def test_merge_needs_every_shard_and_then_gates_like_a_whole_run():
    storage.write(make.run(make.result("a"), make.result("b")), Path("whole"))
    save("shards", case="a", shard=Shard(1, 2), planned=2)
    assert lrparity("merge shards --out merged").exit_code == 2
    assert not Path("merged").exists()
    save("shards", "diverges", "b", shard=Shard(2, 2), planned=2)
    assert lrparity("merge shards --out merged").output == "Wrote merged/toy-1.0.json\n"
    merged, sharded = lrparity("gate whole merged"), lrparity("gate whole shards")
    assert (merged.exit_code, merged.output) == (1, sharded.output)


def test_merge_never_lets_one_run_overwrite_another():
    done = lrparity("merge same worse --out merged")
    assert (done.exit_code, Path("merged").exists()) == (2, False)


def test_merge_refuses_a_whole_run_that_was_cut():
    save("cut", planned=2)
    done = lrparity("merge cut --out merged")
    assert (done.exit_code, "only 1 of its 2 results" in done.stderr) == (2, True)


def test_saved_runs_are_gated_without_the_engine():
    command = [sys.executable, "-X", "importtime", "-m", "lrparity", "gate", "old", "same"]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    imported = {line.rpartition("|")[2].strip() for line in imports.splitlines()}
    assert "lrparity_reports.comparison" in imported
    assert imported.isdisjoint({"numpy", "mpmath", "matplotlib", "rich"})


def action(programs=Path(sys.executable).parent, **inputs):
    unset = dict.fromkeys(["framework", "with", "accept", "options"], "")
    inputs = {**unset, "baseline": "old", "out": "out", **inputs}
    variables = {f"GATE_{name.upper()}": value for name, value in inputs.items()}
    variables |= {"PATH": f"{programs}:{os.environ['PATH']}", "GITHUB_STEP_SUMMARY": "summary"}
    command = ["sh", ROOT / ".github/gate.sh"]
    return subprocess.run(command, env=os.environ | variables, capture_output=True, text=True)


def test_the_action_gates_and_writes_the_summary():
    assert action(candidate="worse/*.json").returncode == 1
    assert "BLOCKED" in Path("summary").read_text()
    assert sorted(path.name for path in Path("out").iterdir()) == ["gate.json", "junit.xml"]


def test_the_action_refuses_a_pattern_that_matches_several_files():
    assert action(candidate="same").returncode == 0
    done = action(candidate="*/toy-1.1.json")
    assert (done.returncode, "matches 2 files" in done.stderr) == (2, True)
    assert not list(Path("out").iterdir())


def test_the_action_matches_a_pattern_with_a_space_in_it():
    Path("worse").rename("my runs")
    assert action(candidate=" my runs/*.json\n").returncode == 1


@pytest.mark.parametrize(("old_python", "last"), [("", "/bin"), ("/3.9/bin/python", "/3.9/bin")])
def test_the_actions_last_step_offers_the_python_of_caffe2(tmp_path, old_python, last):
    step = yaml.safe_load((ROOT / "action.yml").read_text())["runs"]["steps"][-1]
    (echo := tmp_path / "lrparity/bin/lrparity").parent.mkdir(parents=True)
    echo.write_text('#!/bin/sh\nprintf "%s" "$PATH"\n')
    echo.chmod(0o755)
    variables = {
        **dict.fromkeys([*step["env"], "GITHUB_STEP_SUMMARY"], ""),
        "GATE_OUT": "out",
        "OLD_PYTHON": old_python,
        "PATH": "/usr/bin:/bin",
        "RUNNER_TEMP": str(tmp_path),
        "GITHUB_ACTION_PATH": str(ROOT),
    }
    path = subprocess.check_output([step["shell"], "-ec", step["run"]], env=variables, text=True)
    assert path.split(":")[-1] == last


def test_the_action_passes_its_inputs_on_as_text(tmp_path):
    (echo := tmp_path / "lrparity").write_text('#!/bin/sh\nprintf "%s\\n" "$@"\n')
    echo.chmod(0o755)
    more = {"with": "jax >= 0.7, <0.8\n\n  numpy<2\n", "options": "--quick\n-k *"}
    odd = "$(touch obeyed) `touch obeyed`; x"
    done = action(tmp_path, framework="jax", candidate=odd, accept="my file.toml", **more)
    assert done.stdout.splitlines() == [
        *["gate", "--quick", "-k", "*", "--with=jax >= 0.7, <0.8", "--with=numpy<2"],
        *["--framework=jax", "--out=out", "--accept=my file.toml", "--markdown=summary"],
        *["--junit=out/junit.xml", "--json=out/gate.json", "--", "old", odd],
    ]
    assert not Path("obeyed").exists()
