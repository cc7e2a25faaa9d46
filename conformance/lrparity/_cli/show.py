from pathlib import Path

import click

from lrparity._advice import overview
from lrparity._cli.calls import as_trained, note_unused, scheduled
from lrparity._cli.options import call_options, documented_option, plot_option
from lrparity._curves import plot
from lrparity._curves.goal import Goal
from lrparity._reading.found import Values
from lrparity._reading.targets import read
from lrparity_reports.text import one_line


@click.command()
@click.argument("target")
@call_options
@documented_option
@plot_option
def show(
    target: str,
    values: Values,
    lr: float | None,
    steps: range | None,
    metrics: tuple[float, ...] | None,
    documented: bool,
    picture: Path | None,
) -> None:
    """Draw a schedule, explain it, and name the findings that it hits. Nothing is run.

    TARGET is a call, a piece of Python, a config, a command line, a file with one of these,
    FILE:NAME, or - for standard input.
    """
    found = read(target, values, lr=lr)
    promised = overview.training(found, scheduled(found, steps, metrics))
    goal = Goal(as_trained(found, promised.subject, documented))
    note_unused(values)
    lines = overview.lines(found, promised, goal, bool(steps or found.steps))
    if picture:
        shown, end = goal.shown, None if goal.endless else goal.steps.stop
        beyond = range(shown.start, shown.stop + bool(end) * (len(shown) // 20 + 1))
        plot.draw(picture, [goal.subject], shown if goal.subject.metrics else beyond, end=end)
        lines += ["", one_line(f"Wrote {picture}")]
    click.echo("\n".join(lines))
