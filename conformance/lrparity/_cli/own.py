"""`check`, for a user's own scheduler."""

import sys
from dataclasses import replace

import click

from lrparity._own import wording
from lrparity._own.examination import Examination
from lrparity._own.laws import LAWS
from lrparity._own.stages import ADAPTER, expectation, in_a_worker
from lrparity._workers.environments import users_own
from lrparity_adapters.kit.call import InputError
from lrparity_adapters.kit.spelling import choose
from lrparity_adapters.own.traits import Target


def check_own(
    target: Target,
    steps: range | None,
    metrics: tuple[float, ...] | None,
    python: str | None,
    scenario: str | None,
    expect: str | None,
    strict: bool,
) -> int:
    """Prints the report, and gives the exit status."""
    if not target.lr:
        raise InputError("--lr must be positive, or no rate would show")
    if steps and steps.start:
        raise InputError(f"your own scheduler is checked from step 0; write --steps {steps.stop}")
    names = {name: law.name for law in LAWS.values() for name in (law.name, law.scenario) if name}
    chosen = scenario and names[choose(scenario, list(names), "law")]
    expected = expectation(expect, target.lr, metrics)
    interpreter = replace(
        users_own(ADAPTER, python or sys.executable), cure="see whether it imports"
    )
    with in_a_worker(target, interpreter) as stage:
        examination = Examination(
            stage, target.lr, steps.stop if steps else None, metrics, expected
        )
        outcomes = [examination.outcome(law) for law in ([chosen] if chosen else examination.laws)]
    click.echo(wording.report(examination, outcomes))
    verdicts = {each.verdict for each in outcomes}
    if "diverges" in verdicts or (strict and any(each.pitfalls for each in outcomes)):
        return 1
    return 0 if "conforms" in verdicts and "inconclusive" not in verdicts else 2
