"""Mends a call, changing as little as it can."""

from collections.abc import Iterator
from itertools import chain, islice
from typing import Any, NamedTuple

from lrparity._cases.subject import Subject
from lrparity._porting import candidates
from lrparity._porting.difference import Difference, gap
from lrparity._porting.goal import Goal
from lrparity_adapters.bindings import Bindings
from lrparity_adapters.call import Call, literal
from lrparity_adapters.roles import CHILD, CHILDREN, FLAG, MILESTONES, SCALES, STEPS, Role

_MOST_EDITS = 600


class Change(NamedTuple):
    name: str
    old: Any
    new: Any
    defaulted: bool

    def __str__(self) -> str:
        was = f"its default of {literal(self.old)}" if self.defaulted else literal(self.old)
        return f"{self.name} should be {literal(self.new)}, not {was}"


def correct(goal: Goal, wrong: Subject, difference: Difference) -> Subject | None:
    """A call that meets the goal: one argument changed, else the same API, else any other."""
    for edit in _edits(goal, wrong, difference):
        # Nearly all edits fail where the call itself did, which is quick to see.
        steps = (range(at.step, at.step + 1) for at in (difference.worst, difference.first))
        if all(goal.difference(edit, each) is None for each in steps) and goal.met_by(edit):
            return edit
    target, api = wrong.adapter, wrong.case.call.api
    offered = chain(candidates.direct(goal, target), candidates.sketched(goal, target))
    for candidate in sorted(offered, key=lambda each: each.case.call.api != api):
        if goal.met_by(candidate):
            return _closer(goal, candidate, wrong)
    return None


def changes(wrong: Subject, right: Subject) -> list[Change]:
    """What the correction changes, as far as the two calls are built alike."""
    found = list(_changes(wrong.adapter.bindings, wrong.case.call, right.case.call))
    if wrong.takes_optimizer and right.takes_optimizer and wrong.case.lr != right.case.lr:
        found.append(Change("the optimizer's rate", wrong.case.lr, right.case.lr, False))
    return found


def _changes(bindings: Bindings, wrong: Call, right: Call) -> Iterator[Change]:
    if wrong.api != right.api or len(wrong.children) != len(right.children):
        yield Change("the scheduler", _Name(wrong.name), _Name(right.name), False)
        return
    old, new = (bindings.of(call).values(call) for call in (wrong, right))
    for name, value in new.items():
        if value != old.get(name) and not Call("", {name: value}).children:
            yield Change(name, old.get(name), value, name not in wrong.arguments)
    for pair in zip(wrong.children, right.children, strict=True):
        yield from _changes(bindings, *pair)


class _Name(str):
    __repr__ = str.__str__


def _closer(goal: Goal, right: Subject, wrong: Subject) -> Subject:
    """The right call, with each argument of the wrong one that does no harm."""
    if right.case.call.api == wrong.case.call.api:
        for name, value in wrong.case.call.arguments.items():
            call = right.case.call
            if call.arguments.get(name) != value:
                arguments = {**call.arguments, name: value}
                tried = _with(right, right.adapter.bindings.of(call).call(arguments))
                right = tried if goal.met_by(tried) else right
    return right


def _with(subject: Subject, call: Call, lr: float | None = None) -> Subject:
    return candidates.instead(subject, subject.adapter, call, lr or subject.case.lr)


def _edits(goal: Goal, wrong: Subject, difference: Difference) -> Iterator[Subject]:
    calls = (*goal.subject.case.call.walk(), *wrong.case.call.walk())
    given = [value for call in calls for value in call.arguments.values()]
    lengths = {value for value in given if type(value) is int and value > 1}
    rates = {
        value for value in (*given, goal.subject.case.lr, wrong.case.lr) if type(value) is float
    }
    gaps = (difference.first, difference.worst, gap(goal, wrong, goal.shown[-1]))
    ratios = [each.wanted / each.given for each in gaps if each.size < 1]
    hints = _Hints(sorted(lengths), sorted(rates - {0.0}), ratios)
    edited = _edited(wrong.adapter.bindings, wrong.case.call, hints)
    yield from (_with(wrong, call) for call in islice(edited, _MOST_EDITS))
    if wrong.takes_optimizer:
        yield from (
            _with(wrong, wrong.case.call, candidates.tidy(wrong.case.lr * k)) for k in ratios
        )


class _Hints(NamedTuple):
    lengths: list[int]
    rates: list[float]
    ratios: list[float]
    """Of the wanted rate to the given one, at some steps."""


def _edited(bindings: Bindings, call: Call, hints: _Hints) -> Iterator[Call]:
    """The call with one argument changed, in each way that people get it wrong."""
    binding = bindings.of(call)
    for name, value in binding.values(call).items():
        if name not in binding.parameters or name in binding.when:
            continue
        role = binding.parameters[name].role(value)
        options: Iterator[Any]
        if role is CHILD:
            options = _edited(bindings, value, hints)
        elif role is CHILDREN:
            options = (
                [*value[:index], edit, *value[index + 1 :]]
                for index, child in enumerate(value)
                for edit in _edited(bindings, child, hints)
            )
        else:
            options = _options(role, value, hints)
        yield from (call.changed(**{name: option}) for option in options if option != value)


def _options(role: Role | None, value: Any, hints: _Hints) -> Iterator[Any]:
    if role is None:
        return
    if role is STEPS:
        yield from (value + sign * by for by in (1, *hints.lengths) for sign in (1, -1))
        yield from hints.lengths
    elif role is MILESTONES:
        yield from ([step + by for step in value] for by in (1, -1))
    elif role is SCALES:
        yield from ({step + by: scale for step, scale in value.items()} for by in (1, -1))
    elif role is FLAG or isinstance(value, str):
        yield from role.edges
    elif role.fits(0.5):
        scales = [*hints.rates, *(1 / rate for rate in hints.rates), *hints.ratios]
        yield from (0.0, *hints.rates, *(candidates.tidy(value * scale) for scale in scales))
    elif type(value) is int:
        yield from (value + 1, value - 1)
