"""Verdicts on made-up traces of real calls: what each law catches that the others cannot."""

import math

import pytest

from lrparity._laws.bands import oracle
from lrparity._laws.laws import Standard, compiles_once, first_breach
from lrparity._reading.calls import parse
from lrparity._suite.plan import plan
from lrparity._trials.trial import Trial
from lrparity._trials.verdicts import judge
from lrparity_adapters.kit.case import Case
from lrparity_adapters.worker.messages import Answer
from lrparity_adapters.worker.trace import LR, UPDATE, Raised, Trace
from lrparity_reference import Arithmetic, Constant, until
from lrparity_reports.runfile import Selection

NO_ORACLE = "torch.ChainedScheduler([LambdaLR(lambda t: 0.5), ExponentialLR(0.9)])"
TWO_READINGS = "torch.LinearLR(0.25, total_iters=0)"


def trial_of(text, scenario="step", mode="eager", steps=None, lr=1.0):
    adapter, call = parse(text)
    case = Case("call", call, lr, steps, scenarios=(scenario,), origin="user")
    (item,) = plan(adapter, Selection(modes=[mode], places=["cpu"]), [case]).items
    return Trial(item, adapter.findings)


def trace(steps, rate, take=0):
    return Trace(take, clock={UPDATE: list(steps)}, channels={LR: [rate(step) for step in steps]})


def judged(trial, rate, plain=None):
    """`rate` gives the rate from the take and the step, and `plain` from the step."""
    if plain:
        trial.plain = trace(trial.plain_job.script[-1][-1], plain)
    takes = list(enumerate(trial.script.takes))
    traces = [trace(t.steps, lambda step, t=t: rate(t, step), index) for index, t in takes]
    traces += [trace(t.steps, plain, index) for index, t in takes if t.reads]
    for each in traces[len(takes) :]:
        each.getter = "param_groups"
    return judge(trial, Answer(traces, [("cpu", trial.job.setup.is_graph)]))


@pytest.mark.parametrize(
    ("scenario", "mode"),
    [("resume", "eager"), ("reuse", "eager"), ("read", "eager"), ("step", "compile")],
)
def test_without_an_oracle_every_run_must_equal_the_plain_one(scenario, mode):
    same = judged(trial_of(NO_ORACLE, scenario, mode), lambda take, step: 0.3, lambda step: 0.3)
    assert same.verdict == "conforms"
    other = judged(trial_of(NO_ORACLE, scenario, mode), lambda take, step: 500, lambda step: 0.3)
    fault = other.faults[0]
    assert (fault.law, fault.observed, fault.expected, fault.finding) == ("twin", 500, 0.3, None)


def test_a_degenerate_one_cycle_cannot_resume_at_any_rate():
    call = "torch.OneCycleLR(1.0, total_steps=10, pct_start=0.05, cycle_momentum=False)"
    trial = trial_of(call, "resume")
    faults = judged(trial, lambda take, step: 500 if take.past else 0.3, lambda step: 0.3).faults
    assert {fault.finding for fault in faults if fault.observed == 500} == {None}


def test_a_resumed_run_may_not_refuse_a_step_that_the_plain_one_takes():
    trial = trial_of(NO_ORACLE, "step", "tensor", range(4))
    trial.plain, cut = trace(range(4), lambda step: 0.3), trace(range(2), lambda step: 0.3)
    cut.raised = Raised("ValueError", "no more", 2)
    assert judge(trial, Answer([cut], [("cpu", False)])).faults[0].expected == 0.3


@pytest.mark.parametrize("recorded", [[], [Trace()], [trace(range(3), lambda step: 1.0)]])
def test_a_missing_empty_or_short_trace_is_never_a_pass(recorded):
    judgement = judge(trial_of("torch.StepLR(30)"), Answer(recorded, [("cpu", False)]))
    assert judgement.verdict == "not_run"


def test_all_traces_must_follow_the_reading_that_the_plain_run_follows():
    def late(step):
        return 1.0 if step else 0.25

    def verdict(rate):
        return judged(trial_of(TWO_READINGS, "resume"), rate, late).verdict

    assert verdict(lambda take, step: late(step)) == "conforms"
    assert verdict(lambda take, step: 1.0 if take.past else late(step)) == "diverges"


@pytest.mark.parametrize(("rebuilt", "finding"), [(0.25, "rebuild-decays-twice"), (77, None)])
def test_a_finding_excuses_only_the_rate_that_it_predicts(rebuilt, finding):
    def rate(take, step):
        wrong = (take.label, take.at) == ("after a rebuild", 3)
        return 0.5 ** (step // 3) * (2 * rebuilt if wrong else 1)

    judgement = judged(trial_of("torch.StepLR(3, 0.5)", "rebuild"), rate)
    (fault,) = judgement.pitfalls if finding else judgement.faults
    assert (fault.observed, fault.finding) == (rebuilt, finding)
    assert judgement.verdict == ("conforms" if finding else "diverges")


def test_a_second_fault_later_in_a_known_wrong_trace_is_new():
    def rate(take, step):
        wrong = (take.label, take.at) == ("after a rebuild", 3)
        return 0.5 ** (step // 3) * (1 if not wrong else 0.5 if step < 8 else 0.51)

    (fault,) = judged(trial_of("torch.StepLR(3, 0.5)", "rebuild"), rate).faults
    assert (fault.observed, fault.finding) == (0.25, None)


@pytest.mark.parametrize(
    ("rate", "symptom"), [(7.0, None), (0.0, None), (-0.1, "negative"), (math.nan, "nan")]
)
def test_an_unspecified_step_takes_any_finite_rate_that_is_not_negative(rate, symptom):
    standard = Standard(oracle(until(Constant(1.0), 1), Arithmetic()))
    fault = first_breach(trace([0, 1], lambda step: rate if step else 1.0), standard)
    assert (fault and fault.symptom) == symptom


@pytest.mark.parametrize(("past_the_end", "breaks"), [(1.0, False), (2.0, True), (None, False)])
def test_a_schedule_that_holds_may_refuse_to_go_on_but_not_move(past_the_end, breaks):
    held = oracle(until(Constant(1.0), 1, holds=True), Arithmetic(trains_on=True))
    run = trace([0, 1] if past_the_end else [0], lambda step: past_the_end if step else 1.0)
    run.raised = None if past_the_end else Raised("ValueError", "it is over", 1)
    assert bool(first_breach(run, Standard(held, refuses=lambda raised: True))) == breaks


def verdict_on_exact_rates(text, steps, mode):
    trial = trial_of(text, "step", mode, steps)
    return judged(trial, lambda take, step: trial.item.subject.schedule.rate(step)).verdict


def test_too_coarse_a_precision_is_inconclusive():
    call, steps = "torch.CosineAnnealingLR(T_max=10**7)", range(5 * 10**6, 5 * 10**6 + 9)
    assert verdict_on_exact_rates(call, steps, "tensor") == "inconclusive"
    assert verdict_on_exact_rates(call, steps, "eager") == "conforms"


def test_a_dialect_counts_only_once_the_steps_reach_it():
    assert verdict_on_exact_rates("torch.CosineAnnealingLR(5)", range(6), "eager") == "conforms"
    assert verdict_on_exact_rates("torch.CosineAnnealingLR(5)", range(7), "eager") == "dialect"


def test_a_fingerprint_follows_all_that_decides_the_verdict():
    trials = [
        trial_of("torch.StepLR(3)"),
        trial_of("torch.StepLR(4)"),
        trial_of("torch.StepLR(3)", lr=0.5),
        trial_of("torch.StepLR(3)", steps=range(5)),
        trial_of("torch.StepLR(3)", mode="tensor"),
        trial_of("torch.StepLR(3)", "resume"),
    ]
    other_oracle = trial_of("torch.StepLR(3)")
    other_oracle.item.subject._readings[1.0, 0, LR] = (Constant(1.0),)
    prints = [trial.fingerprint for trial in (*trials, other_oracle)]
    assert len(set(prints)) == len(prints)
    assert trial_of("torch.StepLR(3)").fingerprint == prints[0]


@pytest.mark.parametrize(("counts", "breaks"), [([1, 2, 3, 4], True), ([1, 2, 2, 2], False)])
def test_a_graph_for_each_weight_decay_is_a_habit_even_at_a_constant_rate(counts, breaks):
    channels = {LR: [1.0] * 4, "weight_decay": [0.1, 0.2, 0.3, 0.4], "compilations": counts}
    assert bool(compiles_once(Trace(channels=channels))) == breaks


def test_a_momentum_that_is_not_cycled_may_be_none():
    call = "torch.OneCycleLR(1.0, total_steps=10, base_momentum=None, cycle_momentum=False)"
    assert trial_of(call).job.channels == ()
