"""Says which schedule a log follows, and writes it as a call."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from lrparity._audit.account import Account, Lags, held
from lrparity._audit.guesses import Guess, guesses
from lrparity._curves.curve import Curve
from lrparity._curves.goal import Promise
from lrparity._curves.numbers import tidy
from lrparity._laws.agreement import first_difference
from lrparity._laws.points import Points
from lrparity._logs.log import Series
from lrparity_adapters.kit.adapter import Adapter
from lrparity_adapters.kit.case import Case
from lrparity_reference import Schedule, probes

_MOST_TRIED = 12
_AS_PLAIN = 1.5
"""Within this many digits, two schedules are as likely as each other."""
_DIFFERENT = 0.05
"""Two schedules differ if at some step they are this share of the peak apart."""
_MOST_CALLS = 24


@dataclass(frozen=True)
class Recognition:
    guess: Guess
    account: Account
    rival: Guess | None = None
    """Another schedule that fits as well."""


def recognised(counted: Sequence[Series], lags: Lags) -> Recognition | None:
    """The plainest schedule that the whole log follows or, failing that, the start of the log."""
    found = [each for series in counted if (each := _whole(series, lags(series)))]
    if found:
        return min(reversed(found), key=lambda each: each.guess.cost)
    series = counted[0]
    for count in _breaks(series.points):
        part = replace(series, points=series.points[:count], cut=False)
        if (start := _whole(part, lags(series))) and not start.rival:
            return replace(start, account=held(series, [start.guess.schedule], lags(series)))
    return None


def _whole(series: Series, lags: tuple[int, ...]) -> Recognition | None:
    points = series.points[:-1] if series.cut and len(series.points) > 1 else series.points
    best, tried = None, set[Schedule]()
    if _warms_up_late(points):
        lags = (1, *lags)

    def holds(schedule: Schedule) -> bool:
        return all(each.harmless for each in held(series, [schedule], lags).departures)

    for guess in guesses(points, lags, series.unit, holds):
        if len(tried) == _MOST_TRIED or (best and guess.cost > best.guess.cost + _AS_PLAIN):
            break
        if guess.schedule in tried or (best and not _differ(best.guess, guess, points)):
            continue
        tried.add(guess.schedule)
        account = held(series, [guess.schedule], lags)
        if all(each.harmless for each in account.departures):
            if best:
                return replace(best, rival=guess)
            best = Recognition(guess, account)
    return best


def _warms_up_late(points: Points) -> bool:
    """As does a loop that ends each epoch with `scheduler.step(epoch)`, and so is one behind."""
    moves = np.sign(np.diff(points.rates[:3])).tolist()
    return bool(points.steps[:2].tolist() == [0, 1] and moves == [0, 1])


def _differ(one: Guess, other: Guess, points: Points) -> bool:
    """Up to the end of the log, or of both if they have one."""
    ends = [each.schedule.length for each in (one, other) if each.ends]
    steps = range(int(points.steps[0]), int(max([points.steps[-1], *ends])) + 1)
    some = sorted({*probes(one.schedule, steps), *probes(other.schedule, steps)})
    first, second = (np.array(each.schedule.rates(some)) for each in (one, other))
    return bool((np.abs(first - second) > _DIFFERENT * first.max()).mean() > 0.1)


def _breaks(points: Points) -> Iterator[int]:
    """Where a run may have left its schedule: at its worst kink, or where it comes to rest."""
    slopes = np.diff(points.rates) / np.diff(points.steps)
    kinks = np.nan_to_num(np.abs(np.diff(slopes)), nan=np.inf)
    worst = np.argsort(-kinks, kind="stable")[:4] + 1
    yield from (int(count) for count in sorted(worst, reverse=True) if count >= 8)


def call_for(schedule: Schedule, steps: range, adapters: Sequence[Adapter]) -> Curve | None:
    """The shortest of the exact calls that each adapter offers first."""
    found = []
    for adapter in adapters:
        for call, lr in islice(adapter.express(schedule, steps.stop), _MOST_CALLS):
            curve = Curve(adapter, Case("call", tidy(call), float(tidy(lr))))
            if not curve.undefined and first_difference(schedule, Promise.of(curve), steps) is None:
                found.append(curve)
                break
    return min(found, key=lambda each: len(each.case.call.source), default=None)
