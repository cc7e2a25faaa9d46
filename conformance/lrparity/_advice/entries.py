"""Looks up the findings that `findings` is asked for, in the adapters or in run files."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from lrparity._suite.described import described
from lrparity_adapters.kit.adapter import Adapter
from lrparity_adapters.kit.call import InputError
from lrparity_adapters.kit.spelling import suggestion
from lrparity_reports import merging
from lrparity_reports.runfile import Finding


class Entry(NamedTuple):
    framework: str
    version: str
    finding: Finding

    @property
    def name(self) -> str:
        return f"{self.framework}/{self.finding.id}"


def known(
    adapters: Iterable[Adapter], version: str | None, name: str | None, api: str | None
) -> Iterator[Entry]:
    """A finding that is asked for by name is there whichever releases have it.

    One that a library has on several backends is there once.
    """
    apis, seen = set[str](), set[tuple[Path, str]]()
    for adapter in adapters:
        release = version or adapter.environment.version
        for finding in adapter.findings:
            is_there = name or adapter.history.presumed(finding.id, release) == "affected"
            is_first = (adapter.folder, finding.id) not in seen
            if is_there and is_first and (not api or is_among(api, finding.apis)):
                seen.add((adapter.folder, finding.id))
                record = described(adapter, finding)
                having = [v for v, standing in record.releases.items() if standing == "affected"]
                seen_in = release if release in having or not having else having[-1]
                yield Entry(adapter.name, seen_in, record)
        apis |= {*adapter.bindings.apis, *(api for f in adapter.findings for api in f.apis)}
        apis |= {each.api for each in adapter.optimizers} | {each.api for each in adapter.trainers}
    if api and not is_among(api, apis):
        raise InputError(f"no API is called {api!r}{suggestion(api, set(map(last_name, apis)))}")


def recorded(paths: Iterable[Path], adapter: Adapter | None) -> Iterator[Entry]:
    for run in merging.load(paths):
        if not adapter or adapter.name == run.target.framework:
            seen = (finding for finding in run.findings if finding.status != "fixed")
            yield from (Entry(run.target.framework, run.target.version, each) for each in seen)


def last_name(api: str) -> str:
    return api.partition("(")[0].strip().rpartition(".")[2]


def is_among(asked: str, apis: Iterable[str]) -> bool:
    return last_name(asked).lower() in {last_name(api).lower() for api in apis}


def the_one(name: str, entries: list[Entry]) -> Entry:
    found = {each.name: each for each in entries if each.finding.id == name.strip().lower()}
    if not found:
        ids = {each.finding.id for each in entries}
        raise InputError(f"no finding is called {name!r}{suggestion(name, ids)}")
    if len(found) > 1:
        raise InputError(f"several frameworks have that finding; write {' or '.join(found)}")
    return next(iter(found.values()))
