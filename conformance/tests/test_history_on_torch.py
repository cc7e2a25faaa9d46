"""A fault that PyTorch has fixed counts as new if it comes back."""

import doctest
import venv
from pathlib import Path

import pytest

from lrparity._workers.environments import built
from lrparity_adapters import registry
from lrparity_reports import storage

pytestmark = pytest.mark.framework

FIXED = "rebuild-repeats-a-step"
AS_BEFORE_THE_FIX = """
from torch.optim.lr_scheduler import ExponentialLR

ExponentialLR._is_initial = property(lambda self: self.last_epoch == 0, lambda self, value: None)
"""


def packages(python):
    (folder,) = python.parents[1].glob("lib/python*/site-packages")
    return folder


def run_patched(cli, patch):
    """Runs the fault's first witness in a scratch environment upon the pinned one."""
    pinned, python = built(registry.load("torch"), print).python, Path("venv/bin/python")
    venv.create("venv", symlinks=True)
    (packages(python) / "planted.py").write_text(patch, encoding="utf-8")
    link = f"{packages(pinned)}\nimport planted\n"
    (packages(python) / "pinned.pth").write_text(link, encoding="utf-8")
    done = cli("run", "-f", "torch", "--python", python, "-k", f"{FIXED}.1", "--out", "runs")
    (path,) = Path("runs").glob("*.json")
    return done, storage.read(path)


def test_the_pinned_release_has_it_fixed(cli):
    done, run = run_patched(cli, "")
    assert done.exit_code == 0
    assert {each.id: each.status for each in run.findings}[FIXED] == "fixed"


def test_planted_back_it_is_new(cli):
    done, run = run_patched(cli, AS_BEFORE_THE_FIX)
    (result,), statuses = run.results, {each.id: each.status for each in run.findings}
    assert done.exit_code == 1
    assert statuses[result.finding] == "new"
    assert (result.evidence.step, result.evidence.observed) == (1, 0.25)
    assert FIXED not in statuses
    shown = (Path(__file__).parents[2] / "docs/triage.md").read_text().split("```")[1]
    assert doctest.OutputChecker().check_output(
        shown.removeprefix("text\n"), done.stdout, doctest.ELLIPSIS
    ), done.stdout
