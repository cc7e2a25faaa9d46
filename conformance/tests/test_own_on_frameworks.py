"""Users' own schedulers, correct ones and their faulty twins, in the real frameworks."""

import json
import subprocess
import sys
import sysconfig
import tomllib
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from lrparity._workers.environments import built
from lrparity._workers.index import isolated_variables
from lrparity_adapters import registry

pytestmark = pytest.mark.framework

OWN = Path(__file__).with_name("own")
SOURCES = [
    str(OWN.parents[2] / each) for each in ("reference", "adapters", "conformance", "reports")
]
SCHEDULERS = tomllib.loads((OWN / "expected.toml").read_text())["scheduler"]
CORRECT = [each for each in SCHEDULERS if "fault" not in each]
FAULTY = [each for each in SCHEDULERS if "fault" in each]


def beside_lrparity(framework, module, *arguments, cwd=OWN):
    """Runs a module under the framework's interpreter, as if lrparity were installed there."""
    adapter = registry.load(framework)
    start = (
        f"import runpy, site, sys; sys.path += {SOURCES!r}; "
        f"site.addsitedir({sysconfig.get_path('purelib')!r}); "
        f"runpy.run_module({module!r}, run_name='__main__')"
    )
    return subprocess.run(
        [built(adapter, print).python, "-B", "-c", start, *map(str, arguments)],
        cwd=cwd,
        env={**isolated_variables(), **adapter.environment.variables},
        capture_output=True,
        text=True,
    )


@cache
def examined(framework):
    targets = [each["target"] for each in SCHEDULERS if each["framework"] == framework]
    with TemporaryDirectory() as folder:
        done = beside_lrparity(framework, "examine", out := Path(folder, "out.json"), *targets)
        assert done.returncode == 0, done.stderr
        return json.loads(out.read_text())


@pytest.mark.parametrize("scheduler", CORRECT, ids=lambda each: each["target"])
def test_a_correct_scheduler_keeps_every_law(scheduler):
    found = examined(scheduler["framework"])[scheduler["target"]]
    assert set(found["verdicts"].values()) - {"unsupported"} == {"conforms"}, found["report"]


@pytest.mark.parametrize("scheduler", FAULTY, ids=lambda each: each["target"])
def test_a_faulty_twin_fails_for_its_reason(scheduler):
    found = examined(scheduler["framework"])[scheduler["target"]]
    broken = [law for law, verdict in found["verdicts"].items() if verdict == "diverges"]
    assert broken == scheduler["breaks"], found["report"]
    assert scheduler["says"] in found["report"]
    assert all(found["scripts_raise"])


def test_a_public_wrapper_that_resumes_on_a_copy_of_its_optimizer(cli, tmp_path):
    install = "install", "--no-deps", "--target", tmp_path, "warmup-scheduler==0.3"
    subprocess.run([sys.executable, "-m", "pip", *install], check=True)
    call = "GradualWarmupScheduler(optimizer, 1.0, 2, ExponentialLR(optimizer, 0.5))"
    python = built(registry.load("torch"), print).python
    done = cli("check", f"warmup_scheduler:{call}", "--python", python)
    assert done.exit_code == 1
    assert "breaks 3 laws: resume, serialisation, getters." in done.output
    assert "after a resume at step 1, stuck at 0.25 from step 3." in done.output
    assert "After loading, after_scheduler.optimizer is a copy of the optimizer" in done.output
    assert "torch.load refuses to read the state, since state['after_scheduler']" in done.output


def test_less_usual_styles_are_checked_or_refused_but_not_blamed(tmp_path):
    (tmp_path / "test_mine.py").write_text("""
import lrparity, numpy, pytest, torch
from torch.optim.lr_scheduler import ExponentialLR

class InAnArray(ExponentialLR):
    def get_last_lr(self):
        return numpy.array([float(each) for each in self._last_lr])

class ByName(ExponentialLR):
    def get_last_lr(self):
        return {f"group {index}": float(each) for index, each in enumerate(self._last_lr)}

def for_adam(optimizer, gamma):
    assert isinstance(optimizer, torch.optim.Adam)
    return ExponentialLR(optimizer, gamma)

class ByProgress(ExponentialLR):
    def __init__(self, optimizer, gamma): pass
    def step(self, progress): pass

class Scaled(ExponentialLR):
    def get_lr(self):
        return [each["lr_scale"] if self.last_epoch else 1 for each in self.optimizer.param_groups]

@pytest.mark.parametrize("kind", [InAnArray, ByName, for_adam])
def test_checked(kind):
    assert lrparity.check_scheduler(lambda opt: kind(opt, 0.5), steps=6)["getters"] == "conforms"

@pytest.mark.parametrize("kind, cure", [(ByProgress, "wrap it"), (Scaled, "sets it first")])
def test_refused(kind, cure):
    with pytest.raises(ValueError, match=cure):
        lrparity.check_scheduler(lambda opt: kind(opt, 0.5), steps=6)
""")
    done = beside_lrparity("torch", "pytest", "test_mine.py", cwd=tmp_path)
    assert "5 passed" in done.stdout, done.stdout


def test_each_law_is_a_pytest_item_with_its_expected_failures(tmp_path):
    (tmp_path / "test_mine.py").write_text(f"""
import sys; sys.path.insert(0, {str(OWN)!r})
from functools import partial
import lrparity, torch, torch_correct, torch_faulty

good, bad = (partial(each.CosineRestarts, first_cycle=4) for each in (torch_correct, torch_faulty))
known = lambda factory: {{"resume": "loses its cycle"}} if factory is bad else {{}}

@lrparity.parametrize_with_checks([good, bad], steps=20, expected_failed_checks=known)
def test_laws(factory, check):
    check(factory)

def test_a_lambda_and_a_formula():
    threads = torch.get_num_threads()
    stairs = lambda opt: torch.optim.lr_scheduler.LambdaLR(opt, lambda step: 0.5 ** (step // 3))
    assert lrparity.check_scheduler(stairs, expect="torch.StepLR(3, 0.5)")["formula"] == "conforms"
    assert torch.get_num_threads() == threads
""")
    done = beside_lrparity("torch", "pytest", "-rx", "test_mine.py", cwd=tmp_path)
    assert "17 passed, 7 skipped, 1 xfailed" in done.stdout, done.stdout
    assert "[CosineRestarts-resume1] - loses its cycle" in done.stdout
