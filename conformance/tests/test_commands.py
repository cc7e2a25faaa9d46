"""`run`, `check` and `explore`, on the fake framework."""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from lrparity_adapters.kit.adapter import Adapter
from lrparity_adapters.kit.finding import Finding
from lrparity_adapters.kit.occasion import Way
from lrparity_reference import Shift

HERE = ("--python", sys.executable)
RUN = ("run", "-f", "fake", *HERE)


def test_run_writes_strict_json_and_a_summary(cli):
    done = cli(*RUN, "-k", "three/step", fault="nan")
    assert done.exit_code == 1
    assert "first bad step 5: observed NaN, expected 0.025" in done.output
    run = json.loads(Path("build/runs/fake-1.0.json").read_text(), parse_constant=pytest.fail)
    assert (run["format"], run["complete"], run["target"]["framework"]) == (2, True, "fake")
    assert run["results"][0]["id"] == "fake.Stairs/three/step/eager/cpu"


@pytest.mark.parametrize(
    ("options", "fault", "status"),
    [
        ((), "", 0),
        ((), "late", 1),
        (("--record",), "late", 0),
        ((), "eager-fall-back", 2),
        (("--mode", "DYNAMIC"), "eager-fall-back", 0),
        (("--scenario", "step"), "oldest", 2),
    ],
)
def test_exit_status_of_run(cli, options, fault, status):
    assert cli(*RUN, *options, fault=fault).exit_code == status


@pytest.mark.parametrize(
    ("arguments", "fault", "message"),
    [
        (RUN, "broken", "No module named 'fake_native'; install fake there"),
        ((*RUN, "--record"), "broken", "does not start"),
        ((*RUN, "--place", "gpu"), "", "Fake finds no GPU here"),
        ((*RUN, "-k", "no such text"), "", "nothing in fake matches"),
        ((*RUN, "--mode", "eagre"), "", "did you mean eager?"),
        ((*RUN, "--shard", "3/2"), "", "I from 1 to N"),
        ((*RUN, "--install", "fake==2"), "", "cannot go with --install"),
        (("run", "-f", "fake", "--python", "nowhere/python"), "", "is not a program"),
        (("run", "-f", "fake", "--install", "gone-1-py3-none-any.whl"), "", "no such file"),
        (("run", "-f", "torhc"), "", "did you mean torch?"),
        (("check", "fake.Stairs(-1)", *HERE), "", "width=-1 is negative"),
        (("check", "fake.Stairs(2)", "--scenario", "reject", *HERE), "", "nothing to reject"),
        (("check", "fake.Stairs(2)", "--steps", "9:3", *HERE), "", "0 <= A < B"),
        (("check", "fake.Stairs(2)", "--lr", "nan", *HERE), "", "--lr must be a finite rate"),
    ],
)
def test_trouble_is_exit_2_with_the_cause(cli, arguments, fault, message):
    done = cli(*arguments, fault=fault)
    assert done.exit_code == 2
    assert message in done.stderr
    assert not list(Path().glob("build/runs/*"))


@pytest.mark.parametrize(
    ("options", "fault", "status"),
    [
        ((), "", 0),
        ((), "late", 1),
        (("--steps", "0:3"), "late", 0),
        ((), "forgets", 0),
        (("--scenario", "resume"), "forgets", 1),
    ],
)
def test_exit_status_of_check(cli, options, fault, status):
    done = cli("check", "fake.Stairs(optimizer, width=3)", *HERE, *options, fault=fault)
    assert done.exit_code == status


_STARTS_OVER = Finding(
    "order-matters",
    "It starts over",
    "The documentation warns of it.",
    ("Stairs",),
    (),
    applies=lambda s: s.way is Way.LOAD_BEFORE_BUILD,
    predicts=lambda s: Shift(s.schedule, -s.at),
    channels=("lr", "momentum"),
    kind="pitfall",
)


def test_a_pitfall_is_named_and_fails_only_a_strict_check(cli, monkeypatch):
    monkeypatch.setattr(Adapter, "script", lambda self, finding: self.folder / "scripts/late.py")
    check = ("check", "fake.Stairs(3)", *HERE, "--scenario", "resume")
    lenient = cli(*check, fault="order-matters", findings=(_STARTS_OVER,))
    assert lenient.exit_code == 0
    assert "pitfall order-matters: It starts over" in lenient.output
    assert "before building the scheduler" in lenient.output
    assert cli(*check, "--strict", fault="order-matters", findings=(_STARTS_OVER,)).exit_code == 1
    assert cli(*check, "--strict", findings=(_STARTS_OVER,)).exit_code == 0
    assert cli(*check, fault="order-matters").exit_code == 1


def test_a_folder_that_cannot_be_written_is_found_before_the_run(cli):
    Path("file").touch()
    done = cli(*RUN, "--out", "file/runs", fault="broken")
    assert (done.exit_code, "cannot create file/runs" in done.stderr) == (2, True)


def test_a_narrowed_run_leaves_a_wider_one_and_says_so(cli):
    cli(*RUN)
    whole = Path("build/runs/fake-1.0.json").read_bytes()
    assert "so as not to replace the wider run" in cli(*RUN, "-k", "three/step").output
    assert Path("build/runs/fake-1.0.json").read_bytes() == whole


@pytest.mark.parametrize("fault", ["late", "no-way-back"])
@pytest.mark.slow
def test_explore_saves_a_shrunk_case_that_run_replays(cli, fault):
    search = ("explore", "-f", "fake", *HERE, "--seed", 1, "--examples", 100, "--seconds", 300)
    assert cli(*search, fault=fault).exit_code == 1
    replay = (*RUN, "--cases", "build/explored/fake-1.toml")
    assert cli(*replay, fault=fault).exit_code == 1
    assert cli(*replay).exit_code == 0


@pytest.mark.slow
def test_explore_raises_no_false_alarm(cli):
    done = cli("explore", "-f", "fake", *HERE, "--seed", 1, "--examples", 450, "--seconds", 300)
    assert (done.exit_code, done.stdout) == (0, "450 examples: 0 known faults, 0 new\n")


def test_a_history_is_replayed(cli):
    Path("history.toml").write_text(
        '[[case]]\ncall = "fake.Stairs(3)"\nscenarios = ["resume"]\n'
        'history = ["step 4", "save", "jump 11", "step 1", "load", "step 2"]'
    )
    assert cli(*RUN, "--cases", "history.toml").exit_code == 0
    done = cli(*RUN, "--cases", "history.toml", fault="forgets")
    assert "first bad step 4: observed 1, expected 0.5" in done.output


def run_case(cli, *lines, fault=""):
    Path("cases.toml").write_text("\n".join(["[[case]]", *lines]))
    return cli(*RUN, "--cases", "cases.toml", fault=fault)


@pytest.mark.parametrize(
    "lines",
    [
        ('scenarios = ["resume"]', 'history = ["step 90", "save", "step 2", "load", "step 9"]'),
        ('scenarios = ["step", "Step"]',),
        ("steps = 1",),
    ],
)
def test_unusual_cases_raise_no_false_alarm(cli, lines):
    assert run_case(cli, 'call = "fake.Stairs(3)"', *lines).exit_code == 0


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (('call = "fake.Stairs(3)"', 'scenarios = ["resume"]', 'history = ["save"]'), "a step"),
        (('call = "fake.Stairs(3)"', 'scenarios = ["rebuild"]', "steps = 1"), "at least 2 steps"),
        (('call = "torch.LambdaLR(lambda t: (1 - t / 9) ** 0.9)"',), "fails at 10"),
        (('call = "torch.LambdaLR([3])"',), "is not a lambda of one argument or a list of lambdas"),
    ],
)
def test_a_case_that_cannot_be_checked_is_named_before_anything_runs(cli, lines, message):
    done = run_case(cli, *lines)
    assert done.exit_code == 2
    assert "cases.toml, case 1" in done.stderr
    assert message in done.stderr


@pytest.mark.parametrize(
    ("call", "last"),
    [
        ("torch.ReduceLROnPlateau(patience=60)", 0.1),
        ("torch.LambdaLR(lambda epoch: 0.5 ** (epoch // 30))", 0.125),
        ("torch.MultiStepLR([0.5 * 200, 1.5e2], gamma=0.5)", 0.25),
    ],
)
def test_the_default_steps_show_what_the_call_does(cli, call, last):
    assert last in json.loads(cli("rates", call, "--json").output)["rates"]


def test_the_harness_does_not_leak_into_the_worker(cli, monkeypatch, tmp_path):
    (tmp_path / "subprocess.py").write_text("raise ImportError('leaked')")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    assert cli("check", "fake.Stairs(3)", *HERE).exit_code == 0


_WITH_FAKE = """
import runpy, sys
from lrparity._cli import main
from lrparity_adapters import registry
fake = runpy.run_path(sys.argv.pop(1))["FAKE"]
registry.load = lambda name: fake
main()
"""


def alive(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", pid], capture_output=True, text=True).stdout
    return bool(state.strip()) and not state.strip().startswith("Z")


def eventually(condition):
    for _ in range(1200):
        if condition():
            return True
        time.sleep(0.05)
    return False


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_signal_leaves_earlier_runs_whole_and_no_worker_behind(cli, tmp_path, number):
    cli(*RUN)
    whole, pids = tmp_path / "build/runs/fake-1.0.json", tmp_path / "pids"
    before = whole.read_bytes()
    harness = subprocess.Popen(
        [sys.executable, "-c", _WITH_FAKE, Path(__file__).with_name("conftest.py"), *RUN],
        env={**os.environ, "FAKE_FAULT": "hang", "FAKE_PIDS": str(pids)},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    assert eventually(lambda: pids.exists() and pids.read_text())
    harness.send_signal(number)
    status, (worker, its_child) = harness.wait(), pids.read_text().split()
    assert eventually(lambda: not alive(worker) and not alive(its_child))
    assert whole.read_bytes() == before
    if number != signal.SIGKILL:
        assert status == 2
        assert json.loads(whole.with_suffix(".partial.json").read_text())["complete"] is False
