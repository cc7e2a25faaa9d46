"""What a run comes to, for the terminal."""

import textwrap
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import product

from lrparity_reports import pitfalls, text
from lrparity_reports.findings import WIDTH, line, worst_first
from lrparity_reports.runfile import VERDICTS, Finding, Result, Run, simplest_first
from lrparity_reports.text import one_line

_MOST_LINES = 15
"""How many known findings get a line of their own."""


def blocks(run: Run) -> bool:
    return any(finding.status in ("new", "stale") for finding in run.findings)


def has_pitfalls(run: Run) -> bool:
    return any(result.pitfalls for result in run.results)


def untested(run: Run, tools_count: bool = True) -> str | None:
    """Why the run proves less than it should: something did not run on a device that is here."""
    left_out = {(each.api, scenario) for each in run.trainers for scenario in each.left_out}
    due = (r for r in run.results if (r.api, r.scenario) not in left_out)
    due = (r for r in due if tools_count or not r.unavailable)
    missed = [r for r in due if r.verdict == "not_run" and r.place in run.target.devices]
    if missed:
        return one_line(f"{len(missed)} could not run, such as {missed[0].id}: {missed[0].detail}")
    tested = (
        r.verdict != "not_run" and (r.verdict != "unsupported" or r.scenario == "reject")
        for r in run.results
    )
    if run.results and not any(tested):
        return one_line(f"nothing was tested: {run.results[0].detail}")
    if run.selection.cases and (idle := next(_untrained(run), None)):
        return one_line(f"the case {idle.case} does not train in this release: {idle.detail}")
    return None


def _untrained(run: Run) -> Iterator[Result]:
    """The results of the cases that the framework refuses or lacks, in every mode."""
    ran = [r for r in run.results if r.verdict != "not_run" and r.scenario != "reject"]
    trained = {(r.api, r.case) for r in ran if r.verdict != "unsupported" and not r.refused}
    return (result for result in ran if (result.api, result.case) not in trained)


def headline(run: Run) -> str:
    counts = Counter(finding.status for finding in run.findings)
    new, stale = counts["new"], counts["stale"]
    news = f"{new} NEW finding{'s' * (new > 1)}" if new else "no new finding"
    return f"{text.name(run)}: {news}{f', {stale} stale' * bool(stale)}, {counts['known']} known"


def describe(run: Run) -> str:
    """The answer and the counts, what is new in full, and then what is known, worst first."""
    by_status: dict[str, list[Finding]] = defaultdict(list)
    for finding in sorted(run.findings, key=worst_first):
        by_status[finding.status].append(finding)
    new, stale, known, fixed = (by_status[each] for each in ("new", "stale", "known", "fixed"))
    lines = [
        headline(run),
        f"{len(run.results):,} results in {run.timing.total_s:.0f} s: {_tally(run.results)}",
    ]
    if run.uncovered:
        lines.append(one_line(f"APIs without a case: {', '.join(run.uncovered)}"))
    sections = {
        f"NEW findings ({len(new)})": _with_examples(run, new),
        f"Findings whose witnesses no longer fail as recorded ({len(stale)})": (
            _with_examples(run, stale)
        ),
        f"Known findings, worst first ({len(known)})": [
            *map(line, known[:_MOST_LINES]),
            *_named("Also:", known[_MOST_LINES:]),
        ],
        f"Fixed in this release or an earlier one ({len(fixed)})": _named("", fixed),
    }
    for heading, body in sections.items():
        lines += ["", heading, *body] if body else []
    return "\n".join(lines)


def _named(start: str, findings: list[Finding]) -> list[str]:
    names = one_line(f"{start} {', '.join(finding.id for finding in findings)}")
    return textwrap.wrap(names, WIDTH, break_on_hyphens=False) if findings else []


def _with_examples(run: Run, findings: list[Finding]) -> list[str]:
    shown = [*run.results, *(hit for result in run.results for hit in pitfalls.hits(result))]
    examples = {(result.id, result.finding): result for result in shown}
    explained = Counter(result.finding for result in shown)
    by_id, lines = {result.id: result for result in run.results}, []
    for finding in findings:
        lines.append(one_line(f"{finding.id}: {finding.title} [{explained[finding.id]}]"))
        for id_ in finding.results[:1]:
            lines += [
                f"    {each}" for each in example(examples.get((id_, finding.id), by_id[id_]))
            ]
    return lines


def itemize(run: Run) -> str:
    """Each result of a small run, and then each pitfall once."""
    findings = {finding.id: finding for finding in run.findings}
    lines = [f"{text.name(run)}: {one_line(run.results[0].call)}"] if run.results else []
    for result in run.results:
        if result.place in run.target.devices and not result.regimen:
            where = f"{result.scenario}/{result.mode}/{result.place}"
            detail = f": {result.detail}" if result.detail else ""
            lines.append(one_line(f"{where} {result.verdict}{detail}"))
            notes = [*_values(result), *_known(findings.get(result.finding or ""))]
            lines += [f"    {note}" for note in notes]
    return "\n".join([*lines, *_situations(run, findings), *_pitfalls(run, findings)])


def _situations(run: Run, findings: dict[str, Finding]) -> Iterator[str]:
    """A trainer has many regimens, so each situation gets a tally, and each cause one example."""
    fitted = sorted((each for each in run.results if each.regimen), key=simplest_first)
    for check, trainer in product(run.checks, run.trainers):
        if results := [r for r in fitted if (r.scenario, r.api) == (check.name, trainer.api)]:
            reasons = sorted({f" ({r.detail})" for r in results if r.detail and not r.evidence})
            yield one_line(f"{check.name} under {trainer.api}: {_tally(results)}{''.join(reasons)}")
            for id_, result in {r.finding: r for r in results[::-1] if r.evidence}.items():
                notes = [*_fitted(result), *_known(findings.get(id_ or ""))]
                yield from (f"    {note}" for note in notes)


def _fitted(result: Result) -> list[str]:
    return [one_line(f"{result.regimen}:"), one_line(result.detail), *_values(result)]


def _tally(results: list[Result]) -> str:
    counts = Counter(result.verdict for result in results)
    return ", ".join(f"{counts[verdict]:,} {verdict}" for verdict in VERDICTS if counts[verdict])


def _pitfalls(run: Run, findings: dict[str, Finding]) -> Iterator[str]:
    best: dict[str, Result] = {}
    for result in sorted(run.results, key=simplest_first):
        for hit in pitfalls.hits(result):
            best.setdefault(hit.finding or "", hit)
    for id_, hit in sorted(best.items()):
        yield one_line(f"pitfall {id_}: {findings[id_].title}" if id_ in findings else "pitfall")
        yield from (f"    {line}" for line in (_fitted(hit) if hit.regimen else example(hit)[1:]))


def example(result: Result) -> list[str]:
    """A failing result in a few lines: the call, the diagnosis and the values."""
    where = f"{result.scenario}, {result.mode}, {result.place}"
    return [
        one_line(text.call(result)),
        one_line(f"{where}: {result.detail}"),
        *_values(result),
    ]


def _values(result: Result) -> Iterator[str]:
    fault, unit = result.evidence, "batch" if result.regimen else "step"
    if fault and fault.step is not None:
        yield one_line(f"first bad {unit} {fault.step}: {text.values(fault, result)}")


def _known(finding: Finding | None) -> Iterator[str]:
    if finding and finding.status != "new":
        yield one_line(f"known as {finding.id}{_graded(finding)}: {finding.title}")


def _graded(finding: Finding) -> str:
    return f" ({finding.severity} severity)" if finding.severity else ""
