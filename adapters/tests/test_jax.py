import math
from dataclasses import replace
from itertools import product

import pytest

from lrparity._cases.catalogue import CATALOGUE
from lrparity._cases.variations import rescaled
from lrparity._laws.agreement import first_difference
from lrparity._reading.calls import parse
from lrparity._suite.collection import examples, expressed
from lrparity._suite.crossings import crossings
from lrparity._suite.execute import execute
from lrparity._suite.plan import plan
from lrparity._trials.trial import Trial
from lrparity._trials.verdicts import judge
from lrparity._workers.environments import built
from lrparity._workers.worker import Worker
from lrparity_adapters.kit.case import Case
from lrparity_adapters.kit.meaning import Invalid, Optimizer
from lrparity_adapters.libraries.jax.adapter import ADAPTER
from lrparity_adapters.worker.messages import Answer
from lrparity_adapters.worker.trace import BETA1, LR, MOMENTUM, UPDATE, WEIGHT_DECAY, Trace
from lrparity_reference import (
    Cosine,
    Cyclic,
    CyclingPolynomial,
    Exponential,
    InverseTime,
    Polynomial,
    Shift,
    Staircase,
    WarmRestarts,
    linear,
    multi_step,
    one_cycle,
    warmup,
    warmup_stable_decay,
)
from lrparity_reports.runfile import Selection


def meaning(call, metrics=()):
    call = parse(call, ADAPTER)[1] if isinstance(call, str) else call
    return ADAPTER.bindings.meaning(call, Optimizer(1.0), metrics)


def exact_port(schedule, steps):
    calls = (each.call for each in ADAPTER.express(schedule, steps))
    return next(
        c for c in calls if first_difference(schedule, meaning(c).schedule, range(steps)) is None
    )


@pytest.mark.parametrize(
    ("call", "figures"),
    [
        ("optax.constant_schedule(5)", {0: 5, 100: 5}),
        ("optax.linear_schedule(1.0, 0.01, 100)", {0: 1, 100: 0.01}),
        (
            "optax.polynomial_schedule(1.0, 0.01, 2, 100, transition_begin=5)",
            {0: 1, 5: 1, 6: 0.9803, 104: 0.0101, 105: 0.01, 110: 0.01},
        ),
        (
            "optax.schedules.piecewise_constant_schedule(1.0, {100: 0.1, 200: 0.01})",
            {50: 1, 150: 0.1, 250: 0.001},
        ),
        (
            "optax.piecewise_interpolate_schedule('linear', 1.0, {4: 0.1, 8: 0.01})",
            {0: 1, 2: 0.55, 4: 0.1, 6: 0.0505, 8: 0.001, 10: 0.001},
        ),
        ("optax.linear_schedule(1.0, 0.0, -1)", {0: 1, 9: 1}),
        ("optax.linear_onecycle_schedule(100, 1.0, 0.29)", {0: 0.04, 29: 1, 85: 0.04, 100: 1e-4}),
        ("optax.linear_onecycle_schedule(20, 1.0)", {0: 0.04, 6: 1, 17: 0.04, 20: 1e-4}),
        ("optax.linear_onecycle_schedule(20, 1.0, 0.9, 0.5)", {0: 0.04, 20: 1e-4, 25: 1e-4}),
        ("optax.cosine_onecycle_schedule(10, 1.0, 0.05)", {0: 0.04, 10: 4e-6}),
        (
            "optax.join_schedules([optax.constant_schedule(1), lambda t: 1 / (t + 2)], [3])",
            {2: 1, 3: 0.5},
        ),
    ],
)
def test_meanings_give_the_documented_rates(call, figures):
    assert meaning(call).schedule.rates(figures) == pytest.approx([*figures.values()], rel=1e-4)


def test_the_plateau_acts_in_the_update_that_exhausts_its_patience():
    schedule = meaning("optax.contrib.reduce_on_plateau(0.5, 2)", (-1.0,) * 5).schedule
    assert schedule.rates(range(5)) == [1, 1, 0.5, 0.5, 0.25]


@pytest.mark.parametrize(
    ("call", "raises"),
    [
        ("optax.warmup_cosine_decay_schedule(0, 1, 5, 5)", "ValueError"),
        ("optax.sgdr_schedule([{'peak': 1}])", "TypeError"),
        ("optax.join_schedules([optax.constant_schedule(1)], [3])", None),
    ],
)
def test_only_checked_mistakes_promise_an_exception(call, raises):
    with pytest.raises(Invalid) as invalid:
        meaning(call)
    assert invalid.value.raises == raises


@pytest.mark.parametrize(
    ("schedule", "steps", "port"),
    [
        (
            warmup(0.005, 0.5, 5, Cosine(0.5, 0.0, 595, climbs=True)),
            600,
            "warmup_cosine_decay_schedule(0.005, 0.5, 5, 600)",
        ),
        (
            multi_step(0.1, (30, 60), 0.1),
            90,
            "piecewise_constant_schedule(0.1, {30: 0.1, 60: 0.1})",
        ),
        (Cosine(6e-4, 6e-5, 1000), 1000, "cosine_decay_schedule(6e-4, 1000, alpha=0.1)"),
        (Polynomial(0.01, 0.0, 80_000, 2), 80_000, "polynomial_schedule(0.01, 0.0, 2, 80000)"),
        (
            one_cycle(4e-4, 0.01, 1e-7, 250, 1000),
            1000,
            "cosine_onecycle_schedule(1000, 0.01, 0.25, final_div_factor=4000.0)",
        ),
        # 0.29 would peak a step early.
        (
            one_cycle(0.04, 1.0, 4e-6, 29, 100),
            100,
            "cosine_onecycle_schedule(100, 1.0, 0.291)",
        ),
    ],
)
def test_recipes_get_their_usual_calls(schedule, steps, port):
    assert exact_port(schedule, steps) == parse(port, ADAPTER)[1]


@pytest.mark.parametrize(
    ("schedule", "steps"),
    [
        (warmup(0.0, 5e-5, 10_000, Shift(linear(5e-5, 0.0, 100_000), 10_000)), 100_000),
        (warmup_stable_decay(0.003, 0.0, 2000, 1_598_000, 400_000), 2_000_000),
        (WarmRestarts(1.0, 0.1, 4, growth=3, decay=0.5), 60),
        (Cyclic(0.0, 1.0, 2, 3, Exponential(1.0, 0.5)), 19),
        (CyclingPolynomial(1.0, 0.0, 4, 0.5), 15),
        (Cosine(1.0, 0.1, 4, climbs=True), 15),
        (Shift(Staircase(InverseTime(1.0, 0.5), 4), 1), 15),
    ],
)
def test_other_schedules_are_composed_of_built_ins(schedule, steps):
    assert "lambda" not in exact_port(schedule, steps).source


def test_only_the_plateau_row_departs_from_the_catalogue():
    subjects = {entry: expressed(ADAPTER, entry) for entry in CATALOGUE}
    departing = [
        entry.name
        for entry, subject in subjects.items()
        if subject and first_difference(entry.schedule, subject.schedule, range(entry.steps))
    ]
    assert departing == ["plateau"]


def test_a_second_group_gets_a_quarter_of_every_schedule():
    for case in (each for each in examples(ADAPTER) if "plateau" not in each.call.name):
        lower = meaning(rescaled(ADAPTER.bindings, case.call, 0.25)).schedule.rates(range(20))
        rates = meaning(case.call).schedule.rates(range(20))
        assert [4 * rate for rate in lower] == pytest.approx(rates), case.call


def test_each_channel_meets_every_check_in_the_quick_tier():
    items = [item for item in plan(ADAPTER, Selection()).items if item.scenario != "contract"]
    met = {(channel, item.scenario) for item in items for channel in item.subject.channels}
    scenarios = "step", "resume", "jump", "groups", "read", "reuse"
    assert met == set(product((MOMENTUM, BETA1, WEIGHT_DECAY), scenarios))


def user_case(call, scenario, **more):
    return Case("call", parse(call, ADAPTER)[1], scenarios=(scenario,), origin="user", **more)


@pytest.mark.framework
def test_faults_that_once_conformed_are_found():
    cases = {
        "linear-onecycle-ends-too-low": user_case("linear_onecycle_schedule(20, 1.0)", "step"),
        "plateau-negative-metric": user_case(
            "reduce_on_plateau(0.5, 1)", "step", metrics=(-2.0,) * 4
        ),
        "second-schedule-inherits-state": user_case("linear_schedule(1.0, 0.5, 4)", "reuse"),
    }
    planned = plan(ADAPTER, Selection(modes=["eager"], places=["cpu"]), cases.values())
    run = execute(planned, built(ADAPTER, print))
    assert {finding.id for finding in run.findings} == cases.keys()


@pytest.mark.framework
@pytest.mark.parametrize("drives", [LR, MOMENTUM, WEIGHT_DECAY])
def test_each_group_gets_what_optax_makes_of_its_own_call(drives):
    case = user_case("linear_schedule(0.5, 0.25, 2)", "groups", steps=range(3), drives=drives)
    (item,) = plan(ADAPTER, Selection(modes=["eager"], places=["cpu"]), [case]).items
    job = Trial(item).job
    groups = [job.starts[0][0], job.starts[0][1]._replace(call="lambda step: step / 8")]
    job.script[1][1] = groups
    with Worker(ADAPTER, built(ADAPTER, print)) as worker:
        (answer,) = worker.answers([job])
    rates = [trace.channels[drives] for trace in answer.traces[:2]]
    assert rates == [[0.5, 0.375, 0.25], [0, 0.125, 0.25]]


@pytest.mark.framework
def test_a_shared_graph_gives_the_rates_of_single_runs():
    selection = Selection(modes=["jit", "scan", "inject"], scenarios=["step"], keyword="polynomial")
    items = [item for item in plan(ADAPTER, selection).items if item.place == "cpu"]
    jobs = [Trial(item).job for item in items if item.case.origin in ("example", "witness")]
    interpreter, traces = built(ADAPTER, print), []
    for adapter in (ADAPTER, replace(ADAPTER, batch=1)):
        with Worker(adapter, interpreter) as worker:
            traces.append([answer.traces for answer in worker.answers(jobs)])
    assert all(trace.rates for (trace,) in traces[0])
    assert repr(traces[0]) == repr(traces[1])  # As text, NaN equals itself.


@pytest.mark.parametrize(
    ("finding", "call", "mode", "rates", "more"),
    [
        (
            "polynomial-end-under-jit",
            "polynomial_schedule(0.1, 0, 0.5, 10)",
            "jit",
            {9: 0.1**1.5, 10: math.nan, 11: math.nan},
            {},
        ),
        (
            "polynomial-end-under-jit",
            "polynomial_schedule(1.0, 0, 0.5, 41)",
            "jit",
            {41: 2**-12, 42: 2**-12},
            {},
        ),
        (
            "staircase-late-under-jit",
            "exponential_decay(1.0, 41, 0.5, 1, True)",
            "jit",
            {42: 1, 43: 0.5},
            {},
        ),
        (
            "linear-onecycle-ends-too-low",
            "linear_onecycle_schedule(20, 1.0, 0.3, 0.95)",
            "eager",
            {0: 0.04, 20: 4e-6, 21: 4e-6},
            {},
        ),
        (
            "onecycle-skips-initial-rate",
            "cosine_onecycle_schedule(4, 1.0, 0.2)",
            "eager",
            {0: 1, 4: 4e-6},
            {},
        ),
        (
            "plateau-zero-patience",
            "reduce_on_plateau(0.5, 0)",
            "eager",
            {0: 0.5, 1: 0.25, 2: 0.25},
            {"metrics": (3.0, 2.0, 2.0)},
        ),
        (
            "plateau-negative-metric",
            "reduce_on_plateau(0.5, 1)",
            "eager",
            {1: 1, 2: 1},
            {"metrics": (-1.0,) * 3},
        ),
        (
            "second-schedule-inherits-state",
            "linear_schedule(1.0, 0.5, 2)",
            "eager",
            dict.fromkeys(range(4), 0.5),
            {"scenario": "reuse"},
        ),
        (
            "tree-set-misses-injected-count",
            "linear_schedule(1.0, 0.0, 4)",
            "inject",
            {3: 1},
            {"scenario": "jump"},
        ),
    ],
)
def test_a_finding_excuses_its_own_rates_and_no_others(causes, finding, call, mode, rates, more):
    assert causes(call, mode, rates, **more) == [finding]
    for step in rates:
        assert causes(call, mode, {**rates, step: 77.0}, **more) == [None]


def test_what_only_xla_does_excuses_nothing_eagerly(causes):
    assert causes("exponential_decay(1.0, 41, 0.5, 0, True)", "eager", {41: 1}) == [None]
    assert causes("exponential_decay(1.0, 40, 0.5, 0, True)", "jit", {40: 1}) == [None]


@pytest.mark.parametrize(
    ("schedule", "finding"), [("from-zero", "estimated-rate-nan-from-zero"), ("halving", None)]
)
def test_only_a_first_rate_of_zero_excuses_prodigys_nan(schedule, finding):
    (case,) = (
        case
        for case in crossings(ADAPTER, full=True)
        if case.crossing.rule.api.endswith("prodigy") and case.name == f"{schedule}.float32"
    )
    (item,) = plan(ADAPTER, Selection(places=["cpu"]), [case]).items
    trial = Trial(item, ADAPTER.findings)
    traces = [
        Trace(index, clock={UPDATE: take.steps}, weights=[[math.nan] * 83] * len(take.steps))
        for index, take in enumerate(trial.script.takes)
    ]
    (fault,) = judge(trial, Answer(traces, [("cpu", False)])).faults
    assert fault.finding == finding
