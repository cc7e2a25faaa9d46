import math

import pytest

from lrparity._cases.catalogue import CATALOGUE
from lrparity._laws.agreement import first_difference
from lrparity._reading.calls import parse
from lrparity._suite.collection import expressed
from lrparity_adapters.kit.meaning import Optimizer
from lrparity_adapters.libraries.keras.adapter import ADAPTER
from lrparity_reference import (
    Cosine,
    Formula,
    Function,
    Polynomial,
    WarmRestarts,
    multi_step,
    step_decay,
    warmup,
)


def meaning(call, lr=1.0, metrics=()):
    call = parse(call, ADAPTER)[1] if isinstance(call, str) else call
    return ADAPTER.bindings.meaning(call, Optimizer(lr), metrics)


@pytest.mark.parametrize(
    ("call", "figures"),
    [
        ("keras.ExponentialDecay(0.1, 100000, 0.96, True)", {99_999: 0.1, 100_000: 0.096}),
        (
            "keras.PiecewiseConstantDecay([100000, 110000], [1.0, 0.5, 0.1])",
            {100_000: 1, 100_001: 0.5, 110_000: 0.5, 110_001: 0.1},
        ),
        ("keras.PolynomialDecay(0.1, 10000, 0.01, power=0.5)", {0: 0.1, 7500: 0.055, 10_000: 0.01}),
        ("keras.PolynomialDecay(0.01, 10)", {10: 0.0001}),
        ("keras.InverseTimeDecay(0.1, 1.0, 0.5)", {0: 0.1, 2: 0.05}),
        (
            "keras.CosineDecay(0, 1000, warmup_target=0.1, warmup_steps=1000)",
            {500: 0.05, 1000: 0.1, 1500: 0.05, 2001: 0},
        ),
        ("keras.CosineDecay(0.1, 10, warmup_steps=5)", {0: 0.1, 5: 0.05}),
        ("keras.CosineDecayRestarts(0.1, 1000)", {500: 0.05, 1000: 0.1, 2000: 0.05, 3000: 0.1}),
        ("keras.CosineDecayRestarts(1.0, 2, 1.0, 0.5, 0.2)", {1: 0.6, 2: 0.5, 3: 0.35, 4: 0.25}),
    ],
)
def test_meanings_give_the_documented_rates(call, figures):
    assert meaning(call).schedule.rates(figures) == pytest.approx([*figures.values()])


def test_the_scheduler_gives_the_figure_of_its_example():
    call = "keras.LearningRateScheduler(lambda e, lr: lr if e < 10 else lr * math.exp(-0.1))"
    assert round(meaning(call, lr=0.01).schedule.rate(14), 5) == 0.00607


def test_a_scheduler_that_ignores_the_rate_is_a_formula():
    schedule = meaning("keras.LearningRateScheduler(lambda e, lr: 0.5 ** e)").schedule
    assert schedule == Formula(1.0, Function("lambda e: 0.5 ** e"))


def test_the_plateau_waits_out_its_cooldown_and_ignores_a_first_nan():
    call = "keras.ReduceLROnPlateau(factor=0.5, patience=1, cooldown=1)"
    assert meaning(call, metrics=(1.0,) * 4).schedule.rates(range(5)) == [1, 1, 0.5, 0.5, 0.25]
    assert meaning(call, metrics=(math.nan, 2.0, 1.0)).schedule.rates(range(4)) == [1] * 4


@pytest.mark.parametrize(
    ("schedule", "steps", "port"),
    [
        (
            warmup(0.005, 0.5, 5, Cosine(0.5, 0.0, 595, climbs=True)),
            600,
            "CosineDecay(0.005, 595, warmup_target=0.5, warmup_steps=5)",
        ),
        (
            warmup(0, 6e-4, 20, Cosine(6e-4, 6e-5, 980)),
            1000,
            "CosineDecay(0.0, 980, 0.1, warmup_target=6e-4, warmup_steps=20)",
        ),
        (multi_step(1, (30, 60), 0.5), 90, "PiecewiseConstantDecay([29, 59], [1.0, 0.5, 0.25])"),
        (step_decay(0.1, 30, 0.1), 90, "ExponentialDecay(0.1, 30, 0.1, staircase=True)"),
        (Polynomial(0.01, 0.0, 80_000, 0.9), 80_000, "PolynomialDecay(0.01, 80000, 0.0, 0.9)"),
        (WarmRestarts(1, 0.1, 4), 20, "CosineDecayRestarts(1.0, 4, t_mul=1.0, alpha=0.1)"),
    ],
)
def test_recipes_get_their_usual_calls(schedule, steps, port):
    call = next(iter(ADAPTER.express(schedule, steps))).call
    assert call == parse(port, ADAPTER)[1]
    assert first_difference(schedule, meaning(call).schedule, range(steps)) is None


def test_every_expressed_row_has_the_catalogues_rates():
    subjects = {entry: expressed(ADAPTER, entry) for entry in CATALOGUE}
    differences = {
        entry.name: first_difference(entry.schedule, subject.schedule, range(entry.steps))
        for entry, subject in subjects.items()
        if subject
    }
    assert {name: step for name, step in differences.items() if step is not None} == {}
    assert {"multi-step", "warmup-cosine", "plateau", "multiplicative"} <= differences.keys()


@pytest.mark.parametrize(
    ("finding", "call", "mode", "rates", "more"),
    [
        ("integer-rate-truncates", "ExponentialDecay(1, 2, 0.5)", "apply", {0: 1, 1: 0, 2: 0}, {}),
        (
            "period-misplaced-under-jit",
            "PolynomialDecay(1.0, 7, 0.5, cycle=True)",
            "jit",
            {7: 0.5, 21: 0.625},
            {},
        ),
        (
            "restart-peak-too-high",
            "CosineDecayRestarts(1.0, 2, 1.0, 0.5, 0.2)",
            "apply",
            {2: 0.6, 3: 0.4},
            {},
        ),
        (
            "plateau-cooldown-short",
            "ReduceLROnPlateau(factor=0.5, patience=1, cooldown=1)",
            "apply",
            {2: 0.5, 3: 0.25},
            {"metrics": (1.0,) * 4},
        ),
        (
            "second-schedule-inherits-state",
            "PolynomialDecay(1.0, 2, 0.5)",
            "apply",
            dict.fromkeys(range(4), 0.5),
            {"scenario": "reuse"},
        ),
        (
            "second-scheduler-inherits-rate",
            "LearningRateScheduler(lambda e, lr: lr / 2)",
            "apply",
            {0: 0.25, 1: 0.125},
            {"scenario": "reuse"},
        ),
    ],
)
def test_a_finding_excuses_its_own_rates_and_no_others(causes, finding, call, mode, rates, more):
    assert causes(call, mode, rates, **more) == [finding]
    for step in rates:
        assert causes(call, mode, {**rates, step: 77.0}, **more) == [None]


def test_doubling_periods_are_not_suspected_of_missing_an_early_restart(causes):
    assert causes("CosineDecayRestarts(1.0, 4)", "jit", {4: 0}) == [None]
