from dataclasses import replace

import click

from lrparity._cases.subject import Subject
from lrparity._checks import SCENARIOS
from lrparity._cli import Trouble, terminal
from lrparity._cli.calls import case_of, note_unused, read_aloud
from lrparity._cli.options import call_options
from lrparity._cli.own import check_own
from lrparity._own.stages import backend_named, target_in
from lrparity._reading.configs import Equivalent
from lrparity._reading.found import Values
from lrparity._reading.targets import is_to_be_run
from lrparity._suite.fittings import SITUATIONS
from lrparity._suite.plan import plan
from lrparity._suite.sense import require_sense
from lrparity_adapters import registry
from lrparity_adapters.kit.call import InputError
from lrparity_adapters.kit.spelling import choose
from lrparity_reports import summary
from lrparity_reports.runfile import FAILING, Selection


@click.command()
@click.argument("text", metavar="CALL")
@call_options
@click.option("--python", metavar="PATH", help="Use this interpreter as it is.")
@click.option("--mode", "modes", multiple=True, help="A mode's name, dynamic or static.")
@click.option("--place", "places", multiple=True, help="cpu or gpu.")
@click.option("--scenario", help=f"{', '.join(SCENARIOS[:-1])}. [default: step]")
@click.option(
    "-f",
    "--framework",
    metavar="NAME",
    help="A trainer to run the call under, such as lightning. For your own scheduler: torch, jax, "
    "keras, paddle or mindspore. [default: inferred]",
)
@click.option("--expect", metavar="CALL", help="For your own scheduler: the rates it must follow.")
@click.option("--strict", is_flag=True, help="Exit 1 on a pitfall too.")
def check(
    text: str,
    values: Values,
    lr: float | None,
    steps: range | None,
    metrics: tuple[float, ...] | None,
    python: str | None,
    modes: tuple[str, ...],
    places: tuple[str, ...],
    scenario: str | None,
    framework: str | None,
    expect: str | None,
    strict: bool,
) -> None:
    """Check CALL in the real framework. Any divergence, known or not, exits 1.

    A pitfall, which the framework's makers intend or warn of, is named and exits 0.

    CALL is Python as you would write it: 'torch.StepLR(optimizer, step_size=3)'.

    To check your own class, factory or function of the step, put its file or module first:
    'sched.py:Mine(optimizer, warmup=10)'. This form runs your code, under --python or else this
    interpreter. It tries every law, unless --scenario names one.
    """
    if (expect or is_to_be_run(text)) and (target := target_in(text)):
        if modes or places:
            raise InputError("--mode and --place are not for your own scheduler; see --scenario")
        target.framework, target.lr, target.has_metrics = (
            backend_named(framework),
            1.0 if lr is None else lr,
            bool(metrics),
        )
        raise SystemExit(check_own(target, steps, metrics, python, scenario, expect, strict))
    if expect:
        raise InputError(
            "--expect is for your own scheduler; `lrparity compare` compares two calls"
        )
    named = registry.load(framework) if framework else None
    lender = registry.load(named.borrows) if named and named.borrows else None
    found = read_aloud(text, values, lr, lender or named)
    note_unused(values)
    if isinstance(found, Equivalent):
        raise InputError(
            "no library's scheduler gives these rates, so there is no call to check. "
            "To run a function or a class of your own, write 'FILE.py:NAME(...)'"
        )
    if named and lender and found.adapter is not lender:
        raise InputError(
            f"{named.name} is run with calls of {lender.name}, not {found.adapter.name}"
        )
    adapter = named if named and lender else found.adapter
    scenario = (
        choose(scenario or "step", SCENARIOS[:-1], "scenario") if scenario or not lender else None
    )
    if steps and (lender or scenario in SITUATIONS):
        raise InputError("--steps has no use under a trainer, whose regimens set the length")
    case = replace(case_of(found, steps, metrics), scenarios=(scenario,) if scenario else None)
    require_sense(Subject(adapter, case))
    planned = plan(adapter, Selection(modes=list(modes), places=list(places)), [case])
    where = terminal.interpreter(adapter, python, places=planned.selection.places)
    done = terminal.execute_visibly(planned, where)
    click.echo(summary.itemize(done))
    if not done.complete:
        raise Trouble("interrupted")
    if any(result.verdict in FAILING for result in done.results):
        raise SystemExit(1)
    if strict and summary.has_pitfalls(done):
        raise SystemExit(1)
    if reason := summary.untested(done):
        raise Trouble(reason)
