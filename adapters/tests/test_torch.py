"""The meanings reproduce PyTorch's documentation, and the findings what it really does."""

import math
from dataclasses import replace

import pytest

from lrparity._reading.calls import parse
from lrparity_adapters.kit.forecast import Forecast
from lrparity_adapters.kit.meaning import Optimizer
from lrparity_adapters.kit.occasion import Event, Occasion, Way
from lrparity_adapters.kit.prediction import Foreseen
from lrparity_adapters.libraries.torch.false_moves import (
    lbfgs_remembering_the_next_rate,
    nadam_keeping_its_second_beta,
)
from lrparity_adapters.worker.messages import Group
from lrparity_adapters.worker.trace import BETA1, LR, MOMENTUM
from lrparity_reference import Arithmetic

FLAT_AND_NEGATIVE = (-2.0,) * 4
PLATEAU = "ReduceLROnPlateau(factor=0.5, patience=0)"
SHORT_RISE = "OneCycleLR(1.0, total_steps=10, pct_start=0.05)"
LONG_RISE = "OneCycleLR(1.0, total_steps=100, pct_start=0.6, three_phase=True)"
SHORT_CYCLE = "OneCycleLR(1, total_steps=8, pct_start=0.5)"
TRIANGLE = "CyclicLR(0.1, 1.0, 2)"
HALVING = "ExponentialLR(0.5)"


@pytest.mark.parametrize(
    ("text", "rates"),
    [
        ("StepLR(step_size=30, gamma=0.1)", {29: 0.05, 30: 0.005, 59: 0.005, 60: 0.0005}),
        ("MultiStepLR(milestones=[30, 80], gamma=0.1)", {29: 0.05, 30: 0.005, 80: 0.0005}),
        ("ConstantLR(factor=0.5, total_iters=40)", {0: 0.025, 39: 0.025, 40: 0.05}),
        ("LinearLR(start_factor=0.05, total_iters=40)", {1: 0.003687, 2: 0.004875, 40: 0.05}),
        ("PolynomialLR(total_iters=50, power=0.9)", {1: 0.0491, 2: 0.0482, 50: 0.0}),
        (
            "SequentialLR([ConstantLR(0.1, total_iters=20), ExponentialLR(gamma=0.9)], [20])",
            {0: 0.005, 19: 0.005, 20: 0.05, 21: 0.045, 22: 0.0405},
        ),
        (
            "ChainedScheduler([ConstantLR(factor=0.1, total_iters=20), ExponentialLR(gamma=0.9)])",
            {0: 0.005, 1: 0.0045, 2: 0.00405, 20: 0.006078},
        ),
    ],
)
def test_documented_examples(text, rates):
    adapter, call = parse(f"torch.{text}")
    schedule = adapter.bindings.meaning(call, Optimizer(0.05)).schedule
    assert schedule.rates(rates) == pytest.approx(list(rates.values()), rel=2e-4)


def promised(text, metrics=()):
    adapter, call = parse(f"torch.{text}")
    return adapter.bindings.meaning(call, Optimizer(1.0), metrics)


def forecast(text, *past, metrics=(), getter="", channel=LR, release="", kept=False, **setup):
    adapter, call = parse(f"torch.{text}")
    occasion = Occasion(
        setup=replace(adapter.modes[0].setup, **setup),
        root=call,
        valid=True,
        default_lr=1.0,
        metrics=metrics,
        steps=range(start := past[-1].step if past else 0, start + 4),
        saves=(),
        past=past,
        groups=(Group(1.0),),
        group=0,
        added_group=False,
        earlier=None,
        channel=channel,
        reads=bool(getter),
        getter=getter,
        kept=kept,
        release=release,
    )
    findings = adapter.findings_at(release) if release else adapter.current_findings
    return Forecast(adapter.bindings, findings, occasion, Optimizer(1.0))


def at(way, step):
    return Event(way, step, step)


@pytest.mark.parametrize(
    ("text", "step", "right", "real", "finding"),
    [
        (SHORT_RISE, 0, 0.04, 0.99318, "one-cycle-misses-initial-rate"),
        (LONG_RISE, 99, 4e-6, 0.2654, "one-cycle-misses-final-rate"),
        (SHORT_CYCLE, 8, 4e-6, 0.14645, "one-cycle-past-end"),
    ],
)
def test_a_cycle_keeps_its_two_ends(text, step, right, real, finding):
    assert promised(text).schedule.band(step, Arithmetic(trains_on=True))[0] == pytest.approx(right)
    assert finding in forecast(text).applied
    assert forecast(text).schedule.rate(step) == pytest.approx(real, rel=1e-4)


def test_a_cycle_may_refuse_its_end_or_an_empty_phase():
    assert math.isnan(promised(SHORT_CYCLE).schedule.rate(8))
    assert promised(SHORT_RISE).refusable
    assert not promised(SHORT_CYCLE).refusable


def test_a_flat_negative_metric_is_a_plateau():
    assert promised(PLATEAU, FLAT_AND_NEGATIVE).schedule.rates(range(4)) == [1, 1, 0.5, 0.25]
    real = forecast(PLATEAU, metrics=FLAT_AND_NEGATIVE)
    assert list(real.applied) == ["plateau-negative-metric"]
    assert real.schedule.rates(range(4)) == [1, 1, 1, 1]


@pytest.mark.parametrize(
    ("text", "event", "right", "real", "finding"),
    [
        (
            "LinearLR(0.2, 1.0, 4)",
            at(Way.LOAD_BEFORE_BUILD, 2),
            [0.6, 0.8, 1],
            [0.12, 0.16, 0.2],
            "optimizer-loaded-before-building",
        ),
        (
            "CosineAnnealingLR(T_max=2)",
            Event(Way.RESTART_UNRESET, 0, 2),
            [1, 0.5],
            [0, 0],
            "second-scheduler-inherits-rate",
        ),
        (
            "LambdaLR(lambda t: 0.5**t)",
            at(Way.LOAD_SCHEDULER_ONLY, 2),
            [0.25, 0.125],
            [1, 0.125],
            "scheduler-state-alone",
        ),
        (
            "ExponentialLR(0.5)",
            at(Way.LOAD_THEN_FAST_FORWARD, 1),
            [0.5, 0.25],
            [0.25, 0.125],
            "fast-forward-after-load",
        ),
        ("StepLR(2, 0.5)", at(Way.REBUILD, 2), [0.5, 0.5], [0.25, 0.25], "rebuild-decays-twice"),
    ],
)
def test_what_an_interruption_does(text, event, right, real, finding):
    steps, found = range(event.step, event.step + len(right)), forecast(text, event)
    assert promised(text).schedule.rates(steps) == pytest.approx(right)
    assert list(found.applied) == [finding]
    assert found.schedule.rates(steps) == pytest.approx(real)


@pytest.mark.parametrize(
    ("text", "event"),
    [
        ("StepLR(3, 0.5)", at(Way.LOAD_BEFORE_BUILD, 4)),
        ("MultiStepLR([2], 0.5)", at(Way.LOAD_BEFORE_BUILD, 4)),
        ("ChainedScheduler([StepLR(3), ExponentialLR(0.9)])", at(Way.LOAD_BEFORE_BUILD, 4)),
        ("StepLR(3, 0.5)", at(Way.LOAD_SCHEDULER_ONLY, 2)),
        ("StepLR(3, 0.5)", at(Way.REBUILD, 4)),
        ("LambdaLR(lambda t: 0.5**t)", at(Way.LOAD_THEN_FAST_FORWARD, 4)),
        ("SequentialLR([ConstantLR(), StepLR(2)], [3])", at(Way.LOAD_THEN_FAST_FORWARD, 4)),
        ("LambdaLR(lambda t: 0.5**t)", Event(Way.RESTART_UNRESET, 0, 4)),
        ("LinearLR(0.2, 1.0, 4)", at(Way.LOAD_SCHEDULER_FIRST, 2)),
        ("LinearLR(0.2, 1.0, 4)", at(Way.FAST_FORWARD_THEN_LOAD, 2)),
        ("ConstantLR(0.0, 3)", at(Way.JUMP, 4)),
    ],
)
def test_no_finding_applies_where_the_rates_stay_right(text, event):
    assert not forecast(text, event).applied


@pytest.mark.parametrize("wrong", [77, 5, 1e6])
def test_a_rebuild_excuses_only_the_second_decay(wrong):
    predicted = forecast("StepLR(3, 0.5)", at(Way.REBUILD, 3)).schedule
    bands = [predicted.band(step, Arithmetic(recursive=True)) for step in range(3, 10)]
    assert all(width < 1e-12 < abs(wrong - rate) for rate, width in bands)


def test_get_lr_takes_the_latest_step_again():
    read = forecast("StepLR(2, 0.5)", getter="get_lr()").schedule
    assert read.rates(range(4)) == [1, 1, 0.25, 0.5]
    assert not forecast("LambdaLR(lambda t: 0.5**t)", getter="get_lr()").applied


def test_a_nested_fault_shows_on_the_outer_clock():
    real = forecast("SequentialLR([ExponentialLR(0.5), ConstantLR(0.0, 2)], [2])").schedule
    assert real.rates(range(4)) == [1, 0.5, 0, 0]
    with pytest.raises(Foreseen) as raised:
        real.rate(4)
    assert raised.value.outcome.symptom == "ZeroDivisionError"


def test_a_prediction_starts_at_its_interruption():
    step = 10**12
    real = forecast(f"LinearLR(0.5, 1.0, {step})", at(Way.LOAD_BEFORE_BUILD, step)).schedule
    assert real.rate(step + 1) == pytest.approx(0.5)


@pytest.mark.parametrize(
    ("text", "momenta"),
    [
        (TRIANGLE, {0: 0.9, 1: 0.85, 2: 0.8, 4: 0.9}),
        ("CyclicLR(0.1, 1.0, 2, mode='triangular2')", {2: 0.8, 6: 0.85}),
        (SHORT_CYCLE, {0: 0.95, 3: 0.85, 5: 0.9, 7: 0.95}),
        (LONG_RISE, {0: 0.95, 50: math.nan, 99: 0.95}),
        (f"SequentialLR([ConstantLR(), {TRIANGLE}], [3])", {2: math.nan, 3: 0.9, 5: 0.8}),
        (f"ChainedScheduler([{TRIANGLE}])", {0: 0.9, 2: 0.8}),
    ],
)
def test_the_momentum_moves_against_the_rate(text, momenta):
    found = promised(text).reading(0, MOMENTUM).rates(momenta)
    assert found == pytest.approx(list(momenta.values()), nan_ok=True)


def test_only_a_cycle_that_is_asked_to_schedules_the_momentum():
    flat = "CyclicLR(0.1, 1.0, 2, cycle_momentum=False)"
    assert not promised(flat).channels
    assert not promised(f"SequentialLR([ConstantLR(), {flat}], [3])").channels


@pytest.mark.parametrize("channel", [MOMENTUM, BETA1])
@pytest.mark.parametrize(
    ("text", "past", "momenta", "finding"),
    [
        (TRIANGLE, [at(Way.LOAD_SCHEDULER_ONLY, 2)], {2: 0.9, 3: 0.85}, "scheduler-state-alone"),
        (
            SHORT_CYCLE,
            [at(Way.LOAD_BEFORE_BUILD, 3)],
            {3: 0.95, 5: 0.9},
            "optimizer-loaded-before-building",
        ),
        (SHORT_RISE, [], {0: 0.85068}, "one-cycle-misses-initial-rate"),
        (LONG_RISE, [], {99: 0.92652}, "one-cycle-misses-final-rate"),
        (SHORT_CYCLE, [], {7: 0.95, 8: 0.93536}, "one-cycle-past-end"),
        (
            f"SequentialLR([{SHORT_CYCLE}, {TRIANGLE}], [6])",
            [],
            {0: 0.9, 3: 0.8},
            "sequential-shares-momentum",
        ),
    ],
)
def test_what_spoils_the_momentum(text, past, momenta, finding, channel):
    found = forecast(text, *past, channel=channel)
    assert finding in found.applied
    assert found.schedule.rates(momenta) == pytest.approx(list(momenta.values()), rel=1e-4)


@pytest.mark.parametrize("way", [Way.LOAD, Way.REBUILD, Way.LOAD_THEN_FAST_FORWARD])
def test_a_sound_resume_excuses_no_stale_momentum(way):
    assert not forecast(TRIANGLE, at(way, 2), channel=MOMENTUM).applied


def test_only_fused_sgd_in_16_bits_on_the_cpu_may_stand_still():
    setup = {"optimizer": "torch.optim.SGD", "kernel": "fused", "dtype": "bfloat16"}
    assert promised(HALVING).schedule.rates(range(3)) == [1, 0.5, 0.25]
    assert forecast(HALVING, **setup).schedule.rates(range(3)) == [0, 0, 0]
    others = {"optimizer": "torch.optim.Adam", "kernel": "foreach", "dtype": "float32"}
    for name, other in {**others, "place": "gpu"}.items():
        assert not forecast(HALVING, **{**setup, name: other}).applied


def test_a_stale_value_excuses_nothing_where_it_never_changes():
    steady, halving = (0.5,) * 5, (1, 0.5, 0.25, 0.125, 0.0625)
    assert lbfgs_remembering_the_next_rate(steady) == {steady}
    assert nadam_keeping_its_second_beta(halving, steady, 0.25) == {halving}


@pytest.mark.parametrize(
    ("text", "optimizer", "held", "findings"),
    [
        (HALVING, "sgd", "plainly", ["float-rate-recompiles"]),
        (TRIANGLE, "adam", "tensor", ["cycled-beta1-recompiles"]),
        (TRIANGLE, "sgd", "tensor", []),
        (HALVING, "adam", "plainly", []),
    ],
)
def test_a_compiled_step_may_recompile_but_never_freeze_its_rate(text, optimizer, held, findings):
    found = forecast(text, compiles_scheduler=True, optimizer=optimizer, held=held)
    assert [finding.id for finding, _ in found.outcomes] == findings
    assert found.schedule == promised(text).schedule


@pytest.mark.parametrize(
    ("text", "past", "more", "finding", "real"),
    [
        (
            "ExponentialLR(0.5)",
            [at(Way.REBUILD, 2)],
            {},
            "rebuild-repeats-a-step",
            {2: 0.125, 3: 0.0625},
        ),
        (
            "CosineAnnealingWarmRestarts(T_0=2)",
            [at(Way.REBUILD, 4)],
            {},
            "restarts-rebuild-lags-behind",
            {4: 0, 5: 0.5, 6: 1},
        ),
        (
            "SequentialLR([LinearLR(0.1), ExponentialLR(0.5)], [0])",
            [],
            {},
            "sequential-starts-an-empty-phase",
            {0: 0.1, 1: 0.1, 2: 0.05},
        ),
        (
            "SequentialLR([ConstantLR(0.25), ExponentialLR(0.5)], [2])",
            [],
            {"held": "tensor"},
            "sequential-overwrites-base-tensor",
            {1: 0.25, 2: 0.25, 3: 0.125},
        ),
        (
            "LambdaLR(lambda t: 0.5**t)",
            [],
            {"held": "tensor", "getter": "get_last_lr()", "kept": True},
            "last-lr-is-the-live-tensor",
            {0: 0.125, 3: 0.125},
        ),
    ],
)
def test_a_fixed_fault_is_predicted_only_where_it_was(text, past, more, finding, real):
    old = forecast(text, *past, release="2.7.1", **more)
    assert list(old.applied) == [finding]
    assert old.schedule.rates(real) == pytest.approx(list(real.values()))
    assert not forecast(text, *past, **more).applied


@pytest.mark.parametrize(
    ("release", "raised"), [("2.8.0+cpu", "TypeError"), ("2.9.0a0", "NotImplementedError")]
)
def test_a_fault_takes_the_form_of_its_release(release, raised):
    text = "SequentialLR([ConstantLR(), SequentialLR([ExponentialLR(0.9)], [])], [3])"
    with pytest.raises(Foreseen) as foreseen:
        forecast(text, release=release).schedule.rate(3)
    assert foreseen.value.outcome.symptom == raised
