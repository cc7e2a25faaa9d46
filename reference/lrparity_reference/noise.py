"""A schedule with random noise, of which only the bounds are known."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

from lrparity_reference.precision import Arithmetic
from lrparity_reference.schedule import Rate, Schedule, Time


@dataclass(frozen=True)
class Noisy(Schedule):
    """f(t) = inner(t), give or take a `share` of it where first <= t < stop.

    >>> from lrparity_reference import Constant
    >>> [round(Noisy(Constant(2.0), 0.25, 1, 2).band(t, Arithmetic())[1], 9) for t in range(3)]
    [0.0, 0.5, 0.0]
    """

    inner: Schedule
    share: float
    first: float
    stop: float = math.inf

    def at(self, t: Time, blur: float, arithmetic: Arithmetic) -> Rate:
        value, error = self.inner.at(t, blur, arithmetic)
        share = self.share if self.first <= t < self.stop else 0.0
        return Rate(value, error + share * (error + abs(float(value))))

    @property
    def length(self) -> Time:
        return self.inner.length

    def boundaries(self, stop: Time) -> Iterable[Time]:
        limits = (math.ceil(limit) for limit in (self.first, self.stop) if 0 < limit <= stop)
        return [*self.inner.boundaries(stop), *limits]
