"""Streams of metrics for the schedules that follow one. All values are exact in float32."""

import math
from collections.abc import Iterator

STALLING = (8.0, 7.0, 7.0, 7.5, 7.0, 6.0, 6.5, 5.0, 5.5, 5.5, 6.0, 5.25, 4.0, 4.5, 4.5, 4.25, 5.0,
            4.0, 9.0, 4.5, 4.5, 12.0, 4.5, 4.5)  # fmt: skip
"""Progress, stalls, ties and setbacks, in either direction."""

_LENGTH = 16


def wandering(length: int) -> tuple[float, ...]:
    """A noisy, slowly falling loss."""
    return tuple(round(64 * (2 + 40 / (10 + t) + math.sin(t))) / 64 for t in range(length))


def awkward() -> Iterator[tuple[str, tuple[float, ...]]]:
    steps = range(_LENGTH)
    yield "flat", (1.0,) * _LENGTH
    yield "zero", (0.0,) * _LENGTH
    yield "wandering", wandering(30)
    for way, sign in (("falling", -1), ("rising", 1)):
        yield way, tuple(32.0 + sign * t for t in steps)
        yield f"{way}-negative", tuple(-32.0 + sign * t for t in steps)
        yield f"{way}-through-zero", tuple(sign * (t - 4) / 2 for t in steps)
        yield f"barely-{way}", tuple(1 + sign * t * 2.0**-16 for t in steps)
        yield f"barely-{way}-large", tuple(1024 + sign * t * 2.0**-6 for t in steps)
        yield f"{way}-in-fits", tuple(32.0 + sign * (t // 3 + t // 5) for t in steps)
    yield "flat-negative", (-1.0,) * _LENGTH
    yield "stalling-negative", tuple(-metric for metric in STALLING)
    for name, odd in (("nan", math.nan), ("inf", math.inf), ("minus-inf", -math.inf)):
        yield f"all-{name}", (odd,) * _LENGTH
        for place in (0, 1, 5):
            for way, sign in (("falling", -1), ("rising", 1)):
                stream = tuple(odd if t == place else 32.0 + sign * t for t in steps)
                yield f"{way}-{name}-at-{place}", stream
