"""Paddle's bindings against published figures, and its exact ports. No framework is needed."""

import json
import math
from dataclasses import replace
from pathlib import Path

import pytest

from lrparity._cases.subject import Subject
from lrparity._laws.agreement import first_difference
from lrparity._reading.calls import parse
from lrparity._suite.collection import examples
from lrparity_adapters.kit.meaning import Invalid, Optimizer
from lrparity_adapters.kit.occasion import Way
from lrparity_adapters.kit.prediction import Foreseen
from lrparity_adapters.libraries.paddle.adapter import ADAPTER
from lrparity_reference import (
    Arithmetic,
    Constant,
    Cosine,
    Exponential,
    Piecewise,
    Polynomial,
    Repeat,
    Sequence,
    Shift,
    Staircase,
    linear,
    noam,
    one_cycle,
    step_decay,
    warmup,
    warmup_stable_decay,
)

CASES = {f"{case.call.name}/{case.name}": case for case in examples(ADAPTER)}
# The rates that the oracles in Paddle's test_lr_scheduler.py give from step 0, by case.
FIGURES = json.loads(Path(__file__).with_name("test_paddle_figures.json").read_text())


def meaning(text, metrics=()):
    return ADAPTER.bindings.meaning(parse(text, ADAPTER)[1], Optimizer(1.0), metrics)


@pytest.mark.parametrize("name", FIGURES)
def test_meanings_give_the_figures_of_paddles_own_tests(name):
    subject = Subject(ADAPTER, CASES[name])
    assert subject.schedule.rates(subject.steps) == pytest.approx(FIGURES[name], 1e-12, 1e-15)


@pytest.mark.parametrize(
    ("call", "figures"),
    [
        ("PiecewiseDecay([100, 200], [1.0, 0.5, 0.1])", {99: 1.0, 100: 0.5, 199: 0.5, 200: 0.1}),
        ("MultiStepDecay(0.5, [30, 50])", {29: 0.5, 30: 0.05, 49: 0.05, 50: 0.005}),
        ("StepDecay(0.5, 30)", {29: 0.5, 30: 0.05, 59: 0.05, 60: 0.005, 89: 0.005}),
        ("LambdaDecay(0.5, lambda epoch: 0.95 ** epoch)", {0: 0.5, 1: 0.475, 2: 0.45125}),
        ("MultiplicativeDecay(0.5, lambda epoch: 0.95)", {0: 0.5, 1: 0.475, 2: 0.45125}),
    ],
)
def test_meanings_give_the_figures_in_the_docstrings(call, figures):
    assert meaning(call).schedule.rates(figures) == pytest.approx(list(figures.values()))


def test_every_refusal_in_paddles_own_tests_is_a_promise():
    refused = [Subject(ADAPTER, case).meaning for name, case in CASES.items() if "/refused" in name]
    assert len(refused) == 34  # Two more are contracts, since they take a step.
    assert all(isinstance(each, Invalid) for each in refused)
    assert {each.raises for each in refused} == {"TypeError", "ValueError"}


def test_last_epoch_skips_the_steps_that_are_done():
    assert meaning("StepDecay(1, 2, 0.5, last_epoch=2)").schedule.rates(range(2)) == [0.5, 0.25]


def test_a_plateau_ignores_a_best_metric_during_its_cooldown():
    plateau = meaning("ReduceOnPlateau(1, factor=0.5, patience=0, cooldown=1)", (5, 5, 1, 4))
    assert plateau.schedule.rates(range(5)) == [1, 1, 0.5, 0.5, 0.5]


def test_a_plateau_under_a_warmup_gets_no_metric():
    nested = meaning("LinearWarmup(ReduceOnPlateau(1, patience=0), 2, 0.0, 1.0)", (5.0,) * 6)
    assert nested.schedule.rates(range(6)) == [0, 0.5, 1, 1, 1, 1]
    assert nested.refusable


@pytest.mark.parametrize(
    ("schedule", "steps", "apis"),
    [
        (warmup(0.005, 0.5, 5, Cosine(0.5, 0, 595)), 600, "LinearWarmup CosineAnnealingDecay"),
        (step_decay(0.1, 30, 0.1), 90, "StepDecay"),
        (
            warmup(0, 5e-5, 10_000, Shift(linear(5e-5, 0, 100_000), 10_000)),
            100_000,
            "LinearWarmup PolynomialDecay",
        ),
        (noam(1 / math.sqrt(512 * 4000), 4000), 100_000, "NoamDecay"),
        (Shift(noam(0.1, 40), 1), 100, "NoamDecay"),
        (
            warmup_stable_decay(0.003, 0, 2000, 1_598_000, 400_000),
            2_000_000,
            "LinearWarmup LinearWarmup PolynomialDecay",
        ),
        (Polynomial(0.01, 0, 80_000, 0.9), 80_000, "PolynomialDecay"),
        (one_cycle(0.0004, 0.01, 1e-7, 250, 1000), 1000, "OneCycleLR"),
        (Exponential(0.1, 0.96, 1000), 5000, "ExponentialDecay"),
        (Staircase(linear(0.1, 0.01, 4), 10), 60, "PiecewiseDecay"),
        (Repeat(Piecewise((3,), (0.1, 0.0)), 5), 17, "PiecewiseDecay"),
        (Sequence((linear(0, 1, 10), Constant(0.2)), (4,)), 12, "LinearWarmup"),
    ],
)
def test_the_first_port_is_exact(schedule, steps, apis):
    call = next(iter(ADAPTER.express(schedule, steps))).call
    assert [part.name for part in call.walk()] == apis.split()
    assert first_difference(schedule, meaning(call.source).schedule, range(steps)) is None


@pytest.mark.parametrize("share", [0.0, 0.05, 0.1, 0.3, 1.0])
def test_a_one_cycle_has_its_documented_ends_whatever_the_share(share):
    meant = meaning(f"OneCycleLR(1.0, total_steps=10, phase_pct={share})")
    assert meant.schedule.rates([0, 9]) == pytest.approx([0.04, 0.0001])
    assert meant.refusable == (share != 0.3)


def test_past_its_end_a_one_cycle_refuses_or_holds():
    schedule = meaning("OneCycleLR(1, total_steps=8, phase_pct=0.5)").schedule
    assert math.isnan(schedule.rate(8))
    assert schedule.band(8, Arithmetic(trains_on=True))[0] == pytest.approx(0.0001)


@pytest.mark.parametrize(
    ("call", "first", "occasion", "right", "wrong", "finding"),
    [
        (
            "CosineAnnealingDecay(1, 4)",
            2,
            {"past": [(Way.REBUILD, 2, 2)]},
            [0.5, 0.146447, 0, 0.146447],
            [0.585786, 0.171573, 0, 0.146447],
            "cosine-rebuild",
        ),
        (
            "CosineAnnealingDecay(1, 4)",
            0,
            {"getter": "get_lr()"},
            [1, 0.853553],
            [1, 0.728553],
            "recursive-get-lr",
        ),
        (
            "LinearLR(1, 4, 0.25)",
            1,
            {"past": [(Way.REBUILD, 1, 1)]},
            [0.4375, 0.625],
            [1.75, 2.5],
            "linear-out-of-order",
        ),
        (
            "LinearLR(1, 4, 0.25)",
            2,
            {"past": [(Way.JUMP, 2, 0), (Way.LOAD, 2, 2)]},
            [0.625],
            [0.357143],
            "linear-out-of-order",
        ),
        (
            "CosineAnnealingWarmRestarts(1, 4)",
            2,
            {"past": [(Way.LOAD_SCHEDULER_ONLY, 2, 2)]},
            [0.5, 0.146447],
            [0.5, 0.853553],
            "restarts-resume",
        ),
        (
            "CosineAnnealingWarmRestarts(1, 4)",
            0,
            {"past": [(Way.ROLL_BACK, 0, 1)]},
            [1, 0.853553],
            [1, 0.5],
            "restarts-resume",
        ),
        (
            "CosineAnnealingWarmRestarts(1, 2, 2)",
            6,
            {"past": [(Way.REBUILD, 6, 6)]},
            [1, 0.96194],
            [0, 0.96194],
            "restarts-rebuild",
        ),
        (
            "CosineAnnealingWarmRestarts(1, 1, 3)",
            121,
            {"past": [(Way.JUMP, 121, 0)]},
            [1],
            [0],
            "restarts-jump",
        ),
        (
            "LinearWarmup(ReduceOnPlateau(1, 'min', 0.5, 1), 2, 0.0, 1.0)",
            3,
            {"metrics": (9.0,) * 6},
            [1, 1],
            [1, 0.5],
            "warmup-over-plateau",
        ),
        (
            "ReduceOnPlateau(1, 'min', 0.5, 0)",
            2,
            {"metrics": (-2.0,) * 4},
            [0.5, 0.25],
            [1, 1],
            "plateau-negative-metric",
        ),
        (
            "ReduceOnPlateau(1, 'min', 0.5, 0)",
            2,
            {"metrics": (math.nan, 2.0, 1.0)},
            [1, 1],
            [0.5, 0.25],
            "plateau-non-finite-best",
        ),
        (
            "OneCycleLR(1, 10, phase_pct=0.05)",
            0,
            {},
            [0.04],
            [0.993181],
            "one-cycle-misses-initial-rate",
        ),
    ],
)
def test_findings_predict_what_the_framework_applies(
    foreseen, call, first, occasion, right, wrong, finding
):
    steps = range(first, first + len(right))
    meant = meaning(call, metrics=occasion.get("metrics", ()))
    assert meant.schedule.rates(steps) == pytest.approx(right, abs=1e-6)
    forecast = foreseen(call, steps, **occasion)
    assert forecast.schedule.rates(steps) == pytest.approx(wrong, abs=1e-6)
    assert list(forecast.applied) == [finding]


def test_a_one_cycle_climbs_again_past_its_end(foreseen):
    forecast = foreseen("OneCycleLR(1, 8, phase_pct=0.5)", range(9))
    assert forecast.schedule.rates([7, 8]) == pytest.approx([0.0001, 0.146532], abs=1e-6)


def test_a_one_cycle_that_only_rises_ends_at_its_peak_and_then_fails(foreseen):
    schedule = foreseen("OneCycleLR(1, 10, phase_pct=1.0)", range(11)).schedule
    assert schedule.rate(9) == 1
    with pytest.raises(Foreseen):
        schedule.rate(10)


def test_reading_a_warmup_compounds_the_line_inside_it(foreseen):
    call = "LinearWarmup(LinearLR(0.5, 4, 0.25), 2, 0.0, 0.125)"
    assert foreseen(call, range(8), reads=True).schedule.rate(7) == pytest.approx(8.0)


@pytest.mark.parametrize(
    ("call", "way"),
    [
        ("CosineAnnealingWarmRestarts(1, 4)", Way.FAST_FORWARD_THEN_LOAD),
        ("LinearWarmup(CosineAnnealingWarmRestarts(1, 4), 1, 0.0, 1.0)", Way.LOAD),
        ("CosineAnnealingDecay(1, 4)", Way.JUMP),
        ("LinearLR(1, 4)", Way.LOAD_OPTIMIZER_ONLY),
    ],
)
def test_the_safe_ways_of_resuming(foreseen, call, way):
    assert not foreseen(call, range(3, 9), [(way, 3, 3)]).applied


def test_asgd_in_a_program_seems_to_get_its_rate_times_the_gradient_over_the_average(foreseen):
    setup = replace(ADAPTER.modes[0].setup, execution="pir", optimizer="paddle.optimizer.ASGD")
    forecast = foreseen("ExponentialDecay(1.0, 0.5)", range(3), setup=setup)
    assert list(forecast.applied) == ["asgd-program-never-averages"]
    # These weights have the gradients 8, 11 and 14 sixteenths.
    assert forecast.schedule.rates(range(3)) == pytest.approx([1, 0.5 * 11 / 9.5, 0.25 * 14 / 12.5])
