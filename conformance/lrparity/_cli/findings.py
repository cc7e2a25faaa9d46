import json
import textwrap
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import click
import msgspec
from packaging.version import InvalidVersion, Version

from lrparity._suite.described import described
from lrparity_adapters import registry
from lrparity_adapters.kit.adapter import Adapter
from lrparity_adapters.kit.call import InputError, suggestion
from lrparity_reports import findings as wording
from lrparity_reports import merging
from lrparity_reports.runfile import SEVERITIES, Finding

_MOST_LINES = 25
"""Of all the frameworks together, unless a filter is given."""


class _Entry(NamedTuple):
    framework: str
    version: str
    finding: Finding

    @property
    def name(self) -> str:
        return f"{self.framework}/{self.finding.id}"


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
    entries = list(_recorded(paths, adapter) if paths else _known(adapters, version, name, api))
    entries.sort(key=lambda entry: (wording.worst_first(entry.finding), entry.framework))
    if name:
        entries = [_the_one(name, entries)]
    else:
        worst = SEVERITIES[: SEVERITIES.index(severity) + 1] if severity else SEVERITIES
        entries = [each for each in entries if each.finding.severity in (None, *worst)]
        entries = [each for each in entries if kind in (None, each.finding.kind)]
        entries = [
            each for each in entries if not (api and paths) or _names(each.finding.apis, api)
        ]
    if as_json:
        listed = [{"framework": e.framework, **msgspec.structs.asdict(e.finding)} for e in entries]
        click.echo(json.dumps(listed, indent=1))
    elif name:
        click.echo(_shown(entries[0], script, report))
    else:
        most = None if adapter or api or severity or kind or paths else _MOST_LINES
        click.echo("\n".join(_listing(entries, None if paths else adapter, version, api, most)))


def _release(text: str) -> str:
    try:
        return str(Version(text))
    except InvalidVersion:
        raise InputError(f"--version takes a release such as 2.7.1, not {text!r}") from None


def _known(
    adapters: Iterable[Adapter], version: str | None, name: str | None, api: str | None
) -> Iterator[_Entry]:
    """A finding that is asked for by name is there whichever releases have it.

    One that a library has on several backends is there once.
    """
    apis, seen = set[str](), set[tuple[Path, str]]()
    for adapter in adapters:
        release = version or adapter.environment.version
        for finding in adapter.findings:
            is_there = name or adapter.history.presumed(finding.id, release) == "affected"
            is_first = (adapter.folder, finding.id) not in seen
            if is_there and is_first and (not api or _names(finding.apis, api)):
                seen.add((adapter.folder, finding.id))
                record = described(adapter, finding)
                having = [v for v, standing in record.releases.items() if standing == "affected"]
                seen_in = release if release in having or not having else having[-1]
                yield _Entry(adapter.name, seen_in, record)
        apis |= {*adapter.bindings.apis, *(api for f in adapter.findings for api in f.apis)}
        apis |= {each.api for each in adapter.optimizers} | {each.api for each in adapter.trainers}
    if api and not _names(apis, api):
        raise InputError(f"no API is called {api!r}{suggestion(api, set(map(_last, apis)))}")


def _recorded(paths: Iterable[Path], adapter: Adapter | None) -> Iterator[_Entry]:
    for run in merging.load(paths):
        if not adapter or adapter.name == run.target.framework:
            seen = (finding for finding in run.findings if finding.status != "fixed")
            yield from (_Entry(run.target.framework, run.target.version, each) for each in seen)


def _last(api: str) -> str:
    return api.partition("(")[0].strip().rpartition(".")[2]


def _names(apis: Iterable[str], asked: str) -> bool:
    return _last(asked).lower() in {_last(api).lower() for api in apis}


def _the_one(name: str, entries: list[_Entry]) -> _Entry:
    found = {each.name: each for each in entries if each.finding.id == name.strip().lower()}
    if not found:
        ids = {each.finding.id for each in entries}
        raise InputError(f"no finding is called {name!r}{suggestion(name, ids)}")
    if len(found) > 1:
        raise InputError(f"several frameworks have that finding; write {' or '.join(found)}")
    return next(iter(found.values()))


def _shown(entry: _Entry, script: bool, report: bool) -> str:
    if script:
        return entry.finding.script.rstrip()
    if report:
        built_in = entry.framework in registry.NAMES
        library = registry.load(entry.framework).environment.distribution if built_in else None
        return wording.report(entry.finding, library or entry.framework, entry.version).rstrip()
    more = "Add --script for a script that shows it, or --report for a report to file upstream."
    return f"{wording.in_full(entry.finding, entry.framework)}\n\n{more}"


def _listing(
    entries: list[_Entry],
    adapter: Adapter | None,
    version: str | None,
    api: str | None,
    most: int | None,
) -> Iterator[str]:
    counts = Counter(each.finding.severity or "ungraded" for each in entries)
    tally = ", ".join(f"{count} {severity}" for severity, count in counts.items())
    number = f"{len(entries) or 'No'} finding{'s' * (len(entries) != 1)}"
    where = f" in {_titled(adapter, version)}" if adapter else ""
    yield f"{number}{f' about {_last(api)}' if api else ''}{where}{f': {tally}' if tally else ''}."
    if adapter:
        for remark in _doubts(adapter, version or adapter.environment.version):
            yield from textwrap.wrap(remark, wording.WIDTH, break_on_hyphens=False)
    if entries:
        yield ""
        yield from (wording.line(e.finding, "" if adapter else e.framework) for e in entries[:most])
        rest = f"These are the worst {most}; -f NAME lists all of one framework. " if most else ""
        yield from ("", f"{rest}To see one in full: lrparity findings {entries[0].name}")


def _titled(adapter: Adapter, version: str | None) -> str:
    distribution = adapter.environment.distribution
    backend = f" ({adapter.name})" if adapter.name not in distribution else ""
    return f"{distribution} {version or adapter.environment.version}{backend}"


def _doubts(adapter: Adapter, version: str) -> Iterator[str]:
    history, ids = adapter.history, [finding.id for finding in adapter.findings]
    if history.findings and not any(history.measured(id_, version) for id_ in ids):
        yield (
            "This release is untried, so these are the findings of the nearest ones that were "
            f"tried. `lrparity run -f {adapter.name} --install "
            f"{adapter.environment.distribution}=={version}` tries it."
        )
    if unclear := [id_ for id_ in ids if history.presumed(id_, version) == "unclear"]:
        yield f"It may also have these, whose witnesses cannot tell: {', '.join(unclear)}."
