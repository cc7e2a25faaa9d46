"""The page that `show` prints: a chart, the phases, what may surprise, and the findings."""

import textwrap
from collections.abc import Iterator

from lrparity._advice import hits, story
from lrparity._advice.chart import chart
from lrparity._curves import conventions, wording
from lrparity._curves.curve import Curve
from lrparity._curves.goal import Goal
from lrparity._reading.found import Found
from lrparity_adapters.kit.call import InputError
from lrparity_reports.runfile import SEVERITIES
from lrparity_reports.text import counted, one_line

_WIDTH = 100
_MOST_STAGES = 8


def lines(found: Found, promised: Goal, goal: Goal, has_length: bool) -> list[str]:
    """It draws the `goal`, which is what the call `promised`, perhaps under its known bugs."""
    plain = hits.in_training(promised.subject, promised.shown, found.findings)
    bugs = conventions.really_applied(goal.subject, goal.shown)
    return [
        *_paragraph(_heading(found, goal.subject), hanging="  ", most=4),
        *_paragraph(_warning(found, plain, bugs)),
        "",
        *chart(goal.promise, goal.shown),
        "",
        _extent(goal, has_length),
        *_table(story.stages(goal)),
        *_section("Good to know", _notes(found, goal)),
        *_findings(found, promised, plain),
    ]


def training(found: Found, curve: Curve) -> Goal:
    """A call that leaves a step without a rate cannot be drawn, but a finding may say why."""
    try:
        return story.training(curve)
    except InputError as error:
        known = _hits(hits.in_training(curve, curve.steps, found.findings))
        raise InputError("\n".join([str(error), *known])) from None


def _warning(found: Found, plain: list[hits.Hit], bugs: list[str]) -> str:
    serious = [hit for hit in plain if not (hit.is_slight or hit.is_exotic)]
    if bugs or not serious:
        return " ".join(f"{'Warning' if serious else 'Note'}: {each}" for each in bugs)
    verb = "may" if all(hit.conditions for hit in serious) else "does"
    return f"Warning: {found.adapter.title} {verb} not give the rates below. See the findings."


def _heading(found: Found, curve: Curve) -> str:
    source = found.call.source
    for call in found.call.walk():
        source = source.replace(f"{call.api}(", f"{call.name}(")
    rate = f" with lr={curve.case.lr:g}" if curve.depends_on_lr else ""
    return f"{found.adapter.title}: {source}{rate}"


def _extent(goal: Goal, is_given: bool) -> str:
    count = counted(goal.shown.stop, "step")
    if is_given and goal.steps == goal.subject.case.steps:
        return f"The training ends after {count}."
    if goal.endless:
        return f"It has no end, so these are its first {count}. --steps says how long you train."
    return f"The {'metrics end' if goal.subject.metrics else 'schedule ends'} after {count}."


def _table(stages: list[story.Stage]) -> Iterator[str]:
    rows = [
        (f"{steps[0]:,}" + f" to {steps[-1]:,}" * (len(steps) > 1), shape, rates)
        for steps, shape, rates in stages
    ]
    if len(rows) > _MOST_STAGES:
        rows[_MOST_STAGES - 2 : -1] = [("...", f"{len(rows) - _MOST_STAGES + 1:,} more phases", "")]
    rows.insert(0, ("Steps", "Phase", "Rate"))
    first, second = (max(len(row[column]) for row in rows) for column in (0, 1))
    yield from (f"  {a:<{first}}   {b:<{second}}   {c}".rstrip() for a, b, c in rows)


def _notes(found: Found, goal: Goal) -> Iterator[str]:
    rate = [wording.RATE_ASSUMED] * (found.lr is None and goal.subject.depends_on_lr)
    for note in dict.fromkeys((*found.notices, *rate, *story.surprises(goal))):
        yield from _paragraph(note, "  - ", "    ")


def _findings(found: Found, goal: Goal, plain: list[hits.Hit]) -> Iterator[str]:
    yield from _section("Findings in plain training", _hits(plain))
    if not plain:
        yield from ("", "No known finding applies in plain training.")
    named = list(plain)
    for way in hits.RESUMES:
        others = [each for each in found.findings if all(each is not h.finding for h in named)]
        named += hits.on_resuming(goal.subject, goal.shown, others, way)
    yield from _section("If you resume", _hits(named[len(plain) :], brief=True))


def _hits(found: list[hits.Hit], brief: bool = False) -> Iterator[str]:
    for hit in sorted(found, key=lambda hit: SEVERITIES.index(hit.severity)):
        title, *rest = hit.sentences
        yield from _paragraph(f"{hit.label}: {title}", "  ", "    ")
        for sentence in rest[-1:] if brief else rest:
            yield from _paragraph(sentence, "    ", "    ")


def _section(title: str, lines: Iterator[str]) -> list[str]:
    return ["", f"{title}:", *body] if (body := list(lines)) else []


def _paragraph(text: str, first: str = "", hanging: str = "", most: int | None = None) -> list[str]:
    return textwrap.wrap(
        one_line(text),
        _WIDTH,
        initial_indent=first,
        subsequent_indent=hanging,
        max_lines=most,
        break_on_hyphens=False,
    )
