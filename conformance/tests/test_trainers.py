"""The checks of trainers, on a fake one that can be made to misbehave."""

import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from lrparity._suite.execute import execute
from lrparity._suite.fittings import SITUATIONS
from lrparity._suite.plan import plan
from lrparity._workers.environments import Interpreter
from lrparity_adapters.kit.clock import Clock
from lrparity_adapters.kit.finding import Finding, Witness
from lrparity_adapters.kit.prediction import Timed
from lrparity_adapters.kit.trainer import Recipe, Trainer
from lrparity_adapters.worker.regimen import Regimen
from lrparity_reports import summary
from lrparity_reports.runfile import Selection

RECIPES = (Recipe("halving", "Stairs(1)"), Recipe("by-epoch", "Stairs(1)", per="epoch"))
EVERY_BATCH = Clock(counts_batches=True)


@pytest.fixture
def fit(fake, monkeypatch):
    def run(fault="", keyword="", findings=(), clock=None, **more):
        monkeypatch.setenv("FAKE_FAULT", fault)
        trainer = Trainer("fake.fit", "docs", clock or Clock(), RECIPES, **more)
        adapter = replace(fake, trainers=(trainer,), findings=findings)
        selection = Selection(scenarios=list(SITUATIONS), keyword=keyword)
        return execute(plan(adapter, selection), Interpreter(Path(sys.executable), ""))

    return run


def ticking(kind, **more):
    witness = Witness("halving.second-batch", 2, 0.25, "overflow")
    return Finding(
        "ticks", "Ticks", "", ("fake.fit",), (witness,), lambda s: True, kind=kind, **more
    )


def test_a_sound_trainer_conforms_in_every_situation(fit):
    run = fit()
    assert {each.verdict for each in run.results} == {"conforms"}
    assert {each.scenario for each in run.results} == set(SITUATIONS) - {"count", "validation"}
    assert not run.findings


@pytest.mark.parametrize(
    ("fault", "keyword", "detail"),
    [
        ("ticks-always", "second-batch", "0.125 where its documentation promises 1, 0.5, 0.25"),
        ("trainer-stops", "short-group/accumulation", "applies 1, 0.5, 0.25, then stops, where"),
        ("trainer-restarts", "halving.epoch-end", "resumed at the end of an epoch at step 4)"),
        ("rank-ahead", "accumulating/processes", "(training in process 1)"),
        ("logs-ahead", "per-update/log", "logs 0.5, 0.25, 0.125"),
    ],
)
def test_a_broken_clock_is_new_and_its_script_replays_it(fit, tmp_path, fault, keyword, detail):
    run = fit(fault, keyword)
    (result,), (finding,) = run.results, run.findings
    assert (result.verdict, finding.status) == ("diverges", "new")
    assert detail in result.detail
    (script := tmp_path / "script.py").write_text(finding.script)
    for setting, status in ((fault, 1), ("", 0)):
        variables = {**os.environ, "FAKE_FAULT": setting}
        done = subprocess.run([sys.executable, script], env=variables, capture_output=True)
        assert (done.returncode, done.stderr) == (status, b"")


def test_a_surprising_clock_is_new_until_it_is_described_as_a_pitfall(fit):
    (result,) = fit("ticks-always", "second-batch", clock=EVERY_BATCH).results
    assert result.detail == "applies 1, 0.25, 0.125 where one would expect 1, 0.5, 0.25"
    run = fit("ticks-always", "second-batch", (ticking("pitfall"),), EVERY_BATCH)
    assert [each.verdict for each in run.results] == ["conforms"]
    assert [(each.kind, each.status) for each in run.findings] == [("pitfall", "known")]
    assert "first bad batch 2: observed 0.25, expected 0.5" in summary.itemize(run)


def test_a_pitfall_does_not_excuse_a_trainer_that_leaves_its_clock(fit):
    run = fit("", "second-batch", (ticking("pitfall"),), EVERY_BATCH)
    assert summary.blocks(run)


@pytest.mark.parametrize(
    ("ticks", "status"), [((0, None, 2, 3), "known"), ((0, None, 2, 4), "new")]
)
def test_a_bug_excuses_only_what_it_predicts(fit, ticks, status):
    finding = ticking("bug", predicts=lambda s: Timed(s.schedule, ticks))
    assert [f.status for f in fit("ticks-always", "second-batch", (finding,)).findings] == [status]


def test_an_empty_log_is_no_pass(fit):
    assert {each.verdict for each in fit("logs-nothing", "/log/").results} == {"not_run"}


@pytest.mark.parametrize(("fault", "how"), [("rank-dies", "died"), ("rank-hangs", "hung")])
def test_a_lost_rank_costs_one_case_and_leaves_no_process(fit, monkeypatch, tmp_path, fault, how):
    monkeypatch.setenv("FAKE_PIDS", str(tmp_path / "pid"))
    results = fit(fault, "by-epoch.per-epoch/").results
    (lost,) = [each for each in results if each.verdict != "conforms"]
    assert (lost.verdict, lost.detail.split(";")[0]) == ("crash", f"process 1 {how}")
    assert len(results) > 1
    with pytest.raises(ProcessLookupError):
        os.kill(int((tmp_path / "pid").read_text()), 0)


def test_what_needs_a_gpu_is_not_run_with_its_reason(fit):
    run = fit(keyword="halving.", needs_gpu={"overflow": "its scaler is for CUDA"})
    details = {each.detail for each in run.results if each.verdict == "not_run"}
    assert details == {"its scaler is for CUDA, and Fake finds no GPU here"}
    assert summary.untested(run) is None


def test_what_a_trainer_lacks_or_is_spared_has_its_reason_and_fails_no_run(fit):
    lacks = {"count": "it counts nothing", "validation": "it never validates"}
    run = fit(keyword="halving.", lacks=lacks, left_out={"processes": "it listens widely"})
    assert {(r.scenario, r.verdict, r.detail) for r in run.results if r.verdict != "conforms"} == {
        ("count", "unsupported", "it counts nothing"),
        ("validation", "unsupported", "it never validates"),
        ("processes", "not_run", "it listens widely"),
    }
    assert summary.untested(run) is None


N = None


@pytest.mark.parametrize(
    ("clock", "regimen", "ticks"),
    [
        (Clock("carries over"), Regimen(3, accumulation=2), (N, 0, N, 1, N, 2)),
        (Clock("carries over until the end"), Regimen(2, accumulation=3), (N, N, 0, 1)),
        (Clock("is dropped"), Regimen(3, accumulation=2), (N, 0, N, N, 1, N)),
        (Clock(), Regimen(6, 1, accumulation=2, overflows=(2,)), (N, 0, N, N, N, 1)),
        (Clock(skips="batch"), Regimen(6, 1, accumulation=2, overflows=(2,)), (N, 0, N, N, 1, 2)),
        (Clock(counts_processes=True), Regimen(epochs=1, processes=2), (0, 2, 4, 6)),
        (Clock(counts_processes=True), Regimen(2, per="epoch", processes=2), (0, 0, 1, 1)),
        (Clock(), Regimen(2, per="epoch", overflows=(1,)), (0, N, 1, 1)),
        (Clock(), Regimen(1, 5, "validation", validates=2), (0, 0, 1, 1, 2)),
    ],
)
def test_the_ticks_of_a_clock(clock, regimen, ticks):
    assert clock.ticks(regimen) == ticks
