"""Schedules that a user's own function defines."""

import ast
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from lrparity_reference.function import Function
from lrparity_reference.precision import Arithmetic
from lrparity_reference.schedule import Rate, Schedule, Time, real

_STEPS_SHOWN = 12
_NUDGE = 1e-6


@dataclass(frozen=True)
class Formula(Schedule):
    """f(t) = start function(t). The function's value in Python is taken as exact.

    >>> Formula(0.5, Function("lambda t: 1 / (1 + t)")).rates([0, 1])
    [0.5, 0.25]
    """

    start: float
    function: Function

    def at(self, t: Time, blur: float, arithmetic: Arithmetic) -> Rate:
        value = self.start * real(self.function(t if isinstance(t, int) else float(t)))
        # A traced function has its constants rounded, and may raise them to the power t.
        return Rate(value, abs(float(value)) * (arithmetic.unit + blur))

    @property
    def length(self) -> Time:
        return _STEPS_SHOWN

    def boundaries(self, stop: Time) -> Iterable[Time]:
        """Its joints, if it has any, are likely among the whole numbers that are written in it."""
        nodes = ast.walk(ast.parse(self.function.source))
        numbers = (node.value for node in nodes if isinstance(node, ast.Constant))
        return {
            int(n) for n in numbers if isinstance(n, int | float) and 1 < n <= stop and n % 1 == 0
        }


@dataclass(frozen=True)
class Multiplicative(Schedule):
    """f(t) = start function(1) function(2) ... function(t).

    >>> Multiplicative(1.0, Function("lambda t: 1 / (1 + t)")).rates([0, 1, 3])
    [1.0, 0.5, 0.041666666666666664]
    """

    start: float
    function: Function
    # The latest step and its product, so that ascending steps cost one pass.
    _latest: list[Any] = field(default_factory=list, init=False, repr=False, compare=False)

    def at(self, t: Time, blur: float, arithmetic: Arithmetic) -> Rate:
        step = int(t)
        resumable = self._latest and self._latest[0] <= step
        done, value = self._latest if resumable else (0, real(self.start))
        for index in range(done + 1, step + 1):
            value *= self.function(index)
        self._latest[:] = step, value
        return Rate(value, abs(float(value)) * arithmetic.unit * max(1, step))

    @property
    def length(self) -> Time:
        return _STEPS_SHOWN


@dataclass(frozen=True)
class Recurrence(Schedule):
    """f(t) = function(t, f(t - 1)), where f(-1) = start.

    >>> Recurrence(1.0, Function("lambda t, rate: rate / 2 if t else rate")).rates([0, 1, 3])
    [1.0, 0.5, 0.125]
    """

    start: float
    function: Function
    _known: list[tuple[float, float]] = field(
        default_factory=list, init=False, repr=False, compare=False
    )
    """Each rate so far, with its error in units of the working precision."""

    def at(self, t: Time, blur: float, arithmetic: Arithmetic) -> Rate:
        for step in range(len(self._known), int(t) + 1):
            before, units = self._known[-1] if step else (self.start, abs(self.start))
            rate, nudge = self.function(step, before), abs(before) * _NUDGE
            # The function passes on the error of the rate before by its slope there.
            slope = min(abs(self.function(step, before + by) - rate) for by in (nudge, -nudge))
            self._known.append((rate, units * (slope / nudge if nudge else 1) + abs(rate)))
        rate, units = self._known[int(t)]
        return Rate(real(rate), arithmetic.unit * units)

    @property
    def length(self) -> Time:
        return _STEPS_SHOWN
