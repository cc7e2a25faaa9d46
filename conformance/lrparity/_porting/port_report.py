"""What `port` says beside the code."""

from collections.abc import Iterator

from lrparity._curves import conventions, wording
from lrparity._curves.curve import NAMES
from lrparity._porting.carrying import Carried
from lrparity._porting.comparison import explain
from lrparity._porting.port import Port


def summary(found: Port, carried: list[Carried]) -> Iterator[str]:
    """First whatever may surprise, and then how exact it is."""
    for each in (each for each in carried if each.lost):
        yield (
            f"The {NAMES[each.channel]} is lost: the source {wording.movement(each.wanted)}, "
            f"and this port to {found.target.name} leaves it alone."
        )
    yield from conventions.really_applied(found.goal.subject, found.goal.steps)
    is_whole = not any(each.lost for each in carried)
    yield from _exactness(found, "Exact" if is_whole else "The rates alone are exact")
    for each in (each for each in carried if not each.lost):
        movement = wording.movement(each.wanted)
        yield f"The {NAMES[each.channel]} is kept: like the source, the port {movement}."


def heading(source: str, lines: list[str]) -> list[str]:
    """The summary, with the source named before the sentence on exactness."""
    at = next(
        i for i, line in enumerate(lines) if line.startswith(("Exact", "Not ex", "The rates"))
    )
    return [*lines[:at], f"Ported from {source}.", *lines[at:]]


def translated(found: Port) -> list[str]:
    source = found.goal.subject
    lines = conventions.translated(source, found.subject, found.goal.steps) if found.subject else []
    return [*lines, *conventions.decay(source.adapter, found.target)]


def warnings(found: Port, carried: list[Carried]) -> list[str]:
    beside = (
        f"In the {NAMES[each.channel]}: {warning}"
        for each in carried
        if each.port
        for warning in each.port.warnings
        if warning not in found.warnings
    )
    source = wording.cautions(found.goal.subject, found.goal.shown)
    return [*found.warnings, *beside, *(f"In the source: {each}" for each in source)]


def _exactness(found: Port, exact: str) -> Iterator[str]:
    goal, call = found.goal, found.subject
    if call and found.difference:
        causes = explain(goal, call, found.difference)
        who = f"Not exact: {found.target.name} has no such built-in. This, the nearest,"
        yield from wording.difference(who, goal, call, found.difference, causes)
    elif call and found.departure is not None:
        yield f"{exact} {wording.extent(goal)}."
        yield from wording.departure(goal, call, found.departure, "port")
        yield "With --steps, the port is exact for a longer training too."
    else:
        yield f"{exact} {wording.extent(goal, for_good=True)}."
    yield from (f"It avoids {each}" for each in found.avoided)
