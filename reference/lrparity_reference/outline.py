"""Reads any schedule as a rise, a level stretch and a fall, the form of most training recipes."""

import math
from dataclasses import dataclass

from lrparity_reference.phases import Phase, phases
from lrparity_reference.schedule import Schedule
from lrparity_reference.shapes import Constant, Cosine, Polynomial


@dataclass(frozen=True)
class Outline:
    start: float
    peak: float
    rise: Polynomial | Cosine | None
    warmup: int
    stable: int
    """The steps at the peak, between the warm-up and the fall."""
    fall: Schedule
    """The first shape after those; the peak itself if there is none."""
    span: int
    """The steps for which the fall is in force."""
    rest: tuple[Phase, ...]
    """The fall, and any phases after it."""


def outline(schedule: Schedule, steps: int) -> Outline:
    """The nearest outline of a schedule that is trained for that many steps.

    >>> from lrparity_reference import warmup_stable_decay
    >>> found = outline(warmup_stable_decay(1.0, 0.0, 2, 3, 4), 9)
    >>> found.warmup, found.stable, found.fall
    (2, 3, Polynomial(start=1.0, end=0.0, steps=4, power=1.0))
    """
    rest, start = phases(schedule), schedule.rate(0)
    rise, peak, warmup = None, start, 0
    for index, phase in enumerate(rest[:2]):
        if isinstance(ramp := phase.shape, Polynomial | Cosine) and ramp.start < ramp.end:
            rise, rest = ramp, rest[index + 1 :]
            peak, warmup = (
                ramp.end,
                math.ceil(phase.start + min(ramp.steps, phase.steps or math.inf)),
            )
            break
        if not isinstance(phase.shape, Constant):
            break
    if rest[1:] and rest[0].shape == Constant(peak):
        rest = rest[1:]
    fall = rest[0] if rest else Phase(warmup, None, Constant(peak))
    begins = math.ceil(fall.start)
    span = max(1, math.ceil(fall.steps or steps - begins))
    return Outline(start, peak, rise, warmup, begins - warmup, fall.shape, span, tuple(rest))
