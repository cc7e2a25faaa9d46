import json

import click

from lrparity._cli.calls import note_unused, read_aloud, scheduled
from lrparity._cli.options import call_options, documented_option
from lrparity._porting import code
from lrparity._porting import port as porting
from lrparity._porting.carrying import Carried, carry
from lrparity._porting.fields import fields_of
from lrparity._porting.module import comments
from lrparity._porting.port import Port
from lrparity._reading.found import Values
from lrparity_adapters import registry
from lrparity_adapters.kit.call import InputError


@click.command()
@click.argument("text", metavar="CALL")
@click.option("--to", "target", required=True, metavar="NAME", help=registry.HELP)
@call_options
@documented_option
@click.option("--nearest", is_flag=True, help="Give the nearest built-in, even if it is not exact.")
@click.option("--json", "as_json", is_flag=True, help='Print {"code", "lr", "exact", ...}.')
@click.option("--verify", is_flag=True, help="Train with the port in the real framework.")
@click.option("--python", metavar="PATH", help="For --verify: use this interpreter as it is.")
@click.option(
    "--mode", "modes", multiple=True, help="For --verify. [default: the first that is fast enough]"
)
def port(
    text: str,
    target: str,
    values: Values,
    lr: float | None,
    steps: range | None,
    metrics: tuple[float, ...] | None,
    documented: bool,
    nearest: bool,
    as_json: bool,
    verify: bool,
    python: str | None,
    modes: tuple[str, ...],
) -> None:
    """Print code that gives exactly the rates of CALL in another framework.

    It uses that framework's built-ins where they are exact, and otherwise a short function.
    A momentum or weight decay that CALL schedules is carried over, or is said to be lost.
    Without --steps, "exact" means to the end of the last decay or, if there is none, for good.
    Only --verify needs a framework; it exits 1 if the framework does not give the port's rates.
    """
    if (python or modes) and not verify:
        raise InputError(f"{'--python' if python else '--mode'} has no use without --verify")
    given = read_aloud(text, values, lr)
    source = scheduled(given, steps, metrics, applied=not documented)
    note_unused(values)
    found = (porting.nearest if nearest else porting.port)(source, registry.load(target))
    carried = carry(found.goal.subject, found.target, found.subject)
    fields = fields_of(given, source, found, carried)
    if not as_json:
        click.echo(fields["code"], nl=False)
    confirmed, details = _verify(found, carried, python, modes) if verify else (None, [])
    if as_json:
        click.echo(json.dumps({**fields, "verified": confirmed, "verification": details}))
    elif verify:
        click.echo(f"\n{comments(details)}")
    if confirmed is False:
        raise SystemExit(1)


def _verify(
    found: Port, carried: list[Carried], python: str | None, modes: tuple[str, ...]
) -> tuple[bool, list[str]]:
    # Only a real run needs the engine, which is slow to load.
    from lrparity._cli.verify import verify_call, verify_function

    outcomes = [verify_call(found, found.subject, carried, python, modes)] if found.subject else []
    ports = (found, *(each.port for each in carried if each.port))
    for each in (each for each in ports if not each.subject):
        lr = code.write(each, module := code.module_for(each.goal.subject)).lr
        outcomes.append(verify_function(each, module.text(), lr, python, () if outcomes else modes))
    return all(good for good, _ in outcomes), [line for _, lines in outcomes for line in lines]
