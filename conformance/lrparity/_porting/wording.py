"""The sentences that `port` and `compare` share."""

import math
from collections.abc import Iterator

from lrparity._cases.subject import Subject
from lrparity._porting.comparison import dialects_at
from lrparity._porting.difference import Difference, gap
from lrparity._porting.goal import Goal

_METRICS_SHOWN = 6


def span(steps: range) -> str:
    return f"steps {steps.start} to {steps[-1]}"


def extent(goal: Goal, for_good: bool = False) -> str:
    """Over what two calls were found to agree."""
    if goal.subject.metrics:
        return f"under {'these metrics' if goal.subject.case.metrics else 'all the metrics tried'}"
    if goal.endless:
        return f"for good (checked to step {goal.steps[-1]:,})"
    return f"for {span(goal.steps)}{', and after them' * for_good}"


def optimizer(subject: Subject) -> str:
    return (
        f", for an optimizer with the rate {subject.case.lr!r}" if subject.takes_optimizer else ""
    )


def difference(who: str, goal: Goal, found: Difference, causes: list[str]) -> Iterator[str]:
    first, *others = found.lines()
    yield f"{who} differs {first}."
    yield from (f"It differs {line}." for line in others)
    if metrics := goal.subject.metrics:
        shown = ", ".join(f"{metric:g}" for metric in metrics[:_METRICS_SHOWN])
        yield f"That is under the metrics {shown}{', ...' * (len(metrics) > _METRICS_SHOWN)}"
    yield from (f"Why: {cause}." for cause in causes)
    if goal.endless and found.first.step >= goal.shown.stop:
        yield "The schedule has no end, so all steps count. --steps says how long you train."


def departure(goal: Goal, other: Subject, step: int, who: str) -> Iterator[str]:
    """What happens to calls that agree during the training, if it goes on."""
    later = gap(goal, other, step)
    outcome = "has no rate" if math.isnan(later.given) else f"gives {later}"
    yield f"If training goes on: at step {step} the {who} {outcome}."
    causes = dialects_at(goal.subject, other, range(goal.steps.stop, step + 2))
    yield from (f"Why: {cause}." for cause in causes)
