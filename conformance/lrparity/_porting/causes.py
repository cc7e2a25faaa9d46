"""Says why a schedule differs from the one that was wanted."""

import math
from collections.abc import Iterator
from itertools import pairwise

from lrparity._curves.difference import Difference, proportion
from lrparity._curves.goal import Goal, Promise
from lrparity._laws.agreement import first_difference
from lrparity._laws.bands import oracle
from lrparity._laws.departures import explanation
from lrparity._laws.diagnosis import factor_of, lag_of
from lrparity._laws.points import NEAR_LAGS, Points
from lrparity_reference import (
    Constant,
    Cosine,
    Exponential,
    InverseTime,
    Phase,
    Piecewise,
    Plateau,
    Polynomial,
    Schedule,
    Shift,
    Staircase,
    Tanh,
    Time,
    WarmRestarts,
    Warp,
    as_piecewise,
    horizon,
    phases,
    probes,
)

_Ramp = Polynomial | Cosine
_CLOCKS = ("late", "early", "too-fast", "too-slow", "frozen")
_FEWEST_STEPS = 3


def shift(goal: Goal, given: Promise, difference: Difference) -> str | None:
    """A shift in time that explains the rates from the first wrong one on."""
    step, wanted = difference.first.step, oracle(goal.promise, goal.arithmetic)
    if not (late := lag_of(wanted, _points(goal, given, step))):
        return None
    whole = step <= 1 or lag_of(wanted, _points(goal, given, goal.steps.start)) == late
    since = "" if whole else f" from step {step} on"
    return f"it is {_steps(late)} {'late' if late > 0 else 'early'}{since}"


def margin(wanted: Schedule, given: Schedule) -> str | None:
    """Where two plateau schedulers wait alike, but measure an improvement in different ways."""
    if not (isinstance(wanted, Plateau) and isinstance(given, Plateau)):
        return None
    if wanted.patience != given.patience or bool(wanted.relative) == bool(given.relative):
        return None
    own, other = ("an amount", "a share of the best metric")[:: 1 if wanted.relative else -1]
    return f"its threshold is {own}, not {other}" if wanted.absolute or given.absolute else None


def restart(goal: Goal, given: Promise) -> str | None:
    """Whether the last phase would be right if it were given the step of the whole training."""
    last = phases(given.schedule)[-1]
    start = math.ceil(last.start)
    steps = range(start, min(goal.steps.stop, 2 * start + _FEWEST_STEPS))
    if isinstance(last.shape, Constant) or not (start and steps):
        return None
    if first_difference(goal.promise, Promise(last.shape), steps, goal.arithmetic):
        return None
    return f"its last phase starts the count of steps again from 0, at step {start}"


def scale(goal: Goal, given: Promise, difference: Difference) -> str | None:
    """A factor that explains the rates from the first wrong one on."""
    step = difference.first.step
    points = _points(goal, given, step)
    wanted = oracle(goal.promise, goal.arithmetic)
    factor = len(points) >= _FEWEST_STEPS and factor_of(wanted, points)
    return f"every rate is {proportion(factor)} from step {step} on" if factor else None


def clock(goal: Goal, given: Promise) -> list[str]:
    """What an audit would say of the given rates."""
    found = explanation(goal.promise, _points(goal, given, goal.steps.start))
    return [f"its schedule is {each.in_words()}" for each in found if each.cause in _CLOCKS]


def _points(goal: Goal, given: Promise, start: int) -> Points:
    """The given rates, as far as they show a pattern of their own."""
    stop = max(horizon(given), start + max(NEAR_LAGS) + _FEWEST_STEPS)
    if math.isnan(given.rate(stop)):
        stop = math.ceil(given.length)
    steps = range(start, min(stop, goal.steps.stop))
    probed = sorted({*probes(goal.promise, steps), *probes(given, steps)})
    return Points.of(probed, *oracle(given, goal.arithmetic).bands(probed))


def structural(wanted: Schedule, given: Schedule) -> Iterator[str]:
    """What differs between the phases of two schedules."""
    right, wrong = as_piecewise(wanted), as_piecewise(given)
    if right and wrong:
        yield from _tables(right, wrong)
        return
    rights, wrongs = _curves(wanted), _curves(given)
    if len(rights) != len(wrongs):
        firsts = rights[0].shape, wrongs[0].shape
        if _rises(firsts[0]) != _rises(firsts[1]) and all(map(_kind, firsts)):
            yield f"it has {'no' if _rises(rights[0].shape) else 'an extra'} warm-up"
        elif _only_warms_up(rights) != _only_warms_up(wrongs):
            yield f"it has {'an extra' if _only_warms_up(rights) else 'no'} decay after the warm-up"
        rights, wrongs = rights[-1:], wrongs[-1:]
        if any(_rises(p.shape) or isinstance(p.shape, Constant) for p in (*rights, *wrongs)):
            return
    for pair in zip(rights, wrongs, strict=True):
        yield from _phase(*pair)


def _curves(schedule: Schedule) -> list[Phase]:
    """The phases, less a hold at the end."""
    parts = phases(schedule)
    return parts[:-1] if parts[1:] and isinstance(parts[-1].shape, Constant) else parts


def _rises(shape: Schedule) -> bool:
    return isinstance(shape, _Ramp) and shape.start < shape.end


def _only_warms_up(curves: list[Phase]) -> bool:
    return len(curves) == 1 and _rises(curves[0].shape)


def _tables(right: Piecewise, wrong: Piecewise) -> Iterator[str]:
    if len(right.values) != len(wrong.values):
        yield f"its rate changes {len(wrong.milestones)} time(s), not {len(right.milestones)}"
        return
    for wanted, given in zip(right.milestones, wrong.milestones, strict=True):
        if wanted != given:
            way = "late" if given > wanted else "early"
            yield f"the change at step {wanted} comes {_steps(given - wanted)} {way}"
    if _same(right.values, wrong.values) or 0 in (*right.values, *wrong.values):
        return
    if _same(_factors(wrong), _shares(right)):
        yield "its factors are cumulative: each multiplies the rate before it, not the first rate"
    elif _same(_factors(wrong), right.values[1:]):
        yield "it takes factors, which are cumulative, and was given rates"
    elif _same(_shares(wrong), _factors(right)):
        yield "its factors are not cumulative: each multiplies the first rate"


def _factors(table: Piecewise) -> tuple[float, ...]:
    return tuple(later / earlier for earlier, later in pairwise(table.values))


def _shares(table: Piecewise) -> tuple[float, ...]:
    return tuple(value / table.values[0] for value in table.values[1:])


def _same(left: tuple[float, ...], right: tuple[float, ...]) -> bool:
    return all(map(math.isclose, left, right))


def _phase(right: Phase, wrong: Phase) -> Iterator[str]:
    wanted, given = _unshifted(right), _unshifted(wrong)
    name = "warm-up" if _rises(wanted) else "decay"
    early = [_counts_from_zero(right, wrong), _counts_from_zero(wrong, right)]
    if any(early):
        start, other = ("step 0", "the end of the warm-up")[:: 1 if early[1] else -1]
        yield f"its decay counts from {start}, not from {other}"
    elif isinstance(wanted, _Ramp) and isinstance(given, _Ramp):
        yield from _length(name, right, wrong, wanted.steps, given.steps)
        if not (_near(wanted.start, given.start, wanted.end) or right.start):
            yield from _level(
                "first rate", wanted.start, given.start, max(wanted.start, wanted.end)
            )
    if _kind(wanted) != _kind(given) and _kind(wanted) and _kind(given):
        yield f"its {name} is {_kind(given)}, not {_kind(wanted)}"
    match wanted, given:
        case (
            Polynomial() | Cosine() | WarmRestarts() as a,
            Polynomial() | Cosine() | WarmRestarts() as b,
        ) if not _near(a.end, b.end, a.start):
            yield from _level("peak" if _rises(a) else "floor", a.end, b.end, a.start)
            if _rises(b) and not _rises(a):
                yield "that floor is above the peak, so the rate rises"


def _near(wanted: float, given: float, peak: float) -> bool:
    return math.isclose(wanted, given, abs_tol=1e-10 * peak)


def _unshifted(phase: Phase) -> Schedule:
    return phase.shape.inner if isinstance(phase.shape, Shift) else phase.shape


def _counts_from_zero(one: Phase, other: Phase) -> bool:
    """Whether the first is the curve of the other, begun at step 0 and entered part of the way."""
    a, b = one.shape, other.shape
    if isinstance(a, Shift):
        return a.by == one.start and not isinstance(b, Shift)
    if not (one.start and isinstance(a, Polynomial) and isinstance(b, Polynomial)):
        return False
    begun = a.end + (a.start - a.end) * float(1 + one.start / a.steps) ** a.power
    return not math.isclose(a.start, b.start) and math.isclose(begun, b.start)


def _length(name: str, right: Phase, wrong: Phase, wanted: Time, given: Time) -> Iterator[str]:
    extra = float(given - wanted)
    lasts = f"the {name} lasts {float(given):.10g} steps, not {float(wanted):.10g}"
    if abs(extra) < 1e-6 or (abs(float(wrong.start - right.start) + extra) < 1e-6 and right.start):
        return
    if right.start and extra == -wrong.start:
        yield f"its total includes the warm-up, so {lasts}"
    elif right.start and extra == wrong.start:
        yield f"its length does not include the warm-up, so {lasts}"
    elif math.isclose(abs(extra), 1):
        verb = "peaks" if name == "warm-up" else "ends"
        yield f"it {verb} one step {'late' if extra > 0 else 'early'}: {lasts}"
    else:
        yield lasts


def _level(what: str, wanted: float, given: float, peak: float) -> Iterator[str]:
    found = f"{given:.6g}, not {wanted:.6g}"
    if what != "peak" and math.isclose(given, wanted * peak):
        yield f"the {what} is a ratio of the peak, and was given as a rate: it comes to {found}"
    elif what != "peak" and math.isclose(given * peak, wanted):
        yield f"the {what} is a rate, and was given as a ratio of the peak: it comes to {found}"
    else:
        yield f"its {what} is {found}"


def _kind(shape: Schedule) -> str:
    match shape:
        case Constant():
            return "constant"
        case Polynomial(power=1):
            return "linear"
        case Polynomial(power=power):
            return f"a polynomial of power {power:g}"
        case Cosine(power=power):
            return "a cosine" if power == 1 else f"a cosine to the power {power:g}"
        case Staircase():
            return "a staircase"
        case Exponential():
            return "a smooth exponential"
        case WarmRestarts():
            return "a cosine that restarts"
        case Warp(Polynomial(power=1), _, power):
            return (
                "1 - sqrt" if power == 0.5 else f"a line on a clock raised to the power {power:g}"
            )
        case Tanh():
            return "a tanh"
        case InverseTime(power=power):
            return "an inverse square root" if power == 0.5 else "an inverse power"
    return ""


def _steps(count: int) -> str:
    return "one step" if abs(count) == 1 else f"{abs(count)} steps"
