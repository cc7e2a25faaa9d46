"""Follows each finding through the releases of its framework."""

import re
import textwrap
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from msgspec.structs import replace

from lrparity_reports import faults, format_1
from lrparity_reports.findings import worst_first
from lrparity_reports.runfile import FAILING, PASSING, Number, Presence, Result, simplest_first
from lrparity_reports.site.links import slug
from lrparity_reports.site.releases import Framework, Release
from lrparity_reports.versions import ordinal

SECTIONS = {
    "ungraded": (
        "Not graded",
        "Nobody has described or graded these yet, so they may be anything.",
    ),
    "high": ("High severity", "In ordinary use, the training goes on with wrong values."),
    "medium": (
        "Medium severity",
        "Wrong values in a particular set-up, or an error or a false report in ordinary use.",
    ),
    "low": (
        "Low severity",
        "Anything at odd arguments, or an error or a false report in a particular set-up.",
    ),
    "gone": ("No longer seen", "The newest run of their framework does not have them."),
}
"""Those of the list, in their order."""

PRESENCES: dict[Presence, tuple[str, str]] = {
    "affected": ("✗", "affected"),
    "free": ("✓", "not affected"),
    "absent": ("\N{EN DASH}", "lacks the feature"),
    "unclear": ("?", "fails in another way"),
    "untried": ("·", "untried"),
}
"""The sign and the meaning of each."""

_SETTLED = ("affected", "free", "absent")
_LONGEST_TITLE = 140
"""That of a new finding quotes its exception."""


class Event(NamedTuple):
    what: str
    """Appeared, fixed, or removed with its feature."""
    version: str
    since: str
    """The last release before it that is known to differ, if others lie between the two."""


class Story:
    """One finding, as the newest release that shows it has it."""

    def __init__(self, id_: str, framework: Framework) -> None:
        self.framework = framework
        listing = [release for release in framework.releases if id_ in release.findings]
        self.release = ([each for each in listing if each.failures[id_]] or listing)[-1]
        self._listed = [release.findings[id_] for release in listing]
        graded = [each for each in self._listed if each.severity]
        self.finding = graded[-1] if graded else self.release.findings[id_]
        self.title = textwrap.shorten(self.finding.title, _LONGEST_TITLE, placeholder="…")
        self.failures = sorted(self.release.failures[id_], key=self._best_first)
        self.is_pitfall = self.finding.kind == "pitfall"
        self.schedules = {result.schedule for result in self.failures}
        self.optimizers = {result.api for result in self.failures if result.crossing}
        self.trainers = {result.api for result in self.failures if result.regimen}
        self.page = f"findings/{framework.slug}/{slug(id_)}.html"
        self.script = f"findings/{framework.slug}/{slug(id_)}.py"
        self.strip = {v: self._in(v, run) for v, run in framework.versions.items()}
        """How it stands in each version."""
        self.record = replace(self.finding, releases=self.strip)
        """With what these runs add to its history."""

    def _best_first(self, result: Result) -> tuple[bool, int, object]:
        named = self.finding.results
        place = named.index(result.id) if result.id in named else len(named)
        return not self.is_scripted(result), place, simplest_first(result)

    def is_scripted(self, result: Result) -> bool:
        """Whether the result has the very numbers that the script prints."""
        if self.finding.status == "new":
            return [result.id] == self.finding.results[:1]
        fault, lines = result.evidence, self.finding.prints.splitlines()
        if fault is None or fault.observed is None or len(lines) != 2:
            return False
        steps = set(re.findall(r"\b(?:step|epoch) (\d+)", self.finding.prints))
        values = (fault.observed, "observed"), (fault.expected, "expected")
        return steps <= {str(fault.step)} and all(_says(lines, *each) for each in values)

    @cached_property
    def is_current(self) -> bool:
        """Whether the newest run has it or, if that did not try, the last release that did."""
        upto = list(self.strip).index(self.framework.newest.version) + 1
        tried = [each for each in list(self.strip.values())[:upto] if each != "untried"]
        return bool(self.failures) and tried[-1:] in ([], ["affected"])

    @property
    def section(self) -> str:
        return (self.finding.severity or "ungraded") if self.is_current else "gone"

    def _in(self, version: str, release: Release | None) -> Presence:
        """What a run shows outweighs the history that came with it."""
        when = ordinal(release.target.version if release else version)
        histories = (each.releases.items() for each in reversed(self._listed))
        told = (s for each in histories for v, s in each if s != "untried" and ordinal(v) == when)
        seen = self._seen(release) if release else "untried"
        if seen in _SETTLED:
            return seen
        listed = release and release.findings.get(self.finding.id)
        return "unclear" if listed and listed.status == "stale" else next(told, seen)

    def _seen(self, release: Release) -> Presence:
        """Freedom takes proof: checks that show it elsewhere pass here, and none fails alike."""
        if release.failures[self.finding.id]:
            return "affected"
        listed = release.findings.get(self.finding.id)
        if listed and listed.status == "fixed":
            return "free"
        tried = (r for r in self.failures if r.id in release.results and self._shows(r, release))
        pairs = [(result, release.results[result.id]) for result in tried]
        verdicts = {here.verdict for _, here in pairs}
        alike = any(_symptom(there) in _symptoms(here, there) for there, here in pairs)
        if verdicts.intersection(PASSING) and not alike:
            return "free"
        return "unclear" if alike or verdicts.intersection(FAILING) else "untried"

    def _shows(self, failure: Result, release: Release) -> bool:
        """Whether the lrparity that made the release's run would have seen this failure."""
        if release.run.format != format_1.FORMAT or self.release.run.format == format_1.FORMAT:
            return True
        return failure.evidence is None or format_1.could_show(failure, failure.evidence)

    @cached_property
    def events(self) -> list[Event]:
        versions = list(self.strip)
        settled = [each for each in self.strip.items() if each[1] in _SETTLED]
        return [
            Event(
                {"affected": "appeared", "free": "fixed"}.get(now, "removed"),
                version,
                last if versions[versions.index(version) - 1] != last else "",
            )
            for (last, before), (version, now) in pairwise(settled)
            if (now == "affected") != (before == "affected")
        ]

    @property
    def suspects(self) -> list[int]:
        """The places in the strip that have it, or are unsettled and next to one that has."""
        standings = list(self.strip.values())

        def nearest(some: list[Presence]) -> Presence | None:
            return next((each for each in some if each in _SETTLED), None)

        around = (
            {nearest(standings[i:]), nearest(standings[i::-1])} for i in range(len(standings))
        )
        return [i for i, each in enumerate(around) if "affected" in each or each == {None}]


def _says(lines: list[str], value: Number | None, word: str) -> bool:
    """Whether the line that starts with the word has this value."""
    line = " ".join(each for each in lines if each.startswith(word))
    numbers = map(
        float, re.findall(r"-?\d+\.\d+(?:e[-+]?\d+)?|-?\de[-+]?\d+|\bnan\b|\binf\b", line)
    )
    return value is None or any(f"{each:.5g}" == f"{float(value):.5g}" for each in numbers)


def _symptom(result: Result) -> str:
    return result.evidence.symptom if result.evidence else ""


def _symptoms(result: Result, failure: Result) -> set[str]:
    """That of the result, and that of its fault in the failure's trace, which may be a pitfall."""
    trace = failure.evidence and faults.trace(failure.evidence)
    return {_symptom(result), *(f.symptom for f in faults.of(result) if faults.trace(f) == trace)}


def stories_of(frameworks: list[Framework]) -> list[Story]:
    """The current ones first, worst first, and of equals that of the more widely used framework."""
    stories = [
        Story(id_, framework)
        for framework in frameworks
        for id_ in sorted({id_ for release in framework.releases for id_ in release.findings})
    ]
    return sorted(stories, key=lambda each: (not each.is_current, worst_first(each.finding)[:4]))
