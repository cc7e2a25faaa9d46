"""Draws values over steps as SVG. A plotting library would take most of a build's time."""

import math
from collections.abc import Mapping, Sequence
from itertools import groupby

from markupsafe import Markup

MARKERS = (
    "M-1 0a1 1 0 1 0 2 0a1 1 0 1 0-2 0",
    "M-.9-.9H.9V.9H-.9z",
    "M0-1.2L1.1.8H-1.1z",
    "M0-1.3L1.3 0 0 1.3-1.3 0z",
    "M0 1.2L1.1-.8H-1.1z",
    "M-.4-1.2H.4V-.4H1.2V.4H.4V1.2H-.4V.4H-1.2V-.4H-.4z",
)
"""A dot, a square, two triangles with a diamond between, and a plus, as the style sheet's keys."""
_WIDTH, _LEFT, _RIGHT, _TOP, _FOOT = 520, 70, 505, 30, 46


class Canvas:
    """Steps stand evenly apart, since a long run is probed densely only at its boundaries."""

    CROSS = "M-1-.8-.8-1 1 .8.8 1zM1-.8.8-1-1 .8-.8 1z"

    def __init__(self, steps: Sequence[int], values: list[float], name: str, height: int) -> None:
        finite = [value for value in values if math.isfinite(value)]
        ticks = _ticks(min(finite, default=0), max(finite, default=0))
        self.low, self.high = ticks[0], ticks[-1]
        self._count, self._height, self._bottom = max(1, len(steps)), height, height - _FOOT
        self._parts: list[str] = []
        for tick in ticks:
            self._stroke(f"M{_LEFT} {self._y(tick):.1f}H{_RIGHT}", "rule", 0.8)
            self._text(_LEFT - 7, self._y(tick) + 3, f"{tick:z.4g}", "end")
        room = 8 if max(steps, default=0) < 1000 else 4
        stride = next((n for n in (1, 2, 5, 10) if len(steps) <= n * room), len(steps) // room)
        for x in range(-steps[0] % stride if steps else 0, len(steps), stride):
            self._text(self._x(x), self._bottom + 20, str(steps[x]))
        self._text((_LEFT + _RIGHT) / 2, height - 5, "step")
        self._text(0, _TOP - 17, name, "start")

    def line(self, values: Sequence[float], colour: str, width: float = 1.2) -> None:
        """It has a gap at each NaN."""
        runs = groupby(enumerate(values), key=lambda point: math.isnan(point[1]))
        paths = (" ".join(self._at(*point) for point in run) for lost, run in runs if not lost)
        self._stroke("".join(f"M{path}" for path in paths), colour, width)

    def marks(
        self, values: Mapping[int, float], colour: str, size: float, shape: str = MARKERS[0]
    ) -> None:
        marks = (
            f'<path transform="translate({self._at(x, value)})scale({size / 2})" d="{shape}"/>'
            for x, value in values.items()
            if not math.isnan(value)
        )
        self._parts.append(f'<g fill="var(--{colour})">{"".join(marks)}</g>')

    def rule(self, x: int, label: str, colour: str) -> None:
        path = f"M{self._x(x):.1f} {_TOP - 8}V{self._bottom}"
        self._stroke(path, colour, 1, ' stroke-dasharray="3"')
        side = ("start", "middle", "end")[3 * x // self._count]
        self._text(self._x(x), _TOP - 13, label, side, colour)

    def svg(self, label: str) -> Markup:
        box = f'viewBox="0 0 {_WIDTH} {self._height}"'
        body = "".join(self._parts)
        return Markup(f'<svg class="plot" role="img" aria-label="{label}" {box}>{body}</svg>')

    def _x(self, index: int) -> float:
        return _LEFT + (_RIGHT - _LEFT) * (index + 0.5) / self._count

    def _y(self, value: float) -> float:
        return self._bottom - (value - self.low) / (self.high - self.low) * (self._bottom - _TOP)

    def _at(self, index: int, value: float) -> str:
        return f"{self._x(index):.1f} {self._y(value):.1f}"

    def _stroke(self, path: str, colour: str, width: float, more: str = "") -> None:
        pen = f'fill="none" stroke="var(--{colour})" stroke-width="{width}"{more}'
        self._parts.append(f'<path d="{path}" {pen}/>')

    def _text(
        self, x: float, y: float, text: str, side: str = "middle", colour: str = "muted"
    ) -> None:
        where = f'x="{x:.1f}" y="{y:.1f}" text-anchor="{side}"'
        self._parts.append(f'<text {where} fill="var(--{colour})">{text}</text>')


def _ticks(low: float, high: float) -> list[float]:
    """At least two round values that span these, and differ within four digits."""
    span = max(high - low, abs(high) / 100, abs(low) / 100, 1e-300) if high or low else 1
    unit = 10.0 ** math.floor(math.log10(span / 5))
    stride = next(unit * each for each in (1, 2, 5, 10, 20) if span <= 5.001 * unit * each)
    first = math.floor(low / stride + 1e-6)
    return [
        stride * each for each in range(first, max(first + 1, math.ceil(high / stride - 1e-6)) + 1)
    ]
