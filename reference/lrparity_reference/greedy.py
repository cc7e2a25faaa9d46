"""The schedule that follows a metric both down and up."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from lrparity_reference.precision import Arithmetic
from lrparity_reference.schedule import UNSPECIFIED, Rate, Real, Schedule, Time, positive, real


@dataclass(frozen=True)
class Greedy(Schedule):
    """Multiply by `factor` after more than `patience` stale metrics; divide after as many gains.

    Metric t arrives after update t. It is a gain if it beats the best one by more than
    relative abs(best) + absolute. The rule of `GreedyLR`, after arXiv:2512.14527.

    >>> Greedy(1.0, (5.0, 4.0, 4.0, 4.0), factor=0.5, patience=1).rates(range(5))
    [1.0, 1.0, 2.0, 2.0, 1.0]
    >>> Greedy(1.0, (math.nan,) * 3, 0.5, 0, floor=0.5, wait=2).rates(range(4))
    [1.0, 0.5, 0.5, 1.0]
    """

    start: float
    metrics: tuple[float, ...]
    factor: float
    patience: int
    mode: Literal["min", "max"] = "min"
    relative: float = 0.0
    absolute: float = 0.0
    cooldown: int = 0
    """How many metrics are ignored after a reduction."""
    warmup: int = 0
    """How many metrics are ignored after an increase."""
    floor: float = 0.0
    ceiling: float = math.inf
    least_change: float = 0.0
    window: int = 1
    """Each metric is replaced by the mean of this many, up to itself."""
    wait: float = math.inf
    """After this many steps at the floor, all starts over."""

    def __post_init__(self) -> None:
        positive(self.factor, "a factor that the rate is divided by")
        positive(self.window, "the number of metrics to average")

    def _gains(self, loss: float, best: float) -> bool:
        return loss < best * (1 - math.copysign(self.relative, best)) - self.absolute

    def _run(self, losses: Iterator[float]) -> Iterator[Real]:
        """The rate after each loss, until it is time to start over."""
        rate, best, gains, stale, ignoring, waited = real(self.start), math.inf, 0, 0, 0, 0
        seen: list[float] = []
        for loss in losses:
            seen = [*seen, loss][-self.window :]
            if ignoring:
                ignoring -= 1
            elif self._gains(mean := sum(seen) / len(seen), best):
                best, gains, stale = mean, gains + 1, 0
            else:
                gains, stale = 0, stale + 1
            if gains > self.patience:
                higher, gains, ignoring = min(rate / self.factor, self.ceiling), 0, self.warmup
                rate = real(higher) if higher - rate > self.least_change else rate
            elif stale > self.patience:
                lower, stale, ignoring = max(rate * self.factor, self.floor), 0, self.cooldown
                rate = real(lower) if rate - lower > self.least_change else rate
            waited = waited + 1 if rate <= self.floor else 0
            if waited > self.wait:
                return
            yield rate

    @cached_property
    def _history(self) -> list[Real]:
        losses = (metric if self.mode == "min" else -metric for metric in self.metrics)
        history: list[Real] = []
        while len(history) <= len(self.metrics):
            history += [real(self.start), *self._run(losses)]
        return history

    @cached_property
    def _changes(self) -> list[int]:
        rates = self._history
        return [step for step in range(1, len(rates)) if rates[step] != rates[step - 1]]

    def at(self, t: Time, blur: float, arithmetic: Arithmetic) -> Rate:
        if t > len(self.metrics):
            return UNSPECIFIED
        rate, roundings = self._history[int(t)], max(1, sum(step <= t for step in self._changes))
        return Rate(rate, arithmetic.unit * roundings * abs(float(rate)))

    @property
    def length(self) -> Time:
        return len(self.metrics)

    def boundaries(self, stop: Time) -> Iterable[Time]:
        return self._changes
