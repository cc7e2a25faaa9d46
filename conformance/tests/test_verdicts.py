"""Each deliberately faulty framework gets the right verdict."""

import subprocess
import sys
from dataclasses import replace

import pytest

from lrparity._checks import CHECKS
from lrparity._reading.calls import parse
from lrparity._suite.fittings import SITUATIONS
from lrparity_adapters.kit.case import Case
from lrparity_adapters.kit.finding import Finding, Witness
from lrparity_adapters.kit.occasion import Way
from lrparity_adapters.kit.prediction import Fails, Outcome, Switch
from lrparity_reference import Constant, Shift, Unspecified
from lrparity_reports import summary

MODEL = "Stairs/three/"
PLAIN_ONE = f"{MODEL}step/eager/cpu"


def on_cpu(run):
    return [result for result in run.results if result.place == "cpu"]


def test_a_correct_framework_passes_every_scenario_of_the_full_tier(run_fake):
    run = run_fake(full=True)
    assert {result.verdict for result in on_cpu(run) if result.scenario != "reject"} == {"conforms"}
    assert {result.scenario for result in run.results} == set(CHECKS) - set(SITUATIONS)
    assert (run.complete, run.findings, run.uncovered) == (True, [], [])


def test_without_a_gpu_that_place_is_not_run(run_fake):
    on_gpu = [result for result in run_fake(keyword=MODEL).results if result.place == "gpu"]
    assert {(result.verdict, result.detail) for result in on_gpu} == {
        ("not_run", "Fake finds no GPU here")
    }


@pytest.mark.parametrize(
    ("fault", "symptom", "step", "diagnosis"),
    [
        ("late", "shift", 3, "1 step late from step 3"),
        ("stale", "value", 3, "stuck at 0.1 from step 3"),
        ("nan", "nan", 5, "NaN from step 5"),
        ("scaled", "scale", 0, "scaled by 1.001 from step 0"),
        ("raises", "ValueError", 7, "ValueError at step 7"),
        ("refuses", "refused", None, "refuses a valid call"),
    ],
)
def test_wrong_rates_are_diagnosed(run_fake, fault, symptom, step, diagnosis):
    run = run_fake(fault, keyword=f"{MODEL}step/eager/cpu")
    (result,) = run.results
    assert result.verdict == "diverges"
    assert (result.evidence.symptom, result.evidence.step) == (symptom, step)
    assert result.detail.startswith(diagnosis)
    assert summary.blocks(run)
    assert "\x1b" not in summary.describe(run)


@pytest.mark.parametrize(
    ("fault", "scenarios"),
    [
        ("forgets", {"resume", "reuse"}),
        ("rebuild-early", {"rebuild"}),
        ("no-way-back", {"jump"}),
        ("one-group", {"groups"}),
        ("getter-steps", {"read"}),
        ("aliased-getter", {"read"}),
        ("second-scheduler", {"reuse"}),
        ("consumes-state", {"reuse"}),
        ("stale-momentum", {"resume", "reuse"}),
        ("order-matters", {"resume"}),
        ("no-roll-back", {"resume"}),
        ("getter-raises", {"read"}),
    ],
)
def test_each_scenario_catches_its_own_kind_of_fault(run_fake, fault, scenarios):
    failed = [r for r in run_fake(fault, keyword=MODEL).results if r.verdict == "diverges"]
    assert {result.scenario for result in failed} == scenarios
    assert all(f"only in the {result.scenario} scenario" in result.detail for result in failed)


def test_an_exception_between_probes_is_dated_exactly(run_fake, fake):
    case = Case("long", parse("Stairs(900)", fake)[1], steps=range(2000), origin="user")
    (result,) = run_fake("raises-late", cases=[case], keyword="step/eager/cpu").results
    assert result.evidence.step == 1111


def test_only_a_promised_refusal_makes_acceptance_a_divergence(run_fake):
    verdicts = {r.case: r.verdict for r in run_fake("accepts", scenarios=["reject"]).results}
    assert verdicts["three.width=-3"] == "diverges"
    assert verdicts["three.gamma=-0.5"] == "unsupported"


@pytest.mark.parametrize(
    ("fault", "symptom", "detail"),
    [
        ("crash", "crash", "the worker died of SIGSEGV"),
        ("exit", "crash", "the worker died with exit status 0"),
        ("crash-in-batch", "crash", "the worker died of SIGABRT"),
        ("hang", "hang", "the worker hung"),
        ("flood", "hang", "the worker hung"),
    ],
)
def test_a_dying_worker_costs_only_its_case(run_fake, fault, symptom, detail):
    run = run_fake(fault, patience=3, keyword="/step/eager/cpu")
    (lost,) = [result for result in run.results if result.verdict != "conforms"]
    assert (lost.case, lost.verdict, lost.detail) == ("four", "crash", detail)
    assert lost.evidence.symptom == symptom
    assert len(run.results) > 10


def test_printing_cannot_corrupt_the_channel(run_fake):
    assert {r.verdict for r in run_fake("chatty", keyword="/step/eager/cpu").results} == {
        "conforms"
    }


def test_a_silent_fall_back_to_eager_is_not_run(run_fake):
    run = run_fake("eager-fall-back", keyword=f"{MODEL}step/")
    assert {r.mode: r.verdict for r in on_cpu(run)} == {"eager": "conforms", "graph": "not_run"}
    assert "ran eagerly" in summary.untested(run)


def test_a_silent_fall_back_to_the_cpu_is_not_run(run_fake):
    run = run_fake("cpu-fall-back", keyword=f"{MODEL}step/eager")
    assert {r.place: r.verdict for r in run.results} == {"cpu": "conforms", "gpu": "not_run"}


def test_what_a_release_lacks_is_unsupported(run_fake):
    older = {r.case: r.verdict for r in run_fake("older", keyword="/step/eager/cpu").results}
    assert (older["three"], older["four"]) == ("unsupported", "conforms")
    oldest = {r.case: r.verdict for r in on_cpu(run_fake("oldest"))}
    assert oldest.pop("holds") == "conforms"
    assert set(oldest.values()) == {"unsupported"}


def test_a_new_scheduler_is_listed_as_uncovered(run_fake):
    assert run_fake("newer", keyword=MODEL).uncovered == ["fake.Spiral"]


def test_warnings_are_recorded_and_do_not_fail(run_fake):
    (result,) = run_fake("warns", keyword=f"{MODEL}step/eager/cpu").results
    assert (result.verdict, result.warnings) == ("conforms", ["UserWarning: do not"])


def late(**fields):
    fields = {
        "witnesses": (Witness("Stairs(width=2)", 2, 1.0),),
        "applies": lambda s: True,
        "predicts": lambda s: Shift(s.schedule, -1),
        **fields,
    }
    return (Finding("late", "A step late", "", ("Stairs",), **fields),)


def statuses(run):
    return {finding.id: finding.status for finding in run.findings}


def test_a_known_finding_still_diverges_and_does_not_block(run_fake):
    run = run_fake("late", findings=late(), pinned=True, scenarios=["step"])
    assert statuses(run) == {"late": "known"}
    assert {r.verdict for r in run.results if r.finding} == {"diverges"}
    assert not summary.blocks(run)


@pytest.mark.parametrize(
    ("fault", "fields"),
    [
        ("nan", {}),
        ("late", {"applies": lambda s: not s.setup.is_graph}),
        ("late", {"applies": lambda s: s.args.width == 2}),
        ("late", {"predicts": lambda s: Shift(s.schedule, -2)}),
        ("late", {"predicts": lambda s: Switch(Shift(s.schedule, -1), 9, Constant(77.0))}),
        ("late", {"predicts": lambda s: Unspecified()}),
        ("raises", {"predicts": lambda s: Switch(s.schedule, 7, Fails("KeyError"))}),
        ("raises", {"predicts": lambda s: Switch(s.schedule, 6, Fails("ValueError"))}),
        ("raises", {"predicts": lambda s: Switch(s.schedule, 7, Fails("ValueError", "early"))}),
        ("nan", {"predicts": lambda s: Switch(s.schedule, 5, Fails("infinite"))}),
        ("refuses", {"predicts": Outcome("crash")}),
    ],
)
def test_a_finding_explains_only_what_it_predicts(run_fake, fault, fields):
    run = run_fake(fault, findings=late(**fields), scenarios=["step"])
    assert "new" in statuses(run).values()


@pytest.mark.parametrize(
    ("fault", "predicts"),
    [
        ("raises", lambda s: Switch(s.schedule, 7, Fails("ValueError", "late"))),
        ("nan", lambda s: Switch(s.schedule, 5, Fails("nan"))),
        ("late", lambda s: (s.schedule, Shift(s.schedule, -1))),
        ("refuses", Outcome("refused", "bad")),
    ],
)
def test_a_finding_may_predict_an_exception_nan_or_one_of_several_rates(run_fake, fault, predicts):
    (result,) = run_fake(fault, findings=late(predicts=predicts), keyword=PLAIN_ONE).results
    assert result.finding == "late"


def test_two_findings_together_predict_what_neither_does_alone(run_fake):
    (first,) = late(predicts=lambda s: Shift(s.schedule, -3))
    second = replace(first, id="early", predicts=lambda s: Shift(s.schedule, 2))
    assert run_fake("late", findings=(first,), keyword=PLAIN_ONE).results[0].finding != "late"
    assert (
        run_fake("late", findings=(first, second), keyword=PLAIN_ONE).results[0].finding == "late"
    )


def test_a_finding_about_calls_is_not_asked_about_a_contract(run_fake):
    (finding,) = late(applies=lambda s: s.args.width == 0, predicts=Outcome("accepted"))
    findings = (replace(finding, apis=("Optimizer",)),)
    run = run_fake("accepts", findings=findings, scenarios=["contract"])
    assert list(statuses(run).values()) == ["new"]


def test_a_known_fault_in_one_trace_hides_no_new_one_in_another(run_fake):
    findings = late(
        applies=lambda s: s.way is Way.LOAD and s.at == 3, predicts=lambda s: Shift(s.schedule, -3)
    )
    (result,) = run_fake("forgets", findings=findings, keyword=f"{MODEL}resume/eager/cpu").results
    assert result.finding.startswith("new-")
    assert [fault.at for fault in result.other_faults if fault.finding == "late"] == [3]


@pytest.mark.parametrize(("pinned", "status"), [(True, "stale"), (False, "fixed")])
def test_a_vanished_finding_blocks_only_at_the_pinned_version(run_fake, pinned, status):
    run = run_fake(findings=late(), pinned=pinned, scenarios=["step"])
    assert statuses(run) == {"late": status}
    assert summary.blocks(run) == pinned


def test_a_finding_is_not_fixed_while_its_witness_fails_in_another_way(run_fake):
    assert "late" not in statuses(run_fake("refuses", findings=late(), keyword="late.1"))


def test_a_witness_with_another_value_is_stale(run_fake):
    findings = late(witnesses=(Witness("Stairs(width=2)", 2, 0.7),))
    assert statuses(run_fake("late", findings=findings, pinned=True, keyword="late.1")) == {
        "late": "stale"
    }


@pytest.mark.parametrize(
    ("fault", "keyword"),
    [
        ("late", f"{MODEL}step"),
        ("nan", f"{MODEL}step"),
        ("forgets", f"{MODEL}resume"),
        ("raises", f"{MODEL}step"),
        ("refuses", f"{MODEL}step"),
        ("accepts", "width=-3"),
        ("stale-momentum", f"{MODEL}resume"),
        ("recompiles", f"{MODEL}step"),
        *((fault, "/optimizer/") for fault in ("cached-rate", "all-late", "unscheduled", "ruins")),
        *((fault, "/kernels/") for fault in ("late-kernel", "lazy-tail")),
        ("constant-decay", "/decay/"),
    ],
)
def test_a_new_finding_has_a_script_that_fails_only_while_the_fault_is_there(
    run_fake, monkeypatch, tmp_path, fault, keyword
):
    (finding,) = run_fake(fault, keyword=keyword).findings
    (tmp_path / "script.py").write_text(finding.script)
    command = [sys.executable, "-S", tmp_path / "script.py"]  # -S: no lrparity to import.
    faulty = subprocess.run(command, capture_output=True, text=True)
    assert (faulty.returncode, faulty.stderr) == (1, "")
    assert "observed" in faulty.stdout
    assert "expected" in faulty.stdout
    monkeypatch.setenv("FAKE_FAULT", "")
    assert subprocess.run(command, capture_output=True).returncode == 0


def test_an_exception_at_the_end_of_one_trace_costs_no_other(run_fake, fake):
    case = Case("call", parse("fake.Stairs(3)", fake)[1], steps=range(9), origin="user")
    (result,) = run_fake("raises", cases=[case], keyword="reuse/eager/cpu").results
    faults = {(fault.trace, fault.step) for fault in (result.evidence, *result.other_faults)}
    assert {("a second scheduler", 7), ("after loading the same state again", 7)} <= faults
