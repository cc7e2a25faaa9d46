"""What a finding may predict, beyond the schedules of the reference.

The pieces are schedules too, so they nest in any other, and keep their own clock there.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

from lrparity_adapters.kit.clock import Ticks
from lrparity_reference import Arithmetic, Schedule, ScheduleError, Time
from lrparity_reference.schedule import Rate


@dataclass(frozen=True)
class Outcome:
    """An end that has no step: "crash", "hang", "accepted", "refused", or the name of an exception
    at construction."""

    symptom: str
    saying: str = ""
    """A part of the message."""


class Foreseen(ScheduleError):
    """Raised by a predicted schedule at a step that has no finite rate."""

    def __init__(self, symptom: str, saying: str = "") -> None:
        self.outcome = Outcome(symptom, saying)


class _Predicted(Schedule):
    @property
    def length(self) -> Time:
        return 0


@dataclass(frozen=True)
class Fails(_Predicted):
    """Every step gives "nan", is "infinite", or is prevented by the exception of this name."""

    symptom: str
    saying: str = ""

    def at(self, t: Time, blur: float, arithmetic: Arithmetic) -> Rate:
        raise Foreseen(self.symptom, self.saying)


@dataclass(frozen=True)
class Switch(_Predicted):
    """One schedule before the step, and from there another, on the same clock.

    >>> from lrparity_reference import Constant, Exponential
    >>> Switch(Constant(1.0), 2, Exponential(1.0, 0.5)).rates(range(4))
    [1.0, 1.0, 0.25, 0.125]
    """

    before: Schedule
    step: Time
    after: Schedule

    def at(self, t: Time, blur: float, arithmetic: Arithmetic) -> Rate:
        return (self.before if t < self.step else self.after).at(t, blur, arithmetic)


@dataclass(frozen=True)
class ByStep(_Predicted):
    """At each step, the schedule that a function picks for it."""

    pick: Callable[[int], Schedule]

    def at(self, t: Time, blur: float, arithmetic: Arithmetic) -> Rate:
        return self.pick(int(t)).at(t, blur, arithmetic)


@dataclass(frozen=True)
class Computed(_Predicted):
    """The rates that a function of the step gives. Its NaNs and arithmetic errors are predicted.

    >>> Computed(lambda step: 1 / (2 - step)).rates(range(2))
    [0.5, 1.0]
    """

    rate_at: Callable[[int], float]
    peak: float = 0.0
    """The size of the terms that a rate is made of, whose rounding it inherits."""
    slack: float = 0.0
    """How far off a rate may be beyond that, where the fault is itself a rounding error."""

    def at(self, t: Time, blur: float, arithmetic: Arithmetic) -> Rate:
        try:
            rate = self.rate_at(int(t))
        except ArithmeticError as error:
            raise Foreseen(type(error).__name__) from None
        if not math.isfinite(rate):
            raise Foreseen("nan" if math.isnan(rate) else "infinite")
        return Rate(rate, 2 * arithmetic.unit * max(abs(rate), self.peak) + self.slack)


@dataclass(frozen=True)
class Timed(_Predicted):
    """Under a trainer: a schedule's rates by batch. The training ends with the last tick.

    >>> from lrparity_reference import Exponential
    >>> Timed(Exponential(1.0, 0.5), (0, None, 2)).rates(range(4))
    [1.0, 0.0, 0.25, 0.0]
    """

    schedule: Schedule
    ticks: Ticks

    def at(self, t: Time, blur: float, arithmetic: Arithmetic) -> Rate:
        tick = self.ticks[int(t)] if t < len(self.ticks) else None
        return Rate(0.0, 0.0) if tick is None else self.schedule.at(tick, blur, arithmetic)


Prediction: TypeAlias = Schedule | Outcome | tuple[Schedule, ...]
"""Several schedules are for a fault that depends on the machine or on the release.
Each rate follows one of them."""
