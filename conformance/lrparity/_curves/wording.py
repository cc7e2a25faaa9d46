"""The sentences about a call, or about two, that several commands share."""

import math
from collections.abc import Iterator

from lrparity._cases.subject import MOST_STEPS
from lrparity._curves.channels import goal_of
from lrparity._curves.conventions import dialects_at
from lrparity._curves.curve import Curve
from lrparity._curves.difference import Difference, gap
from lrparity._curves.goal import Goal, Promise
from lrparity._curves.hazards import in_training
from lrparity_reference import Noisy, probes

RATE_ASSUMED = "No optimizer's rate was given, so it is taken as 1; --lr sets it."
_METRICS_SHOWN = 6


def span(steps: range) -> str:
    return f"steps {steps.start} to {steps[-1]}"


def extent(goal: Goal, for_good: bool = False) -> str:
    """Over what two calls were found to agree."""
    if goal.subject.metrics:
        return f"under {'these metrics' if goal.subject.case.metrics else 'all the metrics tried'}"
    if goal.endless and math.isnan(goal.promise.rate(goal.steps[-1])):
        return "wherever the formula has a value"
    if goal.endless:
        return f"for good (checked to step {goal.steps[-1]:,})"
    goes_on = goal.steps.stop < MOST_STEPS and not math.isnan(goal.promise.rate(goal.steps.stop))
    return f"for {span(goal.steps)}{', and after them' * (for_good and goes_on)}"


def movement(curve: Curve) -> str:
    """What a call does to a channel, as in "moves it between 0.85 and 0.95"."""
    if not (goal := goal_of(curve)):
        return "moves it"
    values = (goal.promise.rate(step) for step in probes(goal.promise, goal.shown))
    ordered = sorted(value for value in values if not math.isnan(value))
    low, high = f"{ordered[0]:.4g}", f"{ordered[-1]:.4g}"
    return f"sets it to {low}" if low == high else f"moves it between {low} and {high}"


def optimizer(subject: Curve) -> str:
    return (
        f", for an optimizer with the rate {subject.case.lr!r}" if subject.takes_optimizer else ""
    )


def cautions(subject: Curve, steps: range) -> Iterator[str]:
    """Why training with a call may not give the rates that were compared."""
    if isinstance(subject.schedule, Noisy):
        yield "It adds random noise, which is left out here."
    known = in_training(subject, steps)
    yield from (str(each) for each in known if each.finding.id not in subject.followed)


def difference(
    who: str, goal: Goal, other: Curve, found: Difference, causes: list[str]
) -> Iterator[str]:
    first, *others = found.lines()
    yield f"{who} differs {first}."
    yield from (f"It differs {line}." for line in others)
    if metrics := goal.subject.metrics:
        shown = ", ".join(f"{metric:g}" for metric in metrics[:_METRICS_SHOWN])
        which = "metrics" if goal.subject.case.metrics else "made-up metrics"
        yield f"That is under the {which} {shown}{', ...' * (len(metrics) > _METRICS_SHOWN)}"
    yield from (f"Why: {cause}." for cause in causes)
    outrun = found.first.step - Promise.of(other).length
    if goal.endless and (outrun > 0 or (outrun == 0 and math.isnan(found.first.given))):
        yield "The schedule has no end, so all steps count. --steps says how long you train."


def departure(goal: Goal, other: Curve, step: int, who: str) -> Iterator[str]:
    """What happens to calls that agree during the training, if it goes on."""
    # A slow drift says little at its first step.
    gaps = (gap(goal, other, at) for at in (step, step + step // 10))
    *_, shown = (each for each in gaps if not math.isnan(each.wanted) and each.size)
    yield f"If training goes on, the {who} differs from step {step}; at {shown.step}: {shown}."
    causes = dialects_at(goal.subject, other, range(goal.steps.stop, step + 2))
    yield from (f"Why: {cause}." for cause in causes)
