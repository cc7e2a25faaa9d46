"""Compares two runs result by result, and groups the changes by cause."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeAlias, get_args

from lrparity_reports.faults import novelty
from lrparity_reports.runfile import FAILING, PASSING, Result, Run, Verdict, simplest_first
from lrparity_reports.storage import ReportError
from lrparity_reports.text import one_line

Blocking: TypeAlias = Literal["regressed", "changed", "lost", "new"]
Kind: TypeAlias = Blocking | Literal["fixed", "gained", "warning", "uncovered", "shared"]
BLOCKING: tuple[Kind, ...] = get_args(Blocking)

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

_VERDICTS = ("conforms", "dialect", "diverges", "crash", "inconclusive", "unsupported", "not_run")
# A row per baseline verdict, a column per candidate verdict. The last of each is a missing result.
_TABLE: tuple[tuple[Kind | None, ...], ...] = (
    (None,      "changed", "regressed", "regressed", "lost", "lost", "lost", "lost"),
    ("changed", None,      "regressed", "regressed", "lost", "lost", "lost", "lost"),
    ("fixed",   "fixed",   "shared",    "changed",   "lost", "lost", "lost", "lost"),
    ("fixed",   "fixed",   "changed",   "shared",    "lost", "lost", "lost", "lost"),
    ("gained",  "gained",  "regressed", "regressed", None,   "lost", "lost", "lost"),
    ("gained",  "gained",  "new",       "new",       None,   None,   None,   None),
    ("gained",  "gained",  "new",       "new",       None,   None,   None,   None),
    ("gained",  "gained",  "new",       "new",       None,   None,   None,   None),
)  # fmt: skip
_KINDS = {
    (before, after): kind
    for before, row in zip((*_VERDICTS, None), _TABLE, strict=True)
    for after, kind in zip((*_VERDICTS, None), row, strict=True)
}
_CHECKED = (*PASSING, *FAILING)


class Pair(NamedTuple):
    """One result in both runs. At most one side is missing."""

    before: Result | None
    after: Result | None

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

    @property
    def blocks(self) -> bool:
        return any(change.blocks for change in self.changes)


def compare(baseline: Run, candidate: Run) -> Comparison:
    """Raises `ReportError`, saying what to rerun, where the runs are not comparable."""
    if reason := next(_obstacles(baseline, candidate), None):
        raise ReportError(
            one_line(f"cannot compare {name(baseline)} with {name(candidate)}: {reason}")
        )
    groups: dict[tuple[Kind, str], list[Pair]] = defaultdict(list)
    for pair in _pairs(baseline, candidate):
        if kind := classify(pair):
            groups[kind, _cause(kind, pair)].append(pair)
        for warning in _new_warnings(pair):
            groups["warning", warning].append(pair)
    for api in set(candidate.uncovered) - set(baseline.uncovered):
        groups["uncovered", api] = []
    old, new = ({each.id: each.title for each in run.findings} for run in (baseline, candidate))
    changes = [
        Change(
            kind,
            cause,
            (old if kind == "fixed" else new).get(cause, ""),
            sorted(pairs, key=lambda pair: simplest_first(pair.latest)),
        )
        for (kind, cause), pairs in groups.items()
    ]
    changes.sort(key=lambda change: (list(HEADINGS).index(change.kind), change.cause))
    return Comparison(baseline, candidate, changes)


def classify(pair: Pair) -> Kind | None:
    """How a result changed; None if it did not."""
    before, after = pair
    kind = _KINDS[_verdict(before), _verdict(after)]
    if before and after and after.refused and _trained(before):
        return "changed"
    if kind == "shared" and before and after and before != after:
        if novelty(before, after):
            return "changed"
        if novelty(after, before):  # Fewer of its traces fail, and the rest as they did.
            return "fixed"
    return kind


def name(run: Run) -> str:
    return one_line(f"{run.target.framework} {run.target.version}")


def _verdict(result: Result | None) -> Verdict | None:
    return result.verdict if result else None


def _trained(result: Result) -> bool:
    return result.verdict in (*PASSING, "inconclusive") and not result.refused


def _pairs(baseline: Run, candidate: Run) -> Iterator[Pair]:
    remaining = {result.id: result for result in candidate.results}
    for result in baseline.results:
        yield Pair(result, remaining.pop(result.id, None))
    for result in remaining.values():
        yield Pair(None, result)


def _cause(kind: Kind, pair: Pair) -> str:
    result = pair.before if kind == "fixed" else pair.after
    return (result.finding if result else None) or pair.latest.api


def _new_warnings(pair: Pair) -> set[str]:
    before, after = pair
    return set(after.warnings) - set(before.warnings) if before and after else set()


def _obstacles(baseline: Run, candidate: Run) -> Iterator[str]:
    if baseline.target.framework != candidate.target.framework:
        yield "they are different frameworks; give two runs of the same one"
    for side, run in ("baseline", baseline), ("candidate", candidate):
        if not run.complete:
            yield f"the {side} is a partial run; rerun it to the end"
        if not run.results:
            yield f"the {side} has no results; rerun it"
        if len({result.id for result in run.results}) < len(run.results):
            yield f"the {side} has two results with one id; rerun it"
    if baseline.shard != candidate.shard:
        yield "they are different shards; merge the shards of each first"
    if baseline.selection != candidate.selection:
        yield (
            f"the baseline ran with {_options(baseline)} and the candidate with "
            f"{_options(candidate)}; rerun one with the other's options"
        )
    if baseline.digest != candidate.digest:
        yield (
            f"their cases differ (lrparity {baseline.suite}, digest {baseline.digest}; lrparity "
            f"{candidate.suite}, digest {candidate.digest}); rerun both with the same lrparity"
        )
    if not any(map(_is_informative, _pairs(baseline, candidate))):
        first = baseline.results[0]
        yield (
            f"nothing was checked in the baseline ({first.id} is {first.verdict}: {first.detail}); "
            "mend that or widen the selection, and rerun both"
        )


def _is_informative(pair: Pair) -> bool:
    before, after = map(_verdict, pair)
    return before in _CHECKED or (before == "unsupported" and after in _CHECKED)


def _options(run: Run) -> str:
    chosen = run.selection
    options = [
        *(["--full"] if chosen.full else []),
        *(f"--mode {mode}" for mode in chosen.modes),
        *(f"--place {place}" for place in chosen.places),
        *(f"--scenario {scenario}" for scenario in chosen.scenarios),
        *([f"-k {chosen.keyword}"] if chosen.keyword else []),
        *(f"--cases {file}" for file in chosen.cases),
    ]
    return f"`{' '.join(options)}`" if options else "no options"
