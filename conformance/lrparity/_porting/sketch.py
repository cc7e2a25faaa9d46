"""Redraws a schedule with the plainest shapes, from its rates alone.

That recognises a familiar schedule in a hand-written lambda, and finds something near to one
that a framework cannot express.
"""

import math
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise

from lrparity._judge.agreement import first_difference
from lrparity_reference import (
    Constant,
    Cosine,
    Exponential,
    InverseTime,
    Polynomial,
    Schedule,
    Sequence,
    Shift,
    edges,
    probes,
)

_MOST_JOINTS = 8
_SAMPLES = 16


def sketches(schedule: Schedule, stop: int) -> Iterator[Schedule]:
    """Schedules that follow this one up to `stop`, from the most faithful to a constant."""
    probed = {step: schedule.rate(step) for step in probes(schedule, range(stop))}
    rates = {step: rate for step, rate in probed.items() if 0 <= rate < math.inf}
    if not rates:
        return
    peak = max(rates, key=rates.__getitem__)
    # A lambda's joint is at one of its numbers or, after a <=, one step later.
    joints = {step + by for step in edges(schedule, range(stop))[:_MOST_JOINTS] for by in (0, 1)}
    possible = sorted({0, 1, peak, *joints, stop})
    for knots in (_fewest(schedule, possible), [0, peak, stop], [0, stop]):
        knots = sorted(set(knots))
        shapes = tuple(_nearest(schedule, range(*pair)) for pair in pairwise(knots))
        yield Sequence(shapes, tuple(knots[1:-1]))
    # Most built-in warm-ups start from 0.
    if 0 < peak < stop - 1:
        rise = Polynomial(0.0, rates[peak], peak)
        yield Sequence((rise, _nearest(schedule, range(peak, stop))), (peak,))
    yield Constant(rates[peak])


def _fewest(schedule: Schedule, knots: list[int]) -> list[int]:
    """The fewest of the knots between which plain shapes give the most steps exactly."""
    best = {0: (0, 0, [0])}  # Up to each knot: the steps missed, the pieces, and their knots.
    for stop in knots[1:]:
        best[stop] = min(
            (
                missed + (0 if _exact(schedule, range(start, stop)) else stop - start),
                pieces + 1,
                [*kept, stop],
            )
            for start, (missed, pieces, kept) in best.items()
        )
    return best[knots[-1]][2]


def _exact(schedule: Schedule, steps: range) -> Schedule | None:
    piece, third = Shift(schedule, steps.start), len(steps) // 3
    for shape in _shapes(schedule, steps):
        # Most shapes are ruled out by a single step.
        trials = (range(third, third + 1), range(len(steps)))
        if all(first_difference(piece, shape, trial) is None for trial in trials):
            return shape
    return None


def _nearest(schedule: Schedule, steps: range) -> Schedule:
    def distance(shape: Schedule) -> float:
        samples = steps[:: len(steps) // _SAMPLES + 1]
        return sum(abs(shape.rate(step - steps.start) - schedule.rate(step)) for step in samples)

    return _exact(schedule, steps) or min(_shapes(schedule, steps), key=distance)


def _shapes(schedule: Schedule, steps: range) -> list[Schedule]:
    """Each plain shape that has the schedule's rates at the first and the last of the steps."""
    first, last, count = schedule.rate(steps[0]), schedule.rate(steps[-1]), len(steps)
    if not (0 <= first < math.inf and 0 <= last < math.inf):
        return [Constant(0.0)]
    shapes: list[Schedule] = [Constant(first)]
    if count == 1:
        return shapes
    for curve in (Polynomial, Cosine):
        end = first + (last - first) / curve(0.0, 1.0, count).rate(count - 1)
        # Leave out the noise of the subtraction, and never fall below 0.
        noise = 1e-13 * max(first, last)
        end = next(
            each
            for each in (0.0, float(f"{end:.10g}"), end)
            if end - noise <= each <= max(end + noise, 0)
        )
        shapes.append(curve(first, end, count))
    with suppress(ArithmeticError, ValueError):
        shapes.append(Exponential(first, (last / first) ** (1 / (count - 1))))
        power = math.log(last / first) / -math.log(count)
        shapes.append(Polynomial(first, 0.0, count, float(f"{power:.10g}")))
        shapes.append(InverseTime(first, 1 / steps.start, 0.5))
    return shapes
