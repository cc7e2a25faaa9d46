import json
from pathlib import Path

import click
import msgspec
from packaging.version import InvalidVersion, Version

from lrparity._advice.entries import is_among, known, recorded, the_one
from lrparity._advice.listing import in_full, in_lines
from lrparity_adapters import registry
from lrparity_adapters.kit.call import InputError
from lrparity_reports import findings as wording
from lrparity_reports.runfile import SEVERITIES

_MOST_LINES = 25
"""Of all the frameworks together, unless a filter is given."""


@click.command()
@click.argument("name", metavar="[ID]", required=False)
@click.option("-f", "--framework", metavar="NAME", help=registry.HELP)
@click.option("--version", metavar="V", help="The framework's release. [default: the pinned one]")
@click.option("--api", metavar="NAME", help="Keep those of this scheduler, optimizer or trainer.")
@click.option(
    "--severity",
    type=click.Choice(SEVERITIES, case_sensitive=False),
    help="Keep those that are at least so severe.",
)
@click.option("--kind", type=click.Choice(["bug", "pitfall"], case_sensitive=False))
@click.option(
    "--run",
    "paths",
    metavar="PATH",
    multiple=True,
    type=click.Path(path_type=Path),
    help="Take the findings of this run file or folder, the new ones included.",
)
@click.option("--script", is_flag=True, help="Print the script that shows the finding ID.")
@click.option("--report", is_flag=True, help="Print a report on ID to file upstream, in Markdown.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON in place of text.")
def findings(
    name: str | None,
    framework: str | None,
    version: str | None,
    api: str | None,
    severity: str | None,
    kind: str | None,
    paths: tuple[Path, ...],
    script: bool,
    report: bool,
    as_json: bool,
) -> None:
    """List the known findings, worst first, or show the one called ID in full.

    It needs no framework. For example: lrparity findings -f torch --version 2.7.1 --api StepLR
    """
    if script + report + as_json > 1 or ((script or report) and not name):
        raise InputError("give one of --script, --report and --json; the first two need an ID")
    if name and "/" in name:
        framework, name = name.split("/", 1)
    adapter = registry.load(framework) if framework else None
    if version and (paths or not adapter):
        raise InputError("--version needs -f NAME, and cannot go with --run")
    adapters = [adapter] if adapter else [] if paths else map(registry.load, registry.NAMES)
    version = version and _release(version)
    entries = list(recorded(paths, adapter) if paths else known(adapters, version, name, api))
    entries.sort(key=lambda entry: (wording.worst_first(entry.finding), entry.framework))
    if name:
        entries = [the_one(name, entries)]
    else:
        worst = SEVERITIES[: SEVERITIES.index(severity) + 1] if severity else SEVERITIES
        entries = [each for each in entries if each.finding.severity in (None, *worst)]
        entries = [each for each in entries if kind in (None, each.finding.kind)]
        entries = [
            each for each in entries if not (api and paths) or is_among(api, each.finding.apis)
        ]
    if as_json:
        listed = [{"framework": e.framework, **msgspec.structs.asdict(e.finding)} for e in entries]
        click.echo(json.dumps(listed, indent=1))
    elif name:
        click.echo(in_full(entries[0], script, report))
    else:
        most = None if adapter or api or severity or kind or paths else _MOST_LINES
        lines = in_lines(entries, None if paths else adapter, version, api, most, paths)
        click.echo("\n".join(lines))


def _release(text: str) -> str:
    try:
        return str(Version(text))
    except InvalidVersion:
        raise InputError(f"--version takes a release such as 2.7.1, not {text!r}") from None
