"""A schedule in words: where its training ends, its phases, and what may surprise."""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from lrparity._curves import conventions, wording
from lrparity._curves.curve import NAMES, Curve
from lrparity._curves.goal import Goal, noiseless
from lrparity_adapters.kit.call import InputError
from lrparity_adapters.kit.meaning import Meaning
from lrparity_reference import (
    Clamp,
    Constant,
    Cosine,
    Cyclic,
    CyclingPolynomial,
    Exponential,
    Formula,
    InverseTime,
    NaturalExp,
    Noisy,
    Plateau,
    Polynomial,
    Repeat,
    Schedule,
    Shift,
    Staircase,
    Tanh,
    WarmRestarts,
    edges,
    phases,
    probes,
)

_FEW_STAIRS = 8
_FEW_JOINTS = 12
_SAMPLES = 7
_CLOSE = 1e-6


class Stage(NamedTuple):
    steps: range
    shape: str
    rates: str


def training(curve: Curve) -> Goal:
    """Without a given length, a training ends where its decay comes to rest."""
    goal = Goal(curve)
    end = goal.endless and _rest(goal)
    return Goal(curve.with_case(replace(curve.case, steps=range(end)))) if end else goal


def trained(curve: Curve) -> range:
    """The steps of the training, also of a call that leaves some of them without a rate."""
    try:
        return training(curve).shown
    except InputError:
        return curve.steps


def _rest(goal: Goal) -> int:
    last = phases(goal.subject.schedule)[-1]
    if last.shape == Constant(0) and last.start < goal.steps.stop:
        return math.ceil(last.start)
    if isinstance(last.shape, Formula):
        joints = edges(goal.promise, goal.steps)[:_FEW_JOINTS]
        # The length of a decay may be written without the warm-up before it.
        for end in sorted({*joints, *(joint + other for joint in joints for other in joints)}):
            a, b, lowest, after = goal.promise.rates(range(end - 2, end + 2))
            if a > b > lowest and not 0 <= after < lowest and end in goal.steps:
                return end
    return 0


def stages(goal: Goal) -> list[Stage]:
    """The phases of the training, each with the rates of its first and last step."""
    steps = goal.shown
    starts = dict(_shapes(noiseless(goal.subject), steps.stop))
    bounds = pairwise([*starts, steps.stop])
    spans = ((range(max(a, steps.start), b), starts[a]) for a, b in bounds)
    return [_stage(goal.promise, span, shape) for span, shape in spans if span]


def _shapes(schedule: Schedule, stop: int) -> Iterator[tuple[int, Schedule]]:
    for phase in (each for each in phases(schedule) if math.ceil(each.start) < stop):
        shape, first = phase.shape, math.ceil(phase.start)
        span = range(first, min(stop, math.ceil(phase.start + (phase.steps or stop))))
        yield first, shape
        match shape:
            case Polynomial() | Cosine(climbs=False):
                if (rest := math.ceil(phase.start + shape.steps)) in span[:-1]:
                    yield rest, Constant(shape.end)
            case Cosine() | Staircase() | Formula() | Plateau():
                if len(joints := _joints(schedule, shape, span[1:])) < _FEW_STAIRS:
                    yield from ((step, shape) for step in joints)


def _joints(schedule: Schedule, shape: Schedule, steps: range) -> list[int]:
    """Not every number in a user's function is a step at which its curve changes."""
    joints = edges(schedule, steps)
    if not isinstance(shape, Formula) or len(joints) > _FEW_JOINTS:
        return joints
    kept = [steps.start - 1]
    for joint, stop in pairwise([*joints, steps.stop]):
        rates = schedule.rates(range(joint - 1, joint + 3))
        before, at, after = (abs(b - a) for a, b in pairwise(rates))
        if at > 2 * max(before, after) and joint + 1 < stop:  # The function says <=.
            kept.append(joint + 1)
        elif _guessed(schedule, range(kept[-1], stop)) == "{}":
            kept.append(joint)
    return kept[1:]


def _stage(schedule: Schedule, steps: range, shape: Schedule) -> Stage:
    rates = [rate for rate in schedule.rates(probes(schedule, steps)) if not math.isnan(rate)]
    if not rates:
        return Stage(steps, "unspecified", "")
    if min(rates) == max(rates):
        return Stage(steps, "constant" if steps[1:] else "one step", f"{rates[0]:.4g}")
    if rates not in (sorted(rates), sorted(rates, reverse=True)):
        return Stage(steps, _cycles(shape), f"between {min(rates):.4g} and {max(rates):.4g}")
    direction = "decay" if rates[0] > rates[-1] else "rise" if steps.start else "warm-up"
    is_written_out = isinstance(getattr(shape, "inner", shape), Formula)
    words = _guessed(schedule, steps) if is_written_out else _curve(shape)
    return Stage(steps, words.format(direction), f"{rates[0]:.4g} to {rates[-1]:.4g}")


def _guessed(schedule: Schedule, steps: range) -> str:
    """Each familiar curve has its own rule for the moves between evenly spaced steps."""
    samples = schedule.rates(steps[:: len(steps) // _SAMPLES or 1])
    moves = [b - a for a, b in pairwise(samples)]
    if len(moves) < _SAMPLES - 1 or not all(moves):
        return "{}"
    bends = [(a + c) / b for a, b, c in zip(moves, moves[1:], moves[2:], strict=False)]
    rules = {
        "linear {}": moves,
        "exponential {}": [b / a for a, b in pairwise(moves)],
        "cosine {}": bends if bends[0] < 2 - _CLOSE else [0, 1],
    }
    holding = (name for name, same in rules.items() if math.isclose(min(same), max(same)))
    return next(holding, "{}")


def _curve(shape: Schedule) -> str:
    match shape:
        case Shift(inner) | Clamp(inner):
            return _curve(inner)
        case Polynomial(power=1):
            return "linear {}"
        case Polynomial(power=power):
            return f"{{}} to the power {power:g}"
        case Cosine() | WarmRestarts():
            return "cosine {}"
        case Exponential() | NaturalExp():
            return "exponential {}"
        case InverseTime(power=0.5):
            return "inverse-root {}"
        case InverseTime():
            return "inverse-time {}"
        case Tanh():
            return "tanh {}"
        case Staircase(every=every):
            return f"{{}} in stairs of {float(every):,g}"
    return "{}"


def _cycles(shape: Schedule) -> str:
    match shape:
        case Shift(inner) | Clamp(inner):
            return _cycles(inner)
        case WarmRestarts(period=period, growth=growth) | Repeat(period=period, growth=growth):
            kind = "cosine restarts" if isinstance(shape, WarmRestarts) else "restarts"
            if growth == 1:
                return f"{kind} every {float(period):,g}"
            return f"{kind} after {float(period):,g}, then {growth:g} times as long"
        case Cyclic(up=up, down=down):
            return f"cycles, {up:,} up and {down:,} down"
        case CyclingPolynomial(steps=steps):
            return f"restarts every {steps:,}"
        case Cosine():
            return "cosine waves"
    return "up and down"


def surprises(goal: Goal) -> Iterator[str]:
    """Whole sentences on the conventions of the call that are easy to get wrong."""
    curve, steps = goal.subject, goal.shown
    if goal.promise.rate(0) == 0 and any(goal.promise.rates(probes(goal.promise, steps))):
        yield "The first update has the rate 0."
    yield from conventions.unusual(curve)
    if isinstance(curve.meaning, Meaning):
        for dialect in {each.name: each for each in curve.meaning.dialects[::-1]}.values():
            later = "" if dialect.start < steps.stop else " That matters only if training goes on."
            yield f"{dialect.description}{later}"
    yield from conventions.misdocumented(curve, steps)
    for channel in curve.channels:
        how = wording.movement(Curve.of(curve, channel))
        yield f"It also schedules the {NAMES[channel]}, and {how}."
    if isinstance(curve.schedule, Noisy):
        yield "It adds random noise, which is left out here."
    if curve.metrics and not curve.case.metrics:
        yield "It follows a metric. This is for a made-up one that stalls; --metrics gives yours."
