"""Writes a schedule as the arithmetic of a function of the step."""

import ast
import math
from dataclasses import dataclass, field, replace
from itertools import count, takewhile

from lrparity._cases.subject import MOST_STEPS
from lrparity._curves.stages import Stage, stages
from lrparity._porting.landmarks import Landmarks
from lrparity._porting.syntax import STEP, substituted
from lrparity_reference import (
    Clamp,
    Constant,
    Cosine,
    Cyclic,
    CyclingPolynomial,
    Exponential,
    Formula,
    Function,
    InverseTime,
    Multiplicative,
    NaturalExp,
    Noisy,
    Piecewise,
    Polynomial,
    Product,
    Recurrence,
    Repeat,
    Schedule,
    Shift,
    Staircase,
    Sum,
    Tanh,
    Time,
    Unspecified,
    WarmRestarts,
    Warp,
)

_EPOCH = "epoch"


class NoFormula(Exception):
    """The rate depends on more than the step."""


@dataclass
class Branch:
    name: str
    rate: str = ""
    test: str = ""
    """When it is in force, if no earlier one is. The last has none."""
    variables: dict[str, str] = field(default_factory=dict)
    """What the rate is worked out from, in order."""


@dataclass(frozen=True)
class _Clock:
    """Reads `name` less `origin`, and stays below `stop`."""

    name: str = STEP
    origin: Time = 0
    stop: Time | None = None
    may_be_negative: bool = False


def branches(marks: Landmarks, traced: bool, stop: int = MOST_STEPS) -> list[Branch]:
    """A `traced` function works out every branch at every step, so none may come to NaN."""
    found: list[Branch] = []
    for stage in marks.stages:
        writer = _Writer(marks, stage, stop)
        span = stage.stop and stage.stop - stage.start
        clock = _Clock(STEP, stage.start, span, traced and stage.start > 0)
        writer.branch.rate = writer.rate(stage.shape, clock)
        writer.branch.test = f"{STEP} < {marks.step(stage.stop)}" if stage.stop else ""
        found.append(writer.branch)
    return found


class _Writer:
    """Writes one stage. Brackets are used freely, since the needless ones are dropped later."""

    def __init__(self, marks: Landmarks, stage: Stage, stop: int) -> None:
        self._marks, self._stage, self._stop = marks, stage, stop
        self.branch = Branch(stage.name)

    def rate(self, shape: Schedule, t: _Clock) -> str:
        match shape:
            case Constant(value):
                return self._level(value)
            case Unspecified():
                return "math.nan"
            case Polynomial(start, end, steps, 1) if start < end:
                return self._between(start, end, self._progress(t, steps, named=False))
            case Polynomial(start, end, steps, power):
                return self._between(end, start, self._power(self._remaining(t, steps), power))
            case Cosine(start, end, steps, power, climbs):
                progress = self._progress(replace(t, stop=0) if climbs else t, steps)
                rises = start < end and power == 1
                wave = f"0.5 * (1 {'-' if rises else '+'} math.cos(math.pi * {progress}))"
                height = self._power(self._variable("cosine", wave), power)
                return self._between(*((start, end) if rises else (end, start)), height)
            case Tanh(start, end, steps, low, high):
                low_, high_ = self._constant("TANH_LOW", low), self._constant("TANH_HIGH", high)
                progress = self._progress(t, steps)
                height = f"0.5 * (1 - math.tanh({low_} + ({high_} - {low_}) * {progress}))"
                return (
                    f"({self._between(end, start, height)} "
                    f"if {self._time(t)} < {self._length(t, steps)} else {self._level(end)})"
                )
            case Warp(curve, steps, power):
                share = self._power(self._progress(t, steps, rooted=True), power)
                return self._nested(curve, _Clock(share, stop=1))
            case CyclingPolynomial(start, end, steps, power):
                period, time = self._constant("CYCLE_STEPS", steps), self._time(t, True)
                span = self._variable("span", f"{period} * max(1, math.ceil({time} / {period}))")
                return self._between(end, start, self._power(f"({span} - {time}) / {span}", power))
            case Exponential(start, gamma, steps):
                periods = self._time(t, True)
                periods += f" / {self._constant('DECAY_STEPS', steps)}" if steps != 1 else ""
                return self._times(start, f"{self._constant('GAMMA', float(gamma))} ** ({periods})")
            case NaturalExp(start, decay):
                decay_ = self._constant("DECAY_RATE", decay)
                return self._times(start, f"math.exp(-{decay_} * {self._time(t, True)})")
            case InverseTime(start, decay, power):
                return self._inverse(start, decay, power, t)
            case Piecewise(milestones, (first, second, *_)):
                listed = self._constant("MILESTONES", list(milestones))
                passed = f"sum({self._time(t)} >= milestone for milestone in {listed})"
                gamma_ = self._constant("GAMMA", second / first)
                return self._times(first, f"{gamma_} ** {self._variable('drops', passed)}")
            case Formula(start, function):
                return self._times(start, self._applied(function, self._time(t, True)))
            case Multiplicative(start, function):
                return self._fold(f"rate * {self._applied(function, 'each')}", 1, start, t)
            case Recurrence(start, function):
                return self._fold(self._applied(function, "each", "rate"), 0, start, t)
            case Shift(inner, by) if by >= 0:
                stop = t.stop and t.stop + by
                return self._nested(inner, replace(t, origin=t.origin - by, stop=stop))
            case Staircase(Cosine() | Polynomial() as inner, every):
                epoch = f"{self._time(t, True)} // {self._constant('STEPS_PER_EPOCH', every)}"
                return self._nested(inner, _Clock(self._variable(_EPOCH, epoch)))
            case Staircase(inner, every):
                stair = f"({self._time(t, True)} // {self._constant('STEP_SIZE', every)})"
                return self._nested(inner, _Clock(stair))
            case Clamp(inner, low, high):
                rate = self._nested(inner, t)
                rate = rate if low == -math.inf else f"max({rate}, {self._level(low, 'MIN')})"
                return rate if high == math.inf else f"min({rate}, {self._level(high, 'MAX')})"
            case Product(parts):
                return " * ".join(f"({self._nested(part, t)})" for part in parts) or "1.0"
            case Sum(parts):
                terms = (f"({self._nested(part, t)})" for part in parts if part != Constant(0))
                return " + ".join(terms) or "0.0"
            case Noisy(inner):
                return self._nested(inner, t)
            case WarmRestarts(start, end, period, growth, decay):
                envelope = None if decay == 1 else Exponential(1.0, decay)
                cycles = Repeat(Cosine(1.0, 0.0, period), period, growth, envelope)
                return self._between(end, start, self._repeat(cycles, t))
            case Repeat():
                return self._repeat(shape, t)
            case Cyclic():
                return self._cyclic(shape, t)
        raise NoFormula

    def _nested(self, schedule: Schedule, t: _Clock) -> str:
        """A part of the stage, which may have stages of its own."""
        if isinstance(schedule, Piecewise) and self._stage.shape == Shift(
            schedule, self._stage.start
        ):
            return self.rate(schedule, t)
        *earlier, last = inner = stages(schedule)
        if not earlier and last.shape != Shift(schedule, 0):
            return self.rate(last.shape, t)
        text = ""
        for stage in inner:
            span = stage.stop and stage.stop - stage.start
            shape = stage.shape
            clock = _Clock(t.name, t.origin + stage.start, span, stage.start > 0)
            if isinstance(shape, Shift) and isinstance(shape.inner, Piecewise):
                shape, clock = shape.inner, t
            text += self.rate(shape, clock)
            if stage.stop:
                end = self._constant(f"{stage.name.upper()}_END", stage.stop)
                text += f" if {self._time(t)} < {end} else "
        return f"({text})"

    def _repeat(self, repeat: Repeat, t: _Clock) -> str:
        period, time = self._constant("CYCLE_STEPS", repeat.period), self._time(t, True)
        if repeat.growth == 1:
            cycle, offset = f"{time} // {period}", f"({time} % {period})"
        else:
            growth = self._constant("CYCLE_GROWTH", repeat.growth)
            cycles = len(list(repeat.boundaries(self._stop))) + 1
            restart = f"{period} * ({growth}**n - 1) / ({growth} - 1)"
            restart = restart if repeat.growth % 1 == 0 else f"round({restart}, 6)"
            restarts = self._variable("restarts", f"[{restart} for n in range(1, {cycles + 1})]")
            cycle = self._variable("cycle", f"sum({time} >= restart for restart in {restarts})")
            length = self._variable("length", f"{period} * {growth} ** {cycle}")
            start = self._variable("start", f"({length} - {period}) / ({growth} - 1)")
            offset = f"(({time} - {start}) / {length} * {period})"
            if isinstance(ramp := repeat.cycle, Cosine) and ramp.steps == repeat.period:
                repeat = replace(repeat, cycle=replace(ramp, steps=1), period=1)
                offset = self._variable("progress", f"({time} - {start}) / {length}")
        rate = self._nested(repeat.cycle, _Clock(offset, stop=repeat.period))
        if not repeat.envelope:
            return rate
        cycle = cycle if cycle.isidentifier() else self._variable("cycle", cycle)
        return f"({rate}) * {self._nested(repeat.envelope, _Clock(cycle))}"

    def _cyclic(self, cyclic: Cyclic, t: _Clock) -> str:
        up, down = self._constant("STEPS_UP", cyclic.up), self._constant("STEPS_DOWN", cyclic.down)
        time, period = self._time(t, True), self._variable("period", f"{up} + {down}")
        offset = self._variable("offset", f"{time} % {period}")
        height = self._variable("height", f"min({offset} / {up}, ({period} - {offset}) / {down})")
        if cyclic.envelope not in (Constant(1.0), Exponential(1.0, 1.0)):
            clock = t if cyclic.per_step else _Clock(f"({time} // {period})")
            height += f" * {self._nested(cyclic.envelope, clock)}"
        return self._between(cyclic.low, cyclic.high, height)

    def _inverse(self, start: float, decay: float, power: float, t: _Clock) -> str:
        if t.name == STEP and t.origin > 0 and math.isclose(decay * t.origin, 1):
            turn = self._step(t.origin, "TIMESCALE")
            time = f"max({STEP}, {turn})" if t.may_be_negative else STEP
            return self._times(start, self._power(f"{turn} / {time}", power))
        growth = f"1 + {self._constant('DECAY_RATE', decay)} * {self._time(t, True)}"
        return f"{self._level(start)} / ({self._power(growth, power)})"

    def _applied(self, function: Function, *arguments: str) -> str:
        node = self._marks.named_in(function)
        names = dict(zip((each.arg for each in node.args.args), arguments, strict=True))
        return f"({substituted(ast.unparse(node.body), names)})"

    def _fold(self, rate: str, first: int, start: float, t: _Clock) -> str:
        steps = f"range({first}, int({self._time(t, True)}) + 1)"
        return f"reduce(lambda rate, each: {rate}, {steps}, {self._level(start)})"

    def _time(self, t: _Clock, clamped: bool = False) -> str:
        if t.origin < 0:
            return f"({t.name} + {self._constant('OFFSET', -t.origin)})"
        time = f"({t.name} - {self._step(t.origin, 'OFFSET', t)})" if t.origin else t.name
        return f"max({time}, 0)" if clamped and t.may_be_negative and t.origin else time

    def _length(self, t: _Clock, steps: Time) -> str:
        if t.name == STEP and t.origin >= 0 and (end := self._marks.step(t.origin + steps)):
            return f"({end} - {self._step(t.origin, 'OFFSET')})" if t.origin else end
        name = self._stage.name.upper().replace("CYCLES", "CYCLE")
        return self._constant(f"{name}_{'EPOCHS' if t.name == _EPOCH else 'STEPS'}", steps)

    def _progress(self, t: _Clock, steps: Time, named: bool = True, rooted: bool = False) -> str:
        time = self._time(t, rooted)
        share = time if steps == 1 and t.name != STEP else f"{time} / {self._length(t, steps)}"
        share = f"min({share}, 1)" if t.stop is None or t.stop > steps else share
        return self._variable("progress", share) if named and not share.isidentifier() else share

    def _remaining(self, t: _Clock, steps: Time) -> str:
        """By a subtraction of steps, which is exactly 0 at the end. A root of less is NaN."""
        if steps == 1 and t.stop == 1 and t.name != STEP:
            return f"(1 - {t.name})"
        end = t.name == STEP and self._marks.step(t.origin + steps)
        left = f"{end} - {STEP}" if end else f"{self._length(t, steps)} - {self._time(t)}"
        return self._variable("remaining", f"max({left}, 0) / {self._length(t, steps)}")

    def _step(self, step: Time, wish: str, t: _Clock | None = None) -> str:
        is_absolute = t is None or t.name == STEP
        return (is_absolute and self._marks.step(step)) or self._constant(wish, step)

    def _power(self, base: str, power: float) -> str:
        if power == 1:
            return base
        if power == 0.5:
            return f"math.sqrt({base})"
        return f"(({base}) ** {self._constant('POWER', power)})"

    def _between(self, low: float, high: float, share: str) -> str:
        """From `low` at a share of 0 to `high` at 1."""
        if not low:
            return self._times(high, share)
        first = self._level(low)
        return f"({first} + ({self._level(high)} - {first}) * {share})"

    def _times(self, rate: float, share: str) -> str:
        return share if (level := self._level(rate)) == "1.0" else f"{level} * {share}"

    def _level(self, rate: float, wish: str = "") -> str:
        """A 1 inside a product or a cycle is a factor, and no rate."""
        if rate == 1 and 1 not in self._marks.levels:
            return "1.0"
        return self._marks.level(rate, wish or self._stage.name.upper())

    def _constant(self, wish: str, value: object) -> str:
        return self._marks.module.constant(wish, value)

    def _variable(self, wish: str, value: str) -> str:
        variables = self.branch.variables
        taken = len(list(takewhile(lambda n: _numbered(wish, n) in variables, count(1))))
        variables[name := _numbered(wish, taken + 1)] = value
        return name


def _numbered(name: str, number: int) -> str:
    return name if number == 1 else f"{name}_{number}"
