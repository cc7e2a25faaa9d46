"""What `findings` prints: a line for each finding, or one in full."""

import shlex
import textwrap
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from lrparity._advice.entries import Entry, last_name
from lrparity_adapters import registry
from lrparity_adapters.kit.adapter import Adapter
from lrparity_reports import findings as wording
from lrparity_reports.text import one_line


def in_full(entry: Entry, script: bool, report: bool) -> str:
    if script:
        return entry.finding.script.rstrip()
    if report:
        built_in = entry.framework in registry.NAMES
        library = registry.load(entry.framework).environment.distribution if built_in else None
        return wording.report(entry.finding, library or entry.framework, entry.version).rstrip()
    more = "Add --script for a script that shows it, or --report for a report to file upstream."
    return f"{wording.in_full(entry.finding, entry.framework)}\n\n{more}"


def in_lines(
    entries: list[Entry],
    adapter: Adapter | None,
    version: str | None,
    api: str | None,
    most: int | None,
    paths: Sequence[Path],
) -> Iterator[str]:
    counts = Counter(each.finding.severity or "ungraded" for each in entries)
    tally = ", ".join(f"{count} {severity}" for severity, count in counts.items())
    number = f"{len(entries) or 'No'} finding{'s' * (len(entries) != 1)}"
    where = f" in {_titled(adapter, version)}" if adapter else ""
    about = f" about {last_name(api)}" if api else ""
    yield f"{number}{about}{where}{f': {tally}' if tally else ''}."
    if adapter:
        for remark in _doubts(adapter, version or adapter.environment.version):
            yield from textwrap.wrap(remark, wording.WIDTH, break_on_hyphens=False)
    if entries:
        yield ""
        yield from (wording.line(e.finding, "" if adapter else e.framework) for e in entries[:most])
        yield ""
        if most:
            yield f"These are the worst {most}; -f NAME lists all of one framework."
        words = [entries[0].name, *(word for path in paths for word in ("--run", str(path)))]
        yield one_line(f"To see one in full: lrparity findings {shlex.join(words)}")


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
