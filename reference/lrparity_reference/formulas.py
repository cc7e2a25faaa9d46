"""Schedules that a user's own function defines."""

import ast
import math
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field

from lrparity_reference.function import Function, evaluate
from lrparity_reference.precision import Arithmetic
from lrparity_reference.schedule import Rate, Real, Schedule, ScheduleError, Time, real, thinned

_STEPS_SHOWN = 12
_NUDGE = 1e-6
_STRIDE = 32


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
        tree = ast.parse(self.function.source)
        tests = (node for node in ast.walk(tree) if isinstance(node, ast.Compare))
        switches = (step for test in tests for step in _whole_numbers(test))
        return max(_STEPS_SHOWN, *switches, *(3 * period for period in _periods(tree)), 0)

    def boundaries(self, stop: Time) -> Iterable[Time]:
        """Its joints are likely among its whole numbers, and the multiples of its periods."""
        tree = ast.parse(self.function.source)
        repeats = (n * period for period in _periods(tree) for n in thinned(int(stop // period)))
        return {step for step in (*_whole_numbers(tree), *repeats) if step <= stop}


def _whole_numbers(tree: ast.AST) -> Iterator[int]:
    """The values above 1 of the parts of a lambda that do not depend on its argument."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Constant | ast.BinOp):
            with suppress(ScheduleError):
                if (number := evaluate(node)) > 1 and number % 1 == 0:
                    yield int(number)


def _periods(tree: ast.AST) -> Iterator[int]:
    for node in ast.walk(tree):
        if isinstance(node, ast.BinOp) and isinstance(node.op, ast.FloorDiv | ast.Mod):
            yield from _whole_numbers(node.right)


@dataclass(frozen=True)
class Multiplicative(Schedule):
    """f(t) = start function(1) function(2) ... function(t).

    >>> Multiplicative(1.0, Function("lambda t: 1 / (1 + t)")).rates([0, 1, 3])
    [1.0, 0.5, 0.041666666666666664]
    """

    start: float
    function: Function
    _known: list[Real] = field(default_factory=list, init=False, repr=False, compare=False)
    """The rate at each multiple of `_STRIDE` so far, so that steps in any order cost one pass."""

    def at(self, t: Time, blur: float, arithmetic: Arithmetic) -> Rate:
        step = int(t)
        for stride in range(len(self._known), step // _STRIDE + 1):
            rate = self._onwards(stride - 1, stride * _STRIDE) if stride else real(self.start)
            self._known.append(rate)
        value = self._onwards(step // _STRIDE, step)
        return Rate(value, abs(float(value)) * arithmetic.unit * max(1, step))

    def _onwards(self, stride: int, step: int) -> Real:
        factors = Counter(map(self.function, range(stride * _STRIDE + 1, step + 1)))
        powers = (real(factor) ** times for factor, times in factors.items())
        return math.prod(powers, start=self._known[stride])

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
