"""Runs a plan with its progress on standard error: a bar on a terminal, plain lines elsewhere."""

import sys
from collections.abc import Sequence
from itertools import count

import click

from lrparity._suite.execute import execute
from lrparity._suite.plan import Plan
from lrparity._workers import environments
from lrparity._workers.environments import Interpreter
from lrparity_adapters import registry
from lrparity_adapters.kit.adapter import Adapter
from lrparity_adapters.kit.call import InputError
from lrparity_reports.runfile import Result, Run

_PLAIN_LINES = 5
_WORTH_COUNTING = 200


jobs_option = click.option(
    "-j",
    "--jobs",
    type=click.IntRange(1, 64),
    metavar="N",
    help="How many processes of the framework share the work. [default: one a core, up to 8]",
)


def say(text: str) -> None:
    click.echo(text, err=True)


def interpreter(
    adapter: Adapter, python: str | None, install: Sequence[str] = (), places: Sequence[str] = ()
) -> Interpreter:
    if python and install:
        raise InputError("--python uses an interpreter as it is, so it cannot go with --install")
    if clash := registry.shadowed(adapter.name):
        say(f"Note: {clash}.")
    if python:
        return environments.users_own(adapter, python)
    return environments.built(adapter, say, install, "gpu" in places)


def execute_visibly(plan: Plan, where: Interpreter, jobs: int | None = None) -> Run:
    name, total = plan.adapter.name, len(plan.items)
    if sys.stderr.isatty():
        with click.progressbar(
            length=total,
            label=name,
            show_pos=True,
            file=sys.stderr,
            update_min_steps=total // 200 or 1,
        ) as bar:
            return execute(plan, where, lambda _: bar.update(1), jobs)
    counter = count(1)

    def note(result: Result) -> None:
        done = next(counter)
        if total > _WORTH_COUNTING and done * _PLAIN_LINES % total < _PLAIN_LINES:
            say(f"{name}: {done:,} of {total:,}")

    return execute(plan, where, note, jobs)
