"""What `compare` says."""

from collections.abc import Iterator

from lrparity._curves import conventions, wording
from lrparity._curves.channels import Mismatch, mismatches
from lrparity._curves.curve import NAMES
from lrparity._curves.difference import measure
from lrparity._curves.goal import Goal
from lrparity._porting.carrying import carry
from lrparity._porting.comparison import Comparison
from lrparity._porting.correction import changes
from lrparity_adapters.worker.trace import LR


def lines(found: Comparison, alone: bool) -> list[str]:
    return [*_bugs(found), *_verdict(found, alone), *_fix(found), *_remarks(found)]


def _bugs(found: Comparison) -> Iterator[str]:
    for which, call in (("first", found.goal.subject), ("second", found.second)):
        notes = conventions.really_applied(call, found.goal.shown)
        yield from (f"Note, on the {which} call: {each}" for each in notes)


def _verdict(found: Comparison, alone: bool) -> Iterator[str]:
    goal, second = found.goal, found.second
    if found.difference:
        who = "The second call"
        yield from wording.difference(who, goal, second, found.difference, found.causes)
    for each in found.mismatches:
        yield from _mismatch(each, goal.steps.start)
    if found.difference:
        return
    if found.mismatches:
        yield f"The rates are the same {wording.extent(goal)}."
    else:
        compared = (goal.subject.channel, *(() if alone else goal.subject.channels))
        what = " and ".join("rates" if name == LR else NAMES[name] for name in compared)
        yield f"The same {what} {wording.extent(goal)}."
    if finer := measure(Goal(goal.subject), second):
        precision = goal.arithmetic.working.name
        yield f"That is as far as {precision} can tell. The formulas differ {finer.lines()[0]}."
    elif (step := goal.departure(second)) is not None:
        yield from wording.departure(goal, second, step, "second")


def _mismatch(found: Mismatch, start: int) -> Iterator[str]:
    name = NAMES[found.channel]
    if found.difference:
        where, *worst = found.difference.lines()
        yield f"The {name} of the second call differs {where}."
        yield from (f"It differs {line}." for line in worst)
    elif found.wanted and found.given:
        yield f"The {name} differs: both calls move it, but their nested calls do so differently."
    else:
        first, second = (
            wording.movement(each) if each else "leaves it alone"
            for each in (found.wanted, found.given)
        )
        how = f"the first call {first}, and the second {second}"
        yield f"The {name} differs from step {start}: {how}."


def _fix(found: Comparison) -> Iterator[str]:
    first, best = found.goal.subject, found.corrected or found.second
    name = best.adapter.name
    if found.corrected:
        yield from (f"Fix: {change}." for change in changes(found.second, best))
        yield f"Corrected{wording.optimizer(best)}:"
        yield f"  {best.case.call}"
        if found.partly:
            yield f"That holds for {wording.span(found.goal.steps)} only, not in a longer training."
    elif found.difference:
        yield f"No known call of {name} is exact; `lrparity port --to {name}` shows what to do."
        return
    if found.mismatches and mismatches(first, best):
        for each in (each for each in carry(first, best.adapter, best) if not each.own):
            if each.handover:
                yield (
                    f"Fix: give the {NAMES[each.channel]} a schedule of its own, which "
                    f"`lrparity port --to {name}` writes."
                )
            else:
                yield (
                    f"No known call of {name} gives that {NAMES[each.channel]}; "
                    f"`lrparity port --to {name}` shows what to do."
                )
        yield "With --channel lr, only the rates are compared."


def _remarks(found: Comparison) -> Iterator[str]:
    goal = found.goal
    for which, call in (("first", goal.subject), ("second", found.second)):
        notes = conventions.misdocumented(call, goal.shown)
        yield from (f"Note, on the {which} call: {each}" for each in notes)
        yield from (
            f"Warning, in the {which} call: {each}" for each in wording.cautions(call, goal.shown)
        )
    yield from (
        f"Note: {each}" for each in conventions.decay(goal.subject.adapter, found.second.adapter)
    )
