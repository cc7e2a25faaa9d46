"""The schedule that follows a metric."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from lrparity_reference.precision import Arithmetic
from lrparity_reference.schedule import UNSPECIFIED, Rate, Schedule, Time, positive, real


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
    >>> Plateau(1.0, (-5.0,) * 3, 0.5, 0, relative=0.1, by_size=True, at_once=True).rates(range(3))
    [1.0, 0.5, 0.25]
    >>> Plateau(1.0, (5.0, 1.0, 2.0, 4.0), 0.5, 0, window=2).rates(range(5))
    [1.0, 1.0, 1.0, 1.0, 0.5]
    >>> Plateau(1.0, (math.nan,) * 2, 0.5, 0, first_counts=False).rates(range(3))
    [1.0, 1.0, 0.5]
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
    by_size: bool = False
    """Whether the relative margin is a share of abs(best), and so stays a hurdle below zero."""
    at_once: bool = False
    """Whether metric t arrives with update t, and already acts on it."""
    window: int = 1
    """How many metrics are averaged into one."""
    first_counts: bool = True
    """Whether the first metric, if it is NaN or the worst possible, counts against the patience."""

    def __post_init__(self) -> None:
        positive(self.window, "the number of metrics to average")

    def _improves(self, metric: float, best: float) -> bool:
        sign = -1 if self.mode == "min" else 1
        if not self.by_size:
            best *= 1 + sign * self.relative
        elif math.isfinite(best):
            best += sign * self.relative * abs(best)
        return sign * metric > sign * best + self.absolute

    @cached_property
    def _history(self) -> list[Rate]:
        """The rate of each update, with its error in units of the working precision."""
        rate, reductions, stale, cooling = real(self.start), 0, 0, 0
        best = math.inf if self.mode == "min" else -math.inf
        history = [Rate(rate, abs(self.start))]
        for seen in range(self.window, len(self.metrics) + 1, self.window):
            history += history[-1:] * (self.window - 1)
            metric = sum(self.metrics[seen - self.window : seen]) / self.window
            if self._improves(metric, best) and (self.watches_in_cooldown or not cooling):
                best, stale = metric, 0
            elif self.first_counts or seen > self.window:
                stale += 1
            if cooling:
                cooling, stale = cooling - 1, 0
            if stale > self.patience:
                cooling, stale = self.cooldown, 0
                lower = max(rate * self.factor, real(self.floor))
                if rate - lower > self.least_change:
                    rate, reductions = lower, reductions + 1
            history.append(Rate(rate, max(1, reductions) * abs(float(rate))))
        history += history[-1:] * (len(self.metrics) % self.window)
        return history[1:] if self.at_once else history

    def at(self, t: Time, blur: float, arithmetic: Arithmetic) -> Rate:
        if t >= len(self._history):
            return UNSPECIFIED
        value, units = self._history[int(t)]
        return Rate(value, arithmetic.unit * units)

    @property
    def length(self) -> Time:
        return len(self.metrics)

    def boundaries(self, stop: Time) -> Iterable[Time]:
        rates = [rate.value for rate in self._history]
        return [step for step in range(1, len(rates)) if rates[step] != rates[step - 1]]
