import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import click

from lrparity._cli.options import (
    call_options,
    channel_option,
    documented_option,
    note_unused,
    read_aloud,
    scheduled,
)
from lrparity._cli.rates import plot_option
from lrparity._curves import conventions, plot, wording
from lrparity._curves.channels import Mismatch, beside, mismatches
from lrparity._curves.curve import NAMES, Curve
from lrparity._curves.difference import measure
from lrparity._curves.goal import Goal
from lrparity._porting import comparison
from lrparity._porting.carrying import carry
from lrparity._porting.comparison import Comparison
from lrparity._porting.correction import changes
from lrparity._reading.found import Values
from lrparity_adapters.kit.call import InputError
from lrparity_adapters.worker.trace import LR
from lrparity_reports.text import printable


@click.command()
@click.argument("first", metavar="CALL")
@click.argument("second", metavar="CALL")
@call_options
@click.option(
    "--second-lr",
    type=float,
    help="The rate of the second call's optimizer. "
    "[default: the one that a port asks for, --lr, its own, or the first's]",
)
@documented_option
@channel_option("Compare only this. [default: all that either call schedules]")
@plot_option
def compare(
    first: str,
    second: str,
    values: Values,
    lr: float | None,
    steps: range | None,
    metrics: tuple[float, ...] | None,
    second_lr: float | None,
    documented: bool,
    channel: str | None,
    picture: Path | None,
) -> None:
    """Say whether the second CALL gives the rates of the first. No framework is needed.

    If it does not, or if they differ in the momentum or the weight decay, say where and why,
    correct it, and exit 1. Without --steps they are compared to the end of the first call's last
    decay or, if it has none, for good.
    """
    if not 0 <= (second_lr or 0) < math.inf:
        raise InputError(f"--second-lr must be a finite rate that is not negative, not {second_lr}")
    if first == second == "-":
        raise InputError("only one of the two can come from standard input")
    with _in_the("first"):
        calls = [scheduled(read_aloud(first, values, lr), steps, metrics, not documented)]
    trained = steps or Goal(calls[0]).shown
    with _in_the("second"):
        rival = read_aloud(second, values, lr if second_lr is None else second_lr)
        # In order: --second-lr, what a port asks for, --lr or the text's own, and the first's.
        rates = second_lr and rival.lr, rival.needed_lr, rival.lr, calls[0].case.lr
        rival = replace(rival, lr=next(each for each in rates if each is not None), steps=None)
        calls.append(scheduled(rival, None, metrics, not documented, trained))
    note_unused(values)
    focused = [_focused(call, channel) for call in calls] if channel else []
    if channel and not any(focused):
        raise InputError(f"neither call schedules the {NAMES[channel]}")
    # Where only one of them has the channel, the whole comparison says so, and how to mend it.
    alone = bool(focused) and all(focused)
    one, other = filter(None, focused) if alone else calls
    found = comparison.compare(one, other, alone)
    goal, marks = found.goal, _first_differences(found)
    if picture:
        shown = goal.steps[: max(len(goal.shown), 2 * max(marks.values(), default=0))]
        plot.draw(picture, [goal.subject, found.second], shown, marks, alone)
    lines = [*_bugs(found), *_verdict(found, alone), *_fix(found), *_remarks(found)]
    click.echo(printable("\n".join([*lines, *([f"Wrote {picture}"] if picture else [])])))
    if marks:
        raise SystemExit(1)


@contextmanager
def _in_the(which: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"in the {which} call: {error}") from None


def _focused(call: Curve, channel: str) -> Curve | None:
    """A schedule that an optimizer can take as that channel stands for it."""
    if channel == LR or (channel in call.adapter.drivable and not call.takes_optimizer):
        return call
    return beside(call).get(channel)


def _first_differences(found: Comparison) -> dict[str, int]:
    """For each channel that differs, the first step at which it does."""
    steps = {
        each.channel: each.difference.first.step if each.difference else found.goal.steps.start
        for each in found.mismatches
    }
    if found.difference:
        steps[found.goal.subject.channel] = found.difference.first.step
    return steps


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
