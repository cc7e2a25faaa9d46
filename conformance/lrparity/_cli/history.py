from pathlib import Path

import click

from lrparity._cli import Trouble, terminal
from lrparity._suite.history import bisected, latest_of_each_minor
from lrparity._suite.survey import Survey
from lrparity._workers import environments, index
from lrparity._workers.errors import SetupError
from lrparity_adapters import registry
from lrparity_adapters.kit.adapter import Adapter
from lrparity_adapters.kit.call import InputError
from lrparity_adapters.kit.history import ordinal


@click.command()
@click.option("-f", "--framework", required=True, metavar="NAME", help=", ".join(registry.NAMES))
@click.option(
    "--last",
    type=click.IntRange(1),
    metavar="N",
    default=8,
    show_default=True,
    help="Cover this many minor releases.",
)
@click.option(
    "--release", "named", metavar="VERSION", multiple=True, help="Try this release, and no others."
)
@click.option(
    "--python", "pythons", metavar="PATH", multiple=True, help="Try the release that this one has."
)
@click.option(
    "--install",
    metavar="REQ",
    multiple=True,
    help="Install this beside each release, as an old one may need.",
)
@click.option("--again", is_flag=True, help="Also repeat what is already on record.")
@click.option(
    "--out",
    type=click.Path(dir_okay=False, path_type=Path),
    help="The file to add to. [default: the one that ships with lrparity]",
)
def history(
    framework: str,
    last: int,
    named: tuple[str, ...],
    pythons: tuple[str, ...],
    install: tuple[str, ...],
    again: bool,
    out: Path | None,
) -> None:
    """Measure which releases of a framework have which known findings.

    It installs the last patch of each minor release, runs the findings' witnesses there, and
    removes it again. Where two releases differ, it bisects those between them.
    """
    adapter = registry.load(framework)
    if adapter.name not in registry.NAMES:
        raise InputError(f"{adapter.name} is a plug-in, and only built-in adapters keep a history")
    survey = Survey(adapter, out or adapter.history_file, again, click.echo, terminal.say)
    for python in pythons:
        survey.hear(environments.users_own(adapter, python))
    distribution, pinned = adapter.environment.distribution, adapter.environment.version
    others = [release for release in named if release != pinned]
    offered = _offered(adapter, needed=bool(others) or not (named or pythons))
    for release in (each for each in others if each not in offered):
        raise InputError(f"the index has no {distribution} {release}; its newest is {offered[-1]}")
    latest = [each for each in latest_of_each_minor(offered)[-last:] if each != pinned]
    first = named if named or pythons else [pinned, *reversed(latest)]
    survey.list_between([*first, *survey.history.releases, pinned], offered)
    for release in first if named or pythons else bisected(survey.history, first, survey.broken):
        survey.install_and_hear(release, install)
    survey.save()
    click.echo(f"Wrote {survey.path}")
    if survey.broken:
        raise Trouble(
            f"these stay untried: {', '.join(sorted(survey.broken, key=ordinal))}; "
            "--install gives an old release the older companions that it may need"
        )


def _offered(adapter: Adapter, needed: bool) -> list[str]:
    try:
        return index.releases(adapter.environment.distribution, environments.base_python(adapter))
    except SetupError as error:
        if needed:
            raise
        terminal.say(f"Untried releases are not added: {error}")
        return []
