"""What another call must do to give the same rates as a given one."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

from lrparity._cases.metrics import wandering
from lrparity._cases.subject import MOST_STEPS
from lrparity._curves.curve import NAMES, Curve
from lrparity._laws.agreement import ALMOST_EXACT, first_difference
from lrparity_adapters.kit.call import InputError
from lrparity_adapters.kit.meaning import Meaning
from lrparity_adapters.worker.trace import LR
from lrparity_reference import (
    Arithmetic,
    Clamp,
    Constant,
    Cosine,
    Formula,
    Multiplicative,
    Noisy,
    Polynomial,
    Recurrence,
    Schedule,
    ScheduleError,
    Shift,
    Staircase,
    Tanh,
    Time,
    Warp,
    edges,
    horizon,
    phases,
    until,
)
from lrparity_reference.schedule import UNSPECIFIED, Rate

_LONGEST_PRODUCT = 5000
"""How far to follow a running product by default: it has no closed form."""
_OPEN_END = 3
"""A last phase without an end is shown until the training is this many times as old."""
_FEW_PIECES = 20
_TRIAL_METRICS = 200
_LONG_STALL = 5000
_BLUR_PER_STEP = 4e-15


@dataclass(frozen=True)
class Promise(Schedule):
    """A call's rates. It has none past the end of its list, or where its lambda fails."""

    schedule: Schedule

    @classmethod
    def of(cls, subject: Curve) -> "Promise":
        ends = subject.meaning.ends if isinstance(subject.meaning, Meaning) else None
        return cls(noiseless(subject) if ends is None else until(noiseless(subject), ends))

    def at(self, t: Time, blur: float, arithmetic: Arithmetic) -> Rate:
        try:
            # A formula counts its steps exactly. Only its arguments may have been rounded.
            return self.schedule.at(t, min(blur, _BLUR_PER_STEP * t), arithmetic)
        except ScheduleError:
            return UNSPECIFIED

    @property
    def length(self) -> Time:
        return self.schedule.length

    def boundaries(self, stop: Time) -> Iterable[Time]:
        return self.schedule.boundaries(stop)


@dataclass(frozen=True)
class Goal:
    """A call, and the steps over which another must agree with it.

    Unless the user names them, they are the training's length: up to the end of the last decay or,
    for a schedule that never ends, all steps.
    """

    subject: Curve
    arithmetic: Arithmetic = ALMOST_EXACT

    def __post_init__(self) -> None:
        # With no rate to match, anything would pass. A lambda that fails says so itself.
        if math.isnan(self.subject.schedule.rate(step := self.subject.steps.start)):
            raise self._no_rate(step)
        # And with only a first and a last rate, any curve between them would.
        for step, later in pairwise(edges(self.promise, self.subject.steps)[:_FEW_PIECES]):
            if math.isnan(self.promise.rate(step)) and not math.isnan(self.promise.rate(later)):
                raise self._no_rate(step)

    def _no_rate(self, step: int) -> InputError:
        value = "rate" if self.subject.channel == LR else NAMES[self.subject.channel]
        return InputError(f"{self.subject.case.call.name} promises no {value} at step {step}")

    @cached_property
    def promise(self) -> Promise:
        return Promise.of(self.subject)

    @cached_property
    def _end(self) -> int | None:
        if self.subject.metrics:
            return len(self.subject.metrics)
        end = math.ceil(self.promise.length)
        if not (end and math.isnan(self.promise.rate(end))):
            end = math.ceil(_decay_ends(noiseless(self.subject)) or 0)
        return min(end, MOST_STEPS) or None

    @property
    def endless(self) -> bool:
        """Whether neither the schedule nor the user says when the training stops."""
        return not (self.subject.case.steps or self._end)

    @cached_property
    def steps(self) -> range:
        if self.subject.case.steps:
            return self.subject.steps
        return range(self._end or _reach(self.subject.schedule))

    @cached_property
    def shown(self) -> range:
        """The steps that are measured, drawn and trained: of an endless schedule, its pattern."""
        if not self.endless:
            return self.steps
        lambdas = (part for part in parts(self.subject.schedule) if isinstance(part, Formula))
        joints = (joint for part in lambdas for joint in edges(part, self.steps))
        last_phase = math.ceil(phases(self.subject.schedule)[-1].start)
        length = max(horizon(self.promise), max(joints, default=0) + 1, _OPEN_END * last_phase)
        return self.steps[:length]

    def difference(self, other: Curve, steps: range | None = None) -> int | None:
        """The first step at which the other call fails to give this one's rate."""
        steps, given = self.steps if steps is None else steps, Promise.of(other)
        if not self.subject.case.steps:
            steps = range(steps.start, min(steps.stop, _reach(other.schedule)))
        if not steps or given == self.promise:
            return None
        return first_difference(self.promise, given, steps, self.arithmetic)

    def departure(self, other: Curve) -> int | None:
        """The same, among the steps after the training."""
        reach = min(_reach(self.subject.schedule), _reach(other.schedule))
        return (
            None if self.subject.metrics else self.difference(other, range(self.steps.stop, reach))
        )

    def hardest(self, other: Curve) -> tuple["Goal", Curve]:
        """Both calls under metrics that tell them apart, unless the user gave the metrics."""
        if self.subject.metrics and not self.subject.case.metrics:
            for metrics in (self.subject.metrics, *_trials()):
                goal = replace(self, subject=_under(self.subject, metrics))
                if goal.difference(tried := _under(other, metrics)) is not None:
                    return goal, tried
        return self, other

    def met_by(self, other: Curve) -> bool:
        goal, other = self.hardest(other)
        return not other.undefined and goal.difference(other) is None


def noiseless(subject: Curve) -> Schedule:
    """Random noise is in no formula, and its wide band would let a wrong port pass."""
    return subject.schedule.inner if isinstance(subject.schedule, Noisy) else subject.schedule


def parts(schedule: Schedule) -> Iterator[Schedule]:
    """The schedule and all that it is made of."""
    yield schedule
    for value in vars(schedule).values():
        for item in value if isinstance(value, tuple) else (value,):
            if isinstance(item, Schedule):
                yield from parts(item)


def _reach(schedule: Schedule) -> int:
    recursive = any(isinstance(part, Multiplicative | Recurrence) for part in parts(schedule))
    return min(MOST_STEPS, horizon(schedule) + _LONGEST_PRODUCT) if recursive else MOST_STEPS


def _decay_ends(schedule: Schedule) -> Time | None:
    """Where the last curve of a schedule comes to rest, if it falls and has an end."""
    moving = [phase for phase in phases(schedule) if not isinstance(phase.shape, Constant)]
    if not moving:
        return None
    last, end = moving[-1], None
    match last.shape:
        case Polynomial() | Cosine() | Tanh() as ramp if ramp.start > ramp.end:
            end = ramp.steps
        case Warp(curve, steps) if curve.rate(0) > curve.rate(1):
            end = steps
        case Shift(inner, by) if (steps := _decay_ends(inner) or 0) > by:
            end = steps - by
        case Staircase(inner, every):
            end = (_decay_ends(inner) or 0) * every
        case Clamp(inner):
            end = _decay_ends(inner)
    following = phases(schedule)[-1]
    if not end or following.start > last.start + end + 1:
        return None
    return last.start + min(end, last.steps or end)


def _under(subject: Curve, metrics: tuple[float, ...]) -> Curve:
    return subject.with_case(replace(subject.case, metrics=metrics))


def _trials() -> Iterator[tuple[float, ...]]:
    """Metrics that exercise any patience, cooldown, floor and threshold in common use."""
    steps = range(_TRIAL_METRICS)
    yield (1.0,) * _TRIAL_METRICS
    yield wandering(_TRIAL_METRICS)
    for level, sign in ((1, -1), (1, 1), (1024, -1), (1024, 1)):
        # Progress that fades, so that it passes below every threshold in turn.
        yield tuple(level * (2 - sign * 0.9**step) for step in steps)
    yield (1.0,) * _LONG_STALL  # A patient scheduler takes this long to reach its floor.
