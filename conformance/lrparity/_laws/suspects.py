"""The causes that may explain a point that is off the clock, each fitted as far as it goes."""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from lrparity._laws.bands import Steps
from lrparity._laws.points import Points, Timing, farthest, proportional, steady, surviving
from lrparity._laws.table import Table

Cause: TypeAlias = Literal[
    "late",
    "early",
    "skipped-updates",
    "too-fast",
    "too-slow",
    "restarted",
    "frozen",
    "wrong-length",
    "scaled",
    "unexplained",
]

_MOST_CANDIDATES = 300_000
_FACTORS, _FAR_TICKS = 64, 2048
"""Any factor up to the first is tried, and larger ones that stay within the second or the table."""
_FACTORS_MIDWAY = range(2, 17)
_BURST = 25
"""A loss scaler may skip this many updates in a row, before it has found its scale."""


class Suspect(NamedTuple):
    cause: Cause
    timing: Timing
    reach: int
    """The index of the first point that it does not explain."""


@dataclass(frozen=True)
class Scene:
    """The point with this index is the first that does not fit the timing."""

    table: Table
    points: Points
    index: int
    timing: Timing
    lags: tuple[int, ...]
    """Those that the earlier points leave open, the timing's own first."""

    @cached_property
    def step(self) -> int:
        return int(self.points.steps[self.index])

    @cached_property
    def previous(self) -> int:
        return int(self.points.steps[self.index - 1]) if self.index else 0

    def skip(self) -> Suspect | None:
        """The least growth of the lag that fits, if it may have come by single steps."""
        timing, gap = self.timing, self.step - self.previous
        most = _BURST if self.previous < _BURST else max(3, gap // 100)
        lags = timing.lag + timing.fast * np.arange(1, most + self.step // 100 + 1)
        if not (left := surviving(self.table, self.points, timing._replace(lag=lags), self.index)):
            return None
        grown = left.pick(0)
        most = min(most, gap) if self.index else most  # Skipping never turns the clock back.
        before = np.arange(max(timing.lag, grown.lag - most * timing.fast), grown.lag + 1)
        hidden = surviving(
            self.table, self.points, timing._replace(lag=before), max(0, self.index - 1)
        )
        found = farthest(self.table, self.points, grown, self.index, self.index)
        return Suspect("skipped-updates", *found) if found and hidden else None

    def suspects(self) -> Iterator[Suspect]:
        """The plainest first."""
        yield from self._frozen()
        yield from self._restarted()
        yield from self._paced()
        yield from self._best("late", self.timing._replace(lag=self._lags_that_fit()), self.index)
        yield from self._scaled()
        yield from self._stretched()
        yield from self._paced_midway()

    def _best(self, cause: Cause, timings: Timing, begin: int) -> Iterator[Suspect]:
        if timings.candidates and (
            found := farthest(self.table, self.points, timings, begin, self.index)
        ):
            yield Suspect(cause, *found)

    def _frozen(self) -> Iterator[Suspect]:
        """At a rate that the schedule has had since the last point, or from the first point on."""
        ahead = self.points[self.index :]
        count = steady(ahead)
        first, last = self.timing.positions(np.array([self.previous, self.step])).astype(int)
        passed = self._positions_that_fit(range(first, last + 1), self.index)
        expected = self.table.at(self.timing.ticks(ahead.steps[:count]))[0]
        held = self.index and self.points.rates[self.index - 1] == ahead.rates[0]
        moves = expected.min() < expected.max() and (len(passed) or not self.index)
        lasts = ahead.steps[count - 1] - self.previous > min(_BURST, self.step // 4)
        if (held or moves) and (lasts or count == len(ahead)):
            yield Suspect("frozen", self.timing, self.index + count)

    def _restarted(self) -> Iterator[Suspect]:
        """From step 0, since the last point: with the first rate, or with the one it had."""
        previous = self.previous
        if not self.index:  # A resumed run may have a log of its own, which begins late.
            previous = 2 * self.step - int(self.points.steps[:2][-1])
            if previous <= 1 or previous == self.step:
                return
        resumes = _round_first(np.arange(previous, self.step + 1)[:_MOST_CANDIDATES])
        for lag in self.lags if abs(self.timing.lag) < 2 else (0,):
            anew = self.timing._replace(lag=self.timing.fast * resumes + lag)
            yield from self._best("restarted", anew, self.index)
            if (first := self.table.band(0)[0]) > 0:
                had = self.table.at(self.timing._replace(lag=0).ticks(resumes))[0]
                lowered = anew._replace(scale=had / first)
                yield from self._best("restarted", lowered, self.index)

    def _paced(self) -> Iterator[Suspect]:
        """From the first step on. An entry may show the clock before its update or after it."""
        most = max(_FACTORS, max(self.table.stop, _FAR_TICKS) // max(1, self.step))
        factors = np.arange(2, min(most, _MOST_CANDIDATES // 12) + 1)
        fast, updates, extra = np.meshgrid(factors, (0, 1, -1, 2, 3), (0, 1), indexing="ij")
        lags = fast * updates + extra
        yield from self._best("too-fast", Timing(lags.ravel(), fast.ravel()), 0)
        factors = _round_first(np.arange(2, min(self.points.steps[-1], _MOST_CANDIDATES // 3) + 1))
        slow, lags = np.meshgrid(factors, (0, 1, -1), indexing="ij")
        yield from self._best("too-slow", Timing(lags.ravel(), slow=slow.ravel()), 0)

    def _paced_midway(self) -> Iterator[Suspect]:
        """From some step since the last point, as after a resume on more or fewer devices."""
        if not self.index or self.timing.edge:
            return
        turns = np.arange(self.previous - 1, self.step + 1)[:_FAR_TICKS]
        factor, turn = (each.ravel() for each in np.meshgrid(_FACTORS_MIDWAY, turns, indexing="ij"))
        ticks, scale = self.timing.ticks(turn), self.timing.scale
        faster = Timing(factor * turn - ticks, factor, 1, scale)
        yield from self._best("too-fast", faster, self.index)
        slower = Timing(turn - factor * ticks, 1, factor, scale)
        yield from self._best("too-slow", slower, self.index)

    def _lags_that_fit(self) -> Steps:
        """A level stretch fits many, so the point after it decides, if there is one."""
        timing, moves = self.timing, self.index + steady(self.points[self.index :])
        index = moves if self.index + 1 < moves < len(self.points) else self.index
        positions = self._positions_that_fit(range(self.table.stop), index)
        lags = timing.fast * self.points.steps[index] - timing.slow * positions
        nearest: Steps = lags[np.argsort(np.abs(lags - timing.lag), kind="stable")]
        return nearest[:_MOST_CANDIDATES]

    def _positions_that_fit(self, among: range, index: int) -> Steps:
        some, scale = slice(among.start, among.stop), self.timing.scale
        rates, widths = self.table.whole
        gaps = np.abs(scale * rates[some] - self.points.rates[index])
        allowed = scale * widths[some] + self.points.slack[index]
        return among.start + np.flatnonzero(gaps <= allowed)

    def _scaled(self) -> Iterator[Suspect]:
        for lag in self.lags:
            timing = self.timing._replace(lag=lag)
            factor, count = proportional(self.table, self.points[self.index :], timing)
            if count:
                yield Suspect("scaled", timing._replace(scale=factor), self.index + count)

    def _stretched(self) -> Iterator[Suspect]:
        """A phase has another length. Those after it are stretched too, or make up for it."""
        joints = [0, *self.table.joints]
        now = bisect_right(joints, self.timing.positions(np.array([self.previous]))[0])
        for phase in (each for each in (now, now - 1, now + 1) if 0 < each < len(joints)):
            origin, edge = joints[phase - 1], joints[phase]
            start = self.timing.end if origin == self.timing.edge else origin
            for lag in self.lags:
                timing = self.timing._replace(lag=lag, start=start, origin=origin, edge=edge)
                ends = self._ends(timing)
                begin = int(np.searchsorted(timing.ticks(self.points.steps[: self.index]), start))
                alike = timing._replace(end=ends, after=(edge - origin) / (ends - start))
                yield from self._best("wrong-length", alike, begin)
                for following in joints[phase + 1 : phase + 2]:
                    ends = ends[ends < following]
                    kept = timing._replace(end=ends, after=(following - edge) / (following - ends))
                    yield from self._best("wrong-length", kept, begin)
                    yield from self._best("wrong-length", kept._replace(after=1.0), begin)

    def _ends(self, timing: Timing) -> Steps:
        """Where the phase may end, if this point is in it or is the first after it."""
        before, tick = timing.ticks(np.array([self.previous, self.step]))
        rates, widths = (each[timing.origin : timing.edge + 1] for each in self.table.whole)
        gaps = timing.scale * rates - self.points.rates[self.index]
        near = np.abs(gaps[:-1]) <= self.points.slack[self.index] + widths[:-1]
        crossed = np.flatnonzero(near | (gaps[:-1] * gaps[1:] <= 0))
        ends = np.arange(before, tick + 1)[:_MOST_CANDIDATES]
        if len(crossed):
            area = (tick - timing.start) * (timing.edge - timing.origin)
            least, most = area // (crossed[-1] + 1), int(area / max(crossed[0] - 1, 0.01))
            lengths = np.arange(least, min(most + 2, least + _MOST_CANDIDATES))
            ends = np.union1d(ends, timing.start + lengths)
        return _round_first(ends[(ends > timing.start) & (ends != timing.edge)])


def _round_first(numbers: Steps) -> Steps:
    digits = np.sum([numbers % 10**power > 0 for power in range(1, 7)], axis=0)
    return numbers[np.argsort(digits, kind="stable")]
