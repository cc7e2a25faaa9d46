"""Holds a log against one schedule: by its steps, or by its epochs."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from lrparity._curves.curve import Curve
from lrparity._curves.goal import Goal, Promise, parts
from lrparity._laws.departures import Departure, departures
from lrparity._laws.points import Points, Timing, fits, reach
from lrparity._laws.table import Table
from lrparity._logs.log import Log, Series
from lrparity_reference import Exponential, Schedule

_FEWEST_POINTS = 3
_TELLING = 10_000
"""This many points tell the size of a departure, however they were rounded."""
_COARSE = 0.05
"""A rounding of this share of a rate would hide most faults."""

Lags = Callable[[Series], tuple[int, ...]]


@dataclass(frozen=True)
class Account:
    series: Series
    table: Table
    timing: Timing
    """The usual one that it follows, up to its first departure."""
    departures: list[Departure]
    doubt: str = ""
    """Why it cannot tell."""

    @property
    def follows(self) -> bool | None:
        return None if self.doubt else all(each.harmless for each in self.departures)

    @property
    def gravity(self) -> tuple[bool, bool, int]:
        harmful = [each.cause for each in self.departures if not each.harmless]
        return not self.follows, "unexplained" in harmful, len(self.departures)

    def noting(self, note: str) -> "Account":
        return replace(self, series=replace(self.series, notes=(*self.series.notes, note)))


def account_of(log: Log, group: str, curve: Curve, lags: Lags) -> Account:
    """By the counter in whose unit the schedule seems to be written, unless the steps fit."""
    promise = Promise.of(curve)
    others = curve.readings(curve.first_rate, 0)[1:]
    readings: list[Schedule] = [promise, *map(Promise, others)]
    *by_steps, last = log.series(group)
    if last.unit == "epoch" and not by_steps:
        return _by_epochs_alone(log, held(last, readings, lags(last)))
    series = by_steps[0] if by_steps else last
    in_epochs = _is_nearer(float(promise.length), log.epochs, series.points.steps[-1])
    if not (by_steps and in_epochs):
        found = held(series, readings, lags(series))
        return _stepped_too_often(log, curve, _unless_calls(log, found))
    by_epochs = held(last, readings, lags(last))
    if by_epochs.follows:
        return by_epochs
    return min(by_epochs, held(series, readings, lags(series)), key=lambda each: each.gravity[:2])


def held(series: Series, readings: list[Schedule], lags: tuple[int, ...]) -> Account:
    """Against the reading of the schedule that it follows for longest."""
    usual, last = Timing(np.array(lags)), int(series.points.steps[-1])
    table, *others = _tables(readings, last)
    if others:
        table = max(table, *others, key=lambda t: max(_reaches(t, series.points, lags)))
    found = _told(series, table, usual)
    if series.cut and len(series.points) > 1 and any(d.last == last for d in found.departures):
        shorter = _told(replace(series, points=series.points[:-1]), table, usual)
        if shorter.gravity < found.gravity:
            found = shorter.noting("The last line is cut off, and was left out.")
    return replace(found, doubt=_doubt(found, usual)) if found.follows else found


def _tables(readings: list[Schedule], last: int) -> Iterator[Table]:
    for schedule in readings:
        yield Table(schedule, last)
        if any(isinstance(part, Exponential) for part in parts(schedule)):
            yield Table(schedule, last, rounds_gamma=True)


def _reaches(table: Table, points: Points, lags: tuple[int, ...]) -> Iterator[int]:
    return (reach(table, points, Timing(lag)) for lag in lags)


def _told(series: Series, table: Table, usual: Timing) -> Account:
    """Few digits may also be exact ones, which then tell the size of a departure better."""
    points, skips = series.points, series.unit == "step"
    found = Account(series, table, *departures(table, points, usual, skips))
    if series.rounding and not found.follows and len(points) < _TELLING:
        exact = Points.of(points.steps, points.rates)
        finer = Account(series, table, *departures(table, exact, usual, skips))
        if not finer.gravity[1] and finer.gravity <= found.gravity:
            return finer
    return found


def _doubt(found: Account, usual: Timing) -> str:
    points, table = found.series.points, found.table
    expected = table.at(found.timing.ticks(points.steps))[0]
    if (promised := np.count_nonzero(~np.isnan(expected))) < min(_FEWEST_POINTS, len(points)):
        return f"the schedule has a rate for only {promised} of the {len(points):,} entries"
    if len(points) < _FEWEST_POINTS:
        return f"the log has only {len(points)} rate{'s' * (len(points) > 1)}"
    if points.slack.max() > _COARSE * points.rates.max() and len(np.unique(points.rates)) < 3:
        exact = Points.of(points.steps, points.rates, _COARSE * points.rates)
        if not any(fits(table, exact, usual.pick(n)).all() for n in range(usual.candidates)):
            return "the rates follow the schedule only if they were rounded to their one digit"
    return found.series.doubt


def _is_nearer(length: float, epochs: float, steps: float) -> bool:
    """Whether the schedule's length is more like the number of epochs than that of the steps."""
    return 1 < epochs < steps and length <= math.sqrt(epochs * steps)


def _by_epochs_alone(log: Log, found: Account) -> Account:
    """A schedule that is stepped after each update looks too fast, by the updates of an epoch."""
    first, series = next(iter(found.departures), None), found.series
    if not (first and first.cause == "too-fast" and first.throughout):
        return found
    updates, epochs = first.timing.fast, len(series.points)
    question = f"the schedule makes {updates} steps an epoch, and the log does not count updates"
    if log.counts_by(series.counter) or _is_nearer(found.table.length, epochs, epochs * updates):
        ends = found.table.joints and epochs * updates > 1.5 * found.table.length
        return found if log.counts_by(series.counter) or ends else replace(found, doubt=question)
    points = replace(series.points, steps=first.timing.ticks(series.points.steps))
    by_steps = replace(series, unit="step", points=points)
    again = held(by_steps, [found.table.oracle.schedule], (0,))
    return again.noting(f"The log counts epochs. Its rates say that one is {updates:,} steps.")


def _unless_calls(log: Log, found: Account) -> Account:
    """Weights & Biases counts the calls to its logger, unless it is given the step."""
    counter = found.series.counter
    paced = any(each.cause == "too-fast" and each.throughout for each in found.departures)
    if not paced or counter not in ("Step", "_step") or log.counts_by(counter):
        return found
    dense = np.median(np.diff(found.series.points.steps)) == 1
    why = f"{counter} may count entries, and not updates. If it does count updates, say --column"
    return replace(found, doubt=f"{why} {counter}") if dense else found


def _stepped_too_often(log: Log, curve: Curve, found: Account) -> Account:
    """A decay that lasts just as many steps as the run has epochs was meant for epochs."""
    steps, goal = found.series.points.steps, Goal(curve)
    if not found.follows or goal.endless or log.counts_by(found.series.counter):
        return found
    if log.epochs < _FEWEST_POINTS or goal.steps.stop != log.epochs or steps[-1] < 2 * log.epochs:
        return found
    factor = round(steps[-1] / log.epochs)
    fast = Departure("too-fast", int(steps[0]), int(steps[-1]), factor, found.timing)
    note = f"The decay lasts {log.epochs} steps and the run {log.epochs} epochs, but the schedule "
    return replace(found, departures=[fast]).noting(f"{note}moves at each step.")
