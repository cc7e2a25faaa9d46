"""Reads the CALL that a command is given, and says on standard error how it was read."""

from contextlib import suppress

import click

from lrparity._cases.subject import MOST_STEPS
from lrparity._curves.applied import really
from lrparity._curves.curve import Curve
from lrparity._reading.found import Found, Values
from lrparity._reading.targets import read
from lrparity_adapters.kit.adapter import Adapter
from lrparity_adapters.kit.call import InputError
from lrparity_adapters.kit.case import Case
from lrparity_reports.text import one_line


def read_aloud(
    target: str, values: Values, lr: float | None, adapter: Adapter | None = None
) -> Found:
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
