"""MMEngine's known faults."""

import math
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

from lrparity_adapters.kit.call import Call
from lrparity_adapters.kit.finding import Finding, Situation, Witness
from lrparity_adapters.kit.occasion import Way
from lrparity_adapters.kit.prediction import Outcome, Prediction, Switch
from lrparity_adapters.libraries.mmengine.bindings import BINDINGS
from lrparity_adapters.libraries.mmengine.classes import channel_of, stem_of
from lrparity_adapters.libraries.mmengine.model import (
    arguments,
    members,
    stride,
    total_steps,
    turns,
)
from lrparity_adapters.libraries.mmengine.replay import is_upset, resumed, trained
from lrparity_adapters.libraries.mmengine.stages import INF
from lrparity_adapters.worker.trace import BETA1, LR, MOMENTUM, WEIGHT_DECAY

_CHANNELS = (LR, MOMENTUM, BETA1, WEIGHT_DECAY)
_ALL = tuple(api.rpartition(".")[2] for api in BINDINGS.apis)
_LIST = "ConfigDict"

_Onset = Callable[[SimpleNamespace, Situation], int | None]
"""Given a scheduler's arguments: the step of its own from which a fault shows, if it does."""


def _built(s: Situation) -> list[Call]:
    """The schedulers to look at. A one-cycle can fail before an invalid call gets its refusal."""
    if s.valid:
        return members(s.call) if s.is_root else []
    if not s.call.name.startswith("OneCycle"):
        return []
    for name, value in vars(s.args).items():
        BINDINGS.of(s.call).parameters[name].vet(value)  # If it raises, no finding applies.
    return [s.call]


def _from(onset: _Onset, *stems: str) -> dict[str, Any]:
    """For a fault of these kinds of scheduler, alone or in a list."""

    def onsets(s: Situation) -> list[int]:
        each = ((arguments(call), call) for call in _built(s) if stem_of(call) in stems)
        found = ((args, onset(args, s), stride(call, s.call)) for args, call in each)
        return [
            (args.begin + t) * steps
            for args, t, steps in found
            if t is not None and t < max(1, _span(args))
        ]

    def predicts(s: Situation) -> Prediction:
        try:
            return Switch(s.schedule, min(onsets(s)), trained(s))
        except ArithmeticError as error:
            return Outcome(type(error).__name__)

    apis = (*(name for name in _ALL if name.startswith(stems)), _LIST)
    return {"apis": apis, "applies": onsets, "predicts": predicts, "channels": _CHANNELS}


def _after(way: Way, spoils: Callable[[Situation], object] = is_upset) -> dict[str, Any]:
    """For a way of resuming, where it really does harm."""
    return {
        "apis": _ALL,
        "applies": lambda s: s.way is way and s.is_root and s.valid and spoils(s),
        "predicts": resumed,
        "channels": _CHANNELS,
    }


def _span(args: SimpleNamespace) -> int:
    return int(args.end - args.begin)


def _zero_factor(args: SimpleNamespace, s: Situation) -> int | None:
    if getattr(args, "factor", None) == 0:
        return max(1, _span(args) - 1)
    return 1 if getattr(args, "start_factor", None) == 0 else None


def _zero_divisor(args: SimpleNamespace, s: Situation) -> int | None:
    if hasattr(args, "step_size"):
        return None if args.step_size else 1
    return None if args.div_factor and args.final_div_factor else 0


def _empty_phase(args: SimpleNamespace, s: Situation) -> int | None:
    if turns(args)[0] == 0:
        return 0
    return total_steps(args) if turns(args)[-1] == total_steps(args) - 1 else None


def _skipped_fall(args: SimpleNamespace, s: Situation) -> int | None:
    return total_steps(args) - 1 if turns(args)[-1] >= total_steps(args) - 1 else None


def _shares_its_rates(args: SimpleNamespace, s: Situation) -> int | None:
    stems = [stem_of(call) for call in members(s.call) if channel_of(call) == LR]
    readers = [stem for stem in stems if stem.startswith(("OneCycle", "Cosine"))]
    return -args.begin if readers[1:] else None


def _scales_a_negative_best(args: SimpleNamespace, s: Situation) -> int | None:
    relative = args.threshold_rule == "rel" and args.threshold
    return 0 if relative and any(metric < 0 for metric in s.metrics) else None


def _misses_its_baseline(args: SimpleNamespace, s: Situation) -> int | None:
    unit = args.threshold_rule == "rel" and args.rule == "less" and args.threshold >= 1
    return 0 if unit or any(INF / 2 < abs(each) < math.inf for each in s.metrics) else None


def _is_disturbed(args: SimpleNamespace, s: Situation) -> int | None:
    """Whether another scheduler moves the value while this cosine climbs."""
    epoch = s.call.arguments.get("epoch_length") or 1
    turn, end = (at * epoch**args.by_epoch for at in (args.begin + (args.T_max or INF), args.end))
    others = ((arguments(call), stride(call, s.call)) for call in members(s.call))
    overlapping = [each for each, by in others if each.begin * by < end and turn < each.end * by]
    return args.T_max + 1 if args.T_max and overlapping[1:] else None


_DEGENERATE = (
    Finding(
        "one-step-interval-never-ends",
        "An interval of one step keeps its first value for the whole training",
        "The factor is documented to apply until end, and a ramp to reach its final value there. "
        "If end is begin + 1, as in a warm-up of one epoch, the scheduler makes its first step and "
        "no other, so the rest of the run silently trains at the starting factor.",
        **_from(lambda args, s: 0 if _span(args) == 1 else None, "Constant", "Linear", "Poly"),
        witnesses=(
            Witness("LinearLR(start_factor=0.001, end=1)", 1, 0.001),
            Witness("ConstantLR(factor=0.25, end=1)", 1, 0.25),
        ),
    ),
    Finding(
        "zero-factor-divides",
        "A warm-up from a factor of 0 ends in ZeroDivisionError",
        "The constructors allow a factor from 0 to 1. Each later value is computed from the one "
        "before, by dividing by the factor that it had.",
        **_from(_zero_factor, "Constant", "Linear"),
        witnesses=(
            Witness("LinearLR(start_factor=0.0, end=5)", 1, "ZeroDivisionError"),
            Witness("ConstantLR(factor=0.0, end=4)", 3, "ZeroDivisionError"),
        ),
    ),
    Finding(
        "zero-divisor-unchecked",
        "A step_size or divisor of 0 ends in ZeroDivisionError",
        "These arguments are never checked. The error names no argument, and for step_size it "
        "comes only once the interval has begun.",
        **_from(_zero_divisor, "Step", "OneCycle"),
        witnesses=(Witness("StepLR(step_size=0, begin=2)", 3, "ZeroDivisionError"),),
    ),
)

_CYCLES = (
    Finding(
        "one-cycle-empty-phase",
        "OneCycleLR divides by zero when a phase has no steps",
        "Any pct_start from 0 to 1 is accepted. If pct_start * total_steps is 1, or the last phase "
        "is empty, the length of that phase is used as a divisor.",
        **_from(_empty_phase, "OneCycle"),
        witnesses=(Witness("OneCycleLR(1.0, pct_start=0.1, end=10)", None, "ZeroDivisionError"),),
    ),
    Finding(
        "one-cycle-misses-initial-rate",
        "OneCycleLR with a rise of less than one step starts near its peak",
        "The initial rate is documented as eta_max / div_factor. If pct_start * total_steps is "
        "below 1, the rise is over before the first step, which is silently taken on the way down.",
        **_from(lambda args, s: 0 if turns(args)[0] < 0 else None, "OneCycle"),
        witnesses=(Witness("OneCycleLR(1.0, pct_start=0.05, end=10)", 0, 0.99318),),
    ),
    Finding(
        "one-cycle-misses-final-rate",
        "OneCycleLR misses its minimum if the earlier phases use up the steps",
        "The cycle is documented to end at its initial rate over final_div_factor. With "
        "three_phase and a pct_start above one half, or with a pct_start of 1, the last phase is "
        "silently left out.",
        **_from(_skipped_fall, "OneCycle"),
        witnesses=(
            Witness("OneCycleLR(1.0, pct_start=0.6, three_phase=True, end=100)", 99, 0.2654),
        ),
    ),
    Finding(
        "one-cycle-past-end",
        "OneCycleLR runs one step past its end, where a linear one is negative",
        "Stepping past the cycle is meant to raise ValueError, but the check lets one step "
        "through. There a line is below zero, and a cosine climbs again. If end is one step "
        "later, that rate stays.",
        **_from(lambda args, s: total_steps(args), "OneCycle"),
        witnesses=(
            Witness("OneCycleLR(1.0, total_steps=10, anneal_strategy='linear')", 10, -0.14285),
            Witness("OneCycleLR(1.0, total_steps=8, pct_start=0.5)", 8, 0.14645),
        ),
    ),
    Finding(
        "one-cycle-overwrites-others",
        "In a list, OneCycleLR overwrites the rates that other schedulers go by",
        "Any schedulers may be combined, and each is to take effect only in its interval. "
        "OneCycleLR stores its three rates in the optimizer when it is built. So every cycle in a "
        "list runs at the rates of the last, and a later cosine takes eta_max / div_factor for "
        "its base value.",
        **_from(_shares_its_rates, "OneCycle"),
        witnesses=(
            Witness(
                "ConfigDict([OneCycleLR(1.0, end=10), OneCycleLR(0.1, begin=10, end=20)])", 1, 0.052
            ),
        ),
    ),
    Finding(
        "one-cycle-state-holds-a-function",
        "torch.load refuses the saved state of a OneCycleLR",
        "The state holds the annealing function itself. Since PyTorch 2.6, torch.load refuses "
        "that unless it is given weights_only=False. Every other scheduler's state loads.",
        apis=("OneCycleLR",),
        witnesses=(
            Witness(
                "state-loads-by-default", None, "UnpicklingError", "contract", saying="Weights"
            ),
        ),
    ),
)

_PLATEAUS = (
    Finding(
        "plateau-misses-its-baseline",
        "A plateau scheduler never counts a loss above 1e9 as an improvement",
        "The best metric starts as 1e9, or -1e9, in place of infinity, and is scaled by the "
        "threshold like a real one. A loss above 1e9 is therefore never an improvement, and "
        "neither is any positive loss under a relative threshold of 1 or more.",
        **_from(_misses_its_baseline, "ReduceOnPlateau"),
        witnesses=(
            Witness("ReduceOnPlateauLR(factor=0.5, patience=0)", 1, 0.5, metrics=(8e9, 4e9, 2e9)),
            Witness("ReduceOnPlateauLR(factor=0.5, patience=0, threshold=1.0)", 1, 0.5),
        ),
    ),
    Finding(
        "plateau-negative-metric",
        "A plateau scheduler takes a flat negative metric for progress",
        "Under the default relative rule the threshold scales the best metric, as documented. "
        "Below zero that lowers the hurdle, so a metric that is flat, or very slowly gets worse, "
        "never causes a reduction.",
        **_from(_scales_a_negative_best, "ReduceOnPlateau"),
        witnesses=(
            Witness("ReduceOnPlateauLR(factor=0.5, patience=0)", 2, 1.0, metrics=(-2.0,) * 4),
        ),
        kind="pitfall",
    ),
)

_RESUMING = (
    Finding(
        "rebuild-repeats-a-step",
        "Resuming with last_step applies the latest step a second time",
        "last_step is documented as the way to resume without a state. The restored optimizer "
        "already holds the value of the next step, and the constructor moves it once more. The "
        "rest of the training is off by that step's change.",
        **_after(Way.REBUILD, lambda s: s.at < s.args.end and is_upset(s)),
        witnesses=(
            Witness("ExponentialLR(0.5)", 1, 0.25, "rebuild"),
            Witness("StepLR(step_size=3, gamma=0.5)", 3, 0.25, "rebuild"),
        ),
    ),
    Finding(
        "rebuild-restarts-the-interval",
        "Resuming with last_step counts begin and end from the resume",
        "last_step moves the curve's clock, but not the one that is compared with begin and end. "
        "The scheduler waits for begin again, and goes on past end: a finished warm-up keeps "
        "rising, and a polynomial divides by zero.",
        **_after(Way.REBUILD, lambda s: s.args.begin or s.args.end < INF),
        witnesses=(Witness("ExponentialLR(0.5, begin=2)", 3, 1.0, "rebuild"),),
    ),
)

_PITFALLS = (
    Finding(
        "optimizer-loaded-before-building",
        "Building a scheduler after loading the optimizer changes the loaded value",
        "By design the constructor makes the first step, and loading the scheduler's state does "
        "not undo that. A warm-up's factor is applied again, for good.",
        **_after(Way.LOAD_BEFORE_BUILD),
        witnesses=(Witness("LinearLR(0.2, end=5)", 2, 0.12, "resume"),),
        kind="pitfall",
    ),
    Finding(
        "scheduler-state-alone",
        "Loading only the scheduler's state leaves the value of step 0",
        "By design the current value is part of the optimizer's state, and the schedulers go on "
        "from whatever they find there.",
        **_after(Way.LOAD_SCHEDULER_ONLY),
        witnesses=(Witness("ExponentialLR(0.5)", 2, 1.0, "resume"),),
        kind="pitfall",
    ),
    Finding(
        "fast-forward-after-load",
        "Stepping a scheduler up on a restored optimizer repeats the decay",
        "The schedulers are meant to work from the current value, which already holds all earlier "
        "steps.",
        **_after(Way.LOAD_THEN_FAST_FORWARD),
        witnesses=(Witness("ExponentialLR(0.5)", 2, 0.0625, "rebuild"),),
        kind="pitfall",
    ),
    Finding(
        "second-scheduler-inherits-rate",
        "A second scheduler starts from the value that the first one left",
        "That is how the schedulers of a list follow each other. After one that has decayed to 0, "
        "a second one trains at 0.",
        **_after(Way.RESTART_UNRESET, lambda s: True),
        witnesses=(Witness("PolyLR(end=3)", 0, 0.0, "reuse"),),
        kind="pitfall",
    ),
    Finding(
        "overlap-turns-a-cosine-negative",
        "A cosine that climbs back magnifies what an overlapping scheduler does",
        "Past T_max the cosine multiplies the distance from its floor by large factors. If "
        "another scheduler has pushed the value below that floor, it soon becomes negative.",
        **_from(_is_disturbed, "CosineAnnealing"),
        witnesses=(
            Witness("ConfigDict([CosineAnnealingLR(4, 0.5), MultiStepLR([5], 0.5)])", 6, -0.22855),
        ),
        kind="pitfall",
    ),
)

FINDINGS = (*_DEGENERATE, *_CYCLES, *_PLATEAUS, *_RESUMING, *_PITFALLS)
