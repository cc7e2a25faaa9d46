"""Which steps of a run to look at."""

import math

from lrparity_reference.schedule import Schedule

EVERY_STEP_UP_TO = 256
_SPARSE_PROBES = 48
_SHORTEST_RUN = 12


def horizon(schedule: Schedule) -> int:
    """How many steps take a schedule a little past its end."""
    length = math.ceil(schedule.length)
    return max(_SHORTEST_RUN, length + max(4, length // 20))


def edges(schedule: Schedule, steps: range) -> list[int]:
    """The first step of each piece that starts within `steps`."""
    firsts = {math.ceil(boundary) for boundary in schedule.boundaries(steps.stop)}
    return sorted(step for step in firsts if step in steps)


def probes(schedule: Schedule, steps: range) -> tuple[int, ...]:
    """Every step of a short run. Of a long one: both ends, the boundaries, and pairs between.

    >>> from lrparity_reference import Piecewise
    >>> {49_999, 50_000, 50_001} <= set(probes(Piecewise((50_000,), (1, 0)), range(10**6)))
    True
    """
    if len(steps) <= EVERY_STEP_UP_TO:
        return tuple(steps)
    even = steps[:: len(steps) // _SPARSE_PROBES]
    doubling = (steps.start + 2**power for power in range(len(steps).bit_length()))
    near = {edge + offset for edge in edges(schedule, steps) for offset in (-2, -1, 0, 1)}
    pairs = {step + offset for step in (*even, *doubling) for offset in (0, 1)}
    return tuple(sorted(step for step in {*steps[:8], *steps[-4:], *near, *pairs} if step in steps))
