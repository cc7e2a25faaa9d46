import json
from pathlib import Path

import click

from lrparity._audit import plot, wording
from lrparity._audit.audit import against, unprompted
from lrparity._cli.calls import as_trained, note_unused, read_aloud, scheduled
from lrparity._cli.options import (
    documented_option,
    lr_option,
    metrics_option,
    plot_option,
    set_option,
)
from lrparity._logs.log import load
from lrparity._reading.found import Values
from lrparity_adapters import registry
from lrparity_adapters.kit.call import InputError
from lrparity_reports.text import printable

_STATUS = {True: 0, False: 1, None: 2}


@click.command()
@click.argument("path", metavar="LOG", type=click.Path(path_type=Path))
@click.option("--expect", metavar="TARGET", help="The schedule: a call, a file or FILE:NAME.")
@set_option
@lr_option("The optimizer's rate. [default: that in the text, or else that in the log]")
@metrics_option
@documented_option
@click.option(
    "--column", "columns", metavar="NAME", multiple=True, help="The column of rates, or of steps."
)
@click.option("-f", "--framework", metavar="NAME", help="The trainer, if the log does not show it.")
@click.option("--json", "as_json", is_flag=True, help='Print {"follows", "causes", "call", ...}.')
@plot_option
def audit(
    path: Path,
    expect: str | None,
    values: Values,
    lr: float | None,
    metrics: tuple[float, ...] | None,
    documented: bool,
    columns: tuple[str, ...],
    framework: str | None,
    as_json: bool,
    picture: Path | None,
) -> None:
    """Say whether the rates in a training's LOG follow a schedule. No framework is needed.

    LOG is a trainer_state.json, TensorBoard's events, CSV, JSON lines or console text. Without
    --expect, the schedule is recognised, and printed as a call.

    Exit status: 0 it follows, 1 it departs, 2 cannot tell.
    """
    trainer = registry.load(framework) if framework else None
    if expect is None:
        options = {
            "set": values,
            "lr": lr is not None,
            "metrics": metrics,
            "documented": documented,
        }
        for name, given in options.items():
            if given:
                raise InputError(f"--{name} has no use without --expect")
        found = unprompted(load(path, columns), trainer)
    else:
        target = read_aloud(expect, values, lr)
        note_unused(values)
        curve = as_trained(target, scheduled(target, None, metrics), documented)
        if curve.metrics and not metrics:
            raise InputError(f"{target.call.name} follows a metric; give its values with --metrics")
        found = against(load(path, columns), curve, target.lr is not None, trainer)
    if picture:
        plot.draw(picture, found)
    if as_json:
        click.echo(json.dumps(wording.fields(found)))
    else:
        click.echo(
            printable("\n".join([*wording.lines(found), *[f"Wrote {picture}"] * bool(picture)]))
        )
    raise SystemExit(_STATUS[found.follows])
