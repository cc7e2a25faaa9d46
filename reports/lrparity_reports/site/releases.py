"""Sorts runs into frameworks and their releases."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from packaging.version import Version

from lrparity_reports import extent, pitfalls
from lrparity_reports.comparison import Comparison, compare
from lrparity_reports.errors import ReportError
from lrparity_reports.runfile import FAILING, Result, Run
from lrparity_reports.site.links import slug
from lrparity_reports.versions import ordinal


class Release:
    """One run, indexed: a column of the matrix."""

    def __init__(self, run: Run, number: int) -> None:
        """`number` counts the runs of its version, from the one that speaks for it."""
        self.run, self.target = run, run.target
        self.limits = extent.limits(run)
        """Why this run shows less than a whole one."""
        self.is_narrowed_rerun = number > 1 and bool(self.limits)
        other = f"{'narrowed' if self.limits else 'earlier'} run{f' {number - 1}' * (number > 2)}"
        self.version = run.target.version + f" ({other})" * (number > 1)
        self.name = f"{run.target.title} {self.version}"
        self.framework = slug(run.target.framework)
        self.slug = slug(run.target.version) + (f"__{number}" if number > 1 else "")
        self.results = {result.id: result for result in run.results}
        self.findings = {finding.id: finding for finding in run.findings}
        self.dialects = {dialect.name: dialect for dialect in run.dialects}
        self.checks = {check.name: check for check in run.checks}
        self.schedules = {schedule.name: schedule for schedule in run.catalogue}
        self.modes = [mode.name for mode in run.target.modes]
        """The default one first."""
        self.places = sorted({*run.target.devices, *(result.place for result in run.results)})
        self.crossings = [result for result in run.results if result.crossing]
        self.fits = [result for result in run.results if result.regimen]
        self.in_matrix = bool(run.catalogue) or not run.trainers
        """False for a trainer that has no schedules of its own."""
        self.rows: dict[str, list[Result]] = defaultdict(list)
        self.failures: dict[str | None, list[Result]] = defaultdict(list)
        """By finding. Those of a pitfall have its trace for their evidence."""
        for result in run.results:
            if not (result.crossing or result.regimen):
                self.rows[result.schedule].append(result)
            if result.verdict in FAILING:
                self.failures[result.finding].append(result)
            for hit in pitfalls.hits(result):
                self.failures[hit.finding].append(hit)

    @property
    def page(self) -> str:
        return f"frameworks/{self.framework}/{self.slug}.html"


@dataclass(frozen=True)
class Framework:
    releases: list[Release]
    """Oldest first. Of the runs of one version, the widest is the last."""

    @property
    def newest(self) -> Release:
        return self.releases[-1]

    @property
    def title(self) -> str:
        return self.newest.target.title

    @property
    def slug(self) -> str:
        return self.newest.framework

    @property
    def page(self) -> str:
        return f"frameworks/{self.slug}.html"

    @cached_property
    def versions(self) -> dict[str, Release | None]:
        """Those of its runs and of its findings' histories, oldest first, each with its run."""
        runs = [each for each in self.releases if not each.is_narrowed_rerun]
        stops: list[tuple[Version, str, Release | None]]
        stops = [(ordinal(each.target.version), each.version, each) for each in runs]
        findings = (finding for each in self.releases for finding in each.run.findings)
        for version in dict.fromkeys(v for finding in findings for v in finding.releases):
            if all(ordinal(version) != stop[0] for stop in stops):
                stops.append((ordinal(version), version, None))
        return {version: run for _, version, run in sorted(stops, key=lambda stop: stop[0])}

    @property
    def upgrades(self) -> list[tuple[Release, Release, Comparison | str]]:
        """The gate's comparison of each release with the next, or its reason for making none."""
        runs = filter(None, self.versions.values())
        return [(old, new, _compared(old, new)) for old, new in pairwise(runs)]


def _compared(old: Release, new: Release) -> Comparison | str:
    try:
        return compare(old.run, new.run)
    except ReportError as error:
        return str(error)


def frameworks_of(runs: Iterable[Run]) -> list[Framework]:
    """Those that most people use first, and the rest by the alphabet."""
    releases: dict[str, list[Release]] = defaultdict(list)
    seen = Counter[tuple[str, str]]()
    for run in sorted(runs, key=_standing, reverse=True):
        siblings = releases[run.target.framework]
        if all(run != each.run for each in siblings):
            seen[key := (run.target.framework, run.target.version)] += 1
            siblings.insert(0, Release(run, seen[key]))
    if not releases:
        raise ReportError("there is no run to report")
    return sorted(map(Framework, releases.values()), key=_use)


def _standing(run: Run) -> tuple[Version, bool, int, str]:
    is_whole = not extent.limits(run)
    return ordinal(run.target.version), is_whole, 0 if is_whole else len(run.results), run.date


def _use(framework: Framework) -> tuple[bool, int, str]:
    rank = max(release.target.rank for release in framework.releases)
    return not rank, rank, framework.title.casefold()
