"""The printed text of the ports of the whole catalogue and of the example recipes."""

import json
import math
import subprocess
import sys
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from click.testing import CliRunner

from lrparity._cases.catalogue import CATALOGUE
from lrparity._cli import main
from lrparity._cli.verify import runnable
from lrparity._curves.curve import Curve
from lrparity._curves.goal import Goal
from lrparity._suite.files import read_cases
from lrparity._workers.environments import built
from lrparity._workers.index import isolated_variables
from lrparity_adapters import registry
from lrparity_adapters.kit.case import Case

TARGETS = ("torch", "jax", "paddle", "mindspore", "keras")
ONE_IS_QUICK = [pytest.param(each, marks=[pytest.mark.slow] * (each != "jax")) for each in TARGETS]
RECIPES = Path(__file__).parents[2] / "examples" / "recipes.toml"


def a_call_for(entry):
    """From the first framework that has one and, by its known findings, keeps to it."""
    for adapter in map(registry.load, ("paddle", "jax", "torch", "timm", "caffe2", "keras")):
        for call, lr in adapter.express(entry.schedule, entry.steps):
            case = Case(entry.name, call, lr, range(entry.steps))
            given = Curve(adapter, case, applied=True)
            if not (given.undefined or given.followed) and all(
                math.isclose(given.schedule.rate(t), entry.schedule.rate(t), abs_tol=1e-15)
                for t in case.steps
            ):
                return Curve(adapter, case)
    raise AssertionError(entry.name)


@cache
def source(name):
    recipes = {case.name: Curve(adapter, case) for adapter, case in read_cases(RECIPES, "user")}
    entries = (entry for entry in CATALOGUE if f"catalogue {entry.name}" == name)
    return recipes.get(name) or a_call_for(next(entries))


NAMES = [
    *(f"catalogue {entry.name}" for entry in CATALOGUE if not entry.metrics),
    *(case.name for _, case in read_cases(RECIPES, "user")),
]


def options(name):
    case = source(name).case
    return "--lr", str(case.lr), "--steps", str(case.steps.stop)


@cache
def ported(name, target):
    call = source(name).case.call.source
    result = CliRunner().invoke(main, ["port", call, "--to", target, "--json", *options(name)])
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


@pytest.mark.parametrize("target", ONE_IS_QUICK)
def test_each_port_is_exact_and_passes_ruff(target, tmp_path):
    for index, name in enumerate(NAMES):
        found = ported(name, target)
        assert found["exact"], name
        (tmp_path / f"port_{index}.py").write_text(found["code"])
    ruff = sys.executable, "-m", "ruff"
    given = "--isolated", "--config", "builtins=['optimizer']"
    for command in (
        ("check", *given, "--select", "E,F,I,W,B"),
        ("format", "--isolated", "--check"),
    ):
        done = subprocess.run([*ruff, *command], cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize("target", ONE_IS_QUICK)
@pytest.mark.parametrize("name", NAMES)
def test_compare_reads_each_port_back_as_the_same_schedule(cli, name, target):
    found, call = ported(name, target), source(name).case.call.source
    done = cli("compare", call, found["code"], *options(name))
    assert done.exit_code == 0, done.output + found["code"]


@cache
def trained(target):
    adapter, jobs = registry.load(target), {}
    with TemporaryDirectory() as folder:
        for index, name in enumerate(NAMES):
            found, case = ported(name, target), source(name).case
            module = runnable(found["code"], Path(folder, f"port_{index}.py"), target, found["lr"])
            jobs[name] = vars(module), case.call.source, case.lr, Goal(source(name)).steps.stop
        (job_file := Path(folder, "jobs.json")).write_text(json.dumps(jobs))
        done = subprocess.run(
            [built(adapter, print).python, Path(__file__).with_name("train_ports.py"), job_file],
            env={
                **isolated_variables(),
                **adapter.environment.variables,
                "HARNESS_PATH": json.dumps(sys.path),
            },
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stderr
        return json.loads(job_file.read_text())


@pytest.mark.framework
@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("target", TARGETS)
def test_each_port_trains_with_the_sources_rates_across_a_resume_and_as_a_graph(name, target):
    verdicts, report = trained(target)[name]
    wanted = dict.fromkeys(verdicts, "conforms")
    if (name, target) == ("catalogue multiplicative", "mindspore"):  # It has no loop to trace.
        wanted |= {"resume": "unsupported", "jit": "unsupported"}
    assert verdicts == wanted, report + ported(name, target)["code"]
