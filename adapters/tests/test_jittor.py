import pytest

from lrparity._reading.calls import parse
from lrparity_adapters.kit.meaning import Invalid, Optimizer
from lrparity_adapters.kit.occasion import Way
from lrparity_adapters.kit.prediction import Foreseen
from lrparity_adapters.libraries.jittor.adapter import ADAPTER
from lrparity_adapters.worker.messages import Group
from lrparity_reference import Piecewise, multi_step, step_decay


def meaning(call, optimizer=None, metrics=()):
    return ADAPTER.bindings.meaning(parse(f"jt.{call}")[1], optimizer or Optimizer(1.0), metrics)


@pytest.mark.parametrize(
    ("call", "rates", "dialects"),
    [
        ("ExponentialLR(0.5)", [1, 0.5, 0.25], []),
        ("StepLR(2)", [1, 1, 0.1, 0.1, 0.01], []),
        ("MultiStepLR()", [1, 1], []),
        ("MultiStepLR([1], 0.5)", [1, 1, 0.5], ["one step late"]),
        (
            "MultiStepLR([1, 1], 0.5)",
            [1, 1, 0.5],
            ["one step late", "repeated milestone counts once"],
        ),
        ("CosineAnnealingLR(2)", [1, 1, 0.5, 0, 0.5], ["one step late", "climbs back"]),
        ("LambdaLR(lambda t: 1 / (1 + t))", [1, 0.5], []),
    ],
)
def test_meanings(call, rates, dialects):
    meant = meaning(call)
    assert meant.schedule.rates(range(len(rates))) == pytest.approx(rates)
    assert [dialect.name for dialect in meant.dialects] == dialects


def test_each_group_has_its_own_floor():
    call = "ReduceLROnPlateau(patience=0, min_lr=[0.5, 0.25])"
    meanings = [meaning(call, Optimizer(1.0, group, 2), (1.0, 1.0)) for group in (0, 1)]
    assert [each.schedule.rate(2) for each in meanings] == [0.5, 0.25]


@pytest.mark.parametrize(
    "arguments", ["factor=1.0", "mode='low'", "threshold_mode='ratio'", "min_lr=[0.1, 0.2]"]
)
def test_the_plateau_promises_its_assertions(arguments):
    with pytest.raises(Invalid) as invalid:
        meaning(f"ReduceLROnPlateau({arguments})")
    assert invalid.value.raises == "AssertionError"


@pytest.mark.parametrize(
    ("schedule", "call"),
    [
        (multi_step(0.1, (30, 60), 0.5), "MultiStepLR(optimizer, milestones=[29, 59], gamma=0.5)"),
        (step_decay(0.1, 30, 0.1), "StepLR(optimizer, step_size=30)"),
    ],
)
def test_ports(schedule, call):
    (port,) = ADAPTER.express(schedule, 90)
    assert (port.call.source, port.lr) == (f"jittor.lr_scheduler.{call}", 0.1)


def test_a_table_with_uneven_factors_is_declined():
    assert not list(ADAPTER.express(Piecewise((3, 7), (0.1, 0.04, 0.01)), 12))


@pytest.mark.parametrize(
    ("call", "first", "occasion", "right", "wrong", "finding"),
    [
        ("ExponentialLR(0.5)", 0, {}, [1, 0.5, 0.25], [1, 1, 0.5], "exponential-skips-first-step"),
        (
            "ReduceLROnPlateau(patience=0, threshold=1.0)",
            1,
            {"metrics": (2.0,)},
            [1],
            [0.1],
            "plateau-unit-threshold",
        ),
        ("StepLR(1, 0.5)", 0, {}, [1, 0.5, 0.25], [1, 1, 0.5], "step-size-one-skips-first-drop"),
        (
            "StepLR(2, 0.5)",
            2,
            {"past": [(Way.REBUILD, 2, 2)]},
            [0.5, 0.5, 0.25],
            [0.5, 0.25, 0.25],
            "step-rebuilds-late",
        ),
        (
            "CosineAnnealingLR(2)",
            2,
            {"past": [(Way.REBUILD, 2, 2)]},
            [0.5, 0, 0.5, 1],
            [0.5, 0, 0.25, 0.5],
            "rebuild-forgets-base-rate",
        ),
        (
            "StepLR(2, 0.5)",
            2,
            {"past": [(Way.LOAD_THEN_FAST_FORWARD, 2, 2)]},
            [0.5],
            [0.25],
            "fast-forward-after-load",
        ),
        (
            "CosineAnnealingLR(2)",
            0,
            {"past": [(Way.RESTART_UNRESET, 0, 3)]},
            [1, 1, 0.5],
            [0, 0, 0],
            "second-scheduler-inherits-rate",
        ),
        (
            "ReduceLROnPlateau(factor=0.5, patience=0)",
            2,
            {"metrics": (-2.0,) * 4},
            [0.5, 0.25],
            [1, 1],
            "plateau-negative-metric",
        ),
        (
            "ReduceLROnPlateau(factor=0.5, patience=0)",
            2,
            {"metrics": (1.0,) * 4, "groups": (Group(None),) * 2},
            [0.5],
            [0.25],
            "plateau-cuts-shared-rate-per-group",
        ),
        (
            "ReduceLROnPlateau(factor=0.5, patience=0)",
            1,
            {"metrics": (1.0, 2.0), "past": [(Way.REBUILD, 1, 1)]},
            [1, 0.5],
            [1, 1],
            "plateau-has-no-state",
        ),
        (
            "MultiStepLR([1], 0.5)",
            2,
            {"getter": "get_lr()"},
            [0.5, 0.5],
            [0.25, 0.5],
            "multi-step-getter-drops-twice",
        ),
        (
            "LambdaLR(lambda t: 0.5 ** t)",
            1,
            {"getter": "optimizer.lr"},
            [0.5],
            [1],
            "lambda-leaves-optimizer-lr",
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


@pytest.mark.parametrize(
    ("call", "occasion", "step", "error"),
    [
        ("StepLR(0)", {}, 2, "ZeroDivisionError"),
        ("CosineAnnealingLR(4)", {"added_group": True}, 1, "IndexError"),
        (
            "ReduceLROnPlateau(patience=1)",
            {"added_group": True, "metrics": (1.0,) * 4},
            3,
            "IndexError",
        ),
    ],
)
def test_findings_predict_the_step_of_an_exception(foreseen, call, occasion, step, error):
    schedule = foreseen(call, range(4), **occasion).schedule
    assert schedule.rate(step - 1) == 1
    with pytest.raises(Foreseen) as raised:
        schedule.rate(step)
    assert raised.value.outcome.symptom == error


@pytest.mark.parametrize("call", ["StepLR(2)", "MultiStepLR([1])", "CosineAnnealingLR(2)"])
def test_stepping_up_before_the_load_is_safe(foreseen, call):
    assert not foreseen(call, range(3, 9), [(Way.FAST_FORWARD_THEN_LOAD, 3, 3)]).applied
