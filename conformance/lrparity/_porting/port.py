"""Chooses how another framework gives the same rates: by its built-ins, or else by a function."""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

from lrparity._curves.channels import mismatches
from lrparity._curves.curve import Curve
from lrparity._curves.difference import Difference, distance, measure
from lrparity._curves.goal import Goal, Promise, noiseless, parts
from lrparity._curves.hazards import hazards, in_ordinary_use
from lrparity._curves.numbers import numbers_in, tidy
from lrparity._curves.stages import stages
from lrparity._laws.agreement import first_difference
from lrparity._porting import candidates
from lrparity._porting.formula import NoFormula
from lrparity._porting.functions import StepFunction
from lrparity._porting.idiom import idiom_of
from lrparity._porting.module import Module
from lrparity._porting.sketch import redrawn
from lrparity_adapters.kit.adapter import Adapter
from lrparity_adapters.kit.call import InputError
from lrparity_adapters.kit.roles import STEPS
from lrparity_reference import Formula, Schedule, horizon, phases

_NEARLY_ZERO = 1e-11
_MOST_PHASES = 4


@dataclass(frozen=True)
class Port:
    goal: Goal
    target: Adapter
    subject: Curve | None
    """The call of built-ins. Without one, the port is a function of the step, and exact."""
    difference: Difference | None = None
    """Where the call misses the goal."""
    avoided: tuple[str, ...] = ()
    """Why a call that promises the same rates was passed over."""

    @cached_property
    def schedule(self) -> Schedule:
        """What a function is written from: the source, in plain shapes if it is made of such."""
        goal, own = self.goal, noiseless(self.goal.subject)
        is_opaque = goal.subject.applied or any(isinstance(part, Formula) for part in parts(own))
        if is_opaque or not _has_formula(own, self):
            shapes = redrawn(goal.promise, goal.shown.stop)
            if shapes and first_difference(goal.promise, shapes, goal.steps) is None:
                return shapes
        return own

    @cached_property
    def departure(self) -> int | None:
        """For an exact call: the first step after the training at which it is exact no more."""
        return self.goal.departure(self.subject) if self.subject and not self.difference else None

    @cached_property
    def warnings(self) -> list[str]:
        if not self.subject:
            return []
        known = hazards(self.subject, self._trained(self.subject))
        return [*(each.advice for each in known), *_doubts(self.goal, self.subject)]

    def _trained(self, call: Curve) -> range:
        """The steps that a training is likely to reach: a few past the end, if it can go on."""
        goal = self.goal
        if goal.subject.case.steps:
            return goal.shown
        stop = horizon(goal.promise)
        if not goal.endless:
            calls = goal.promise, Promise.of(call)
            ends = (math.ceil(each.length) for each in calls if math.isnan(each.rate(stop - 1)))
            stop = min(stop, max(goal.steps.stop, min(ends, default=stop)))
        return range(stop)


def port(source: Curve, target: Adapter) -> Port:
    """Exact, unless the source follows a metric. Raises `InputError` if nothing comes near."""
    goal, avoided = Goal(source), list[str]()
    usable = list[Curve]()
    for call in filter(goal.met_by, offers(goal, target)):
        if not _is_plain(goal, call):
            continue
        if risks := [*map(str, in_ordinary_use(call, goal.shown)), *_doubts(goal, call)]:
            avoided += [f"{call.case.call.name}: {risks[0]}"]
            continue
        usable.append(call)
        if not mismatches(source, call):
            return Port(goal, target, call, avoided=tuple(avoided[:1]))
    found = Port(goal, target, usable[0] if usable else None, avoided=tuple(avoided[:1]))
    if usable or (not source.metrics and _has_formula(found.schedule, found)):
        return found
    if source.applied and not source.metrics:
        raise InputError(
            f"the rates that {source.adapter.name} really applies here have no formula (known as "
            f"{', '.join(source.followed)}); --documented goes by those that it promises"
        )
    return nearest(source, target)


def nearest(source: Curve, target: Adapter) -> Port:
    """The call of built-ins with the least mean relative difference."""
    goal = Goal(source)
    real = (c for c in offers(goal, target) if not target.bindings.of(c.case.call).stands_in)
    if not (pairs := [goal.hardest(call) for call in real]):
        kind = "follows a metric in this way" if source.metrics else "comes near these rates"
        cure = "" if source.metrics else "; without --nearest, the port is an exact function"
        raise InputError(f"{target.name} has no scheduler that {kind}{cure}")
    exact = (pair for pair in pairs if pair[0].met_by(pair[1]))
    goal, call = next(exact, None) or min(pairs, key=lambda pair: round(distance(*pair), 9))
    return Port(goal, target, call, measure(goal, call))


def offers(goal: Goal, target: Adapter) -> Iterator[Curve]:
    target.require_schedules()
    return chain(candidates.direct(goal, target), candidates.sketched(goal, target))


def _has_formula(schedule: Schedule, found: Port) -> bool:
    if idiom := idiom_of(found.target).function:
        with suppress(NoFormula):
            return bool(StepFunction(schedule, idiom, Module(), found.goal.steps.stop))
    return False


def _is_plain(goal: Goal, port: Curve) -> bool:
    """Whether an expert would write this call sooner than a function."""
    call, source = port.case.call, goal.subject
    is_worse = any(part in call.api for part in idiom_of(port.adapter).passed_over)
    if is_worse or port.adapter.bindings.of(call).stands_in:
        return False
    if source.metrics or (call == source.case.call and source.channels):
        return True
    own = numbers_in(source.case.call)
    tricks = (number for number in numbers_in(call) if 0 < number < _NEARLY_ZERO)
    is_a_function = any(isinstance(each.shape, Formula) for each in phases(port.schedule)[-1:])
    is_unrolled = len(stages(port.schedule)) > max(len(stages(source.schedule)), 2) + 1
    is_long = len(call.children) > max(len(source.case.call.children), _MOST_PHASES)
    is_a_trick = {*tricks} - {*own} or call != tidy(call) or _has_an_empty_phase(port)
    return not (is_a_function or is_unrolled or is_long or is_a_trick)


def _has_an_empty_phase(port: Curve) -> bool:
    """As where a nested warm-up of no steps is there only for the curve after it."""
    return any(
        value == 0 and port.adapter.bindings.of(child).parameters[name].role(value) is STEPS
        for child in port.case.call.children
        for name, value in child.arguments.items()
        if isinstance(value, int)
    )


def _doubts(goal: Goal, call: Curve) -> list[str]:
    if call.case.call.name in idiom_of(call.adapter).takes_first_reading:
        return []
    intended, *others = call.readings(call.case.lr, 0)
    steps = (first_difference(intended, other, goal.shown) for other in others)
    return [
        f"The documentation allows another reading of this call from step {step}."
        for step in {*steps} - {None}
    ][:1]
