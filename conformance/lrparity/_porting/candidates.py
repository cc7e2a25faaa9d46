"""The calls of a framework that may give a schedule."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import Any

from lrparity._curves.curve import Curve
from lrparity._curves.goal import Goal, noiseless
from lrparity._curves.numbers import tidy
from lrparity._porting.sketch import redrawn
from lrparity_adapters.kit.adapter import Adapter
from lrparity_adapters.kit.call import Call
from lrparity_adapters.worker.trace import LR
from lrparity_reference import Schedule

_MOST_PER_SCHEDULE = 24


def direct(goal: Goal, target: Adapter) -> Iterator[Curve]:
    """What the framework makes of the schedule itself, the likeliest first."""
    case, is_its_own = goal.subject.case, goal.subject.adapter is target
    if is_its_own and goal.subject.channel == LR and not target.bindings.of(case.call).stands_in:
        yield instead(goal.subject, target, _whole_steps(case.call, target), case.lr)
    yield from _expressed(goal, target, noiseless(goal.subject))


def sketched(goal: Goal, target: Adapter) -> Iterator[Curve]:
    """What it makes of the plain shapes that have the same rates."""
    if not goal.subject.metrics and (shapes := redrawn(goal.promise, goal.shown.stop)):
        yield from _expressed(goal, target, shapes)


def instead(subject: Curve, target: Adapter, call: Call, lr: float) -> Curve:
    """Another call, for the same steps and metrics."""
    return Curve(target, replace(subject.case, call=call, lr=lr))


def _whole_steps(value: Any, target: Adapter) -> Any:
    """A call with 100 for a count of 1e2 steps, which frameworks may refuse."""
    match value:
        case Call():
            parameters = target.bindings.of(value).parameters
            whole = {
                k: parameters[k].whole(v) for k, v in value.arguments.items() if k in parameters
            }
            return value.changed(**{k: _whole_steps(v, target) for k, v in whole.items()})
        case list() | tuple():
            return type(value)(_whole_steps(item, target) for item in value)
    return value


def _expressed(goal: Goal, target: Adapter, schedule: Schedule) -> Iterator[Curve]:
    for call, lr in islice(target.express(schedule, goal.shown.stop), _MOST_PER_SCHEDULE):
        candidate = instead(goal.subject, target, tidy(call), float(tidy(lr)))
        if candidate.undefined:  # The last digit may be what makes the call valid.
            candidate = instead(goal.subject, target, call, lr)
        if _may_replace(candidate, goal.subject):
            yield candidate


def _may_replace(candidate: Curve, source: Curve) -> bool:
    if candidate.undefined or bool(candidate.metrics) != bool(source.metrics):
        return False
    if source.channel == LR:
        return {*candidate.channels} <= {*source.channels}
    # For another channel an optimizer takes only a function: no list, and nothing that acts on it.
    return not (candidate.ends or candidate.takes_optimizer)
