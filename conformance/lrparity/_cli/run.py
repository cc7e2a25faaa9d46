import re
from collections.abc import Callable
from pathlib import Path

import click

from lrparity._checks import SCENARIOS
from lrparity._cli import Trouble, terminal
from lrparity._suite.files import read_cases
from lrparity._suite.plan import NothingSelected, plan
from lrparity._workers.errors import NotOnThisMachine, SetupError
from lrparity_adapters import registry
from lrparity_adapters.kit.adapter import Adapter
from lrparity_adapters.kit.call import InputError
from lrparity_adapters.kit.case import Case
from lrparity_reports import storage, summary
from lrparity_reports.runfile import Run, Selection, Shard


def _shard(context: click.Context, option: click.Parameter, text: str | None) -> Shard | None:
    if text is None:
        return None
    match = re.fullmatch(r"\s*(\d{1,6})\s*/\s*(\d{1,6})\s*", text)
    if not match or not 1 <= int(match[1]) <= int(match[2]):
        raise InputError(f"--shard takes I/N with I from 1 to N, as in 2/4; not {text!r}")
    return Shard(int(match[1]), int(match[2]))


@click.command()
@click.option(
    "-f",
    "--framework",
    "frameworks",
    multiple=True,
    metavar="NAME",
    help=f"{registry.HELP}. [default: {', '.join(registry.MAIN)}]",
)
@click.option("--all", "everything", is_flag=True, help="Run every built-in framework.")
@click.option("--python", metavar="PATH", help="Use this interpreter as it is.")
@click.option(
    "--install",
    metavar="REQ...",
    multiple=True,
    help="Test these requirements, wheels or source folders in place of the pins.",
)
@click.argument("more_installs", nargs=-1, metavar="")
@click.option("--full", is_flag=True, help="Add the sweeps and long runs.")
@click.option("--record", is_flag=True, help="Exit 0 once a complete run is written.")
@click.option("--mode", "modes", multiple=True, help="A mode's name, dynamic or static.")
@click.option("--place", "places", multiple=True, help="cpu or gpu.")
@click.option("--scenario", "scenarios", multiple=True, help=", ".join(SCENARIOS))
@click.option("-k", "keyword", default="", metavar="TEXT", help="Keep the ids that contain it.")
@click.option(
    "--cases",
    "files",
    multiple=True,
    type=click.Path(path_type=Path),
    help="Run the cases in this TOML file, not the suite's own.",
)
@click.option("--shard", metavar="I/N", callback=_shard, help="Run one of N parts.")
@terminal.jobs_option
@click.option(
    "--out",
    default="build/runs",
    show_default=True,
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder for the run file.",
)
def run(
    frameworks: tuple[str, ...],
    everything: bool,
    python: str | None,
    install: tuple[str, ...],
    more_installs: tuple[str, ...],
    full: bool,
    record: bool,
    modes: tuple[str, ...],
    places: tuple[str, ...],
    scenarios: tuple[str, ...],
    keyword: str,
    files: tuple[Path, ...],
    shard: Shard | None,
    jobs: int | None,
    out: Path,
) -> None:
    """Check frameworks' schedulers against the oracles, and write a run file for each.

    Known findings are listed and do not fail the run. Any other divergence exits 1. What this
    machine cannot run is left out with a note, but exits 2 if -f asks for it by name.
    """
    if more_installs and not install:
        raise InputError(f"unexpected argument {more_installs[0]!r}; requirements follow --install")
    if everything and frameworks:
        raise InputError("give either --all or -f")
    adapters = list(
        map(registry.load, frameworks or (registry.NAMES if everything else registry.MAIN))
    )
    if adapters[1:] and (python or install or files or set(modes) - {"dynamic", "static"}):
        raise InputError(
            "--python, --install, --cases and a mode's name are for one framework; name it with -f"
        )
    names = sorted(file.name for file in files)
    selection = Selection(full, list(modes), list(places), list(scenarios), keyword, names)

    def run_one(adapter: Adapter) -> Run:
        planned = plan(adapter, selection, _cases(adapter, files) if files else None)
        storage.prepare(out)
        wanted = (*install, *more_installs)
        where = terminal.interpreter(adapter, python, wanted, planned.selection.places)
        done = terminal.execute_visibly(planned.sharded(shard) if shard else planned, where, jobs)
        path = storage.write(done, out)
        click.echo(f"{summary.describe(done)}\n\n{storage.wrote(path)}")
        if not done.complete:
            raise Trouble("interrupted; the run file is marked as partial")
        return done

    if adapters[1:]:
        raise SystemExit(_in_turn(adapters, run_one, bool(frameworks), record))
    done = run_one(*adapters)
    if not record:
        if reason := summary.untested(done):
            raise Trouble(reason)
        raise SystemExit(int(summary.blocks(done)))


def _in_turn(
    adapters: list[Adapter], run_one: Callable[[Adapter], Run], is_named: bool, record: bool
) -> int:
    """One that fails does not hold up the others. The exit status is the worst of theirs."""
    lines, statuses, any_ran = [], [0], False
    for adapter in adapters:
        try:
            done = run_one(adapter)
        except (SetupError, NothingSelected) as error:
            is_excused = isinstance(error, NotOnThisMachine | NothingSelected) and not is_named
            lines.append(f"{adapter.name}: {'not_run' if is_excused else 'FAILED'}: {error}")
            statuses.append(0 if is_excused else 2)
            terminal.say(lines[-1])
        else:
            untested, any_ran = summary.untested(done), True
            lines.append(summary.headline(done) + (f"; not_run: {untested}" if untested else ""))
            proves_less = summary.untested(done, tools_count=is_named)
            statuses.append(0 if record else 2 if proves_less else summary.blocks(done))
        click.echo()
    click.echo("\n".join(["In all:", *(f"  {line}" for line in lines)]))
    return int(max(statuses)) if any_ran else 2


def _cases(adapter: Adapter, files: tuple[Path, ...]) -> list[Case]:
    cases: dict[tuple[str, str], Case] = {}
    for file in files:
        for owner, case in read_cases(file, "user"):
            if owner is adapter and cases.setdefault((case.call.api, case.name), case) != case:
                raise InputError(f"{file}: another file has a different case named {case.name}")
    if not cases:
        raise InputError(f"{', '.join(map(str, files))}: no case is a call of {adapter.name}")
    return list(cases.values())
