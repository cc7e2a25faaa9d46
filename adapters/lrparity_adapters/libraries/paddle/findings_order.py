"""Paddle's faults that show when epochs are not visited once each, in order."""

from lrparity_adapters.kit.finding import Finding, Situation, Witness
from lrparity_adapters.kit.occasion import Way
from lrparity_adapters.libraries.paddle import clock, recurrences

_ISSUES = "https://github.com/PaddlePaddle/Paddle/issues"


def _constructed_epoch(s: Situation) -> int:
    """The epoch that `last_epoch` gave the outermost scheduler, while that still counts."""
    step = clock.built_at(s)
    return clock.epoch(s, step) if s.valid and s.is_root and step is not None else 0


def _out_of_order(s: Situation) -> bool:
    moves = (event.step for event in s.past if event.way in (Way.REBUILD, Way.JUMP))
    return s.valid and any(clock.epoch(s, step) > 0 for step in (0, *moves))


FINDINGS = (
    Finding(
        "cosine-rebuild",
        "CosineAnnealingDecay resumes at a wrong rate from last_epoch",
        "last_epoch is documented as the way to restart training. The recursion then starts from "
        "the initial rate, as if it were the rate of the epoch before, and stays off from there.",
        apis=("CosineAnnealingDecay",),
        applies=lambda s: _constructed_epoch(s) > 1,
        predicts=recurrences.cosine_from_its_peak,
        witnesses=(Witness("CosineAnnealingDecay(1, 4)", 2, 0.585786, "rebuild"),),
        upstream=f"{_ISSUES}/43004",
    ),
    Finding(
        "linear-out-of-order",
        "LinearLR is wrong after last_epoch or step(epoch)",
        "It multiplies the last rate and has no closed form, so it is right only if every epoch "
        "is visited once, in order. Rebuilding or moving a LinearWarmup around it does the same.",
        apis=("LinearLR",),
        applies=_out_of_order,
        predicts=recurrences.linear_out_of_order,
        witnesses=(
            Witness("LinearLR(1, 4, start_factor=0.25)", 1, 1.75, "rebuild"),
            Witness("LinearLR(1, 4, start_factor=0.25)", 2, 0.357143, "jump"),
        ),
    ),
    Finding(
        "warmup-get-lr-steps",
        "Reading get_lr() of a LinearWarmup around LinearLR changes later rates",
        "After the warm-up, the getter calls the inner scheduler's step(epoch) again. LinearLR "
        "multiplies its rate at each such call, so merely logging the rate compounds it. Of the "
        "other inner schedulers, only ReduceOnPlateau is changed by this.",
        apis=("LinearLR",),
        applies=lambda s: s.reads and not s.is_root,
        predicts=recurrences.linear_while_read,
        witnesses=(
            Witness("LinearWarmup(LinearLR(0.5, 4, 0.25), 2, 0.0, 0.125)", 3, 0.669922, "read"),
        ),
    ),
    Finding(
        "recursive-get-lr",
        "get_lr() of CosineAnnealingDecay and LinearLR is not the current rate",
        "It is the hook that step() calls to work out the next rate, and these two work from the "
        "last one. Called from outside, it applies the last step's change a second time. In most "
        "other schedulers it happens to give the rate in force.",
        apis=("CosineAnnealingDecay", "LinearLR"),
        applies=lambda s: s.is_root and s.getter == "get_lr()",
        predicts=recurrences.stepped_once_more,
        witnesses=(
            Witness("CosineAnnealingDecay(1, 4)", 1, 0.728553, "read"),
            Witness("LinearLR(1, 4, start_factor=0.25)", 1, 0.765625, "read"),
        ),
        upstream=f"{_ISSUES}/43004",
        kind="pitfall",
    ),
    Finding(
        "restarts-rebuild",
        "CosineAnnealingWarmRestarts resumes in the wrong cycle from last_epoch",
        "The constructor takes last_epoch for the offset in the first cycle, and subtracts at "
        "most one cycle from it.",
        apis=("CosineAnnealingWarmRestarts",),
        applies=lambda s: s.valid and _constructed_epoch(s) >= s.args.T_0 * (1 + s.args.T_mult),
        predicts=recurrences.restarts_as_built,
        witnesses=(Witness("CosineAnnealingWarmRestarts(1, 2, T_mult=2)", 6, 0.0, "rebuild"),),
    ),
    Finding(
        "restarts-jump",
        "CosineAnnealingWarmRestarts.step(epoch) misses some restarts",
        "It finds the cycle with a floating-point logarithm. For a few values of T_mult, such as "
        "3 and 10, that rounds down at some restarts, and one epoch gets the lowest rate for the "
        "highest. Under LinearWarmup, plain stepping hits this.",
        apis=("CosineAnnealingWarmRestarts",),
        applies=lambda s: s.valid and recurrences.missed_restarts(s),
        predicts=recurrences.restarts_missed,
        witnesses=(
            Witness("CosineAnnealingWarmRestarts(1, 1, T_mult=3)", 121, 0.0, "jump", steps=130),
            Witness(
                "LinearWarmup(CosineAnnealingWarmRestarts(1, 1, T_mult=3), 5, 0.0, 1.0)",
                126,
                0.0,
                steps=130,
            ),
        ),
    ),
    Finding(
        "restarts-resume",
        "CosineAnnealingWarmRestarts starts over after set_state_dict",
        "Its state leaves out T_cur and T_i, so one step after a resume it is back in its first "
        "cycle.",
        apis=("CosineAnnealingWarmRestarts",),
        applies=lambda s: s.is_root and recurrences.loses_its_cycle(s),
        predicts=recurrences.restarts_after_loads,
        witnesses=(Witness("CosineAnnealingWarmRestarts(1, T_0=4)", 2, 0.853553, "resume"),),
    ),
)
