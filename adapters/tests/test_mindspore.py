"""MindSpore's meanings against its documentation, its findings, ports and shared graphs."""

import math
import re
from dataclasses import replace

import pytest
from click.testing import CliRunner

from lrparity._cases.subject import Subject
from lrparity._checks import CHECKS
from lrparity._cli import main
from lrparity._curves.hazards import hazards
from lrparity._reading.calls import parse
from lrparity._suite.crossings import crossings
from lrparity._trials import known
from lrparity._trials.item import Item
from lrparity._trials.trial import Trial
from lrparity._trials.verdicts import judge
from lrparity._workers import environments
from lrparity._workers.worker import Worker
from lrparity_adapters.kit.case import Case
from lrparity_adapters.kit.meaning import Invalid, Optimizer
from lrparity_adapters.kit.occasion import Way
from lrparity_adapters.kit.prediction import Foreseen
from lrparity_adapters.libraries.mindspore.adapter import ADAPTER
from lrparity_adapters.worker.descent import gradients, initial_weights
from lrparity_adapters.worker.messages import Answer
from lrparity_adapters.worker.trace import LR, WEIGHT_DECAY, Trace
from lrparity_reference import Cosine, Polynomial, Staircase, multi_step, step_decay, warmup


def meaning(text, lr=1.0, metrics=()):
    return ADAPTER.bindings.meaning(parse(text, ADAPTER)[1], Optimizer(lr), metrics)


@pytest.mark.parametrize(
    ("text", "lr", "rates"),
    [
        ("StepLR(2, gamma=0.1)", 0.05, [0.05, 0.005, 0.005, 0.0005]),
        ("LinearLR(0.5, total_iters=4)", 0.05, [0.03125, 0.0375, 0.04375, 0.05, 0.05]),
        ("ExponentialLR(0.5)", 0.01, [0.005, 0.0025, 0.00125]),
        ("PolynomialLR()", 0.01, [0.008, 0.006, 0.004, 0.002, 0, 0]),
        ("LambdaLR([lambda t: 0.9 ** t])", 0.01, [0.009, 0.0081, 0.00729]),
        ("MultiplicativeLR(lambda t: 0.95)", 0.01, [0.0095, 0.009025, 0.00857375]),
        ("MultiStepLR([2, 4])", 0.05, [0.05, 0.005, 0.005, 0.0005, 0.0005]),
        ("ConstantLR(0.5, 4)", 0.05, [0.025, 0.025, 0.025, 0.05, 0.05]),
        ("CyclicLR(0.01, 0.1)", 0.1, [0.010045, 0.01009, 0.010135]),
        ("CosineAnnealingLR(2)", 0.1, [0.05, 0, 0.05, 0.1, 0.05, 0]),
        ("SequentialLR([ConstantLR(0.1, 2), ExponentialLR(0.9)], [2])", 0.1, [0.01, 0.1, 0.09]),
        ("ReduceLROnPlateau('min', patience=0)", 0.1, [0.1, 0.01, 0.001, 0.001, 0.0001]),
        ("piecewise_constant_lr([2, 5, 10], [0.1, 0.05, 0.01])", 1, [0.1, 0.05, 0.05, 0.05, 0.01]),
    ],
)
def test_documented_examples_from_step_1(text, lr, rates):
    schedule = meaning(text, lr, metrics=(1, 1.5, 1.8, 0.4, 0.5)).schedule
    assert schedule.rates(range(1, len(rates) + 1)) == pytest.approx(rates)


def test_only_the_natural_exp_cell_divides_by_its_period():
    cell = meaning("NaturalExpDecayLR(0.1, 0.5, 4)").schedule
    table = meaning("natural_exp_decay_lr(0.1, 0.5, 6, 1, 4)").schedule
    assert (cell.rate(4), table.rate(4)) == pytest.approx((0.060653, 0.013534), rel=1e-4)


def test_a_list_counts_in_epochs_and_ends():
    listed = meaning("warmup_lr(0.1, total_step=6, step_per_epoch=2, warmup_epoch=2)")
    assert listed.schedule.rates(range(listed.ends)) == pytest.approx([0, 0, 0.05, 0.05, 0.1, 0.1])


@pytest.mark.parametrize(
    ("text", "raises"),
    [
        ("WarmUpLR(1, 4)", "TypeError"),
        ("WarmUpLR(0.0, 4)", "ValueError"),
        ("CosineDecayLR(0.1, 0.1, 4)", "ValueError"),
        ("MultiStepLR((2, 4))", "TypeError"),
        ("SequentialLR([WarmUpLR(0.1, 4)], [])", None),
    ],
)
def test_promised_refusals(text, raises):
    with pytest.raises(Invalid) as caught:
        meaning(text)
    assert caught.value.raises == raises


@pytest.mark.parametrize(
    ("schedule", "api"),
    [
        (multi_step(0.1, (30, 60), 0.1), "piecewise_constant_lr"),
        (step_decay(0.1, 30, 0.1), "ExponentialDecayLR"),
        (Polynomial(0.01, 0, 90, 0.9), "PolynomialDecayLR"),
        (Staircase(Cosine(1, 0, 9), 10), "cosine_decay_lr"),
        (warmup(0.005, 0.5, 5, Cosine(0.5, 0, 85)), "SequentialLR"),
    ],
)
def test_the_first_port_is_exact(schedule, api):
    call, lr = next(iter(ADAPTER.express(schedule, 90)))
    assert call.name == api
    ported = meaning(call.source, lr).schedule
    assert ported.rates(range(90)) == pytest.approx(schedule.rates(range(90)))


def test_milestones_become_the_ends_of_the_pieces():
    call, _ = next(iter(ADAPTER.express(multi_step(0.1, (30, 60), 0.1), 90)))
    assert call.arguments["milestone"] == [30, 60, 90]


def test_a_port_never_relies_on_the_default_gamma_of_step_lr():
    calls = [call for call, _ in ADAPTER.express(step_decay(1.0, 3, 0.5), 12)]
    assert [call.arguments["gamma"] for call in calls if call.name == "StepLR"] == [0.5]


def trial_of(text, scenario="step", mode="PYNATIVE", steps=10, metrics=None):
    case = Case("case", parse(text, ADAPTER)[1], 1.0, range(steps), metrics, origin="user")
    (chosen,) = (each for each in ADAPTER.modes if each.name == mode)
    item = Item(ADAPTER, Subject(ADAPTER, case), CHECKS[scenario], chosen, "cpu")
    return Trial(item, ADAPTER.findings)


def forecast(trial, way=None, at=0, getter=""):
    """The findings that apply, and the rate or symptom that they predict for each step."""
    wanted = [(way, at)] if way else []
    take = next(t for t in trial.script.takes if [e[:2] for e in t.past[-1:]] == wanted)
    foreseen = known.forecast(trial, take, Trace(getter=getter), trial.findings)

    def rate(step):
        try:
            return foreseen.schedule.rate(step)
        except Foreseen as failure:
            return failure.outcome.symptom

    return list(foreseen.applied), [rate(step) for step in take.steps]


@pytest.mark.parametrize(
    ("text", "step", "right", "wrong", "finding"),
    [
        ("CosineDecayLR(0.0, 1.0, 4)", 8, 1, 0, "cosine-holds-past-its-end"),
        ("cosine_decay_lr(0.0, 1.0, 10, 2, 2)", 7, 0.5, 0, "cosine-holds-past-its-end"),
        ("PolynomialDecayLR(1.0, 0.0, 4, 1.0, True)", 6, 0.5, 0.25, "cycling-polynomial-formula"),
        (
            "polynomial_decay_lr(1.0, 0.0, 10, 1, 2, 1.0, True)",
            5,
            2 / 3,
            1 / 6,
            "cycling-polynomial-formula",
        ),
        (
            "NaturalExpDecayLR(1.0, 0.5, 4, True)",
            5,
            math.exp(-0.5),
            math.exp(-2),
            "natural-exp-ignores-decay-steps",
        ),
        ("StepLR(3)", 6, 0.25, 0.01, "step-default-gamma"),
        ("ConstantLR(0, 3)", 3, 1, "nan", "constant-zero-factor"),
        ("LinearLR(0.25, total_iters=0)", 2, 1, 0.25, "empty-phase-never-ends"),
        ("PolynomialLR(3, 0.0)", 3, 0, 1, "zero-power-never-ends"),
        (
            "SequentialLR([LinearLR(), MultiStepLR([2])], [5])",
            5,
            1,
            "AttributeError",
            "multi-step-closed-form",
        ),
        (
            "SequentialLR([ConstantLR(0.1), ExponentialLR(0.5)], [0])",
            2,
            0.25,
            0.05,
            "sequential-empty-first-phase",
        ),
        (
            "SequentialLR([CyclicLR(0.1, 1.0), ExponentialLR(0.5)], [3])",
            4,
            0.5,
            0.05,
            "sequential-shares-initial-rate",
        ),
        (
            "SequentialLR([ConstantLR(), MultiplicativeLR(lambda t: 0.6)], [2])",
            3,
            0.6,
            0.2,
            "sequential-carries-rate-over",
        ),
    ],
)
def test_faults_of_plain_training(text, step, right, wrong, finding):
    applied, rates = forecast(trial_of(text))
    assert meaning(text).schedule.rate(step) == pytest.approx(right)
    assert (applied, rates[step]) == ([finding], pytest.approx(wrong))


def test_the_first_metric_is_the_best_whatever_the_threshold():
    trial = trial_of("ReduceLROnPlateau('min', 0.5, 0, 1.0)", steps=3, metrics=(8.0, 7.0, 6.0))
    assert trial.item.subject.schedule.rates(range(3)) == [1, 1, 0.5]
    assert forecast(trial) == (["plateau-unit-threshold"], [1, 0.5, 0.25])


def test_a_flat_negative_metric_is_no_progress():
    trial = trial_of("ReduceLROnPlateau(factor=0.5, patience=0)", steps=4, metrics=(-2.0,) * 4)
    assert trial.item.subject.schedule.rates(range(4)) == [1, 1, 0.5, 0.25]
    assert forecast(trial) == (["plateau-negative-metric"], [1, 1, 1, 1])


@pytest.mark.parametrize(
    ("text", "at", "rates"),
    [
        ("StepLR(3, 0.5)", 3, [0.25, 0.25, 0.25, 0.125]),
        ("StepLR(3)", 3, [0.01, 0.01, 0.01, 0.001]),
        ("CosineAnnealingLR(2)", 1, [0.25, 0, 0.5]),
        ("CosineAnnealingLR(2)", 3, [1, 2, 1, 0]),
        ("CosineAnnealingWarmRestarts(3)", 6, [0, 0.75, 0.25]),
        ("SequentialLR([ConstantLR(0.1), ExponentialLR(0.5)], [2])", 4, [0.1, 0.1, 0.05]),
    ],
)
def test_rates_after_a_rebuild(text, at, rates):
    _, predicted = forecast(trial_of(text, "rebuild"), Way.REBUILD, at)
    assert predicted[: len(rates)] == pytest.approx(rates)


@pytest.mark.parametrize("way", [Way.FAST_FORWARD_THEN_LOAD, Way.LOAD_THEN_FAST_FORWARD])
def test_no_finding_excuses_stepping_the_scheduler_up(way):
    assert forecast(trial_of("ExponentialLR(0.5)", "rebuild"), way, 2)[0] == []


def test_a_second_scheduler():
    applied, rates = forecast(trial_of("ConstantLR(0.5, 4)", "reuse", steps=3), Way.RESTART_UNRESET)
    assert (applied, rates) == (["second-scheduler-inherits-rate"], [0.25] * 3)
    applied, rates = forecast(trial_of("CyclicLR(0.1, 0.5, 2)", "reuse"), Way.SUCCEED)
    assert (applied, rates[:2]) == (["cyclic-starts-at-stale-rate"], pytest.approx([0.2, 0.3]))


def test_only_get_lr_runs_ahead():
    trial = trial_of("ConstantLR(0.5, 2)", "read", steps=4)
    assert forecast(trial, getter="get_lr()") == (["get-lr-is-no-getter"], [0.25, 0.5, 2, 1])
    assert forecast(trial, getter="get_last_lr()") == ([], [0.5, 0.5, 1, 1])


@pytest.mark.parametrize(
    ("mode", "applied"), [("ms.jit", ["load-freezes-optimizer"]), ("GRAPH", [])]
)
def test_a_rollback_freezes_only_under_jit(mode, applied):
    assert forecast(trial_of("WarmUpLR(0.1, 4)", "resume", mode, 6), Way.ROLL_BACK, 2)[0] == applied


@pytest.mark.parametrize(("last", "finding"), [(0.0, "cosine-holds-past-its-end"), (77.0, None)])
def test_a_finding_excuses_only_its_own_rates(last, finding):
    trace = Trace()
    for step, rate in enumerate([1.0, 0.5, 0.0, 0.0, last]):
        trace.add(step, {LR: rate})
    trial = trial_of("CosineDecayLR(0.0, 1.0, 2)", steps=5)
    assert [each.finding for each in judge(trial, Answer([trace], [("cpu", False)])).faults] == [
        finding
    ]


@pytest.mark.parametrize(
    ("text", "steps", "found"),
    [
        ("CosineAnnealingLR(12_000)", 12_001, []),
        (
            "CosineAnnealingLR(1_000_000)",
            1_000_000,
            ["cosine-long-run-nan"],
        ),
        # It holds its end against its documentation, but a port goes by that.
        ("CosineDecayLR(0.0, 1.0, 100)", 110, ["load-freezes-optimizer"]),
    ],
)
def test_a_port_is_warned_of_the_faults_within_its_steps(text, steps, found):
    subject = Subject(ADAPTER, Case("case", parse(text, ADAPTER)[1]))
    assert {each.finding.id for each in hazards(subject, range(steps))} == set(found)


def test_every_optimizer_meets_a_schedule_in_the_quick_tier():
    eager = [case.crossing for case in crossings(ADAPTER, full=False) if not case.crossing.kernel]
    assert {each.rule for each in eager} == set(ADAPTER.optimizers)


@pytest.fixture(scope="module")
def worker():
    with Worker(ADAPTER, environments.built(ADAPTER, say=print)) as started:
        yield started


def played(worker, case, scenario):
    item = Item(ADAPTER, Subject(ADAPTER, case), CHECKS[scenario], ADAPTER.modes[0], "cpu")
    (answer,) = worker.answers([Trial(item).job])
    return answer


@pytest.mark.framework
def test_check_fails_a_cosine_that_holds_past_its_end():
    arguments = ["check", "mindspore.CosineDecayLR(0.0, 1.0, 4)", "--steps", "8:9"]
    result = CliRunner().invoke(main, [*arguments, "--mode", "PYNATIVE"])
    assert result.exit_code == 1
    assert re.search(r"step 8: observed -?0, expected 1\n", result.output)
    assert "known as cosine-holds-past-its-end" in result.output


@pytest.mark.framework
@pytest.mark.parametrize("optimizer", ["sgd", "adam"])
def test_a_scheduled_decay_is_measured_apart_from_the_rate(worker, optimizer):
    call = parse("WarmUpLR(0.5, 2)", ADAPTER)[1]
    case = Case("case", call, steps=range(4), optimizer=optimizer, drives=WEIGHT_DECAY)
    (trace,) = played(worker, case, "step").traces
    assert trace.channels == {LR: [1] * 4, WEIGHT_DECAY: [0, 0.25, 0.5, 0.5]}


@pytest.mark.framework
@pytest.mark.parametrize("text", ["warmup_lr(0.5, 4, 1, 2)", "ExponentialLR(0.5)"])
def test_only_a_cell_can_be_a_decay(worker, text):
    case = Case("case", parse(text, ADAPTER)[1], drives=WEIGHT_DECAY)
    assert played(worker, case, "step").unsupported


def halving(api, dtype="float32"):
    """The optimizer under its first schedule."""
    wanted = f"mindspore.{api}", dtype
    cases = crossings(ADAPTER, full=True)
    return next(c for c in cases if (c.crossing.rule.api, c.crossing.dtype) == wanted)


@pytest.mark.framework
@pytest.mark.parametrize("api", ["nn.SGD", "experimental.optim.SGD"])
def test_sgd_and_its_twin_move_by_the_scheduled_rates(worker, api):
    scheduled, twin, other = played(worker, halving(api), "optimizer").traces
    for trace, third in (scheduled, 0.25), (twin, 0.25), (other, 0.0625):
        first = [initial_weights()[0][0][0], *(row[0] for row in trace.weights)]
        rates = [(first[t] - first[t + 1]) / gradients(t, 1.0)[0][0][0] for t in range(4)]
        assert rates == [1, 0.5, third, 0.125]


@pytest.mark.framework
@pytest.mark.parametrize(
    ("api", "dtype", "reason"),
    [
        ("nn.Lamb", "float32", "Unsupported op [Lamb] on CPU"),
        ("nn.FTRL", "float32", "not supported in FTRL"),
        ("nn.SGD", "bfloat16", "BFloat16"),
        ("mint.optim.SGD", "float32", "Ascend"),
    ],
)
def test_an_optimizer_that_cannot_run_says_why(worker, api, dtype, reason):
    assert reason in played(worker, halving(api, dtype), "optimizer").unsupported


@pytest.mark.framework
def test_a_graph_is_shared_only_by_groups_with_the_same_schedules(worker):
    job = trial_of("WarmUpLR(1.0, 1)", "groups", "GRAPH", steps=2).job

    def with_second(rate):
        groups = [(1.0, job.call), (rate, f"mindspore.nn.WarmUpLR({rate}, 1)")]
        return replace(job, script=[["record", None], ["start", groups, ""], ["train", 0, 2, [1]]])

    answers = list(worker.answers([with_second(0.25), with_second(0.5)]))
    assert [[t.rates[0] for t in answer.traces] for answer in answers] == [[1, 0.25], [1, 0.5]]


@pytest.mark.framework
def test_shared_graphs_give_the_rates_of_single_runs():
    texts = (
        *("CosineDecayLR(0.01, 0.1, 8)", "PolynomialDecayLR(0.1, 0.0, 5, 0.5)"),
        *("warmup_lr(0.1, 9, 2, 3)", "cosine_decay_lr(0.0, 0.1, 12, 1, 7)"),
        *("LinearLR(0.2)", "CosineAnnealingLR(5)"),
    )
    subjects = [Subject(ADAPTER, Case("case", parse(text, ADAPTER)[1])) for text in texts]
    modes = [mode for mode in ADAPTER.modes if mode.name in ("GRAPH", "ms.jit")]
    batches = [
        [Trial(Item(ADAPTER, s, CHECKS["step"], mode, "cpu")).job for s in subjects]
        for mode in modes
    ]
    interpreter = environments.built(ADAPTER, say=print)
    with Worker(ADAPTER, interpreter) as worker:
        together = [answer for jobs in batches for answer in worker.answers(jobs)]
    # In reverse, the job that inherited a graph is the one that compiles it.
    with Worker(ADAPTER, interpreter) as worker:
        jobs = [job for jobs in batches for job in jobs]
        alone = [answer for job in reversed(jobs) for answer in worker.answers([job])]
    assert all(answer.proofs == [("cpu", True)] for answer in together)
    assert [answer.traces for answer in together] == [answer.traces for answer in alone[::-1]]
