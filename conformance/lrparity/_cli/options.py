"""What the commands that take a CALL have in common."""

import math
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

import click

from lrparity._cases.subject import MOST_STEPS, step_range
from lrparity._curves.applied import really
from lrparity._curves.curve import CHANNELS, Curve, channel_named
from lrparity._reading.found import Found, Values
from lrparity._reading.targets import read
from lrparity_adapters.kit.adapter import Adapter
from lrparity_adapters.kit.call import InputError
from lrparity_adapters.kit.case import Case
from lrparity_reports.text import one_line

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


def read_aloud(
    target: str, values: Values, lr: float | None, adapter: Adapter | None = None
) -> Found:
    """Says on standard error how the target was read."""
    found = read(target, values, adapter, lr)
    for notice in found.notices:
        click.echo(f"Note: {one_line(notice)}", err=True)
    return found


def note_unused(values: Values) -> None:
    if names := ", ".join(values.unused):
        click.echo(f"Note: the schedule does not need --set {one_line(names)}.", err=True)


def case_of(found: Found, steps: range | None, metrics: tuple[float, ...] | None) -> Case:
    """Without steps, it lasts as long as the training, if the text says how long that is."""
    steps = steps or (range(min(found.steps, MOST_STEPS)) if found.steps else None)
    lr = 1.0 if found.lr is None else found.lr
    return Case("call", found.call, lr, steps, metrics, origin="user")


def scheduled(
    found: Found,
    steps: range | None,
    metrics: tuple[float, ...] | None,
    applied: bool = False,
    trained: range | None = None,
) -> Curve:
    """A call that has a schedule. Raises `InputError` for any other.

    With `applied`, it is under its known bugs, and must last through the `trained` steps.
    """
    call, case = found.call, case_of(found, steps, metrics)
    is_bugged = applied and found.findings
    subject = really(found.adapter, case, trained) if is_bugged else Curve(found.adapter, case)
    if subject.undefined:
        raise InputError(f"{call.name} has no schedule here: {subject.undefined}")
    if not subject.steps:
        raise InputError(f"{call.name} has no rates from step {subject.steps.start} on")
    if steps and subject.steps.stop < steps.stop:
        source = "metrics" if subject.metrics else "rates"
        click.echo(f"Note: the {source} run out after step {subject.steps[-1]}.", err=True)
    return subject


def as_trained(found: Found, promised: Curve, documented: bool) -> Curve:
    """Under its known bugs, unless they end the training: then only its promise is left."""
    if found.findings and not documented:
        with suppress(InputError):
            return really(promised.adapter, promised.case)
    return promised
