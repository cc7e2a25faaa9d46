"""How a call spells its schedule: the conventions in which frameworks differ."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

from lrparity._cases.subject import Subject
from lrparity._curves.curve import Curve
from lrparity._curves.goal import Promise
from lrparity._curves.places import Place, rounded
from lrparity._laws.agreement import first_difference
from lrparity_adapters.kit.adapter import Adapter
from lrparity_adapters.kit.binding import REQUIRED
from lrparity_adapters.kit.call import literal
from lrparity_adapters.kit.finding import Finding
from lrparity_adapters.kit.meaning import Dialect, Meaning
from lrparity_adapters.kit.roles import COUNT, MILESTONES, RATE, SCALES, STEPS, Role
from lrparity_reference import (
    Cosine,
    Plateau,
    Polynomial,
    WarmRestarts,
    as_piecewise,
    phases,
)


class _Argument(NamedTuple):
    name: str
    value: Any
    role: Role | None
    default: Any
    place: Place

    def __str__(self) -> str:
        return f"{self.name}={literal(self.value)}"


class _Spelling(NamedTuple):
    convention: str
    argument: _Argument

    def __str__(self) -> str:
        return f"{self.argument} {self.convention}"


def translated(source: Curve, port: Curve, steps: range) -> list[str]:
    """Each convention in which the two calls differ, as a sentence."""
    before, after = dict(_spellings(source)), dict(_spellings(port))
    lines = [
        f"{spelling}, where the source's {before[topic]}."
        for topic, spelling in after.items()
        if topic in before and before[topic].convention != spelling.convention
    ]
    if source.takes_optimizer and port.takes_optimizer and port.case.lr != source.case.lr:
        lines.append(f"The optimizer's rate becomes {port.case.lr!r}.")
    for argument in _arguments(port):
        if (
            argument.role is RATE
            and argument.value == 0
            and argument.default not in (0, None, REQUIRED)
        ):
            lines.append(f"{argument} replaces the default of {literal(argument.default)}.")
    for one, other in ((source, port), (port, source)):
        shown = (dialect for dialect in peculiar(one, other) if dialect.start < steps.stop)
        lines += [f"{described(one, dialect)}." for dialect in shown]
    lines += [*misdocumented(source, steps), *misdocumented(port, steps)]
    return list(dict.fromkeys(lines))


def unusual(call: Curve) -> list[str]:
    """Each argument whose convention differs between frameworks, unless it is the plainest one."""
    spellings = (spelling for _, spelling in _spellings(call))
    return [
        f"{each}." for each in spellings if not each.convention.endswith(("itself", "new rate"))
    ]


def misdocumented(call: Curve, steps: range) -> list[str]:
    """Where the rates of these steps are the code's, and not the documentation's."""
    return [
        f"This goes by the code of {call.adapter.name}, not by its documentation (known as {name})."
        for name, finding in _showing(call, steps).items()
        if finding.misdocumented
    ]


def really_applied(call: Curve, steps: range) -> list[str]:
    """Where a fault gives these steps other rates than the call promises."""
    return [
        f"This goes by the rates that {call.adapter.name} really applies, not by those that the "
        f"call asks for: {finding.title} (known as {name}). --documented gives those."
        for name, finding in _showing(call, steps).items()
        if not finding.misdocumented
    ]


def _showing(call: Curve, steps: range) -> dict[str, Finding]:
    if not call.followed:
        return {}
    promised, given = Subject(call.adapter, call.case).schedule, Promise(call.schedule)
    return {} if first_difference(given, promised, steps) is None else call.followed


def decay(source: Adapter, other: Adapter) -> list[str]:
    """A line if the weight decay of AdamW follows the schedule in only one of the frameworks."""
    follows = {_decay_follows(each): each.name for each in (source, other)}
    if not follows.keys() >= {True, False}:
        return []
    return [
        f"AdamW's weight decay follows the rate in {follows[True]}, but not in {follows[False]}."
    ]


def _decay_follows(adapter: Adapter) -> bool | None:
    rules = (rule for rule in adapter.optimizers if rule.api.lower().endswith(".adamw"))
    return next((rule.decay_follows for rule in rules if rule.decay_follows is not None), None)


def described(subject: Curve, dialect: Dialect) -> str:
    return f'"{dialect.name}", in {subject.adapter.name}: {dialect.description.rstrip(".")}'


def peculiar(subject: Curve, other: Curve) -> list[Dialect]:
    """The dialects of a call that the other does not share."""
    own, others = (
        {dialect.name: dialect for dialect in each.meaning.dialects[::-1]}
        if isinstance(each.meaning, Meaning)
        else {}
        for each in (subject, other)
    )
    return [dialect for name, dialect in own.items() if name not in others]


def _arguments(subject: Curve) -> Iterator[_Argument]:
    for call in subject.case.call.walk():
        parameters = subject.adapter.bindings.of(call).parameters
        for name, value in call.arguments.items():
            if name in parameters and name != "optimizer":
                role, default = parameters[name].role(value), parameters[name].default
                yield _Argument(name, value, role, default, Place(subject, call, name))


def _spellings(subject: Curve) -> Iterator[tuple[str, _Spelling]]:
    """For each topic, the first convention under which some argument has its value."""
    arguments = list(_arguments(subject))
    for topic, roles, values in _topics(subject):
        spellings = (
            _Spelling(convention, argument)
            for convention, value in values.items()
            for argument in arguments
            if _holds(argument, value, roles)
            and (roles or _decides_only(argument, *values.values()))
        )
        if spelling := next(spellings, None):
            yield topic, spelling


def _holds(argument: _Argument, value: Any, roles: tuple[Role, ...]) -> bool:
    if roles:
        given = (
            argument.value
            if argument.role in (STEPS, COUNT)
            else argument.role in roles and list(argument.value)
        )
        return argument.role in roles and given == value
    return type(argument.value) is float and math.isclose(argument.value, value)


def _decides_only(argument: _Argument, level: float, share: float, times: float) -> bool:
    """Two arguments may happen to be equal. The one for a level moves it, and not the peak."""
    moved = argument.place.decides(argument.value)
    return rounded(level) in moved and rounded(level * times) not in moved


def _topics(subject: Curve) -> Iterator[tuple[str, tuple[Role, ...], dict[str, Any]]]:
    """What an argument's value would be under each convention."""
    if isinstance(plateau := subject.schedule, Plateau):
        waits = {
            "is how many bad metrics it lets pass": plateau.patience,
            "counts the bad metric that cuts the rate too": plateau.patience + 1,
        }
        yield "patience", (COUNT, STEPS), waits
    if (table := as_piecewise(subject.schedule)) and table.milestones:
        names = {
            0: "names the first step of a new rate",
            -1: "names the last step of the old rate",
            1: "counts steps from 1",
        }
        steps = {name: [step + by for step in table.milestones] for by, name in names.items()}
        yield "boundaries", (MILESTONES, SCALES), steps
    parts = phases(subject.schedule)
    rise, fall = parts[0].shape, parts[-1].shape
    if isinstance(rise, Polynomial | Cosine) and 0 < rise.start < rise.end:
        yield "start", (), _level(rise.start, rise.end, "the first rate")
    if isinstance(fall, Polynomial | Cosine | WarmRestarts) and 0 < fall.end < fall.start:
        yield "floor", (), _level(fall.end, fall.start, "the floor")
    if isinstance(fall, Polynomial | Cosine) and (before := parts[-1].start):
        total = before + fall.steps
        lengths = {
            "is the decay alone": fall.steps,
            "includes the warm-up": total,
            "includes the warm-up and the step of the last rate": total + 1,
        }
        yield "length", (STEPS,), lengths


def _level(rate: float, peak: float, what: str) -> dict[str, float]:
    return {
        f"is {what} itself": rate,
        f"is {what} as a ratio of the peak": rate / peak,
        f"divides the peak to give {what}": peak / rate,
    }


def dialects_at(wanted: Curve, given: Curve, steps: range) -> list[str]:
    """The dialects of one call alone that begin to show within these steps."""
    return [
        described(subject, each)
        for subject, other in ((given, wanted), (wanted, given))
        for each in peculiar(subject, other)
        if math.ceil(each.start) in steps
    ]
