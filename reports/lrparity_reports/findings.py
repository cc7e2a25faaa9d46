"""Ranks findings, and words them for people: in a line, in full, and as a report to file."""

import difflib
import textwrap
from itertools import groupby

from lrparity_reports.markup import code, prose
from lrparity_reports.runfile import SEVERITIES, Finding
from lrparity_reports.text import one_line, printable

HARMS = {
    "silent": "The training goes on with wrong values",
    "slight": "The training goes on with values that are a step off",
    "misleading": "The training is right, but what it reports is not",
    "loud": "It tells of itself",
}
RARITIES = {
    "ordinary": "in ordinary use",
    "special": "in a particular use",
    "odd": "only with odd arguments or inputs",
}
WIDTH = 100


def worst_first(finding: Finding) -> tuple[int, bool, int, int, bool, str]:
    """A sort key. A finding that nobody has graded may be anything, so it leads."""
    severity, harm, rarity = (
        [None, *order].index(value)
        for order, value in (
            (SEVERITIES, finding.severity),
            (HARMS, finding.harm),
            (RARITIES, finding.rarity),
        )
    )
    return severity, finding.kind != "bug", harm, rarity, not finding.upstream, finding.id


def line(finding: Finding, framework: str = "") -> str:
    """Its grade and id in columns, and as much of its title as fits."""
    name = f"{framework}/{finding.id}" if framework else finding.id
    start = f"{finding.severity or '':<6} {_kind(finding):<7} {one_line(name)}: "
    room = max(WIDTH + 20 - len(start), 20)
    return start + textwrap.shorten(one_line(finding.title), room, placeholder=" ...")


def spans(finding: Finding, standing: str) -> str:
    """The releases that stand so, as in "2.4.1 to 2.7.1, 2.9.0". A span hides untried ones."""
    known = {v: s for v, s in finding.releases.items() if standing == "untried" or s != "untried"}
    runs = (list(run) for key, run in groupby(known, key=known.get) if key == standing)
    return ", ".join(" to ".join(dict.fromkeys([run[0], run[-1]])) for run in runs)


def releases(finding: Finding) -> str:
    words = {
        "affected": "Seen in",
        "free": "Not in",
        "absent": "What it needs is missing from",
        "unclear": "Its witnesses cannot tell in",
    }
    said = [f"{words[each]} {span}." for each in words if (span := spans(finding, each))]
    untried = [version for version, standing in finding.releases.items() if standing == "untried"]
    among = f", {', '.join(untried)}," if untried else ""
    return " ".join([*said, f"Untried: older releases{among} and newer ones."]) if said else ""


def change(finding: Finding) -> list[str]:
    """The lines that its workaround takes out of its script and puts in, marked - and +.

    Each change stands between its neighbours, or a line that moves would look unchanged.
    """
    if not finding.repaired:
        return []
    diff = difflib.unified_diff(finding.script.splitlines(), finding.repaired.splitlines(), n=1)
    lines = ("  ..." if x[0] == "@" else f"{x[0]} {x[1:]}".rstrip() for x in list(diff)[3:])
    return [each for each in lines if each]


def grade(finding: Finding) -> str:
    if not (finding.harm and finding.rarity):
        return ""
    trigger = f": {finding.trigger}" if finding.trigger else ""
    return f"{HARMS[finding.harm]}, {RARITIES[finding.rarity]}{trigger}."


def in_full(finding: Finding, framework: str) -> str:
    severity = f", {finding.severity} severity" if finding.severity else ""
    sections = {
        "What happens": _wrapped(f"{finding.description} {grade(finding)}"),
        "Expected and got": printable(finding.prints).splitlines(),
        "What to do": [*_wrapped(finding.workaround), *(f"  {x}" for x in change(finding))],
        "Releases": _wrapped(releases(finding)),
        "What the documentation says": [*_wrapped(finding.promise), *finding.docs[:1]],
        "APIs": _wrapped(", ".join(api.rpartition(".")[2] for api in finding.apis)),
        "Upstream": _wrapped(finding.upstream or ""),
    }
    lines = [
        one_line(finding.title),
        one_line(f"{framework} {finding.id}: {_kind(finding)}{severity}"),
    ]
    for heading, body in sections.items():
        lines += ["", heading, *(f"  {each}" for each in body)] if body else []
    return "\n".join(lines)


def report(finding: Finding, library: str, version: str) -> str:
    """Markdown to paste into the framework's tracker. Its first line is the title."""
    measured = f" {releases(finding)}" if finding.releases else ""
    parts = [
        f"# {prose(finding.title)}",
        prose(f"{finding.description} {finding.promise}"),
        f"**Version:** {prose(f'{library} {version}.{measured}')}",
        "## To reproduce",
        code(finding.script.splitlines(), "python"),
        *(["## Expected and got", code(finding.prints.splitlines())] if finding.prints else []),
        *(["## Workaround", prose(finding.workaround)] if finding.workaround else []),
    ]
    return "\n\n".join(parts) + "\n"


def _kind(finding: Finding) -> str:
    """Nobody has decided yet whether a new one is a bug."""
    return "new" if finding.status == "new" else finding.kind


def _wrapped(text: str) -> list[str]:
    return textwrap.wrap(one_line(text), WIDTH - 2, break_on_hyphens=False, break_long_words=False)
