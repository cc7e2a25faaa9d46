"""The gate on runs that are really made: of the fake framework, and of optax."""

import json
import shlex
import sys
from dataclasses import replace
from pathlib import Path

import msgspec
import pytest

from lrparity._suite.crossings import optimizers_of
from lrparity._workers import environments
from lrparity._workers.cache import Kept
from lrparity_reports import merging
from lrparity_reports.runfile import Crossing, Optimizer


@pytest.fixture
def installed(monkeypatch, tmp_path):
    """Makes each side an interpreter with the fault of that name. Lists what was asked for."""
    asked = []

    def built(adapter, say, install, gpu):
        asked.append(install)
        python = tmp_path / f"python-{install[0]}"
        command = f"FAKE_FAULT={install[0]} exec {shlex.quote(sys.executable)}"
        python.write_text(f'#!/bin/sh\n{command} "$@"\n')
        python.chmod(0o755)
        return environments.Interpreter(python, "install fake", kept=Kept(tmp_path / install[0]))

    monkeypatch.setattr(environments, "built", built)
    return asked


def changes(done):
    (comparison,) = json.loads(done.stdout)["comparisons"]
    return comparison["changes"]


@pytest.mark.usefixtures("installed")
@pytest.mark.parametrize(
    ("baseline", "candidate", "status", "kinds"),
    [
        ("sound", "late", 1, {"regressed"}),
        ("late", "sound", 0, {"fixed"}),
        ("late", "late", 0, {"shared"}),
        ("late", "scaled", 1, {"changed"}),
        ("sound", "warns", 0, {"warning"}),
    ],
)
def test_one_command_runs_both_sides(cli, baseline, candidate, status, kinds):
    narrowed = "--quick", "--scenario", "step", "--json", "-"
    done = cli("gate", "-f", "fake", baseline, candidate, *narrowed)
    assert done.exit_code == status
    assert kinds <= {change["change"] for change in changes(done)} <= {*kinds, "regressed", "fixed"}
    saved = cli("gate", "build/gate/baseline", "build/gate/candidate", "--json", "-")
    assert saved.stdout == done.stdout


@pytest.mark.usefixtures("installed")
def test_a_baseline_is_run_once_for_the_same_environment_and_cases(cli):
    def gate(baseline, *more):
        done = cli("gate", "-f", "fake", baseline, "late", "--quick", "--json", "-", *more)
        return "Reusing the baseline" in done.stderr, done.exit_code, changes(done)

    step = "--scenario", "step"
    first, second = gate("sound", *step), gate("sound", *step)
    assert (first[:2], second) == ((False, 1), (True, *first[1:]))
    assert not gate("sound", *step, "--fresh")[0]
    assert not gate("sound", "--scenario", "resume")[0]
    assert not gate("scaled", *step)[0]


def test_each_side_gets_its_requirements_and_the_full_tier(cli, installed):
    more = "--with", "both", "--baseline-with", "one", "--candidate-with", "two"
    assert cli("gate", "-f", "fake", "old", "new", *more, "--scenario", "reject").exit_code == 0
    assert sorted(installed) == [["new", "two", "both"], ["old", "one", "both"]]
    assert merging.load([Path("build/gate/candidate")])[0].selection.full


@pytest.mark.usefixtures("installed")
def test_a_candidate_that_does_not_start_is_no_pass(cli):
    done = cli("gate", "-f", "fake", "sound", "broken")
    assert (done.exit_code, done.stdout) == (2, "")


@pytest.mark.usefixtures("installed")
@pytest.mark.parametrize("baseline", ["sound", "eager-fall-back"])
def test_a_mode_that_does_not_run_is_no_pass(cli, baseline):
    done = cli("gate", "-f", "fake", baseline, "eager-fall-back", "--quick", "--scenario", "step")
    assert (done.exit_code, "lost the mode graph on the cpu" in done.stderr) == (2, True)


def test_a_run_file_describes_its_optimizers_and_the_momentum_that_moves(run_fake):
    run = run_fake(scenarios=["kernels"], places=["cpu"])
    assert run.optimizers == [Optimizer("fake.Plain", ["float32"], ["fused"], decay_follows=True)]
    assert [each.crossing for each in run.results] == [Crossing("float32", "fused", "decay=0.25")]
    [(row, [moved])] = [(each.name, each.channels) for each in run.catalogue if each.channels]
    assert (row, moved.name, moved.curve.rates[:4]) == ("step", "momentum", [0.9, 0.9, 0.9, 0.45])


def test_an_optimizer_with_two_rules_is_described_once(fake):
    first = replace(fake.optimizers[0], decay_follows=None)
    second = replace(fake.optimizers[0], kernels=(), dtypes=("float32", "float16"))
    assert list(optimizers_of(replace(fake, optimizers=(first, second)))) == [
        Optimizer("fake.Plain", ["float32", "float16"], ["fused"], decay_follows=True)
    ]


def test_shards_merge_into_the_unsharded_run(cli):
    run = "run", "-f", "fake", "--python", sys.executable, "--record"
    cli(*run, "--out", "whole", fault="late")
    for index in 1, 2, 3:
        cli(*run, "--out", "shards", "--shard", f"{index}/3", fault="late")
    whole, merged = merging.load([Path("whole"), Path("shards")])
    assert whole.findings
    assert msgspec.structs.replace(merged, date=whole.date, timing=whole.timing) == whole


@pytest.mark.framework
def test_optax_0_2_7_turned_a_nan_into_a_wrong_rate_and_either_way_blocks(cli):
    sides = "optax==0.2.7", "optax==0.2.6", "--with", "jax==0.7.2"
    narrowed = "--quick", "--mode", "eager", "-k", "cosine_onecycle"
    back = cli("gate", "-f", "jax", *sides, *narrowed, "--json", "-")
    forth = cli("gate", "build/gate/candidate", "build/gate/baseline", "--json", "-")

    def nans(done, kind, side):
        results = (r for c in changes(done) if c["change"] == kind for r in c["results"])
        return {result["id"] for result in results if "NaN" in result[side]["detail"]}

    assert (back.exit_code, forth.exit_code) == (1, 1)
    assert nans(back, "changed", "after") == nans(forth, "changed", "before") != set()
    accept = Path(__file__).parent / "format_1/accept.toml"
    accepted = cli("gate", "build/gate/baseline", "build/gate/candidate", "--accept", accept)
    assert accepted.exit_code == 0
