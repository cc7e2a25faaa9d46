"""PyTorch's known faults."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from lrparity_adapters.kit.finding import Finding, Situation, Witness
from lrparity_adapters.kit.occasion import Way
from lrparity_adapters.libraries.torch.findings_optimizers import RECOMPILATIONS, UPDATES
from lrparity_adapters.libraries.torch.findings_resuming import PITFALLS, RESUMING
from lrparity_adapters.libraries.torch.findings_sequential import ISSUES, SEQUENTIAL
from lrparity_adapters.libraries.torch.model import CHANNELS, total_steps, turns
from lrparity_adapters.libraries.torch.replay import on_one_tensor
from lrparity_adapters.libraries.torch.stretches import ALWAYS, COMPOSITES, Part, Stretch, within
from lrparity_reference import Plateau, Schedule

_HALVINGS_TO_OVERFLOW = 1024
_PER_GROUP = ("lr_lambda", "base_lr", "max_lr", "swa_lr")


def _in_closed_form(part: Part, s: Situation) -> bool:
    """Whether its rate is set by a jump, or at a milestone of a SequentialLR."""
    return part.start > 0 or any(event.way is Way.JUMP for event in s.past)


def _divides_by_zero(part: Part, s: Situation) -> Iterator[Stretch]:
    zeros = {name for name, value in vars(part.args).items() if value == 0}
    if zeros & {"step_size_up", "div_factor", "final_div_factor"}:
        yield ALWAYS
    elif zeros & {"step_size", "T_max", "total_iters"} and _in_closed_form(part, s):
        yield part.ending_at(0)
    elif zeros & {"step_size", "T_max"}:
        yield part.ending_at(1)


def _without_warmup(part: Part, s: Situation) -> list[Stretch]:
    return [part.steps()] if part.args.total_iters == 0 and not _in_closed_form(part, s) else []


def _after_a_frozen_start(part: Part, s: Situation) -> list[Stretch]:
    thaw = part.args.total_iters
    jumps = [event.step for event in s.past if event.way is Way.JUMP] or [0]
    return [part.ending_at(thaw)] if part.args.factor == 0 and jumps[-1] < thaw else []


def _at_an_empty_phase(cycle: Part, s: Situation) -> Iterator[Stretch]:
    total = total_steps(cycle.args)
    if turns(cycle.args)[0] == 0:
        yield ALWAYS
    elif turns(cycle.args)[-1] == total - 1:
        yield cycle.ending_at(total)


def _at_a_skipped_rise(cycle: Part, s: Situation) -> Iterator[Stretch]:
    if turns(cycle.args)[0] < 0 < total_steps(cycle.args) - 1:
        yield cycle.steps(0, 1)


def _at_a_skipped_fall(cycle: Part, s: Situation) -> Iterator[Stretch]:
    if turns(cycle.args)[-1] >= (last := total_steps(cycle.args) - 1):
        yield cycle.steps(last, last + 1)


def _past_the_end(curve: str, cycle: Part, s: Situation) -> Iterator[Stretch]:
    total = total_steps(cycle.args)
    if cycle.args.anneal_strategy == curve and turns(cycle.args)[-1] != total - 1:
        yield cycle.steps(total, total + 1)


def _after_many_halvings(cycle: Part, s: Situation) -> Iterator[Stretch]:
    up, down = cycle.args.step_size_up, cycle.args.step_size_down
    if cycle.args.mode == "triangular2" and not cycle.args.scale_fn:
        yield cycle.ending_at(_HALVINGS_TO_OVERFLOW * (up + (up if down is None else down)))


def _climbing_in_a_chain(chain: Part, s: Situation) -> Iterator[Stretch]:
    for part in chain.walk() if chain.children[1:] else ():
        if part.call.name == "CosineAnnealingLR" and part.args.eta_min:
            yield part.ending_at(part.args.T_max + 1)


def _groups_collide(s: Situation) -> bool:
    values = (call.arguments.get(name) for call in s.call.walk() for name in _PER_GROUP)
    differ = s.metrics or any(isinstance(value, list | tuple) for value in values)
    return bool(s.is_root and s.shares_rate and s.setup.held == "tensor" and differ)


def _relative_threshold(s: Situation) -> float:
    return s.schedule.relative if isinstance(s.schedule, Plateau) else 0.0


def _never_improves(s: Situation) -> bool:
    return _relative_threshold(s) >= 1 and s.args.mode == "min"


def _scaling_the_best(s: Situation) -> Schedule:
    assert isinstance(s.schedule, Plateau)
    return replace(s.schedule, by_size=False)


_DEGENERATE = (
    Finding(
        "zero-divisor-unchecked",
        "A length or divisor of 0 is accepted, and ends in ZeroDivisionError",
        "These arguments are never checked. The error names no argument, and for most it comes "
        "only at the first step, a milestone or a call of step(epoch).",
        **within(
            _divides_by_zero,
            "StepLR",
            "CosineAnnealingLR",
            "CyclicLR",
            "LinearLR",
            "PolynomialLR",
            "OneCycleLR",
        ),
        witnesses=(
            Witness("StepLR(step_size=0)", 1, "ZeroDivisionError"),
            Witness("CosineAnnealingLR(T_max=0)", 1, "ZeroDivisionError"),
        ),
    ),
    Finding(
        "constant-factor-zero",
        "ConstantLR accepts factor=0, then divides by it",
        "The constructor allows a factor from 0 to 1. At total_iters the rate is restored by "
        "dividing by the factor, so a frozen start ends in ZeroDivisionError. From 2.16 on it "
        "ends in ValueError, at the same step.",
        **within(_after_a_frozen_start, "ConstantLR"),
        witnesses=(Witness("ConstantLR(factor=0, total_iters=3)", 3, "ZeroDivisionError"),),
        upstream=f"{ISSUES}/185006",
    ),
    Finding(
        "empty-warmup-never-ends",
        "With total_iters=0 the starting factor stays for the whole training",
        "The factor is documented to apply until total_iters. With a warm-up of no steps it is "
        "applied at step 0 and never taken back, so the whole run silently trains at a fraction "
        "of its rate.",
        **within(_without_warmup, "ConstantLR", "LinearLR"),
        witnesses=(
            Witness("ConstantLR(0.25, total_iters=0)", 0, 0.25),
            Witness("LinearLR(0.25, total_iters=0)", 1, 0.25),
        ),
    ),
)

_CYCLES = (
    Finding(
        "one-cycle-empty-phase",
        "OneCycleLR divides by zero when a phase has no steps",
        "Any pct_start from 0 to 1 is accepted. If pct_start * total_steps is 1, or the last "
        "phase is empty, a length of 0 is used as a divisor: at construction, or in the step() "
        "after the last update.",
        **within(_at_an_empty_phase, "OneCycleLR"),
        witnesses=(
            Witness("OneCycleLR(1, total_steps=10, pct_start=0.1)", None, "ZeroDivisionError"),
            Witness("OneCycleLR(1, total_steps=10, pct_start=1.0)", 9, 1.0),
        ),
        upstream=f"{ISSUES}/180187",
    ),
    Finding(
        "one-cycle-misses-initial-rate",
        "OneCycleLR with a rise of less than one step starts near its peak",
        "The initial rate is documented as max_lr / div_factor. If pct_start * total_steps is "
        "below 1, the rise ends before step 0, and the first update is silently taken on the way "
        "down.",
        **within(_at_a_skipped_rise, "OneCycleLR"),
        channels=CHANNELS,
        witnesses=(Witness("OneCycleLR(1.0, total_steps=10, pct_start=0.05)", 0, 0.99318),),
    ),
    Finding(
        "one-cycle-misses-final-rate",
        "OneCycleLR misses its minimum if the earlier phases use up the steps",
        "The cycle is documented to end at initial_lr / final_div_factor. With three_phase and a "
        "pct_start above one half, or with a pct_start of 1, the last phase is silently left out, "
        "and training ends at a high rate.",
        **within(_at_a_skipped_fall, "OneCycleLR"),
        channels=CHANNELS,
        witnesses=(
            Witness(
                "OneCycleLR(1.0, total_steps=100, pct_start=0.6, three_phase=True)", 99, 0.2654
            ),
        ),
    ),
    Finding(
        "one-cycle-negative-past-end",
        "Linear OneCycleLR leaves a negative rate after its last step",
        "The step() after the cycle's last update is allowed, and extends the line below zero. A "
        "training of total_steps updates never uses that rate. One more update climbs the loss, "
        "and only the step() after it raises ValueError.",
        **within(partial(_past_the_end, "linear"), "OneCycleLR"),
        channels=CHANNELS,
        witnesses=(
            Witness("OneCycleLR(1, total_steps=10, anneal_strategy='linear')", 10, -0.14285),
        ),
    ),
    Finding(
        "one-cycle-past-end",
        "Cosine OneCycleLR climbs again after its last step",
        "The step() after the cycle's last update is allowed, and extends the cosine past its "
        "minimum. A training of total_steps updates never uses that rate. One more update gets "
        "it, and only the step() after that raises ValueError.",
        **within(partial(_past_the_end, "cos"), "OneCycleLR"),
        channels=CHANNELS,
        witnesses=(Witness("OneCycleLR(1, total_steps=8, pct_start=0.5)", 8, 0.14645),),
    ),
    Finding(
        "cyclic-halving-overflows",
        "CyclicLR in triangular2 mode raises OverflowError in cycle 1,025",
        "The height is computed as 1 / 2.0 ** (cycle - 1), and the power overflows where the "
        "height should simply vanish.",
        **within(_after_many_halvings, "CyclicLR"),
        witnesses=(
            Witness(
                "CyclicLR(0.01, 0.1, 1, mode='triangular2')", 2048, "OverflowError", steps=2060
            ),
        ),
    ),
    Finding(
        "chained-cosine-goes-negative",
        "Past T_max, a chained CosineAnnealingLR can turn the rate negative",
        "As its documented formula says, past T_max it magnifies the rate's distance from "
        "eta_min. Where another scheduler has cut the rate below eta_min, that can drive it below "
        "zero, and the updates silently climb the loss.",
        **within(_climbing_in_a_chain, "ChainedScheduler"),
        witnesses=(
            Witness(
                "ChainedScheduler([StepLR(3, 0.001), CosineAnnealingLR(6, 0.01)])", 9, -0.009485
            ),
        ),
        kind="pitfall",
    ),
)

_PLATEAUS = (
    Finding(
        "plateau-negative-metric",
        "ReduceLROnPlateau takes a flat negative metric for progress",
        "As documented, the default relative mode scales the best metric by the threshold. Below "
        "zero that lowers the hurdle, so a metric that is flat, or gets worse by less than the "
        "threshold, never has its rate reduced.",
        apis=("ReduceLROnPlateau",),
        applies=lambda s: (
            _relative_threshold(s)
            and not _never_improves(s)
            and any(metric < 0 for metric in s.metrics)
        ),
        predicts=_scaling_the_best,
        witnesses=(
            Witness("ReduceLROnPlateau(factor=0.5, patience=0)", 2, 1.0, metrics=(-2.0,) * 4),
        ),
        kind="pitfall",
        upstream=f"{ISSUES}/47513",
    ),
    Finding(
        "plateau-unit-threshold",
        "With a threshold of 1, ReduceLROnPlateau counts the first epoch as bad",
        "The first epoch is documented to set the baseline, and always to be good. In mode min "
        "the best metric starts as infinity, and scaling that by 1 - threshold gives a hurdle "
        "that no metric passes, the first included.",
        apis=("ReduceLROnPlateau",),
        applies=_never_improves,
        predicts=_scaling_the_best,
        witnesses=(Witness("ReduceLROnPlateau(factor=0.5, patience=0, threshold=1.0)", 1, 0.5),),
    ),
)

_TENSORS = (
    Finding(
        "groups-share-one-tensor",
        "Groups that inherit a tensor rate overwrite each other's schedule",
        "Groups without a rate of their own all hold the optimizer's one tensor, and schedulers "
        "write to it in place. Values per group collapse to the last group's, and "
        "ReduceLROnPlateau applies its factor once for each group.",
        apis=(
            *("ReduceLROnPlateau", "LambdaLR", "MultiplicativeLR"),
            *("CyclicLR", "OneCycleLR", "SWALR", *COMPOSITES),
        ),
        applies=_groups_collide,
        predicts=on_one_tensor,
        witnesses=(
            Witness("ReduceLROnPlateau(factor=0.5, patience=0)", 3, 0.25, "groups", "tensor"),
            Witness("CyclicLR([0.25, 0.5], 1.0, step_size_up=2)", 0, 0.5, "groups", "tensor"),
        ),
    ),
)

FINDINGS = (
    *(*_DEGENERATE, *_CYCLES, *_PLATEAUS, *SEQUENTIAL, *_TENSORS),
    *(*RESUMING, *PITFALLS, *UPDATES, *RECOMPILATIONS),
)
