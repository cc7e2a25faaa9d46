"""A schedule's phases under the names that people give them: warm-up, hold, decay, cycles."""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

from lrparity._curves.goal import Promise, parts
from lrparity_adapters.worker.trace import LR
from lrparity_reference import (
    Constant,
    Cosine,
    Cyclic,
    CyclingPolynomial,
    Piecewise,
    Polynomial,
    Repeat,
    Schedule,
    Shift,
    Staircase,
    Tanh,
    Time,
    WarmRestarts,
    Warp,
    phases,
)

WARMUP = "warmup"
_CYCLES = Cyclic, CyclingPolynomial, Repeat, WarmRestarts
_FEWEST_STAIRS = 3


@dataclass(frozen=True)
class Stage:
    start: Time
    stop: Time | None
    shape: Schedule
    name: str = ""

    @property
    def repeats(self) -> bool:
        return any(isinstance(part, _CYCLES) for part in parts(self.shape))

    @property
    def rests(self) -> Time | None:
        """The step at which its curve ends, which need not be where the next stage begins."""
        shape = self.shape
        curve, by = (shape.inner, shape.by) if isinstance(shape, Shift) else (shape, 0)
        if isinstance(curve, Polynomial | Cosine | Tanh | Warp):
            return self.start - by + curve.steps
        return None

    @property
    def levels(self) -> tuple[float, ...]:
        """The rate that it starts at and, if there is one, the rate that it heads for."""
        first = Promise(self.shape).rate(0)
        match self.shape.inner if isinstance(self.shape, Shift | Staircase) else self.shape:
            case Cyclic(low, high):
                return low, high
            case Polynomial() | Cosine() | Tanh() | WarmRestarts() | CyclingPolynomial() as curve:
                return curve.start, curve.end
            case Warp(curve):
                return first, curve.rate(1)
        return (first,)


def stages(schedule: Schedule, channel: str = LR) -> list[Stage]:
    """
    >>> from lrparity_reference import warmup_stable_decay
    >>> [(each.name, each.start) for each in stages(warmup_stable_decay(1.0, 0.0, 2, 3, 4))]
    [('warmup', 0), ('hold', 2), ('decay', 5)]
    """
    found = _with_stairs(_without_last_hold(list(_flat(schedule))))
    kinds = [
        _kind(each, *((WARMUP, "decay") if channel == LR else ("rise", "fall"))) for each in found
    ]
    seen = Counter[str]()
    for index, kind in enumerate(kinds):
        seen[kind] += 1
        name = f"{kind}_{seen[kind]}" if kinds.count(kind) > 1 else kind
        found[index] = replace(found[index], name=name)
    return found


def _flat(schedule: Schedule) -> Iterator[Stage]:
    for phase in phases(schedule):
        stop = None if phase.steps is None else phase.start + phase.steps
        stage = Stage(phase.start, stop, phase.shape)
        if phase.steps == 1 and phase.start and isinstance(phase.shape, Polynomial | Cosine):
            yield replace(stage, shape=Constant(stage.levels[0]))
        elif stage.rests and stop and stage.start < stage.rests < stop and _holds(stage.shape):
            yield replace(stage, stop=stage.rests)
            yield Stage(stage.rests, stop, Constant(stage.levels[-1]))
        else:
            yield stage


def _without_last_hold(found: list[Stage]) -> list[Stage]:
    """A ramp holds its end by itself."""
    match found:
        case [*earlier, ramp, Stage(start, None, Constant(value))] if (
            ramp.rests == start and ramp.levels[-1] == value and _holds(ramp.shape)
        ):
            return [*earlier, replace(ramp, stop=None)]
    return found


def _holds(shape: Schedule) -> bool:
    return not any(isinstance(part, Cosine) and part.climbs for part in parts(shape))


def _with_stairs(found: list[Stage]) -> list[Stage]:
    """Last rates that fall by one factor at each milestone are one stage."""
    for index in range(len(found) - _FEWEST_STAIRS + 1):
        tail = found[index:]
        values = [each.shape.value for each in tail if isinstance(each.shape, Constant)]
        if len(values) < len(tail) or not all(values) or any(each.start % 1 for each in tail):
            continue
        if all(math.isclose(b / a, values[1] / values[0]) for a, b in pairwise(values)):
            table = Piecewise(tuple(int(each.start) for each in tail[1:]), tuple(values))
            return [*found[:index], Stage(tail[0].start, None, Shift(table, tail[0].start))]
    return found


def _kind(stage: Stage, up: str, down: str) -> str:
    if stage.repeats:
        return "cycles"
    if isinstance(stage.shape, Constant):
        return "hold"
    first, *others = stage.levels
    last = others[0] if others else Promise(stage.shape).rate(math.ceil(stage.shape.length))
    return up if last > first else down
