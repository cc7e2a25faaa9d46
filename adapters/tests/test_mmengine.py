import math

import pytest

from lrparity._curves.curve import Curve
from lrparity._curves.goal import Goal
from lrparity._porting.port import offers, port
from lrparity._reading.calls import parse
from lrparity._suite.plan import plan
from lrparity._trials import known
from lrparity._trials.trial import Trial
from lrparity_adapters import registry
from lrparity_adapters.kit.case import Case
from lrparity_adapters.kit.meaning import Invalid, Optimizer
from lrparity_adapters.kit.occasion import Way
from lrparity_adapters.kit.prediction import Foreseen
from lrparity_adapters.libraries.mmengine.adapter import ADAPTER
from lrparity_adapters.worker.trace import Trace
from lrparity_reports.runfile import Selection


def meaning(text, metrics=()):
    return ADAPTER.bindings.meaning(parse(text, ADAPTER)[1], Optimizer(1.0), metrics)


@pytest.mark.parametrize(
    ("call", "rates"),
    [
        ("LinearLR(0.25, end=4)", [0.25, 0.5, 0.75, 1, 1]),
        ("LinearLR(0.25, end=1)", [0.25, 1, 1]),
        ("ConstantLR(0.5, begin=1, end=4)", [1, 0.5, 0.5, 1, 1]),
        ("PolyLR(0.2, end=3)", [1, 0.6, 0.2, 0.2]),
        ("CosineAnnealingLR(end=3)", [1, 0.75, 0.25, 0.25]),
        ("CosineAnnealingLR(2, eta_min_ratio=0.5)", [1, 0.75, 0.5, 0.75, 1]),
        ("MultiStepLR([1, 3], 0.5, begin=2, end=5)", [1, 1, 1, 0.5, 0.5, 0.5]),
        ("StepLR(2, 0.5, 1, 5)", [1, 1, 1, 0.5, 0.5, 0.5]),
        ("ExponentialLR(0.5, end=3)", [1, 0.5, 0.25, 0.25]),
        ("CosineRestartLR([2, 2], [1, 0.5], 0.0)", [1, 0.5, 0.5, 0.25, 0.25]),
        ("OneCycleLR(2.0, None, 0.5, 'linear', 4.0, 5.0, begin=1, end=5)", [1, 0.5, 2, 1.05, 0.1]),
        ("ConfigDict([LinearLR(0.5, end=2), PolyLR(0.2, begin=3, end=6)])", [0.5, 1, 1, 1, 0.6]),
        (
            "ConfigDict([PolyLR(0.1, begin=2, end=5), ExponentialLR(0.5, end=2)])",
            [1, 0.5, 0.5, 0.3],
        ),
        ("ConfigDict([LinearLR(0.5, end=3), MultiStepLR([1], 0.1)])", [0.5, 0.075, 0.1, 0.1]),
    ],
)
def test_meanings_give_the_documented_curves(call, rates):
    assert meaning(call).schedule.rates(range(len(rates))) == pytest.approx(rates)


@pytest.mark.parametrize(
    ("call", "channel", "values"),
    [
        ("ExponentialMomentum(0.5)", "momentum", [0.5, 0.25]),
        ("ExponentialParamScheduler('weight_decay', 0.5)", "weight_decay", [0.125, 0.0625]),
        ("ConfigDict([StepMomentum(1, 0.5), ExponentialMomentum(0.2)])", "momentum", [0.5, 0.05]),
    ],
)
def test_the_other_classes_move_their_channel_and_leave_the_rate(call, channel, values):
    found = meaning(call)
    assert found.schedule.rates(range(2)) == [1, 1]
    assert found.channels[channel].rates(range(2)) == pytest.approx(values)


def test_a_plateau_acts_only_in_its_interval_and_on_the_rate_that_it_finds():
    plateau, flat = "ReduceOnPlateauLR(factor=0.5, patience=0, begin=2, end=5)", (1.0,) * 7
    assert meaning(plateau, flat).schedule.rates(range(7)) == [1, 1, 1, 0.5, 0.25, 0.25, 0.25]
    both = meaning(f"ConfigDict([ExponentialLR(0.5, end=2), {plateau}])", flat)
    assert both.schedule.rates(range(6)) == [1, 0.5, 0.5, 0.25, 0.125, 0.125]


@pytest.mark.parametrize(
    ("members", "reason"),
    [
        ("LinearLR(end=5), CosineAnnealingLR(9, 0.1)", "overlap"),
        ("LinearLR(end=5, by_epoch=False), MultiStepLR([8])", "give the epoch_length"),
    ],
)
def test_some_lists_have_no_formula(members, reason):
    assert reason in meaning(f"ConfigDict([{members}])").undefined


@pytest.mark.parametrize(
    ("call", "raises"),
    [
        ("StepLR(2, begin=3, end=3)", "an error"),
        ("CosineRestartLR([2])", "AssertionError"),
        ("OneCycleParamScheduler('momentum', 0.9, 10)", "AssertionError"),
        ("ReduceOnPlateauLR(by_epoch=False)", "AssertionError"),
    ],
)
def test_promised_refusals(call, raises):
    with pytest.raises(Invalid) as invalid:
        meaning(call)
    assert invalid.value.raises == raises


@pytest.mark.parametrize(
    "call",
    [
        "optax.warmup_cosine_decay_schedule(0.005, 0.5, 5, 60, end_value=0.05)",
        "optax.piecewise_constant_schedule(0.1, {10: 0.5, 20: 0.1})",
        "torch.CosineAnnealingWarmRestarts(5, 2, 0.01)",
        "torch.OneCycleLR(0.1, 60, cycle_momentum=False)",
        "timm.MultiStepLRScheduler([20, 40], 0.1, warmup_t=5, warmup_lr_init=0.1)",
    ],
)
def test_ports_to_it_are_exact(call):
    source, parsed = parse(call)
    goal = Goal(Curve(source, Case("call", parsed, steps=range(60))))
    assert any(map(goal.met_by, offers(goal, ADAPTER)))


@pytest.mark.parametrize("target", ["torch", "jax"])
def test_the_tutorials_list_ports_exactly(target):
    members = "LinearLR(0.001, end=100), CosineAnnealingLR(800, begin=100, end=900)"
    case = Case("call", parse(f"ConfigDict([{members}])", ADAPTER)[1], steps=range(900))
    assert port(Curve(ADAPTER, case), registry.load(target)).difference is None


def forecast(text, scenario="step", way=None, at=0):
    case = Case("call", parse(text, ADAPTER)[1], steps=range(12), origin="user")
    selection = Selection(modes=["eager"], scenarios=[scenario], places=["cpu"])
    trial = Trial(plan(ADAPTER, selection, [case]).items[0], ADAPTER.findings)
    wanted = [(way, at)] if way else []
    take = next(t for t in trial.script.takes if [event[:2] for event in t.past] == wanted)
    return known.forecast(trial, take, Trace(), ADAPTER.findings)


def test_a_sound_call_and_a_sound_resume_meet_no_finding():
    assert not forecast("LinearLR(0.25, end=4)").applied
    assert not forecast("LinearLR(0.25, end=4)", "resume", Way.LOAD, 2).applied


def test_a_rebuilt_warm_up_starts_over_past_its_end():
    found = forecast("LinearLR(0.25, end=4)", "rebuild", Way.REBUILD, 4)
    assert list(found.applied) == ["rebuild-restarts-the-interval"]
    assert found.schedule.rates(range(4, 9)) == pytest.approx([1.25, 1.5, 1.75, 2, 2])


def test_a_fault_in_a_list_is_predicted_at_its_step():
    found = forecast("ConfigDict([ExponentialLR(0.5), LinearLR(0.0, begin=3, end=8)])")
    assert list(found.applied) == ["zero-factor-divides"]
    assert math.isclose(found.schedule.rate(2), 0.25)
    with pytest.raises(Foreseen):
        found.schedule.rate(4)
