"""Plots as inline SVG in the style sheet's colours. They hold numbers alone; legends are HTML."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass

from markupsafe import Markup

from lrparity_reports.runfile import LR, Channel, Curve, Evidence, Number
from lrparity_reports.site.canvas import MARKERS, Canvas
from lrparity_reports.site.cells import Cell
from lrparity_reports.text import quantity

SERIES = len(MARKERS)
_OFF_SCALE = 1e300


@dataclass(frozen=True)
class Variant:
    """Rates that depart from the catalogue's, and the cells whose calls promise them."""

    curve: Curve
    cells: list[Cell]

    @property
    def dialects(self) -> list[str]:
        return sorted({name for cell in self.cells for name in cell.standing.dialects})


def last_promised(cell: Cell) -> int | None:
    """The step at which the cell's call stops promising rates, if the formula goes on."""
    assert cell.expression
    curve = cell.expression.curve
    steps = [step for step, rate in zip(curve.steps, curve.rates, strict=False) if rate != "NaN"]
    return steps[-1] if steps and steps[-1] < max(cell.schedule.curve.steps, default=0) else None


def variants_of(reference: Curve, cells: Sequence[Cell]) -> list[Variant]:
    """The first is the catalogue's own curve."""
    variants = [Variant(reference, [])]
    for cell in cells:
        if cell.expression:
            curve = cell.expression.curve
            if not (same := [each for each in variants if not _departures(each.curve, curve)]):
                variants.append(Variant(curve, []))
            (same or variants[-1:])[0].cells.append(cell)
    return variants


def _departures(one: Curve, other: Curve) -> list[int]:
    """The positions at which both are specified, and differ by more than rounding."""
    rates = _drawable(one.rates)
    slack = 1e-9 * max(filter(math.isfinite, rates), default=0)
    pairs = enumerate(zip(rates, _drawable(other.rates), strict=False))
    return [x for x, (a, b) in pairs if abs(a - b) > slack]


def schedule_plot(variants: Sequence[Variant]) -> Markup:
    reference, *others = (variant.curve for variant in variants)
    shown = [_drawable(curve.rates)[: len(reference.steps)] for curve in others]
    canvas = _canvas(reference.steps, LR, _drawable(reference.rates), *shown)
    for index, (curve, rates) in enumerate(zip(others, shown, strict=True)):
        apart = _departures(reference, curve)
        joined = {x + offset for x in apart for offset in (-1, 0, 1)}
        colour = f"series-{index % SERIES}"
        canvas.line([rate if x in joined else math.nan for x, rate in enumerate(rates)], colour)
        size = min(9, 3 + len(others) - index)  # Later ones do not hide earlier ones.
        canvas.marks({x: rates[x] for x in apart}, colour, size, MARKERS[index % SERIES])
    return canvas.svg("The rate at each step")


def channel_plot(channel: Channel) -> Markup:
    canvas = _canvas(channel.curve.steps, channel.name, _drawable(channel.curve.rates), height=175)
    return canvas.svg(f"The {_name(channel.name)} at each step")


def fault_plot(fault: Evidence) -> Markup:
    observed = _drawable(fault.observed_rates)
    canvas = _canvas(fault.steps, fault.channel, _drawable(fault.expected_rates), observed)
    canvas.line(observed, "observed")
    canvas.marks(dict(enumerate(observed)), "observed", 3.5)
    lost = {x: canvas.high for x, rate in enumerate(observed) if math.isnan(rate)}
    canvas.marks(lost, "observed", 7, Canvas.CROSS)
    if fault.step is not None and fault.step in fault.steps:
        canvas.rule(fault.steps.index(fault.step), f"first bad step: {fault.step}", "observed")
    return canvas.svg(f"Expected and observed {_name(fault.channel)} around the first bad step")


def sparkline(curve: Curve) -> str:
    """The points of a polyline in a box of 40 by 20."""
    rates = [rate for rate in _drawable(curve.rates) if not math.isnan(rate)]
    peak, last = max(map(abs, rates), default=0) or 1, max(1, len(rates) - 1)
    return " ".join(f"{40 * x / last:.3g},{20 - 20 * y / peak:.3g}" for x, y in enumerate(rates))


def _drawable(rates: Sequence[Number]) -> list[float]:
    return [rate if abs(rate) < _OFF_SCALE else math.nan for rate in map(float, rates)]


def _name(channel: str) -> str:
    """No free text of a run file gets into a plot."""
    return quantity(channel) if re.fullmatch("[a-z0-9_]+", channel) else "value"


def _canvas(
    steps: Sequence[int],
    channel: str,
    expected: list[float],
    *others: list[float],
    height: int = 260,
) -> Canvas:
    """With the expected values drawn. A momentum moves little, and far from zero."""
    values = [value for each in (expected, *others, [0.0] * (channel == LR)) for value in each]
    canvas = Canvas(steps, values, _name(channel), height)
    canvas.line(expected, "expected", 3.5)
    canvas.marks(dict(enumerate(expected)), "expected", 8)
    return canvas
