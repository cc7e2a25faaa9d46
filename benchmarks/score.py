"""Plants faults in the real frameworks, one at a time, and counts those that `--full` catches."""

import tomllib
from dataclasses import replace
from pathlib import Path

import click

from lrparity._engine.environments import Interpreter, built
from lrparity._engine.execute import judged
from lrparity._engine.item import Item
from lrparity._engine.ledger import Ledger
from lrparity._engine.plan import Plan, plan
from lrparity._engine.worker import Worker
from lrparity_adapters import registry
from lrparity_adapters.case import FULL_TIER, Case
from lrparity_reports.runfile import FAILING, Selection

PLANTED = Path(__file__).absolute().with_name("planted")
FRAMEWORKS = sorted(path.stem for path in PLANTED.glob("*.toml"))


def likely_first(full: Plan, api: str) -> list[Item]:
    """The same items, ordered so that a catch comes early."""

    def rank(item: Item) -> tuple[bool, bool, bool]:
        if not isinstance(item.case, Case):
            return True, False, False
        elsewhere = bool(api) and all(call.name != api for call in item.case.call.walk())
        return elsewhere, item.case.origin == "long", item.case.origin in FULL_TIER

    return sorted(full.items, key=rank)


def catch(full: Plan, interpreter: Interpreter, fault: dict[str, str]) -> str | None:
    """The first result that would fail the run, if there is one."""
    adapter = full.adapter
    variables = {"PLANTED_FRAMEWORK": adapter.name, "PLANTED_FAULT": fault["id"]}
    environment = replace(
        adapter.environment, variables={**adapter.environment.variables, **variables}
    )
    with Worker(replace(adapter, folder=PLANTED, environment=environment), interpreter) as worker:
        ledger = Ledger(adapter, worker.hello.version, pinned=True)
        for item, judgement, warnings in judged(likely_first(full, fault["api"]), worker):
            result = ledger.add(item, judgement, warnings)
            if result.verdict in FAILING and result.finding is None:
                return result.id
        stale = (finding.id for finding in ledger.close()[1] if finding.status == "stale")
        return next((f"the witnesses of {id_}" for id_ in stale), None)


@click.command(help=__doc__)
@click.option("-f", "frameworks", multiple=True, type=click.Choice(FRAMEWORKS), default=FRAMEWORKS)
@click.option("-k", "keyword", default="", help="Only the faults whose id contains this.")
def main(frameworks: tuple[str, ...], keyword: str) -> None:
    caught = []
    for name in frameworks:
        adapter = registry.load(name)
        full, interpreter = plan(adapter, Selection(True, places=["cpu"])), built(adapter, print)
        for fault in tomllib.loads((PLANTED / f"{name}.toml").read_text(encoding="utf-8"))["fault"]:
            if keyword in fault["id"]:
                witness = catch(full, interpreter, fault)
                caught.append(witness is not None)
                click.echo(
                    f"{name} {fault['id']}: {f'caught by {witness}' if witness else 'SURVIVED'}"
                )
    click.echo(f"Caught {sum(caught)} of {len(caught)}.")


if __name__ == "__main__":
    main()
