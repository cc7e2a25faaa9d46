"""Jittor's known faults."""

from dataclasses import replace
from typing import cast

from lrparity_adapters.kit.finding import Finding, Situation, Witness
from lrparity_adapters.kit.occasion import Way
from lrparity_adapters.kit.prediction import ByStep, Computed, Fails, Switch
from lrparity_reference import (
    Arithmetic,
    Constant,
    Piecewise,
    Plateau,
    Schedule,
    Shift,
    Sum,
    scaled,
)

_FLAT = (1.0,) * 6
_RECURSIVE = Arithmetic(recursive=True)


def _late(s: Situation) -> Schedule:
    return Shift(s.schedule, -1)


def _decayed_again(s: Situation, step: int) -> Schedule:
    """As if the rate at that step had been the optimizer's first."""
    rate = s.schedule.rate(step)
    if s.call.name == "CosineAnnealingLR":
        # The new base rate carries the rounding of the first cosine's recursion.
        rounding = Computed(lambda _: 0.0, slack=s.schedule.band(step, _RECURSIVE)[1])
        return Sum((s.means(s.call, replace(s.optimizer, lr=rate)), rounding))
    if isinstance(s.schedule, Plateau):
        return replace(s.schedule, start=rate)
    return scaled(s.schedule, rate / s.lr)


def _drops_late(s: Situation) -> Schedule:
    repeated = s.args.gamma if s.at % s.args.step_size == 0 else 1
    return Switch(s.schedule, s.at + 1, scaled(_late(s), repeated))


def _without_its_base_rate(s: Situation) -> Schedule:
    """An exponential uses that rate in every step; a cosine only where a climb begins."""
    step = s.at + 1
    if s.call.name == "CosineAnnealingLR":
        step += (s.args.T_max + 2 - step) % (2 * s.args.T_max)
    return Switch(s.schedule, step, _decayed_again(s, s.at))


def _plateau(s: Situation) -> Plateau:
    return cast(Plateau, s.schedule)


def _is_plateau(s: Situation) -> bool:
    return isinstance(s.schedule, Plateau)


def _never_improves(s: Situation) -> bool:
    return _is_plateau(s) and s.args.mode == "min" and _plateau(s).relative >= 1


def _margin_turns_around(s: Situation) -> bool:
    relative = _is_plateau(s) and _plateau(s).relative > 0 and not _never_improves(s)
    return relative and any(metric < 0 for metric in s.metrics)


def _cuts(s: Situation) -> list[int]:
    """The steps before which the patience runs out, whether or not the rate can still fall."""
    unbounded = replace(_plateau(s), start=1.0, factor=0.5, floor=0.0, least_change=0.0)
    return [int(step) for step in unbounded.boundaries(unbounded.length)]


def _cut_by_each_group(s: Situation) -> Schedule:
    floors, cuts, rates = s.args.min_lr, _cuts(s), [s.lr]
    for _ in cuts:
        rate = rates[-1]
        for floor in floors if isinstance(floors, list | tuple) else [floors] * len(s.groups):
            lower = max(rate * s.args.factor, floor)
            rate = lower if rate - lower > s.args.eps else rate
        rates.append(rate)
    return Piecewise(tuple(cuts), tuple(rates))


def _without_its_past(s: Situation) -> Schedule:
    fresh = replace(_plateau(s), start=s.schedule.rate(s.at), metrics=s.metrics[s.at :])
    return Shift(fresh, -s.at)


def _fails_at_the_added_group(s: Situation) -> Schedule:
    first_change = _cuts(s)[0] if _is_plateau(s) else 1
    return Switch(Constant(s.lr), first_change, Fails("IndexError"))


def _reported_too_low(s: Situation) -> Schedule:
    lower = scaled(s.schedule, s.args.gamma)
    return ByStep(lambda step: lower if step - 1 in s.args.milestones else s.schedule)


FINDINGS = (
    Finding(
        "exponential-skips-first-step",
        "ExponentialLR does nothing in its first step",
        "Its docstring says that the rate is multiplied by gamma in each step. The first step only "
        "moves last_epoch from -1 to 0, so every later rate is too high by a factor of 1 / gamma.",
        apis=("ExponentialLR",),
        applies=lambda s: s.valid,
        predicts=_late,
        witnesses=(Witness("ExponentialLR(0.5)", 1, 1.0),),
    ),
    Finding(
        "step-size-one-skips-first-drop",
        "StepLR with step_size=1 misses its first drop",
        "With any other step_size the first drop comes after step_size steps. A guard against "
        "dropping in epoch 0 also suppresses the one that is due there, so the whole run is late.",
        apis=("StepLR",),
        applies=lambda s: s.valid and s.args.step_size == 1,
        predicts=_late,
        witnesses=(Witness("StepLR(1, gamma=0.5)", 1, 1.0),),
    ),
    Finding(
        "step-rebuilds-late",
        "StepLR drops a step late when it is resumed through last_epoch",
        "In Jittor's other schedulers last_epoch is the index of the last finished epoch, with -1 "
        "for none. StepLR reads it as their number, so that 0 gives the same schedule as -1.",
        apis=("StepLR",),
        applies=lambda s: s.way is Way.REBUILD and s.args.step_size > 1,
        predicts=_drops_late,
        witnesses=(Witness("StepLR(2, gamma=0.5)", 2, 1.0, "rebuild"),),
    ),
    Finding(
        "rebuild-forgets-base-rate",
        "After a resume, a scheduler takes the decayed rate for the base rate",
        "The optimizer's state does not hold the first rate. CosineAnnealingLR then climbs back "
        "to the rate at the resume instead of the peak, and ExponentialLR applies its whole decay "
        "a second time. The cosine's source calls last_epoch not ready, but accepts it.",
        apis=("CosineAnnealingLR", "ExponentialLR"),
        applies=lambda s: s.way is Way.REBUILD and s.at > 1,
        predicts=_without_its_base_rate,
        witnesses=(Witness("CosineAnnealingLR(2)", 4, 0.25, "rebuild"),),
    ),
    Finding(
        "plateau-unit-threshold",
        "With a relative threshold of 1 or more, the first metric counts as bad",
        "In mode min the best metric starts as infinity. Multiplied by 1 - threshold, that is a "
        "hurdle which no metric passes, so that not even the first one becomes the best.",
        apis=("ReduceLROnPlateau",),
        applies=_never_improves,
        predicts=lambda s: replace(_plateau(s), by_size=False),
        witnesses=(Witness("ReduceLROnPlateau(factor=0.5, patience=0, threshold=1.0)", 1, 0.5),),
    ),
    Finding(
        "plateau-negative-metric",
        "ReduceLROnPlateau misses a plateau of negative metrics",
        "It multiplies the best metric by 1 - threshold, or by 1 + threshold. Below zero, a flat "
        "or slightly worse metric then counts as progress, and the rate is never cut.",
        apis=("ReduceLROnPlateau",),
        applies=_margin_turns_around,
        predicts=lambda s: replace(_plateau(s), by_size=False),
        witnesses=(
            Witness("ReduceLROnPlateau(factor=0.5, patience=0)", 2, 1.0, metrics=(-2.0,) * 4),
        ),
        kind="pitfall",
    ),
    Finding(
        "plateau-cuts-shared-rate-per-group",
        "ReduceLROnPlateau cuts a shared rate once per parameter group",
        "Groups without a rate of their own use the optimizer's, and each of them reduces it. With "
        "n such groups a plateau multiplies it by factor^n, and the lowest min_lr holds for all.",
        apis=("ReduceLROnPlateau",),
        applies=lambda s: s.shares_rate and _is_plateau(s),
        predicts=_cut_by_each_group,
        witnesses=(
            Witness(
                "ReduceLROnPlateau(factor=0.5, patience=0)", 2, 0.25, "groups", metrics=(1.0,) * 4
            ),
        ),
    ),
    Finding(
        "zero-length-fails-late",
        "A length of 0 is accepted, and raises ZeroDivisionError in training",
        "Neither step_size nor T_max is checked. The scheduler divides by it in its second step.",
        apis=("StepLR", "CosineAnnealingLR"),
        applies=lambda s: (
            s.valid and 0 in (vars(s.args).get("step_size"), vars(s.args).get("T_max"))
        ),
        predicts=lambda s: Switch(Constant(s.lr), 2, Fails("ZeroDivisionError")),
        witnesses=(
            Witness("StepLR(0)", 2, "ZeroDivisionError"),
            Witness("CosineAnnealingLR(0)", 2, "ZeroDivisionError"),
        ),
    ),
    Finding(
        "added-group-breaks-step",
        "After add_param_group, three of the schedulers raise IndexError",
        "These schedulers list a base rate or a floor per group when they are built, and index the "
        "list by the optimizer's current groups. StepLR and MultiStepLR schedule the new group.",
        apis=("CosineAnnealingLR", "ExponentialLR", "ReduceLROnPlateau"),
        applies=lambda s: s.added_group and (not _is_plateau(s) or _cuts(s)),
        predicts=_fails_at_the_added_group,
        witnesses=(
            Witness(
                "steps-after-a-group-is-added",
                None,
                "IndexError",
                "contract",
                saying="list index out of range",
            ),
            Witness("CosineAnnealingLR(4)", 1, "IndexError", "groups"),
        ),
    ),
    Finding(
        "multi-step-getter-drops-twice",
        "MultiStepLR.get_lr() is too low at a milestone",
        "It multiplies the optimizer's rate by gamma although step() has done so already, and so "
        "reports a rate that is never applied. Nothing else in the class calls it.",
        apis=("MultiStepLR",),
        applies=lambda s: s.getter == "get_lr()" and s.args.milestones,
        predicts=_reported_too_low,
        witnesses=(Witness("MultiStepLR([1], gamma=0.5)", 2, 0.25, "read"),),
    ),
    Finding(
        "fast-forward-after-load",
        "Stepping a scheduler up on a restored optimizer repeats the drops",
        "StepLR and MultiStepLR multiply whatever rate the optimizer has, and the loaded one has "
        "dropped already.",
        apis=("StepLR", "MultiStepLR"),
        applies=lambda s: s.way is Way.LOAD_THEN_FAST_FORWARD,
        predicts=lambda s: _decayed_again(s, s.at),
        witnesses=(Witness("StepLR(2, gamma=0.5)", 2, 0.25, "rebuild"),),
        kind="pitfall",
    ),
    Finding(
        "plateau-has-no-state",
        "A resumed ReduceLROnPlateau has lost its best metric and its counts",
        "It has no state to save, and the optimizer's holds only the rate. The first metric after "
        "a resume becomes the best, and the patience starts anew.",
        apis=("ReduceLROnPlateau",),
        applies=lambda s: s.way is Way.REBUILD and _is_plateau(s),
        predicts=_without_its_past,
        witnesses=(
            Witness("ReduceLROnPlateau(factor=0.5, patience=0)", 2, 1.0, "rebuild", metrics=_FLAT),
        ),
        kind="pitfall",
    ),
    Finding(
        "second-scheduler-inherits-rate",
        "A second scheduler starts from the rate that the first has left",
        "These schedulers take the optimizer's current rate for the base rate, so that a cosine "
        "after a finished cosine stays at its minimum.",
        apis=("StepLR", "MultiStepLR", "ExponentialLR", "CosineAnnealingLR", "ReduceLROnPlateau"),
        applies=lambda s: s.way is Way.RESTART_UNRESET,
        predicts=lambda s: _decayed_again(s, s.past[-1].left),
        witnesses=(Witness("StepLR(2, gamma=0.5)", 0, 0.25, "reuse", steps=5),),
        kind="pitfall",
    ),
    Finding(
        "lambda-leaves-optimizer-lr",
        "Under LambdaLR, optimizer.lr stays at the base rate",
        "LambdaLR gives each parameter group a rate of its own, which wins over the optimizer's. "
        "The other schedulers keep optimizer.lr up to date.",
        apis=("LambdaLR",),
        applies=lambda s: s.getter == "optimizer.lr",
        predicts=lambda s: Constant(s.lr),
        witnesses=(Witness("LambdaLR(lambda t: 0.5 ** t)", 1, 1.0, "read"),),
        kind="pitfall",
    ),
    Finding(
        "lambda-ignores-added-group",
        "LambdaLR leaves a parameter group that is added later unscheduled",
        "It pairs each group with a function when it is built. A later group has none, and keeps "
        "the rate that it came with.",
        apis=("LambdaLR",),
        applies=lambda s: s.added_group and s.group == len(s.groups) - 1,
        predicts=lambda s: Constant(s.lr),
        witnesses=(Witness("LambdaLR(lambda t: 0.5 ** t)", 1, 0.25, "groups"),),
        kind="pitfall",
    ),
)
