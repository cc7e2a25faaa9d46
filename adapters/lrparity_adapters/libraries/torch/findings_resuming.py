"""What goes wrong when a training is resumed, or an optimizer is used again."""

import math
from dataclasses import replace

from lrparity_adapters.kit.finding import Finding, Situation, Witness
from lrparity_adapters.kit.occasion import Way
from lrparity_adapters.kit.prediction import ByStep, Fails, Switch
from lrparity_adapters.libraries.torch.findings_sequential import ISSUES
from lrparity_adapters.libraries.torch.model import CHANNELS
from lrparity_adapters.libraries.torch.replay import (
    is_upset,
    rebuilt_sequence,
    resumed,
    stepped_again,
)
from lrparity_adapters.libraries.torch.stretches import COMPOSITES, Part, Scope, Stretch, within
from lrparity_reference import Constant, Schedule, Shift, scaled

GET_LR = "get_lr()"

_RECURSIVE = (
    *("StepLR", "MultiStepLR", "ConstantLR", "LinearLR", "ExponentialLR", "PolynomialLR"),
    *("MultiplicativeLR", "CosineAnnealingLR", "SWALR"),
)
_ABSOLUTE = ("LambdaLR", "CosineAnnealingWarmRestarts", "CyclicLR", "OneCycleLR")


def _is_rebuilt(s: Situation) -> bool:
    return s.way is Way.REBUILD and s.is_root


def _factor_at_rebuild(s: Situation) -> float:
    if s.call.name == "ConstantLR":
        return float(1 / s.args.factor if s.at == s.args.total_iters else 1)
    if s.call.name == "StepLR":
        return float(1 if s.at % s.args.step_size else s.args.gamma)
    return float(s.args.gamma ** s.args.milestones.count(s.at))


def _in_the_second_cycle(s: Situation) -> Schedule:
    return Shift(s.schedule, s.args.T_0 + s.at % s.args.T_0 - s.at)


def _missed_restart(s: Situation) -> int | None:
    """The step of the latest jump, if it is a restart whose logarithm is rounded down."""
    step = next((event.step for event in reversed(s.past) if event.way is Way.JUMP), 0)
    if not step or s.args.T_mult == 1:
        return None
    growth = step / s.args.T_0 * (s.args.T_mult - 1) + 1
    return step if s.args.T_mult ** (int(math.log(growth, s.args.T_mult)) + 1) == growth else None


def _lowest_for_one_step(s: Situation) -> Schedule:
    return Switch(Constant(s.args.eta_min), (_missed_restart(s) or 0) + 1, s.schedule)


def _annealed_anew(s: Situation) -> Schedule:
    return Shift(s.means(s.call, replace(s.optimizer, lr=s.schedule.rate(s.at))), -s.at)


def _loads_a_cycle_again(s: Situation) -> bool:
    return s.way is Way.LOAD_AGAIN and any(call.name == "CyclicLR" for call in s.call.walk())


def _after_another_cycle(cycle: Part, s: Situation) -> list[Stretch]:
    return [cycle.steps()] if s.way is Way.SUCCEED else []


def _upset_by(way: Way, *apis: str) -> Scope:
    """For a way of resuming that leaves a wrong rate in the optimizer, where it really does."""
    return Scope(
        apis=apis,
        applies=lambda s: s.way is way and s.is_root and is_upset(s),
        predicts=resumed,
    )


RESUMING = (
    Finding(
        "rebuild-decays-twice",
        "Resuming with last_epoch at a boundary applies the factor twice",
        "An optimizer that is loaded first already holds the rate of the next step, and the "
        "constructor's own first step multiplies it once more. The rest of the training is "
        "silently off by that factor. The documentation warns against this order, though "
        "last_epoch needs an initial_lr that usually comes from loading the optimizer.",
        apis=("StepLR", "MultiStepLR", "ConstantLR"),
        applies=lambda s: _is_rebuilt(s) and _factor_at_rebuild(s) != 1,
        predicts=lambda s: scaled(s.schedule, _factor_at_rebuild(s)),
        witnesses=(
            Witness("StepLR(step_size=3, gamma=0.5)", 3, 0.25, "rebuild"),
            Witness("MultiStepLR([2], gamma=0.5)", 2, 0.25, "rebuild"),
            Witness("ConstantLR(0.5, total_iters=2)", 2, 2.0, "rebuild"),
        ),
        upstream=f"{ISSUES}/102261",
        kind="pitfall",
    ),
    Finding(
        "restarts-rebuild-loses-cycle",
        "Resuming warm restarts with last_epoch lands in the wrong cycle",
        "The constructor takes last_epoch for the offset in the first cycle, and grows the cycle "
        "at most once. With T_mult above 1, a run that is resumed at step 2 * T_0 or later has "
        "other rates and other restarts than an uninterrupted one.",
        apis=("CosineAnnealingWarmRestarts",),
        applies=lambda s: _is_rebuilt(s) and s.args.T_mult > 1 and s.at >= 2 * s.args.T_0,
        predicts=_in_the_second_cycle,
        witnesses=(
            Witness("CosineAnnealingWarmRestarts(T_0=1, T_mult=4)", 2, 1.0, "rebuild", steps=5),
        ),
        upstream=f"{ISSUES}/88791",
    ),
    Finding(
        "restarts-jump-misses-restart",
        "step(epoch) misses a restart that the logarithm rounds down",
        "The cycle is found with int(math.log(...)). Where the logarithm of an exact power comes "
        "out just below a whole number, the first step of a cycle gets the minimum, not the "
        "maximum.",
        apis=("CosineAnnealingWarmRestarts",),
        applies=_missed_restart,
        predicts=_lowest_for_one_step,
        witnesses=(
            Witness("CosineAnnealingWarmRestarts(T_0=1, T_mult=3)", 121, 0.0, "jump", steps=130),
        ),
    ),
    Finding(
        "swa-rebuild-anneals-anew",
        "SWALR ignores last_epoch, and anneals from the start again",
        "The position in the annealing is read from the count of steps since construction, not "
        "from last_epoch. A resumed run takes the full anneal_epochs once more.",
        apis=("SWALR",),
        applies=lambda s: _is_rebuilt(s) and s.at < s.args.anneal_epochs,
        predicts=_annealed_anew,
        witnesses=(Witness("SWALR(0.0, 4, 'linear')", 2, 0.5625, "rebuild"),),
    ),
    Finding(
        "sequential-ignores-last-epoch",
        "SequentialLR with last_epoch starts its inner schedulers from step 0",
        "last_epoch moves only the clock that picks the scheduler. The rate is reset to the first "
        "scheduler's first, and the active one goes on from its own step 0.",
        apis=("SequentialLR",),
        applies=_is_rebuilt,
        predicts=rebuilt_sequence,
        channels=CHANNELS,
        witnesses=(
            Witness("SequentialLR([ExponentialLR(0.5), StepLR(2)], [3])", 1, 1.0, "rebuild"),
        ),
        upstream=f"{ISSUES}/162591",
    ),
    Finding(
        "cyclic-load-consumes-state",
        "CyclicLR.load_state_dict removes a key from the state that it is given",
        "It pops _scale_fn_custom and, unlike LambdaLR, does not put it back. Loading the same "
        "checkpoint a second time raises KeyError.",
        apis=("CyclicLR", *COMPOSITES),
        applies=lambda s: s.is_root and _loads_a_cycle_again(s),
        predicts=lambda s: Fails("KeyError", "_scale_fn_custom"),
        witnesses=(Witness("CyclicLR(0.01, 0.1, step_size_up=3)", 3, "KeyError", "reuse"),),
    ),
    Finding(
        "cyclic-starts-from-earlier-base",
        "A second CyclicLR takes its first step at the first one's base rate",
        "base_lr is documented as the initial rate. The first rate is computed from the "
        "optimizer's initial_lr, which an earlier scheduler has left there, and base_lr counts "
        "only from step 1.",
        **within(_after_another_cycle, "CyclicLR"),
        witnesses=(Witness("CyclicLR(0.01, 0.1, step_size_up=3)", 0, 0.02, "reuse"),),
    ),
)

PITFALLS = (
    Finding(
        "optimizer-loaded-before-building",
        "A scheduler built after loading the optimizer overwrites the loaded rate",
        "The constructor applies the rate of step 0, and loading the scheduler's state does not "
        "undo that. LinearLR and ConstantLR stay off by their factor for good; a scheduler with a "
        "closed form is wrong for one update, as is a cycled momentum.",
        **_upset_by(
            Way.LOAD_BEFORE_BUILD, "ConstantLR", "LinearLR", "MultiStepLR", *_ABSOLUTE, *COMPOSITES
        ),
        channels=CHANNELS,
        witnesses=(
            Witness("LinearLR(0.2, 1.0, 4)", 2, 0.12, "resume"),
            Witness("LambdaLR(lambda t: 0.5**t)", 2, 1.0, "resume"),
        ),
        kind="pitfall",
    ),
    Finding(
        "scheduler-state-alone",
        "Loading only the scheduler's state leaves the rate of step 0 in place",
        "By design the current rate is part of the optimizer's state, and the scheduler's "
        "load_state_dict does not write to the optimizer. A scheduler that works from the current "
        "rate goes on from the wrong one; one with a closed form is wrong for one update, as is a "
        "cycled momentum.",
        **_upset_by(
            Way.LOAD_SCHEDULER_ONLY, *_RECURSIVE, *_ABSOLUTE, "ReduceLROnPlateau", *COMPOSITES
        ),
        channels=CHANNELS,
        witnesses=(Witness("ExponentialLR(0.5)", 2, 1.0, "resume"),),
        kind="pitfall",
    ),
    Finding(
        "fast-forward-after-load",
        "Stepping a new scheduler up on a restored optimizer decays twice",
        "These schedulers are meant to work from the optimizer's current rate. After loading, "
        "that already holds all earlier steps, so the decay so far is applied a second time.",
        **_upset_by(Way.LOAD_THEN_FAST_FORWARD, *_RECURSIVE, "SequentialLR"),
        witnesses=(Witness("ExponentialLR(0.5)", 2, 0.0625, "rebuild"),),
        kind="pitfall",
    ),
    Finding(
        "second-scheduler-inherits-rate",
        "A second scheduler starts from the rate that the first one left",
        "These schedulers are meant to work from the optimizer's current rate, so that they can "
        "be chained. After a first one that has decayed to 0, a second one trains at 0.",
        apis=(*_RECURSIVE, "ReduceLROnPlateau", "ChainedScheduler"),
        applies=lambda s: s.way is Way.RESTART_UNRESET and s.is_root,
        predicts=resumed,
        witnesses=(Witness("CosineAnnealingLR(T_max=2)", 0, 0.0, "reuse"),),
        kind="pitfall",
    ),
    Finding(
        "get-lr-is-no-getter",
        "get_lr() applies the latest step's factor a second time",
        "It is the formula that step() uses, and it works from the optimizer's current rate. "
        "Called from outside, it reports a rate that is never applied.",
        apis=_RECURSIVE,
        applies=lambda s: s.getter == GET_LR and s.is_root,
        predicts=lambda s: ByStep(lambda step: stepped_again(s, step)),
        witnesses=(Witness("StepLR(step_size=3, gamma=0.5)", 3, 0.25, "read"),),
        kind="pitfall",
    ),
)
