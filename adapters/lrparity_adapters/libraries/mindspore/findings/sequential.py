"""The faults of SequentialLR itself. Each rewrites some of the pieces of its schedule."""

from bisect import bisect_right
from dataclasses import replace
from typing import cast

from lrparity_adapters.kit.finding import Finding, Situation, Witness
from lrparity_adapters.kit.occasion import Way
from lrparity_adapters.libraries.mindspore.recurrence import BEFORE_BUILDING, Held, Onward
from lrparity_reference import Schedule, Sequence, Shift


def _sequence(s: Situation) -> Sequence:
    return cast(Sequence, s.schedule)


def _runs(s: Situation) -> bool:
    return s.valid and isinstance(s.schedule, Sequence)


def _begins(s: Situation) -> int:
    return s.at if s.way is Way.REBUILD else 0


def _initial_lr(s: Situation) -> float:
    head = s.args.schedulers[0]
    return float(s.optimizer.pick(head.arguments["base_lr"]) if head.name == "CyclicLR" else s.lr)


def _with_piece(sequence: Sequence, index: int, piece: Schedule) -> Sequence:
    return replace(
        sequence, pieces=(*sequence.pieces[:index], piece, *sequence.pieces[index + 1 :])
    )


def _from_the_first_rate(s: Situation) -> Schedule:
    """The constructor steps the first scheduler, whichever is due. That one has not begun yet."""
    sequence, begins = _sequence(s), _begins(s)
    due = bisect_right(sequence.milestones, begins)
    piece = sequence.pieces[due]
    if due:
        first = Held(sequence.pieces[0], 0)
        late = Onward(s.args.schedulers[due], piece, _initial_lr(s), BEFORE_BUILDING, first)
        piece = Sequence((first, late), (1,))
    return _with_piece(sequence, due, Shift(piece, sequence.starts[due] - begins))


def _carrying_over(s: Situation) -> list[int]:
    later = enumerate(zip(s.args.schedulers[1:], s.args.milestones, strict=True), 1)
    return [i for i, (call, at) in later if call.name == "MultiplicativeLR" and at > _begins(s)]


def _carried_over(s: Situation) -> Schedule:
    sequence = _sequence(s)
    for index in _carrying_over(s):
        call, last = s.args.schedulers[index], Held(sequence, sequence.starts[index] - 1)
        piece = Onward(call, sequence.pieces[index], _initial_lr(s), BEFORE_BUILDING, last)
        sequence = _with_piece(sequence, index, piece)
    return sequence


FINDINGS = (
    Finding(
        "sequential-shares-initial-rate",
        "CyclicLR at the head of a SequentialLR rescales the later phases",
        "It overwrites the optimizer's rate with base_lr before that is recorded as initial_lr. "
        "The later schedulers start from base_lr, not from the rate that the optimizer was given.",
        apis=("SequentialLR",),
        applies=lambda s: _runs(s) and s.args.milestones and _initial_lr(s) != s.lr,
        predicts=lambda s: s.means(s.call, replace(s.optimizer, lr=_initial_lr(s))),
        witnesses=(
            Witness("SequentialLR([CyclicLR(0.1, 1.0, 2), ExponentialLR(0.5)], [3])", 3, 0.1),
        ),
    ),
    Finding(
        "sequential-empty-first-phase",
        "With a milestone of 0, SequentialLR starts the scheduler it should skip",
        "The constructor always steps the first scheduler. The second is never reset, so it runs a "
        "step late, on top of the first one's starting factor.",
        apis=("SequentialLR",),
        applies=lambda s: _runs(s) and 0 in s.args.milestones and s.way is not Way.REBUILD,
        predicts=_from_the_first_rate,
        witnesses=(Witness("SequentialLR([ConstantLR(0.1), ExponentialLR(0.5)], [0])", 0, 0.1),),
    ),
    Finding(
        "sequential-rebuild",
        "SequentialLR with last_epoch starts its inner schedulers from step 0",
        "last_epoch moves only the clock that picks the scheduler. The rate is reset to the first "
        "scheduler's first, and the active one goes on from there.",
        apis=("SequentialLR",),
        applies=lambda s: _runs(s) and s.way is Way.REBUILD,
        predicts=_from_the_first_rate,
        witnesses=(
            Witness("SequentialLR([ExponentialLR(0.5), ConstantLR()], [3])", 1, 1.0, "rebuild"),
        ),
    ),
    Finding(
        "sequential-carries-rate-over",
        "In a SequentialLR, MultiplicativeLR does not start from the base rate",
        "Every other scheduler starts afresh at its milestone. This one has no closed form, so it "
        "goes on from the last rate of the scheduler before it.",
        apis=("SequentialLR",),
        applies=lambda s: _runs(s) and _carrying_over(s),
        predicts=_carried_over,
        witnesses=(
            Witness(
                "SequentialLR([ConstantLR(0.5), MultiplicativeLR(lambda t: 0.9)], [2])", 2, 0.5
            ),
        ),
        kind="pitfall",
    ),
)
