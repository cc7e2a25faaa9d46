"""Runs the witnesses over a framework's releases, and bisects where two of them differ."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from itertools import pairwise

from lrparity._suite.plan import plan
from lrparity._suite.trying import tried
from lrparity._suite.witnesses import Hearing
from lrparity._trials.item import Item
from lrparity._workers.environments import Interpreter
from lrparity._workers.worker import Worker
from lrparity_adapters.kit.adapter import Adapter
from lrparity_adapters.kit.finding import Finding
from lrparity_adapters.kit.history import History, Standing, ordinal
from lrparity_reports.runfile import Selection
from lrparity_reports.text import one_line

Unheard = Callable[[str], Sequence[Finding]]
"""Given a release: the findings whose witnesses are to be run in it."""


def measure(
    adapter: Adapter, interpreter: Interpreter, unheard: Unheard, say: Callable[[str], None]
) -> tuple[str, dict[str, Standing]]:
    """The release in the interpreter, and how the findings stand in it. Raises `SetupError`."""
    hearing = Hearing(adapter)
    with Worker(adapter, interpreter) as worker:
        version = worker.hello.version.partition("+")[0]
        asked = {finding.id: finding for finding in unheard(version)}
        witnesses = _witnesses(adapter, hearing, asked)
        for each in tried(witnesses, worker, adapter.findings):
            hearing.hear(each)
    standings = {id_: hearing.standing(finding) for id_, finding in asked.items()}
    for id_, standing in standings.items():
        if standing in (None, "unclear") and (detail := hearing.details.get(id_)):
            say(one_line(f"{id_} is {standing or 'untried'} in {version}: {detail}"))
    return version, {id_: standing for id_, standing in standings.items() if standing}


def _witnesses(adapter: Adapter, hearing: Hearing, ids: Iterable[str]) -> list[Item]:
    """Planning the full tier is slow, and few findings have all their witnesses there."""
    items, unheard = list[Item](), set(ids)
    for full in False, True:
        planned = _planned(adapter, full) if unheard else []
        called = [(item, finding.id) for item in planned for finding, _ in hearing.called(item)]
        items += {item.id: item for item, id_ in called if id_ in unheard}.values()
        unheard -= {id_ for _, id_ in called}
    return items


@cache
def _planned(adapter: Adapter, full: bool) -> list[Item]:
    return plan(adapter, Selection(full, places=["cpu"])).items


def latest_of_each_minor(releases: Sequence[str]) -> list[str]:
    """Before 1.0, every release counts as a minor one."""
    minors = {}
    for release in sorted(releases, key=ordinal):
        numbers = ordinal(release).release
        minors[numbers[:2] if numbers[0] else numbers] = release
    return list(minors.values())


def bisected(history: History, tried_first: Sequence[str], broken: set[str]) -> Iterator[str]:
    """Those releases, and then one between each two that differ, until none is between.

    The caller records each release in the history, or adds it to the `broken` ones.
    """
    yield from tried_first
    seen = set(tried_first)
    while release := next(_between_changes(history, seen | broken), None):
        seen.add(release)
        yield release


def _between_changes(history: History, seen: set[str]) -> Iterator[str]:
    for id_ in history.findings:
        for (early, before), (late, after) in pairwise(history.tried(id_).items()):
            span = history.releases[
                history.releases.index(early) + 1 : history.releases.index(late)
            ]
            between = [release for release in span if release not in seen]
            if between and (before == "affected") != (after == "affected"):
                yield between[len(between) // 2]
