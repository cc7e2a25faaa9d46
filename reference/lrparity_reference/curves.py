"""Rarer curves: the hyperbolic tangent, and any curve on an uneven clock."""

from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction

from lrparity_reference.precision import Arithmetic
from lrparity_reference.schedule import Rate, Schedule, Time, mp, positive, real

_GRAIN = 2**100


@dataclass(frozen=True)
class Warp(Schedule):
    """f(t) = curve((t / steps)^power), then curve(1).

    From Zhang and Li, k-decay, arXiv:2004.05909. A line to the power 1/2 is the "1 - sqrt" decay.

    >>> from lrparity_reference import linear
    >>> Warp(linear(1.0, 0.0, 1), 4, power=0.5).rates([0, 1, 4, 5])
    [1.0, 0.5, 0.0, 0.0]
    """

    curve: Schedule
    steps: Time
    power: float = 1.0

    def __post_init__(self) -> None:
        positive(self.steps, "the length of a curve")
        positive(self.power, "the power of a clock")

    def at(self, t: Time, blur: float, arithmetic: Arithmetic) -> Rate:
        if t > self.steps:
            return self.curve.at(1, 0.0, arithmetic)
        x, later = (((real(t) + by) / real(self.steps)) ** self.power for by in (0, blur))
        doubt = float(later - x + arithmetic.unit * x)
        return self.curve.at(Fraction(int(x * _GRAIN), _GRAIN), doubt, arithmetic)

    @property
    def length(self) -> Time:
        return self.steps

    def boundaries(self, stop: Time) -> Iterable[Time]:
        return (self.steps,)


@dataclass(frozen=True)
class Tanh(Schedule):
    """f(t) = end + (start - end) (1 - tanh(low + (high - low) t / steps)) / 2, then end.

    From Hsueh et al., Hyperbolic-Tangent Decay, arXiv:1806.01593.

    >>> Tanh(1.0, 0.0, 4, low=-3.0, high=3.0).rates([2, 4])
    [0.5, 0.0]
    """

    start: float
    end: float
    steps: Time
    low: float
    high: float

    def __post_init__(self) -> None:
        positive(self.steps, "the length of a tanh")

    def at(self, t: Time, blur: float, arithmetic: Arithmetic) -> Rate:
        error = arithmetic.unit * max(abs(self.start), abs(self.end))
        if t >= self.steps:
            return Rate(real(self.end), error)
        level = mp.tanh(self.low + (real(self.high) - self.low) * real(t) / real(self.steps))
        doubt = (abs(self.low) + abs(self.high)) * (arithmetic.unit + blur / self.steps)
        error += abs(self.start - self.end) * float(1 - level**2) / 2 * doubt
        return Rate(self.end + (real(self.start) - self.end) * (1 - level) / 2, error)

    @property
    def length(self) -> Time:
        return self.steps

    def boundaries(self, stop: Time) -> Iterable[Time]:
        return (self.steps,)
