"""Which ways of resuming, reusing or reading a scheduler are safe."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from lrparity_reports import faults
from lrparity_reports.runfile import CHECKED, LOADING, REBUILDING, Result
from lrparity_reports.site.links import last_name
from lrparity_reports.site.releases import Release
from lrparity_reports.site.standing import PLAIN, WRITTEN

STATES = {
    "safe": ("conforms", "Safe"),
    "mostly": ("caveats", "Mostly safe"),
    "pitfall": ("pitfall", "Pitfall"),
    "bug": ("wrong", "Bug"),
}
"""The style and the label of each, best first."""
_ALWAYS_TRIED = (LOADING, REBUILDING)
_FEW = 0.25
"""The share of the calls that may go wrong in a way that is mostly safe."""


@dataclass
class Way:
    label: str
    words: str
    """In the framework's own terms, if the run has them."""
    tried: set[tuple[str, str]] = field(default_factory=set)
    """The ordinary calls, if they are known. Most ways suit only some of the calls."""
    wrong: set[tuple[str, str]] = field(default_factory=set)
    """The ordinary calls that go wrong in it."""
    has_bug: bool = False
    is_mostly_safe: bool = False
    hits: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    """The APIs of those calls, by finding."""
    rarer: set[str] = field(default_factory=set)
    """The findings that only other calls or modes show."""

    @property
    def state(self) -> str:
        if not self.wrong:
            return "safe"
        if self.is_mostly_safe:
            return "mostly"
        return "bug" if self.has_bug else "pitfall"


def ways_of(release: Release, some: Sequence[Result] | None = None) -> dict[str, list[Way]]:
    """By occasion, safest first. What goes wrong in plain training is not held against a way.

    A run lists its ways as a whole, so with only some of its results, most may have gone untried.
    """
    results = [r for r in some or release.run.results if r.verdict in CHECKED and not r.refused]
    ordinary = _ordinary(results, release)
    plain = release.checks[PLAIN].ways if PLAIN in release.checks else []
    occasions: dict[str, list[Way]] = defaultdict(list)
    ways: dict[str, Way] = {}
    for check in release.run.checks:
        calls = {(r.api, r.case) for r in ordinary.values() if r.scenario == check.name}
        for label in (each for each in check.ways if calls and each and each not in plain):
            if label not in ways:
                ways[label] = Way(label, release.target.ways.get(label, ""))
                occasions[check.occasion].append(ways[label])
            ways[label].tried |= calls if label in _ALWAYS_TRIED else set()
    blamed = [(r, f, f.finding or r.finding or "") for r in results for f in faults.of(r)]
    anyway = {(r.api, r.case, finding) for r, _, finding in blamed if r.scenario == PLAIN}
    for result, fault, finding in blamed:
        way = ways.get(fault.trace)
        if way is None or (result.api, result.case, finding) in anyway:
            continue
        if result.id in ordinary:
            way.wrong.add((result.api, result.case))
            way.hits[finding].add(last_name(result.api))
            way.has_bug |= fault not in result.pitfalls
        else:
            way.rarer.add(finding)
    few = [way.wrong for way in ways.values() if len(way.wrong) <= _FEW * len(way.tried)]
    for way in ways.values():
        way.is_mostly_safe = any(way.wrong <= each for each in few)
    listed = {
        occasion: [way for way in each if not some or way.tried or way.wrong]
        for occasion, each in occasions.items()
    }
    return {occasion: sorted(each, key=_safest_first) for occasion, each in listed.items() if each}


def _ordinary(results: Sequence[Result], release: Release) -> dict[str, Result]:
    """By id: the calls as people write them, in the first mode in which each check ran them."""
    first: dict[tuple[str, str, str], str] = {}
    written = [result for result in results if result.origin in WRITTEN]
    for mode in release.modes:
        for result in (each for each in written if each.mode == mode):
            first.setdefault((result.api, result.case, result.scenario), mode)
    return {r.id: r for r in written if first.get((r.api, r.case, r.scenario)) == r.mode}


def _safest_first(way: Way) -> tuple[bool, bool, int]:
    """The two that people know lead, whatever their state."""
    return way.label != LOADING, way.label != REBUILDING, list(STATES).index(way.state)
