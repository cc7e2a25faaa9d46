import json
import math

import click

from lrparity._cli.options import call_options, scheduled
from lrparity_adapters.call import InputError

_MOST_RATES = 2_500_000


@click.command()
@click.argument("call")
@call_options
@click.option("--json", "as_json", is_flag=True, help='Print {"steps": [...], "rates": [...]}.')
def rates(
    call: str, lr: float, steps: range | None, metrics: tuple[float, ...] | None, as_json: bool
) -> None:
    """Print the rates that CALL promises. No framework is needed.

    CALL is Python as you would write it: 'optax.cosine_decay_schedule(0.1, 100)'.
    """
    subject = scheduled(call, lr, steps, metrics)
    if len(subject.steps) > _MOST_RATES:
        raise InputError(f"that is more than {_MOST_RATES:,} rates; narrow it with --steps")
    exact = subject.schedule.rates(subject.steps)
    values = [rate if math.isfinite(rate) else None for rate in exact]
    if as_json:
        click.echo(json.dumps({"steps": list(subject.steps), "rates": values}))
    else:
        words = ("unspecified" if math.isnan(rate) else f"{rate:.12g}" for rate in exact)
        click.echo("\n".join(map("{}\t{}".format, subject.steps, words)))
