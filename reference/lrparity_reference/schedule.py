"""What every schedule offers: exact rates, their bands, and the steps worth probing."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterable
from fractions import Fraction
from typing import Any, NamedTuple, TypeAlias

from mpmath.ctx_mp import MPContext

from lrparity_reference.precision import Arithmetic

mp = MPContext()
mp.prec = 100

Time: TypeAlias = int | Fraction
"""A position in steps. It stays exact, so that the piece it falls in is never in doubt."""
Real: TypeAlias = Any
"""An mpmath number."""

MOST_BOUNDARIES = 1500


class ScheduleError(ValueError):
    """The arguments describe no schedule."""


class Rate(NamedTuple):
    """An exact rate, and the rounding error that a correct implementation may add to it."""

    value: Real
    error: float


UNSPECIFIED = Rate(mp.nan, 0.0)


class Schedule(ABC):
    """An immutable function from the zero-based index of an update to its learning rate."""

    @abstractmethod
    def at(self, t: Time, blur: float, arithmetic: Arithmetic) -> Rate:
        """The rate at `t`, for an implementation whose clock may be off by `blur` steps."""

    @property
    @abstractmethod
    def length(self) -> Time:
        """The steps until it ends or, if it never does, until it has shown its pattern."""

    def boundaries(self, stop: Time) -> Iterable[Time]:
        """Where one piece gives way to the next, up to `stop`. Very many are thinned out."""
        return ()

    def rate(self, step: int) -> float:
        """The rate of one update; NaN where the schedule is unspecified."""
        return float(self.at(step, 0.0, Arithmetic()).value)

    def rates(self, steps: Iterable[int]) -> list[float]:
        """The rates of several updates."""
        return [self.rate(step) for step in steps]

    def band(self, step: int, arithmetic: Arithmetic) -> tuple[float, float]:
        """The rate of one update, and how far from it a correct implementation may land."""
        exact, error = self.at(step, arithmetic.unit * step, arithmetic)
        rate, size = float(exact), abs(float(exact))
        coarsest = max(arithmetic.working, arithmetic.applied)
        if size > coarsest.largest:
            return rate, math.inf
        if arithmetic.recursive:
            error += arithmetic.unit * step * size
        if arithmetic.applied > arithmetic.working:
            error += 2 * arithmetic.applied.roundoff * size
        return rate, error + coarsest.tiny


def real(value: float | Fraction) -> Real:
    if isinstance(value, Fraction):
        return mp.mpf(value.numerator) / value.denominator
    return mp.mpf(value)


def exact(value: float | Fraction) -> Time:
    """A number as it was written, not as it was rounded to binary.

    >>> exact(0.3) * 20 == 6
    True
    """
    fraction = Fraction(str(value))
    return fraction.numerator if fraction.denominator == 1 else fraction


def positive(value: float | Fraction, what: str) -> None:
    if not 0 < value < math.inf:
        raise ScheduleError(f"{what} must be positive, not {value}")


def thinned(count: int) -> Iterable[int]:
    """The numbers from 1 to `count`, or an even share of them with the first ones and the last."""
    if count <= MOST_BOUNDARIES:
        return range(1, count + 1)
    return sorted({*range(1, 100), *range(count, 0, -(count // MOST_BOUNDARIES + 1))})
