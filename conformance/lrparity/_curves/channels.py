"""Whether two calls do the same to the momentum and the weight decay."""

from dataclasses import dataclass, replace
from functools import cached_property

from lrparity._curves.curve import Curve
from lrparity._curves.difference import Difference, measure
from lrparity._curves.goal import Goal
from lrparity_adapters.kit.call import InputError
from lrparity_adapters.worker.trace import LR
from lrparity_reference import Schedule


@dataclass(frozen=True)
class Mismatch:
    channel: str
    wanted: Curve | None
    given: Curve | None
    """None for a call that leaves the channel alone."""

    @cached_property
    def difference(self) -> Difference | None:
        """Where they part, if both move it and there is a formula to go by."""
        goal = self.wanted and goal_of(self.wanted)
        return measure(goal, self.given) if goal and self.given else None


class WholeGoal(Goal):
    """Not only the rates must agree, but all that either call schedules."""

    def met_by(self, other: Curve) -> bool:
        return not mismatches(self.subject, other) and super().met_by(other)


def beside(call: Curve) -> dict[str, Curve]:
    """What it schedules beside the rate."""
    return {channel: Curve.of(call, channel) for channel in call.channels}


def goal_of(curve: Curve) -> Goal | None:
    """None where the channel moves by no documented formula, as under a nested call."""
    try:
        return Goal(curve)
    except InputError:
        return None


def mismatches(first: Curve, second: Curve) -> list[Mismatch]:
    wanted, given = beside(first), beside(second)
    pairs = (Mismatch(name, wanted.get(name), given.get(name)) for name in {**wanted, **given})
    return [each for each in pairs if _differ(each.wanted, each.given)]


def _differ(wanted: Curve | None, given: Curve | None) -> bool:
    if not (wanted and given):
        return True
    if goal := goal_of(wanted):
        return goal.difference(given) is not None
    return _nested(wanted) != _nested(given)


def _nested(curve: Curve) -> list[Schedule]:
    """What each of the innermost calls would do to the channel on its own."""
    calls = (call for call in curve.case.call.walk() if not call.children)
    alone = (Curve(curve.adapter, replace(curve.case, call=call)) for call in calls)
    return [Curve.of(each, curve.channel).schedule for each in alone if each.channels]


def standing_for(call: Curve, channel: str) -> Curve | None:
    """Its curve for that channel, or the call itself if an optimizer can take it as that."""
    if channel == LR or (channel in call.adapter.drivable and not call.takes_optimizer):
        return call
    return beside(call).get(channel)
