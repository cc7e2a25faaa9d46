"""The words that all the gate's outputs share. Every line is printable, and is one line."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from lrparity_reports import text
from lrparity_reports.changes import BLOCKING
from lrparity_reports.comparison import HEADINGS, Change, Comparison
from lrparity_reports.overlap import REASONS, Gap
from lrparity_reports.runfile import Evidence, Result, Run
from lrparity_reports.text import name, one_line

GAPS = "Not compared"
_WIDEST = 600


class Section(NamedTuple):
    heading: str
    blocks: bool
    changes: list[Change]


def conclusion(comparisons: list[Comparison]) -> str:
    counts = Counter[str]()
    for change in (change for each in comparisons for change in each.changes):
        counts["accepted" if change.accepted else change.kind] += len(change.pairs)
    kinds = (*BLOCKING, "accepted", "fixed")
    tally = "".join(f", {counts[kind]:,} {kind}" for kind in kinds if counts[kind])
    total = sum(each.compared for each in comparisons)
    answer = "BLOCKED" if any(each.blocks for each in comparisons) else "PASSED"
    return f"{answer}: {text.counted(total, 'result')}{tally}{_left_out(comparisons)}"


def _left_out(comparisons: list[Comparison]) -> str:
    counts = Counter[str]()
    for gap in (gap for each in comparisons for gap in each.gaps):
        counts[gap.reason] += len(gap.ids)
    parts = [f"{counts[reason]:,} {words}" for reason, words in REASONS.items() if counts[reason]]
    return f"; {', '.join(parts)}" if parts else ""


def gap_name(gap: Gap) -> str:
    return _line(f"{REASONS[gap.reason]}: {gap.what}")


def gap_listing(gap: Gap) -> list[str]:
    return [f"{gap_name(gap)} [{len(gap.ids):,}]", f"    {_line(gap.example)}"]


def title(comparison: Comparison) -> str:
    return one_line(f"{name(comparison.baseline)} -> {comparison.candidate.target.version}")


def differences(comparison: Comparison) -> list[str]:
    """All that differs in the two set-ups, since any of it may be the cause of a change."""
    old, new = _setup(comparison.baseline), _setup(comparison.candidate)
    return [
        one_line(f"{what}: {old.get(what, 'none')} -> {new.get(what, 'none')}")
        for what in {**old, **new}
        if old.get(what) != new.get(what)
    ]


def sections(comparison: Comparison) -> list[Section]:
    """What blocks comes first."""
    found: dict[str, Section] = {}
    for change in sorted(comparison.changes, key=lambda each: not each.blocks):
        heading = "Accepted" if change.accepted else HEADINGS[change.kind]
        if change.kind == "shared" and change.is_pitfall:
            heading = "Pitfalls that both have"
        found.setdefault(heading, Section(heading, change.blocks, [])).changes.append(change)
    return list(found.values())


def headline(change: Change) -> str:
    described = f": {change.title}" if change.title else ""
    count = f" [{len(change.pairs):,}]" if change.pairs else ""
    return f"{_line(change.cause + ' (a pitfall)' * change.is_pitfall + described)}{count}"


def example(change: Change) -> list[str]:
    return [_line(line) for line in _example(change) if line]


def listing(change: Change) -> list[str]:
    """The headline, and under it the example unless the change is old news."""
    lines = [] if change.kind in ("shared", "gained") else example(change)
    return [headline(change), *(f"    {line}" for line in lines)]


def _example(change: Change) -> Iterator[str]:
    if not change.pairs:
        return
    pair, result = change.pairs[0], change.pairs[0].latest
    if change.accepted:
        yield f"{change.kind}, and accepted: {change.accepted}"
    yield result.id
    if change.kind == "warning":
        return
    yield text.call(result)
    yield f"was {_outcome(pair.before)}"
    yield f"now {_outcome(pair.after)}"
    if pair.how:
        yield pair.how + ("" if pair.fault is result.evidence else _values(pair.fault, result))


def _outcome(result: Result | None) -> str:
    if result is None:
        return "missing"
    outcome = f"{result.verdict}: {result.detail}" if result.detail else result.verdict
    return outcome + _values(result.evidence, result)


def _values(fault: Evidence | None, result: Result) -> str:
    if fault is None or fault.observed is None:
        return ""
    return f"; at step {fault.step} {text.values(fault, result)}"


def _setup(run: Run) -> dict[str, str]:
    target = run.target
    return {
        **target.packages,
        **{wheel: f"SHA-256 {digest[:12]}" for wheel, digest in target.wheels.items()},
        "Python": target.python,
        "platform": target.platform,
        **target.devices,
        "lrparity": run.suite,
    }


def _line(words: str) -> str:
    line = one_line(words)
    return line if len(line) <= _WIDEST else f"{line[:_WIDEST]}..."
