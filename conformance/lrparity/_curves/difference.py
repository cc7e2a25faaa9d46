"""Where two calls differ, and by how much."""

import math
from dataclasses import dataclass
from statistics import fmean

from lrparity._curves.curve import Curve
from lrparity._curves.goal import Goal, Promise
from lrparity_reference import probes

_MOST_MEASURED = 400


@dataclass(frozen=True)
class Gap:
    """The rates of one step. NaN stands for none."""

    step: int
    wanted: float
    given: float

    @property
    def size(self) -> float:
        """From 0 for equal rates to 1, whatever their scale."""
        larger = max(abs(self.wanted), abs(self.given))
        size = abs(self.wanted - self.given) / (larger or 1)
        return size if size <= 1 else 1.0

    def __str__(self) -> str:
        if math.isnan(self.given):
            return f"no rate, not {self.wanted:.6g}"
        digits = 6 if self.size > 1e-4 else 12
        rates = f"{self.given:.{digits}g}, not {self.wanted:.{digits}g}"
        return f"{rates} ({proportion(self.given / self.wanted)})" if self.size < 1 else rates


@dataclass(frozen=True)
class Difference:
    first: Gap
    worst: Gap
    """The largest gap among the probed steps."""
    alone: bool
    """Whether all other steps agree."""

    def lines(self) -> list[str]:
        lines = [f"{'only at' if self.alone else 'from'} step {self.first.step}: {self.first}"]
        if self.worst.step != self.first.step:
            lines.append(f"most at step {self.worst.step}: {self.worst}")
        return lines


def proportion(ratio: float) -> str:
    way, times = ("high", ratio) if ratio > 1 else ("low", 1 / ratio)
    if times < 2:
        return f"{abs(ratio - 1) * 100:.3g}% too {way}"
    return f"{times:{',.0f' if 100 <= times < 1e6 else '.3g'}} times too {way}"


def gap(goal: Goal, other: Curve, step: int) -> Gap:
    return Gap(step, goal.promise.rate(step), Promise.of(other).rate(step))


def measure(goal: Goal, other: Curve) -> Difference | None:
    step = goal.difference(other)
    if step is None:
        return None
    first, given = gap(goal, other, step), Promise.of(other)

    def is_real(each: Gap) -> bool:
        bands = (rates.band(each.step, goal.arithmetic)[1] for rates in (goal.promise, given))
        return abs(each.wanted - each.given) > sum(bands)

    rest = range(step + 1, goal.steps.stop)
    gaps = filter(is_real, _gaps(goal, other, rest[: max(goal.shown.stop - rest.start, 0)]))
    # The largest ratio is usually in a tail near 0, where it matters least.
    worst = max([first, *gaps], key=_absolute)
    return Difference(first, worst, alone=len(rest) > 0 and goal.difference(other, rest) is None)


def distance(goal: Goal, other: Curve) -> float:
    """The mean relative gap: 0 for the same rates, and 1 for nothing in common."""
    return fmean([each.size for each in _gaps(goal, other, goal.shown)] or [1.0])


def _absolute(each: Gap) -> float:
    return float(f"{abs(each.wanted - each.given):.9g}")


def _gaps(goal: Goal, other: Curve, steps: range) -> list[Gap]:
    probed = probes(goal.promise, steps)
    thinned = sorted({*probed[:: len(probed) // _MOST_MEASURED + 1], *probed[-1:]})
    gaps = (gap(goal, other, step) for step in thinned)
    return [each for each in gaps if not math.isnan(each.wanted)]
