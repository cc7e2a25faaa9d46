"""What goes wrong when an experimental scheduler is rebuilt, replaced or asked for its rate."""

from dataclasses import replace

from lrparity_adapters.kit.finding import Finding, Situation, Witness
from lrparity_adapters.kit.occasion import Way
from lrparity_adapters.kit.prediction import ByStep, Switch
from lrparity_adapters.libraries.mindspore.recurrence import (
    BEFORE_BUILDING,
    RECURSIVE,
    Held,
    Onward,
)
from lrparity_reference import Constant, Cosine, Plateau, Schedule


def _stepped_twice(s: Situation, step: int) -> Schedule:
    return Onward(s.call, s.schedule, s.lr, step - 1, Held(s.schedule, step))


def _rebuilt_at_a_change(s: Situation) -> bool:
    if not (s.is_root and s.way is Way.REBUILD):
        return False
    return s.schedule.rate(s.at) != s.schedule.rate(s.at - 1)


def _one_restart_a_step(s: Situation) -> Schedule:
    def pick(step: int) -> Schedule:
        offset, period = s.at - 1, s.args.T_0
        for _ in range(s.at, step + 1):
            offset += 1
            if offset >= period:
                offset, period = offset - period, period * s.args.T_mult
        return Held(Cosine(s.lr, s.args.eta_min, period, climbs=True), offset)

    return ByStep(pick)


def _inherited(s: Situation) -> Schedule:
    left = s.past[-1].left
    if isinstance(s.schedule, Plateau):
        return replace(s.schedule, start=s.schedule.rate(left))
    return Onward(s.call, s.schedule, s.lr, BEFORE_BUILDING, Held(s.schedule, left))


def _earlier_base(s: Situation) -> float:
    return float(s.optimizer.pick((s.earlier or s.call).arguments["base_lr"]))


FINDINGS = (
    Finding(
        "rebuild-repeats-a-step",
        "Resuming with last_epoch applies the latest change twice",
        "The restored optimizer already holds the rate of the next step, and the constructor's "
        "own first step changes it once more. The rest of the training is off by that step's "
        "factor.",
        apis=RECURSIVE,
        applies=_rebuilt_at_a_change,
        predicts=lambda s: _stepped_twice(s, s.at),
        witnesses=(
            Witness("StepLR(step_size=3, gamma=0.5)", 3, 0.25, "rebuild"),
            Witness("ExponentialLR(gamma=0.5)", 1, 0.25, "rebuild"),
        ),
    ),
    Finding(
        "restarts-rebuild",
        "Resuming warm restarts with last_epoch lands in the wrong cycle",
        "The constructor takes last_epoch for the offset in the first cycle, and passes one "
        "restart at most. After the second, the rates differ from those of an uninterrupted run.",
        apis=("CosineAnnealingWarmRestarts",),
        applies=lambda s: (
            s.is_root and s.way is Way.REBUILD and s.at >= s.args.T_0 * (1 + s.args.T_mult)
        ),
        predicts=_one_restart_a_step,
        witnesses=(Witness("CosineAnnealingWarmRestarts(T_0=3)", 6, 0.0, "rebuild"),),
    ),
    Finding(
        "cyclic-starts-at-stale-rate",
        "After another scheduler, CyclicLR's first rate is not its base_lr",
        "base_lr is documented as the initial rate. The constructor takes its first step from the "
        "initial_lr that an earlier scheduler left in the optimizer, and adopts base_lr only "
        "afterwards.",
        apis=("CyclicLR",),
        applies=lambda s: (
            s.way is Way.SUCCEED and _earlier_base(s) != s.optimizer.pick(s.args.base_lr)
        ),
        predicts=lambda s: Switch(Constant(_earlier_base(s)), 1, s.schedule),
        witnesses=(Witness("CyclicLR(0.1, 1.0, 2)", 0, 0.2, "reuse"),),
    ),
    Finding(
        "second-scheduler-inherits-rate",
        "A second scheduler goes on from the rate that the first one left",
        "These schedulers change whatever rate the optimizer holds, so that they can be combined "
        "with changes from outside, as the documentation of most of them says. A second cosine "
        "after one that ended at 0 trains at 0.",
        apis=(*RECURSIVE, "ReduceLROnPlateau"),
        applies=lambda s: s.is_root and s.way is Way.RESTART_UNRESET,
        predicts=_inherited,
        witnesses=(Witness("CosineAnnealingLR(T_max=2)", 0, 0.5, "reuse", steps=4),),
        kind="pitfall",
    ),
    Finding(
        "get-lr-is-no-getter",
        "get_lr() applies the latest change to the rate once more",
        "It is the hook from which step() takes the next rate, and it works on the rate that the "
        "optimizer holds. Called from outside, it is off by the latest factor, with no warning.",
        apis=RECURSIVE,
        applies=lambda s: s.getter == "get_lr()",
        predicts=lambda s: ByStep(lambda step: _stepped_twice(s, step)),
        witnesses=(Witness("ExponentialLR(gamma=0.5)", 1, 0.25, "read"),),
        kind="pitfall",
    ),
)
