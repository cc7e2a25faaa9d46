"""The schedule that follows a metric."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from lrparity_reference.precision import Arithmetic
from lrparity_reference.schedule import UNSPECIFIED, Rate, Schedule, Time, real


@dataclass(frozen=True)
class Plateau(Schedule):
    """Multiply by `factor` when more than `patience` metrics in a row were no improvement.

    Metric t arrives after update t. In mode "min" it improves if it is below
    best (1 - relative) - absolute, and in mode "max" if it is above best (1 + relative) + absolute.
    NaN never improves. This is the rule that PyTorch documents for `ReduceLROnPlateau`.

    >>> Plateau(1.0, (5.0,) * 5, factor=0.5, patience=1).rates(range(6))
    [1.0, 1.0, 1.0, 0.5, 0.5, 0.25]
    >>> Plateau(1.0, (5.0,) * 5, factor=0.5, patience=0, cooldown=1, floor=0.3).rates(range(6))
    [1.0, 1.0, 0.5, 0.5, 0.3, 0.3]
    """

    start: float
    metrics: tuple[float, ...]
    factor: float
    patience: int
    mode: Literal["min", "max"] = "min"
    relative: float = 0.0
    absolute: float = 0.0
    cooldown: int = 0
    """How many metrics after a reduction do not count against the patience."""
    floor: float = 0.0
    least_change: float = 0.0
    """A reduction by this much or less is skipped."""
    watches_in_cooldown: bool = True
    """Whether a metric during the cooldown can become the best."""

    def _improves(self, metric: float, best: float) -> bool:
        if self.mode == "min":
            return metric < best * (1 - self.relative) - self.absolute
        return metric > best * (1 + self.relative) + self.absolute

    @cached_property
    def _history(self) -> list[Rate]:
        """The rate of each update, with its error in units of the working precision."""
        rate, reductions, stale, cooling = real(self.start), 0, 0, 0
        best = math.inf if self.mode == "min" else -math.inf
        history = [Rate(rate, abs(self.start))]
        for metric in self.metrics:
            if self._improves(metric, best) and (self.watches_in_cooldown or not cooling):
                best, stale = metric, 0
            else:
                stale += 1
            if cooling:
                cooling, stale = cooling - 1, 0
            if stale > self.patience:
                cooling, stale = self.cooldown, 0
                lower = max(rate * self.factor, real(self.floor))
                if rate - lower > self.least_change:
                    rate, reductions = lower, reductions + 1
            history.append(Rate(rate, max(1, reductions) * abs(float(rate))))
        return history

    def at(self, t: Time, blur: float, arithmetic: Arithmetic) -> Rate:
        if t > len(self.metrics):
            return UNSPECIFIED
        value, units = self._history[int(t)]
        return Rate(value, arithmetic.unit * units)

    @property
    def length(self) -> Time:
        return len(self.metrics)

    def boundaries(self, stop: Time) -> Iterable[Time]:
        rates = [rate.value for rate in self._history]
        return [step for step in range(1, len(rates)) if rates[step] != rates[step - 1]]
