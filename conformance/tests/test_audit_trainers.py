"""The logs that the real trainers write, healthy and with each fault, get the right answer."""

import json
import subprocess
from importlib.metadata import distribution
from pathlib import Path

import pytest
from click.testing import CliRunner

from lrparity._cli import main
from lrparity._workers.environments import built
from lrparity._workers.index import isolated_variables
from lrparity_adapters import registry

FAULTS = {"late", "early", "too-fast", "too-slow", "restarted", "frozen", "wrong-length", "scaled"}
INTENDED = {
    "transformers": ("transformers.get_linear_schedule_with_warmup(10, 100)", 1e-3),
    "lightning": ("torch.CosineAnnealingLR(100)", 0.1),
    "keras": ("keras.CosineDecay(0.1, 20)", 0.1),
}


def lend_tensorboard(folder):
    """The trainers' environments have no writer of event files, so they borrow the harness's."""
    folder.mkdir()
    for package in map(distribution, ("tensorboardX", "protobuf")):
        for top in {file.parts[0] for file in package.files} - {".."}:
            (folder / top).symlink_to(package.locate_file(top))
    return str(folder)


def write_logs(trainer, folder):
    adapter, script = registry.load(trainer), Path(__file__).parent / "logs" / f"by_{trainer}.py"
    lent = lend_tensorboard(folder / "lent")
    done = subprocess.run(
        [built(adapter, print).python, script, folder],
        env={**isolated_variables(), **adapter.environment.variables, "PYTHONPATH": lent},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr


def audit(log, *options):
    result = CliRunner().invoke(main, ["audit", str(log), "--json", *options])
    assert result.stdout, result.stderr
    return result.exit_code, json.loads(result.stdout)


def due(run):
    """A run's folder is named for its cause."""
    if run.startswith("healthy"):
        return 0, []
    return int(run != "skipped-updates"), [run.removesuffix("-by-epoch")]


@pytest.mark.framework
@pytest.mark.parametrize("trainer", INTENDED)
def test_a_real_trainers_logs_get_their_causes(trainer, tmp_path):
    write_logs(trainer, tmp_path)
    (call, lr), answers = INTENDED[trainer], {}
    logs = [*tmp_path.glob("*/trainer_state.json"), *tmp_path.glob("*/metrics.csv")]
    for log in (*logs, *tmp_path.rglob("*tfevents*")):
        run, *_, name = log.relative_to(tmp_path).parts
        expected = call.replace("100", "10") if run.endswith("by-epoch") else call
        status, found = audit(log, "--expect", expected, "--lr", str(lr))
        answers[run, name] = status, found["causes"]
    assert {run for run, _ in answers} > FAULTS
    assert any("tfevents" in name for _, name in answers) == (trainer != "keras")
    assert answers == {(run, name): due(run) for run, name in answers}

    status, found = audit(next(log for log in logs if log.parent.name == "healthy"))
    assert status == 0
    assert ("linear decay" if trainer == "transformers" else "cosine decay") in found["schedule"]
