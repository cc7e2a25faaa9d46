"""`scan` names what a repository's schedules hit, and fails only for what is certain."""

import json
from pathlib import Path

import pytest

STUCK = "import optax\nrate = optax.warmup_constant_schedule(0.0, 1e-3, 0)"
FINDING = "empty-warmup-never-peaks"
OPTIMIZER = "import torch\noptimizer = torch.optim.SGD(weights, lr=0.1)"
BUILD = "scheduler = torch.optim.lr_scheduler.ExponentialLR(optimizer, 0.9)"
LOAD_OPTIMIZER = "optimizer.load_state_dict(saved['optimizer'])"
LOAD_SCHEDULER = "scheduler.load_state_dict(saved['scheduler'])"
CATCH_UP = "for _ in range(done): scheduler.step()"


@pytest.fixture
def scan(cli):
    def run(files, *options):
        for name, text in {".git/HEAD": "", **files}.items():
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_text(text)
        done = cli("scan", "--json", *options)
        return {"exit": done.exit_code, **json.loads(done.stdout)}

    return run


def places(report, key="findings"):
    return [(each["file"], each["line"]) for each in report[key]]


def test_a_certain_finding_fails_with_its_place_and_its_workaround(cli):
    Path("train.py").write_text(STUCK)
    done = cli("scan")
    assert done.exit_code == 1
    assert f"train.py:2: hits {FINDING} (" in done.stdout
    assert "What to do: Use constant_schedule" in done.stdout


def test_sound_and_unread_schedules_pass_and_are_counted(scan):
    files = {
        "a.py": STUCK.replace("3, 0)", "3, 5)"),
        "b.py": STUCK.replace("3, 0)", "3, args.warmup)"),
        "c.yaml": "lr_scheduler_type: [",
        "d.sh": "sft --lr_scheduler_type cosine --learning_rate 1e-4 --max_steps 100",
    }
    report = scan(files)
    assert (report["exit"], report["findings"]) == (0, [])
    assert places(report, "read") == [("a.py", 2), ("d.sh", 1)]
    assert places(report, "unread") == [("b.py", 2), ("c.yaml", None)]
    assert places(scan(files, "--set", "args.warmup=0")) == [("b.py", 2)]


@pytest.mark.parametrize(
    ("lines", "wanted"),
    [
        ([BUILD, LOAD_OPTIMIZER, LOAD_SCHEDULER], []),
        ([BUILD, LOAD_SCHEDULER], [("scheduler-state-alone", 4)]),
        ([BUILD, LOAD_OPTIMIZER, CATCH_UP], [("fast-forward-after-load", 5)]),
        ([BUILD, CATCH_UP, LOAD_OPTIMIZER], []),
        ([BUILD, LOAD_SCHEDULER, "optimizer.param_groups[0]['lr'] = saved['lr']"], []),
    ],
)
def test_only_unsafe_resumes_are_named(scan, lines, wanted):
    report = scan({"train.py": "\n".join([OPTIMIZER, *lines])})
    assert [(each["id"], each["line"]) for each in report["findings"]] == wanted
    assert report["exit"] == bool(wanted)


def test_a_finding_that_only_may_apply_does_not_fail(scan):
    report = scan({"train.py": "\n".join(["import torch", BUILD, LOAD_SCHEDULER])})
    assert [each["certain"] for each in report["findings"]] == [False]
    assert report["exit"] == 0


@pytest.mark.parametrize(
    ("text", "options", "silenced"),
    [
        (f"{STUCK}  # lrparity: ignore", (), 1),
        (STUCK.replace("\n", f"\n# lrparity: ignore[{FINDING}]\n"), (), 1),
        (STUCK, ("--ignore", FINDING), 1),
        (f"{STUCK}  # lrparity: ignore[another]", (), 0),
        (STUCK.replace("\n", "  # lrparity: ignore\n"), (), 0),
    ],
)
def test_silencing(scan, text, options, silenced):
    report = scan({"train.py": text}, *options)
    assert (report["silenced"], report["exit"]) == (silenced, 1 - silenced)


def test_notebooks_are_read_and_ignored_files_are_not(scan):
    cells = [{"cell_type": "code", "source": [line]} for line in STUCK.split("\n")]
    files = {
        "study.ipynb": json.dumps({"cells": cells}),
        ".gitignore": "old/\n",
        "old/train.py": STUCK,
        "env/pyvenv.cfg": "",
        "env/train.py": STUCK,
    }
    assert [file for file, _ in places(scan(files))] == ["study.ipynb"]
    assert places(scan({}, "old/train.py")) == [("old/train.py", 2)]


@pytest.mark.parametrize(
    ("name", "text", "version", "certain"),
    [
        ("requirements.txt", "optax==0.2.6  # not optax==0.2.5", "0.2.6", True),
        ("uv.lock", '[[package]]\nname = "optax"\nversion = "0.2.5"', "0.2.5", True),
        (".venv/lib/python3.12/site-packages/optax-9.0.dist-info/RECORD", "", "9.0", False),
    ],
)
def test_it_goes_by_the_release_of_the_repository(scan, name, text, version, certain):
    report = scan({"src/train.py": STUCK, name: text})
    assert [each["version"] for each in report["releases"]] == [version]
    assert [each["certain"] for each in report["findings"]] == [certain]


def test_sarif(scan):
    scan({"my code/train.py": STUCK}, "--sarif", "out.sarif")
    (run,) = json.loads(Path("out.sarif").read_text())["runs"]
    (result,) = run["results"]
    assert result["ruleId"] == run["tool"]["driver"]["rules"][0]["id"] == f"jax/{FINDING}"
    assert result["level"] == "error"
    assert result["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "my%20code/train.py"},
        "region": {"startLine": 2},
    }


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        (["nowhere"], "does not exist"),
        (["--ignore", FINDING[:-1]], FINDING),
        (["--sarif", "nowhere/out.sarif"], "cannot write"),
    ],
)
def test_bad_options_are_refused(cli, options, reason):
    done = cli("scan", *options)
    assert done.exit_code == 2
    assert reason in done.stderr
