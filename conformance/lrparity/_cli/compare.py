import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import click

from lrparity._cli.calls import note_unused, read_aloud, scheduled
from lrparity._cli.options import call_options, channel_option, documented_option, plot_option
from lrparity._curves import plot
from lrparity._curves.channels import standing_for
from lrparity._curves.curve import NAMES
from lrparity._curves.goal import Goal
from lrparity._porting import comparison, comparison_report
from lrparity._reading.found import Values
from lrparity_adapters.kit.call import InputError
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
    focused = [standing_for(call, channel) for call in calls] if channel else []
    if channel and not any(focused):
        raise InputError(f"neither call schedules the {NAMES[channel]}")
    # Where only one of them has the channel, the whole comparison says so, and how to mend it.
    alone = bool(focused) and all(focused)
    one, other = filter(None, focused) if alone else calls
    found = comparison.compare(one, other, alone)
    goal, marks = found.goal, found.first_differences
    if picture:
        shown = goal.steps[: max(len(goal.shown), 2 * max(marks.values(), default=0))]
        plot.draw(picture, [goal.subject, found.second], shown, marks, alone)
    lines = comparison_report.lines(found, alone)
    click.echo(printable("\n".join([*lines, *([f"Wrote {picture}"] if picture else [])])))
    if marks:
        raise SystemExit(1)


@contextmanager
def _in_the(which: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"in the {which} call: {error}") from None
