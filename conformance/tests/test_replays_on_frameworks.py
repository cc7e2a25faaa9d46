"""Short scripts in the real frameworks: they fail on each known fault, and on nothing else."""

import statistics
import subprocess
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import pytest

from lrparity._reading.calls import parse
from lrparity._replays.printer import NoShortForm
from lrparity._replays.short import short_script, shows
from lrparity._suite.described import telling_its_version
from lrparity._suite.execute import execute
from lrparity._suite.history import _witnesses
from lrparity._suite.plan import plan
from lrparity._suite.trying import tried
from lrparity._suite.witnesses import Hearing
from lrparity._trials.trial import Trial
from lrparity._trials.verdicts import KEPT, judge
from lrparity._workers.environments import built, variables_for
from lrparity._workers.worker import Worker
from lrparity_adapters import registry
from lrparity_adapters.kit.case import Case, Contract
from lrparity_reports.runfile import PASSING, Evidence, Selection

pytestmark = pytest.mark.framework

TORCH = "torch,torch._dynamo"
IMPORTED_ONCE = {
    "torch": TORCH,
    "transformers": f"{TORCH},transformers.optimization",
    "diffusers": f"{TORCH},diffusers.optimization",
    "timm": TORCH,
    "deepspeed": f"{TORCH},deepspeed",
    "mmengine": f"{TORCH},mmengine.optim",
    "jax": "optax",
    "keras": "keras",
    "keras-torch": f"keras,{TORCH}",
    "keras-tensorflow": "keras",
    "paddle": "paddle",
    "mindspore": "mindspore",
    "mindelec": "mindspore",
    "jittor": "jittor",
    "caffe2": "caffe2.python.core",
}
MISSED = {
    "timm": {"lr-scale-scales-any-field"},  # Its contract calls a helper of the driver.
    "mindspore": {"restarts-do-not-compile"},  # So does this one.
    "paddle": {"linear-out-of-order"},  # Its value depends on every jump before.
    "mindelec": {"warmup-rate-is-no-scalar"},  # It is the driver that checks the shape.
}
"""The findings whose short script does not show the fault, so that a run would not use it."""


def faults_of_the_witnesses(adapter, worker):
    """With no finding to excuse them."""
    hearing = Hearing(adapter)
    items = _witnesses(adapter, hearing, [each.id for each in adapter.current_findings])
    for trial, judgement, _ in tried(items, worker, findings=()):
        for finding, witness in hearing.called(trial.item):
            if judgement.faults:
                fault = max(judgement.faults, key=lambda each: each.step == witness.step)
                yield finding.id, trial, fault


def examples(adapter):
    """One for each scenario and kind of call in the first mode, and one for each other mode."""
    items = {}
    for item in plan(adapter, Selection(places=["cpu"])).items:
        case, plain = item.case, item.mode is adapter.modes[0]
        if isinstance(case, Contract) or case.fitting or item.scenario in ("reject", "decay"):
            continue
        if case.crossing:
            if plain and item.api.endswith(("Adam", "adam")) and case.crossing.dtype == "float32":
                items.setdefault((item.scenario, item.subject.channels), item)
            continue
        subject = item.subject
        kind = bool(subject.metrics), subject.channels, subject.takes_optimizer
        if case.origin in ("example", "catalogue") and (plain or item.scenario == "step"):
            items.setdefault((item.scenario, item.mode.name, plain and kind), item)
    return map(Trial, items.values())


def right_values(adapter, worker):
    """One trace of each kind that conforms, as if one of its values were wrong."""
    trials, found = list(examples(adapter)), {}
    for trial, answer in zip(trials, worker.answers(each.job for each in trials), strict=True):
        if trial.item.case.crossing:  # Adam is right everywhere.
            fault = Evidence("value", "", step=2, observed=1.0, expected=1.0, band=1e-3, law="twin")
            ignored = Evidence("ignored", "another rate changes no update", law="twin")
            for each in (fault, ignored)[: 1 + (trial.item.scenario == "optimizer")]:
                found[trial.item.id, each.symptom] = trial.item.id, trial, each
            continue
        if judge(trial, answer).verdict not in PASSING:
            continue
        others = [t.only(c) for t in answer.traces if not t.getter for c in trial.job.channels]
        # Only a getter that computes can change the applied values, so no other is blamed.
        blameless = all(each.getter != "get_lr()" for each in answer.traces)
        for trace in (each for each in (*answer.traces, *others) if each.steps):
            if trial.take(trace).reads and not trace.getter and blameless:
                continue
            take, step, value = trial.take(trace), trace.steps[:8][-1], trace.rates[:8][-1]
            label = trace.getter + KEPT * trace.kept or take.label
            where = {"group": trace.group, "at": take.at, "step": step, "channel": trace.channel}
            values = {"observed": value, "expected": value, "band": 1e-6 * abs(value) + 1e-9}
            fault = Evidence("value", "", label, **where, **values)
            kind = trial.item.mode.name, trial.item.subject.takes_optimizer, not trial.job.metrics
            found[*kind, label, trace.group, trace.channel] = trial.item.id, trial, fault
    return found.values()


def played(adapter, source, folder):
    """The name, the fault, the script, its exit status and its output, for each that has one."""
    interpreter, scripts = built(adapter, print), {}
    with Worker(adapter, interpreter) as worker:
        found = list(source(adapter, worker))
    for index, (name, trial, fault) in enumerate(found):
        with suppress(NoShortForm):
            script = telling_its_version(short_script(trial, fault), adapter)
            (path := folder / f"script_{index}.py").write_text(script, encoding="utf-8")
            scripts[path] = name, fault, script
    runner = Path(__file__).with_name("run_scripts.py")
    command = [interpreter.python, runner, IMPORTED_ONCE[adapter.name], *scripts]
    subprocess.run(command, cwd=folder, env=variables_for(adapter, interpreter.python), check=True)
    lengths = [len(script.splitlines()) for *_, script in scripts.values()]
    print(f"{adapter.name}: {len(lengths)} of {len(found)} have a short form,", end=" ")
    print(f"with a median of {statistics.median(lengths)} lines and at most {max(lengths)}")
    assert len(lengths) > len(found) / 2
    for path, about in scripts.items():
        status, output, errors = (Path(f"{path}.{e}").read_text() for e in ("status", "out", "err"))
        yield *about, int(status), f"{output}{errors[-500:]}{path}"


@pytest.mark.parametrize("name", IMPORTED_ONCE)
def test_the_short_script_of_a_witness_shows_its_fault(name, tmp_path):
    results = list(played(registry.load(name), faults_of_the_witnesses, tmp_path))
    missed = set()
    for finding, fault, _, status, output in results:
        if status != 1 or not shows(fault, output):
            print(finding, fault.diagnosis, fault.observed, status, output, sep="\n")
            missed.add(finding)
    assert missed <= MISSED.get(name, set())
    assert statistics.median(len(script.splitlines()) for _, _, script, *_ in results) <= 30


@pytest.mark.parametrize("name", IMPORTED_ONCE)
def test_the_short_script_of_a_right_value_passes(name, tmp_path):
    results = list(played(registry.load(name), right_values, tmp_path))
    failed = [f"{name}: {output}" for name, *_, status, output in results if status]
    print(*failed, sep="\n")
    assert results
    assert not failed


def test_a_run_gives_a_new_finding_the_short_script():
    adapter, call = parse("torch.optim.lr_scheduler.StepLR(3, 0.5)")
    adapter, case = replace(adapter, findings=()), Case("call", call, origin="user")
    planned = plan(adapter, Selection(modes=["eager"], scenarios=["rebuild"]), [case])
    (finding,) = execute(planned, built(adapter, print)).findings
    assert finding.status == "new"
    assert "StepLR(optimizer, step_size=3, gamma=0.5, last_epoch=2)" in finding.script
    assert len(finding.script.splitlines()) < 30
