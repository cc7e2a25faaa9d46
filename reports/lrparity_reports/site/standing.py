"""What some results come to for somebody who uses their calls in the ordinary way."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from lrparity_reports.findings import worst_first
from lrparity_reports.runfile import CHECKED, FAILING, PASSING, Finding, Result
from lrparity_reports.site.releases import Release

STATES = {
    "conforms": ("Conforms", "as documented, in ordinary use"),
    "dialect": ("Dialect", "by its own convention"),
    "caveats": ("Caveats", "trains right; wrong where stated"),
    "wrong": ("Wrong", "in ordinary training"),
    "inconclusive": ("Inconclusive", "precision too coarse"),
    "unsupported": ("Unsupported", "no built-in call"),
    "not_run": ("Not run", "no evidence"),
}
"""Each state of a cell, with its label and its meaning."""
PLAIN = "step"
"""The scenario that only trains."""
WRITTEN = ("catalogue", "example")
"""The origins of the calls that are written as people write them. The rest seek out faults."""


@dataclass(frozen=True)
class Standing:
    state: str
    passed: int = 0
    checks: int = 0
    """Leaves out what is unsupported, and what needs a device that the run did not have."""
    where: tuple[str, ...] = ()
    """The triggers of the bugs that decide its state."""
    dialects: tuple[str, ...] = ()
    pitfalls: tuple[str, ...] = ()
    """The triggers of the pitfalls of ordinary use, which decide nothing."""
    rare: int = 0
    """How many other bugs there are, which take a particular set-up or odd arguments."""

    @property
    def label(self) -> str:
        return STATES[self.state][0]

    @property
    def tally(self) -> str:
        return f"{self.passed}/{self.checks}" if self.checks else ""

    @property
    def asides(self) -> str:
        counts = (len(self.pitfalls), "pitfall"), (self.rare, "rare bug")
        return ", ".join(f"{n} {noun}{'s' * (n > 1)}" for n, noun in counts if n)


def standing(
    results: Sequence[Result], release: Release, telling: Sequence[Result] = ()
) -> Standing:
    """`telling` are the results whose dialects are named; by default, all."""
    verdicts = {result.verdict for result in results}
    dialects = sorted({name for result in telling or results for name in result.dialects})
    bugs, pitfalls = _by_finding(results, release)
    deciding = {id_: each for id_, each in bugs.items() if _decides(id_, each, results, release)}
    if any(_spoils_training(id_, each, release) for id_, each in deciding.items()):
        state = "wrong"
    elif deciding:
        state = "caveats"
    elif verdicts.intersection(PASSING):
        state = "dialect" if dialects else "conforms"
    else:
        state = next((v for v in ("inconclusive", "not_run", "unsupported") if v in verdicts), "")
    first = sorted(deciding, key=lambda id_: not _spoils_training(id_, deciding[id_], release))
    return Standing(
        state or "not_run",
        *counts(results, release),
        _distinct(_trigger(id_, deciding[id_], release) for id_ in first),
        tuple(dialects),
        _distinct(each.trigger for each in pitfalls if each.rarity == "ordinary"),
        len(bugs) - len(deciding),
    )


def counts(results: Sequence[Result], release: Release) -> tuple[int, int]:
    """How many checks passed, and how many were due."""
    due = [r for r in results if r.verdict != "unsupported" and r.place in release.target.devices]
    return sum(result.verdict in PASSING for result in due), len(due)


def _by_finding(
    results: Sequence[Result], release: Release
) -> tuple[dict[str, list[Result]], list[Finding]]:
    """The failures of each bug, and the pitfalls, worst first."""
    bugs: dict[str, list[Result]] = defaultdict(list)
    for result in (each for each in results if each.verdict in FAILING):
        others = (fault.finding for fault in result.other_faults)
        for id_ in dict.fromkeys(
            [result.finding or "", *(x for x in others if x in release.findings)]
        ):
            bugs[id_].append(result)
    hit = {fault.finding for result in results for fault in result.pitfalls}
    ranked = sorted(
        (release.findings[id_] for id_ in (*bugs, *hit) if id_ in release.findings), key=worst_first
    )
    ordered = {each.id: bugs[each.id] for each in ranked if each.id in bugs}
    return ordered | bugs, [each for each in ranked if each.id in hit]


def _is_graded(id_: str, release: Release) -> bool:
    """A finding without a trigger has at most the grade that its witnesses suggest."""
    finding = release.findings.get(id_)
    return bool(finding and finding.rarity and finding.trigger)


def _decides(id_: str, failures: list[Result], results: Sequence[Result], release: Release) -> bool:
    """A bug that nobody has graded may be anything. No grade excuses a cell where nothing works."""
    if not _is_graded(id_, release) or not any(each.verdict in PASSING for each in results):
        return True
    if release.findings[id_].rarity == "ordinary":
        # It may be ordinary for one API, and reach another only by odd arguments or by nesting.
        everywhere = (*failures, *release.failures[id_])
        first_witness = f"{id_}.1"
        apis = {
            r.api for r in everywhere if r.origin in (*WRITTEN, "user") or r.case == first_witness
        }
        return any(each.api in apis and each.origin != "composition" for each in failures)
    return any(_is_the_offered_use(each, results, release) for each in failures)


def _is_the_offered_use(failure: Result, results: Sequence[Result], release: Release) -> bool:
    """Whether the call that people copy from the site trains wrongly, in the first mode shown."""
    if failure.origin != "catalogue" or not _is_in_training(failure):
        return False
    tried = {result.mode for result in results if result.verdict in CHECKED}
    first = next((mode for mode in release.modes if mode in tried), "")
    return failure.mode == first


def _spoils_training(id_: str, failures: list[Result], release: Release) -> bool:
    is_graded = _is_graded(id_, release)
    return any(_is_in_training(r) and (is_graded or r.origin in WRITTEN) for r in failures)


def _is_in_training(failure: Result) -> bool:
    """A step for which no rate is promised is no part of it."""
    fault = failure.evidence
    is_unpromised = fault and fault.step is not None and fault.expected is None
    return failure.scenario == PLAIN and not is_unpromised


def _trigger(id_: str, failures: list[Result], release: Release) -> str:
    """That of the finding. Without one, it says no more than in which check the fault shows."""
    finding = release.findings.get(id_)
    if finding and finding.trigger:
        return finding.trigger
    scenarios = {failure.scenario for failure in failures}
    check = next((each for each in release.run.checks if each.name in scenarios), None)
    occasion = f" {check.occasion}" if check and check.name != PLAIN else ""
    return f"{'a new' if finding and finding.status == 'new' else 'an ungraded'} fault{occasion}"


def _distinct(texts: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(texts))
