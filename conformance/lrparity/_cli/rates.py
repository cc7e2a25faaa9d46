import json
import math
import textwrap
from collections.abc import Iterator
from pathlib import Path

import click

from lrparity._advice.hits import in_training
from lrparity._advice.story import trained
from lrparity._cli.calls import note_unused, read_aloud, scheduled
from lrparity._cli.options import call_options, channel_option, plot_option
from lrparity._curves import plot
from lrparity._curves.conventions import misdocumented
from lrparity._curves.curve import NAMES, Curve
from lrparity._reading.found import Values
from lrparity_adapters.kit.call import InputError
from lrparity_adapters.worker.trace import LR
from lrparity_reference.sweep import sweep
from lrparity_reports.findings import WIDTH
from lrparity_reports.text import one_line

_MOST_RATES = 2_500_000
_AT_ONCE = 50_000
_WORD, _LINE = "{:.12g}".format, "%d\t%.12g\n"


@click.command()
@click.argument("call")
@call_options
@channel_option("Print this in place of the rate. Adam's beta1 is the momentum.")
@click.option("--json", "as_json", is_flag=True, help='Print {"steps": [...], "rates": [...]}.')
@plot_option
def rates(
    call: str,
    values: Values,
    lr: float | None,
    steps: range | None,
    metrics: tuple[float, ...] | None,
    channel: str | None,
    as_json: bool,
    picture: Path | None,
) -> None:
    """Print the rates that CALL promises, or draw them. No framework is needed.

    CALL is Python as you would write it: 'optax.cosine_decay_schedule(0.1, 100)'.
    """
    found = read_aloud(call, values, lr)
    whole = scheduled(found, steps, metrics)
    note_unused(values)
    if channel and channel not in (LR, *whole.channels):
        raise InputError(f"{whole.case.call.name} does not schedule the {NAMES[channel]} here")
    subject, steps = Curve.of(whole, channel or LR), whole.steps
    others = () if channel else whole.channels
    if len(steps) > _MOST_RATES and (as_json or not picture):
        raise InputError(f"that is more than {_MOST_RATES:,} rates; narrow it with --steps")
    for note in misdocumented(subject, steps):
        click.echo(f"Note: {note[0].lower()}{note[1:]}", err=True)
    hits = in_training(whole, trained(whole), found.findings)
    for hit in (each for each in hits if not each.is_exotic):
        warning = one_line(f"Warning, {hit.label}: {' '.join(hit.sentences)}")
        wrapped = textwrap.fill(warning, WIDTH, subsequent_indent="  ", break_on_hyphens=False)
        click.echo(wrapped, err=True)
    if picture:
        plot.draw(picture, [subject], steps, alone=bool(channel))
    if as_json:
        fields: dict[str, object] = {"steps": list(steps), "rates": _values(subject, steps)}
        if others:
            fields["channels"] = {name: _values(Curve.of(whole, name), steps) for name in others}
        click.echo(json.dumps(fields))
    elif picture:
        click.echo(f"Wrote {picture}")
    else:
        for some in _batches(steps):
            click.echo(_lines(some, sweep(subject.schedule, some, _WORD)), nl=False)
        for name in others:
            note = f"Note: it also schedules the {NAMES[name]}, which --channel {name} prints."
            click.echo(note, err=True)


def _lines(steps: range, rates: list[float]) -> str:
    """One format for all the lines is much faster than one for each."""
    numbers: list[float] = [0] * (2 * len(rates))
    numbers[::2], numbers[1::2] = steps, rates
    return (_LINE * len(rates) % tuple(numbers)).replace("nan", "unspecified")


def _values(curve: Curve, steps: range) -> list[float | None]:
    values = (value for some in _batches(steps) for value in sweep(curve.schedule, some))
    return [value if math.isfinite(value) else None for value in values]


def _batches(steps: range) -> Iterator[range]:
    return (steps[index : index + _AT_ONCE] for index in range(0, len(steps), _AT_ONCE))
