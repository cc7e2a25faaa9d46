"""The account of a log against the call that the user expects."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from lrparity._audit.account import Account, Lags, account_of
from lrparity._curves.curve import Curve
from lrparity._curves.goal import Promise
from lrparity._logs.log import Log
from lrparity_reference import horizon, probes

_MOST_GUESSES = 6


def expected(log: Log, curve: Curve, lags: Lags, knows_lr: bool) -> tuple[Curve, Account]:
    """If the optimizer's rate is not known, it is the one that explains the log best."""
    if knows_lr or not curve.depends_on_lr:
        wanted = _peak(curve)
        group = min(log.groups, key=lambda name: _apart(log.groups[name], wanted))
        return curve, account_of(log, group, curve, lags)
    group, tried = max(log.groups, key=log.groups.__getitem__), []
    for lr in list(dict.fromkeys(_guesses(log, group, curve, lags)))[:_MOST_GUESSES]:
        if not (guess := _at(curve, lr)).undefined:
            tried.append((guess, found := account_of(log, group, guess, lags)))
            if found.follows or _confirms(found):
                break
    if not tried:
        return curve, account_of(log, group, curve, lags)
    highest = log.groups[group]
    best, found = min(tried, key=lambda each: (*_rank(each[1]), _apart(_peak(each[0]), highest)))
    note = f"The optimizer's rate was taken from the log: {best.case.lr:g}. --lr checks it too."
    return best, found.noting(note)


def _confirms(found: Account) -> bool:
    """Whether the rates are right up to one plain fault, so that no other rate would do better."""
    first = found.departures[0] if len(found.departures) == 1 else None
    return bool(first and not first.throughout and first.cause in ("restarted", "frozen"))


def _rank(found: Account) -> tuple[bool, bool, bool, int, int]:
    scaled = any(each.throughout and each.cause == "scaled" for each in found.departures)
    first = next((each.step for each in found.departures if each.cause == "unexplained"), 0)
    return *found.gravity[:2], scaled, found.gravity[2], -first


def _at(curve: Curve, lr: float) -> Curve:
    return curve.with_case(replace(curve.case, lr=lr))


def _peak(curve: Curve) -> float:
    promise = Promise.of(curve)
    return float(np.nanmax([0, *promise.rates(probes(promise, range(horizon(promise))))]))


def _apart(one: float, other: float) -> float:
    return abs(math.log(one / other)) if min(one, other) > 0 else math.inf


def _unpaced(lr: float, by_peak: float) -> float:
    """A warm-up that is too fast or too slow looks like a right one, to a multiple of the rate."""
    return lr / round(lr / by_peak) if lr > by_peak else lr * round(by_peak / lr)


def _guesses(log: Log, group: str, curve: Curve, lags: Lags) -> Iterator[float]:
    """Round ones first. A rate is a linear function of the optimizer's, in nearly every call."""
    one, half = Promise.of(curve), Promise.of(_at(curve, 0.5))
    estimates = []
    for series in log.series(group):
        points = series.points[np.isfinite(series.points.rates) & (series.points.rates > 0)]
        for index in (np.argmax(points.rates), 0) if len(points) else ():
            for lag in lags(series):
                step = max(0, int(points.steps[index]) - lag)
                if slope := 2 * (one.rate(step) - half.rate(step)):
                    estimates.append(1 + (points.rates[index] - one.rate(step)) / slope)
    by_peak = log.groups[group] / (_peak(curve) or 1)
    usable = [float(each) for each in (*estimates, by_peak) if 0 < each < math.inf]
    usable = [*(_unpaced(each, by_peak) for each in usable if by_peak > 0), *usable]
    for digits, near in ((2, 1e-4), (4, 1e-6), (2, 0.05), (7, 1)):
        rounded = ((float(f"{each:.{digits}g}"), each) for each in usable)
        yield from (plain for plain, each in rounded if abs(plain - each) <= near * each)
