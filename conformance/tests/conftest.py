"""A fake framework, to test the harness itself."""

import sys
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import pytest
from click.testing import CliRunner
from hypothesis import settings

from lrparity._cli import main
from lrparity._suite.execute import execute
from lrparity._suite.plan import plan
from lrparity._workers.environments import Interpreter
from lrparity_adapters import registry
from lrparity_adapters.kit.adapter import Adapter, Budget, Environment, Mode
from lrparity_adapters.kit.bindings import Bindings
from lrparity_adapters.kit.meaning import Meaning, Optimizer, require
from lrparity_adapters.kit.occasion import Way
from lrparity_adapters.kit.roles import Checked, Factor, Steps
from lrparity_adapters.kit.update_rule import Kernel, Scheduled, UpdateRule
from lrparity_adapters.worker.setup import Setup
from lrparity_reference import FLOAT64, step_decay
from lrparity_reports.runfile import Selection

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

BINDINGS = Bindings()
api = BINDINGS.family("fake", "https://example.org/{name}")


@api(
    "Stairs",
    "step",
    features={
        "resume",
        "rebuild",
        "jump",
        "groups",
        "read",
        "reuse",
        Way.RESTART,
        Way.LOAD_BEFORE_BUILD,
    },
)
def stairs(optimizer: Optimizer, width: Annotated[Steps, Checked(None)], gamma: Factor = 0.5):
    require(width > 0, "width is 0")
    rates = step_decay(optimizer.lr, width, gamma)
    return Meaning(rates, channels={"momentum": step_decay(0.9, width, 0.5)})


FAKE = Adapter(
    name="fake",
    title="Fake",
    folder=Path(__file__).parent / "fake",
    environment=Environment("fake", ("fake==1.0",), module="decimal"),
    imports="import fake",
    bindings=BINDINGS,
    express=lambda schedule, steps: (),
    optimizers=(
        UpdateRule(
            "fake.Plain",
            (Scheduled("halving", "Stairs(1)"),),
            "decay=0.25",
            (Kernel("fused"),),
            ("float32",),
            decay_follows=True,
        ),
    ),
    refusals=("ValueError", "TypeError"),
    modes=tuple(
        Mode(name, Setup("fake", name), "", FLOAT64, FLOAT64, Budget(1, 1), Budget(1, 0))
        for name in ("eager", "graph")
    ),
)


@pytest.fixture
def fake():
    return FAKE


@pytest.fixture
def run_fake(monkeypatch):
    def run(fault="", *, findings=(), pinned=False, patience=60, cases=None, **selection):
        monkeypatch.setenv("FAKE_FAULT", fault)
        adapter = replace(FAKE, findings=findings, patience=patience)
        interpreter = Interpreter(Path(sys.executable), "install fake", pinned)
        return execute(plan(adapter, Selection(**selection), cases), interpreter)

    return run


@pytest.fixture
def cli(monkeypatch, tmp_path):
    """Runs a command in a scratch folder, with the fake framework registered."""
    load = registry.load
    monkeypatch.setattr(registry, "NAMES", [*registry.NAMES, "fake"])
    monkeypatch.chdir(tmp_path)

    def invoke(*arguments, fault="", findings=()):
        fake = replace(FAKE, findings=findings) if findings else FAKE
        monkeypatch.setattr(registry, "load", lambda name: fake if name == "fake" else load(name))
        monkeypatch.setenv("FAKE_FAULT", fault)
        return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)

    return invoke
