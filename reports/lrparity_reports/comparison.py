"""Compares the items that two runs share, and groups the changes by cause."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from lrparity_reports import faults, format_1
from lrparity_reports.changes import BLOCKING, Kind, Move, classify
from lrparity_reports.errors import ReportError
from lrparity_reports.overlap import Gap, Overlap, Shared
from lrparity_reports.runfile import FAILING, Evidence, Result, Run, simplest_first
from lrparity_reports.text import name, one_line

HEADINGS: dict[Kind, str] = {
    "regressed": "Regressed",
    "changed": "Changed",
    "lost": "Lost checks",
    "new": "New checks that fail",
    "fixed": "Fixed",
    "gained": "New checks that pass",
    "warning": "New warnings",
    "uncovered": "New APIs without a case",
    "shared": "Faults that both have",
}


class Pair(NamedTuple):
    """One result in both runs. At most one side is missing."""

    before: Result | None
    after: Result | None
    how: str = ""
    """Which trace changed and how, where the verdicts do not tell."""
    fault: Evidence | None = None
    """The candidate's fault in that trace."""
    former_cause: str = ""
    """What format 1 would have called the cause, had nobody described it."""
    was_unseen: bool = False
    """Whether the baseline has only faults that format 1 could not show, so that it conformed."""

    @property
    def latest(self) -> Result:
        result = self.after or self.before
        assert result
        return result


@dataclass(frozen=True)
class Change:
    """All the results that changed in one way, for one cause."""

    kind: Kind
    cause: str
    """A finding's id, or else an API's name; for a warning, its text."""
    title: str
    """The finding's title, if the cause is one."""
    pairs: list[Pair]
    """The best example first. Empty for an API without a case."""
    is_pitfall: bool = False
    accepted: str = ""
    """The reason for which it was let through."""

    @property
    def blocks(self) -> bool:
        return self.kind in BLOCKING and not self.accepted


@dataclass(frozen=True)
class Comparison:
    baseline: Run
    candidate: Run
    changes: list[Change]
    """In the order of `HEADINGS`, and then of their causes."""
    compared: int
    """How many items ran on both sides."""
    gaps: list[Gap]

    @property
    def blocks(self) -> bool:
        return any(change.blocks for change in self.changes)

    @property
    def remarks(self) -> list[str]:
        """Why the answer may prove less than it seems to."""
        remarks = []
        if self.baseline == self.candidate:
            remarks.append("Both sides are the very same run, so nothing can differ.")
        if format_1.FORMAT in (self.baseline.format, self.candidate.format):
            remarks.append(format_1.REMARK)
        return remarks


def compare(baseline: Run, candidate: Run) -> Comparison:
    """Raises `ReportError`, saying what to rerun, where the runs are not comparable."""
    try:
        overlap = Overlap(baseline, candidate)
        if reason := next(overlap.obstacles(), None):
            raise ReportError(reason)
        changes = list(_changes(overlap))
    except ReportError as error:
        raise ReportError(
            one_line(f"cannot compare {name(baseline)} with {name(candidate)}: {error}")
        ) from None
    changes.sort(key=lambda change: (list(HEADINGS).index(change.kind), change.cause))
    return Comparison(baseline, candidate, changes, overlap.compared, overlap.gaps)


def _changes(overlap: Overlap) -> Iterator[Change]:
    baseline, candidate = overlap.baseline, overlap.candidate
    failing = (r for r in candidate.results if r.verdict in FAILING)
    untrainable = {(r.api, r.case) for r in failing if r.scenario == "step"}
    groups: dict[tuple[Kind, str], list[Pair]] = defaultdict(list)
    for item in overlap.shared:
        if move := classify(*item.comparable):
            pair = _pair(item, move, untrainable)
            groups[move.kind, move.finding or pair.latest.api].append(pair)
        for warning in _new_warnings(*item.comparable):
            groups["warning", warning].append(Pair(*item.recorded))
    for api in set(candidate.uncovered) - set(baseline.uncovered):
        groups["uncovered", api] = []
    old, new = ({each.id: each for each in run.findings} for run in (baseline, candidate))
    for (kind, cause), pairs in groups.items():
        finding = (old if kind == "fixed" else new).get(cause)
        pairs.sort(key=lambda pair: simplest_first(pair.latest))
        title, is_pitfall = (finding.title, finding.kind == "pitfall") if finding else ("", False)
        yield Change(kind, cause, title, pairs, is_pitfall)


def _pair(item: Shared, move: Move, untrainable: set[tuple[str, str]]) -> Pair:
    (before, after), former = item.comparable, ""
    if after and move.finding == after.finding:
        former = format_1.cause(after, (after.api, after.case) in untrainable)
    shown = [format_1.could_show(before, fault) for fault in faults.of(before)] if before else []
    return Pair(*item.recorded, move.how, move.fault, former, bool(shown) and not any(shown))


def _new_warnings(before: Result | None, after: Result | None) -> set[str]:
    return set(after.warnings) - set(before.warnings) if before and after else set()
