"""Transformers' known faults."""

import math

from lrparity_adapters.kit.finding import Finding, Situation, Witness
from lrparity_adapters.kit.occasion import Way
from lrparity_adapters.kit.prediction import ByStep, Fails, Outcome, Prediction
from lrparity_adapters.libraries.transformers import default_rate, greedy, plateau
from lrparity_adapters.libraries.transformers.bindings import BINDINGS, BY_NAME, direct_call
from lrparity_reference import Constant, Schedule, Shift

_GREEDY = "GreedyLR", "get_greedy_schedule"
_PLATEAU = "get_reduce_on_plateau_schedule"
_POLYNOMIAL = "get_polynomial_decay_schedule_with_warmup"
_WITH_MIN_LR = "get_cosine_with_min_lr_schedule_with_warmup"
_LAMBDAS = tuple(each.api.rpartition(".")[2] for each in BY_NAME.values() if not each.takes_metrics)


def _late_restarts(s: Situation) -> set[int]:
    """The steps that start a cycle, where the product falls short of that cycle's number."""
    rise, cycles = s.args.num_warmup_steps, int(s.args.num_cycles)
    steps = int(s.args.num_training_steps - rise)
    if steps <= 0:
        return set()
    apart = steps // math.gcd(steps, cycles)
    return {rise + done for done in range(apart, steps, apart) if cycles * (done / steps) % 1 > 0.5}


def _with_late_restarts(s: Situation) -> Schedule:
    late = _late_restarts(s)
    return ByStep(lambda step: Constant(0.0) if step in late else s.schedule)


def _divides_by_zero(s: Situation, last: float) -> Prediction:
    """From the end of the warm-up to the last step. The constructor works out step 0."""
    symptom, first = "ZeroDivisionError", s.args.num_warmup_steps
    if not first:
        return Outcome(symptom)
    if s.way is Way.FAST_FORWARD_THEN_LOAD and s.at >= first:
        return Fails(symptom)
    return ByStep(lambda step: Fails(symptom) if first <= step <= last else s.schedule)


def _as_built(s: Situation) -> Schedule:
    """A schedule that starts at the constructor's rate, even where the call promises none."""
    args = s.args
    if not math.isnan(s.schedule.rate(0)):
        return s.schedule
    rise = args.num_warmup_steps
    if s.call.name == "get_wsd_schedule":
        overlap = 0 if rise else args.num_decay_steps - args.num_training_steps
        return Shift(s.instead(num_stable_steps=0), overlap)
    if hasattr(args, "warmup_lr_rate"):
        return s.instead(num_training_steps=rise + 1)
    return Constant(0.0 if rise or s.call.name == "get_linear_schedule_with_warmup" else s.lr)


def _goes_on_as_built(s: Situation) -> Schedule:
    if s.call.name == _PLATEAU:
        return plateau.from_the_first_rate(s)
    built = Shift(_as_built(s), -s.at)
    return ByStep(lambda step: built if step == s.at else s.schedule)


def _goes_negative(s: Situation) -> bool:
    relative = s.args.threshold_mode == "rel" and s.args.threshold > 0
    return relative and any(metric < 0 for metric in s.metrics)


def _has_no_baseline(s: Situation) -> bool:
    return (s.args.mode, s.args.threshold_mode) == ("min", "rel") and s.args.threshold >= 1


def _inherits(s: Situation) -> Schedule:
    return plateau.inherited(s) if s.call.name == _PLATEAU else greedy.inherited(s)


def _compiles_a_float_in(s: Situation) -> bool:
    is_float = s.setup.held != "tensor" or s.call.name in _GREEDY
    return s.setup.compiles_scheduler and s.setup.optimizer == "sgd" and is_float


def _plateau_by_name(**more: float) -> str:
    """Older releases export the plateau schedule in no other way."""
    own = {"factor": 0.5, "patience": 0, **more}
    return f"get_scheduler('reduce_lr_on_plateau', None, None, {own})"


DIRECT = (
    Finding(
        "polynomial-no-decay-steps",
        "The polynomial schedule divides by zero if the warm-up takes every step",
        "With num_warmup_steps equal to num_training_steps, the last step of the run divides "
        "by the length of the decay. The other schedules guard that division.",
        apis=(_POLYNOMIAL,),
        applies=lambda s: s.args.num_warmup_steps == s.args.num_training_steps,
        predicts=lambda s: _divides_by_zero(s, last=s.args.num_warmup_steps),
        witnesses=(
            Witness("get_polynomial_decay_schedule_with_warmup(2, 2)", 2, "ZeroDivisionError"),
        ),
        upstream="https://github.com/huggingface/transformers/pull/47285",
    ),
    Finding(
        "polynomial-tensor-rate",
        "With a tensor rate, the polynomial schedule does not end at lr_end",
        "It keeps the optimizer's tensor as the initial rate, and LambdaLR overwrites that "
        "tensor at every step. So lr_end is divided by the current rate, not the initial one.",
        apis=(_POLYNOMIAL,),
        applies=default_rate.misleads_the_polynomial,
        predicts=default_rate.polynomial,
        witnesses=(
            Witness(
                "get_polynomial_decay_schedule_with_warmup(0, 6, lr_end=0.1)",
                2,
                0.70588,
                mode="tensor",
            ),
        ),
    ),
    Finding(
        "floor-from-optimizer-default",
        "min_lr and lr_end are scaled for a group that has its own rate",
        "Both are documented as the rate to reach, but are divided by the optimizer's default "
        "rate and multiplied by the group's. Where only the groups have rates, the schedule "
        "may end far above its start; a default of 0 is a division by zero. A default that "
        "is a tensor has the last schedule's rate by the time that a second one reads it.",
        apis=(_POLYNOMIAL, _WITH_MIN_LR, f"{_WITH_MIN_LR}_lr_rate"),
        applies=default_rate.misleads_the_floor,
        predicts=default_rate.with_scaled_floor,
        witnesses=(
            Witness(
                "get_cosine_with_min_lr_schedule_with_warmup(0, 1, min_lr=0.1)",
                1,
                0.025,
                "groups",
            ),
            Witness(f"{_POLYNOMIAL}(0, 1, lr_end=0.1)", 1, 0.025, "groups"),
        ),
    ),
    Finding(
        "hard-restart-rounding",
        "Some hard restarts apply 0 in place of the peak",
        "The place in the cycle is (num_cycles * progress) % 1. From 22 cycles on, that product "
        "can round to just under a whole number, so a cycle's first step counts as the last.",
        apis=("get_cosine_with_hard_restarts_schedule_with_warmup",),
        applies=_late_restarts,
        predicts=_with_late_restarts,
        witnesses=(
            Witness("get_cosine_with_hard_restarts_schedule_with_warmup(0, 220, 22)", 150, 0.0),
        ),
    ),
    Finding(
        "inverse-sqrt-zero-timescale",
        "timescale=0 is accepted, and divides by zero when the warm-up ends",
        "A timescale that is left out is kept from being 0, but one that is given is not.",
        apis=("get_inverse_sqrt_schedule",),
        applies=lambda s: s.args.timescale == 0,
        predicts=lambda s: _divides_by_zero(s, last=math.inf),
        witnesses=(Witness("get_inverse_sqrt_schedule(2, 0)", 2, "ZeroDivisionError"),),
    ),
    Finding(
        "constant-drops-arguments",
        "get_scheduler drops scheduler_specific_kwargs for the constant schedules",
        "Parameters that do not match the schedule type are documented to raise TypeError. For "
        '"constant" and "constant_with_warmup" they are ignored.',
        apis=("get_scheduler",),
        applies=lambda s: (
            s.args.name in ("constant", "constant_with_warmup") and s.args.scheduler_specific_kwargs
        ),
        predicts=Outcome("accepted"),
        witnesses=(
            Witness(
                "get_scheduler('constant_with_warmup', 2, None, {'power': 2})",
                None,
                "accepted",
                "reject",
            ),
        ),
    ),
    Finding(
        "greedy-smoothing-never-recovers",
        "One NaN or infinite metric stays in GreedyLR's average for good",
        "The rolling average keeps a running sum, which stays NaN after the metric has left "
        "the window. From then on the rate only falls, however the loss improves.",
        apis=_GREEDY,
        applies=lambda s: (
            greedy.has_a_rule(s) and s.args.smooth and not all(map(math.isfinite, s.metrics))
        ),
        predicts=lambda s: greedy.with_fault(s, running_sum=True),
        witnesses=(
            Witness(
                "GreedyLR(factor=0.5, patience=2, smooth=True, window_size=2)",
                3,
                0.125,
                lr=0.25,
                metrics=(math.nan, 9.0, 8.0, 7.0, 6.0, 5.0),
            ),
        ),
    ),
    Finding(
        "greedy-negative-metric",
        "With a relative threshold, GreedyLR takes a flat negative loss for a gain",
        "The threshold scales the best metric without regard to its sign. Below zero an equal "
        "or slightly worse metric counts as a gain, where a reduction is documented.",
        apis=_GREEDY,
        applies=lambda s: greedy.has_a_rule(s) and _goes_negative(s),
        predicts=lambda s: greedy.with_fault(s, signed_threshold=True),
        witnesses=(
            Witness(
                "GreedyLR(factor=0.5, patience=1, threshold_mode='rel')",
                2,
                0.5,
                lr=0.25,
                metrics=(-1.0,) * 6,
            ),
        ),
    ),
    Finding(
        "greedy-reset-counts-reductions",
        "GreedyLR's reset_start counts reductions, not steps",
        "It is documented as the number of steps to wait at min_lr, but only a step that tries "
        "to reduce the rate counts. The wait is about patience + cooldown + 1 times as long. "
        "As the reset is part of such a step, a cooldown follows it.",
        apis=_GREEDY,
        applies=lambda s: greedy.has_a_rule(s) and s.args.reset_start <= len(s.metrics),
        predicts=lambda s: greedy.with_fault(s, counts_reductions=True),
        witnesses=(
            Witness(
                "GreedyLR(factor=0.5, patience=3, min_lr=0.5, reset_start=3)",
                8,
                0.5,
                metrics=(1.0,) * 16,
            ),
        ),
    ),
    Finding(
        "greedy-zero-argument",
        "GreedyLR accepts factor=0 and window_size=0, and later divides by them",
        "The constructor checks only that the factor is below 1.",
        apis=_GREEDY,
        applies=lambda s: s.args.factor == 0 or (s.args.smooth and s.args.window_size == 0),
        predicts=lambda s: greedy.with_fault(s, divides_by_zero=True),
        witnesses=(
            Witness("GreedyLR(factor=0.0, patience=0)", 1, "ZeroDivisionError"),
            Witness("GreedyLR(smooth=True, window_size=0)", 1, "ZeroDivisionError"),
        ),
    ),
    Finding(
        "plateau-negative-metric",
        "The plateau schedule takes a flat negative metric for progress",
        "It returns PyTorch's ReduceLROnPlateau, whose relative threshold scales the best metric, "
        "as documented there. Below zero that lowers the hurdle, so a flat metric never has its "
        "rate reduced.",
        apis=(_PLATEAU,),
        applies=lambda s: _goes_negative(s) and not _has_no_baseline(s),
        predicts=plateau.with_signed_threshold,
        witnesses=(Witness(_plateau_by_name(), 2, 1.0, metrics=(-2.0,) * 4),),
        kind="pitfall",
    ),
    Finding(
        "plateau-unit-threshold",
        "With a threshold of 1, the plateau schedule counts the first epoch as bad",
        "The fault is in PyTorch's ReduceLROnPlateau. The best metric starts at infinity, which "
        "such a threshold turns into NaN or minus infinity. So no metric ever becomes the best, "
        "where the first is documented to set the baseline, and the rate falls an epoch early.",
        apis=(_PLATEAU,),
        applies=_has_no_baseline,
        predicts=plateau.with_signed_threshold,
        witnesses=(Witness(_plateau_by_name(threshold=1.0), 1, 0.5),),
    ),
    Finding(
        "groups-share-one-tensor",
        "On a plateau, groups that share a tensor rate are reduced once for each",
        "The fault is in PyTorch's ReduceLROnPlateau, which is returned as it is: groups without a "
        "rate of their own all hold the optimizer's one tensor, and each reduces it in place.",
        apis=(_PLATEAU,),
        applies=lambda s: s.shares_rate and s.setup.held == "tensor",
        predicts=plateau.reduced_for_each_group,
        witnesses=(Witness(_plateau_by_name(), 3, 0.25, "groups", "tensor"),),
    ),
    Finding(
        "float-rate-recompiles",
        "A compiled SGD update is compiled anew for each new float rate",
        "The rate is a constant of the graph. The rates stay right, but each costs a compilation, "
        "until torch.compile reaches its limit and runs eagerly. PyTorch's recipe for compiled "
        "optimizers says to wrap the rate in a tensor, but GreedyLR replaces that with a float.",
        apis=(*_LAMBDAS, _PLATEAU, *_GREEDY),
        applies=_compiles_a_float_in,
        predicts=Outcome("recompiles"),
        kind="pitfall",
        witnesses=(
            Witness(
                "get_linear_schedule_with_warmup(0, 8)",
                None,
                "recompiles",
                mode="compile-step",
                steps=4,
            ),
        ),
    ),
    Finding(
        "optimizer-loaded-before-building",
        "Building a schedule overwrites the rate that the optimizer has loaded",
        "The constructor sets the rate of step 0, and loading the scheduler's state sets none, so "
        "the first update has that rate: 0, with a warm-up. Later ones are right.",
        apis=_LAMBDAS,
        applies=lambda s: s.way is Way.LOAD_BEFORE_BUILD and s.at,
        predicts=_goes_on_as_built,
        kind="pitfall",
        witnesses=(Witness("get_linear_schedule_with_warmup(2, 6)", 1, 0.0, "resume"),),
    ),
    Finding(
        "scheduler-state-alone",
        "Loading only the scheduler's state leaves the rate of step 0",
        "The current rate is part of the optimizer's state. Without that, the first update has "
        "the rate that the constructor set, and the plateau schedule goes on from there for good.",
        apis=(*_LAMBDAS, _PLATEAU),
        applies=lambda s: s.way is Way.LOAD_SCHEDULER_ONLY and s.at,
        predicts=_goes_on_as_built,
        kind="pitfall",
        witnesses=(Witness("get_linear_schedule_with_warmup(0, 4)", 1, 1.0, "resume"),),
    ),
    Finding(
        "second-scheduler-inherits-rate",
        "A second schedule that follows a metric starts where the first has left off",
        "These schedules are meant to adjust whatever rate the optimizer has, and keep no "
        "initial_lr.",
        apis=(_PLATEAU, *_GREEDY),
        applies=lambda s: s.way is Way.RESTART_UNRESET,
        predicts=_inherits,
        kind="pitfall",
        witnesses=(
            Witness(
                "GreedyLR(factor=0.5, patience=0)", 0, 1.0, "reuse", lr=0.5, metrics=(2.0, 1.0)
            ),
            Witness(_plateau_by_name(), 0, 0.25, "reuse", metrics=(1.0,) * 4),
        ),
    ),
)
FINDINGS = tuple(each.also_through("get_scheduler", direct_call, BINDINGS) for each in DIRECT)
