"""The options that the commands which take a CALL have in common."""

import math
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from lrparity._cases.subject import step_range
from lrparity._curves import plot
from lrparity._curves.curve import CHANNELS, channel_named
from lrparity._reading.found import Values
from lrparity_adapters.kit.call import InputError

_Command = TypeVar("_Command", bound=Callable[..., Any])


def _rate(context: click.Context, option: click.Parameter, lr: float | None) -> float | None:
    if not 0 <= (lr or 0) < math.inf:
        raise InputError(f"--lr must be a finite rate that is not negative, not {lr}")
    return lr


def _steps(context: click.Context, option: click.Parameter, text: str | None) -> range | None:
    return None if text is None else step_range(text)


def _metrics(
    context: click.Context, option: click.Parameter, text: str | None
) -> tuple[float, ...] | None:
    if text is None:
        return None
    inner = text.strip().strip("[]()").strip().removesuffix(",")
    if not inner:
        raise InputError("--metrics is empty; give numbers, or leave it out for made-up ones")
    words = [each.strip() for each in inner.split(",")] if "," in inner else inner.split()
    if "" in words:
        raise InputError(f"--metrics lacks a number in {text!r}; drop the comma, or write nan")
    commas = [each.strip(",").count(",") for each in inner.split()]
    if commas[1:] and max(commas) == 1:
        raise InputError(
            f"--metrics cannot tell whether the commas in {text!r} are decimal points; "
            "write 0.5,0.4"
        )
    try:
        return tuple(float(each) for word in words for each in word.split())
    except ValueError:
        raise InputError(f"--metrics takes numbers, as in 3,2.5,nan; not {text!r}") from None


set_option = click.option(
    "--set",
    "values",
    metavar="NAME=VALUE",
    multiple=True,
    callback=lambda context, option, settings: Values(settings),
    help="A value that the text leaves open, as in args.epochs=90.",
)
metrics_option = click.option(
    "--metrics",
    metavar="X,Y,...",
    callback=_metrics,
    help="For a plateau scheduler: the metric after each update.",
)


def lr_option(text: str) -> Callable[[_Command], _Command]:
    return click.option("--lr", type=float, callback=_rate, help=text)


documented_option = click.option(
    "--documented",
    is_flag=True,
    help="Go by the documented rates, where a known bug makes the framework apply others.",
)


def call_options(command: _Command) -> _Command:
    """Adds `values`, `lr`, `steps` and `metrics`."""
    options = (
        set_option,
        lr_option("The optimizer's rate. [default: that in the text, or 1]"),
        click.option(
            "--steps",
            metavar="A:B",
            callback=_steps,
            help="From step A up to, but not including, B. [default: the whole schedule]",
        ),
        metrics_option,
    )
    for option in reversed(options):
        command = option(command)
    return command


def channel_option(text: str) -> Callable[[_Command], _Command]:
    return click.option(
        "--channel",
        type=click.Choice(CHANNELS),
        callback=lambda context, option, name: name and channel_named(name),
        help=text,
    )


plot_option = click.option(
    "--plot",
    "picture",
    metavar="FILE",
    type=click.Path(dir_okay=False, path_type=Path),
    callback=lambda context, option, path: path and plot.checked(path),
    help="Draw the rates into this .png, .svg or .pdf file.",
)
