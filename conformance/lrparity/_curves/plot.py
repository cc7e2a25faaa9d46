"""Draws schedules into a file."""

import io
import textwrap
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from lrparity._curves.curve import NAMES, Curve
from lrparity._curves.goal import Promise
from lrparity_adapters.kit.call import InputError
from lrparity_reference import edges
from lrparity_reports.text import one_line

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

FORMATS = ("png", "svg", "pdf")
_POINTS = 1000
_LABEL_WIDTH = 100
_STYLES = ("C0-", "C1--")


def checked(path: Path) -> Path:
    if path.suffix[1:].lower() not in FORMATS:
        raise InputError(f"--plot {path}: the name must end in .{', .'.join(FORMATS)}")
    return path


def draw(
    path: Path,
    calls: Sequence[Curve],
    steps: range,
    marks: Mapping[str, int] | None = None,
    alone: bool = False,
    end: int | None = None,
) -> None:
    """A curve for each call and, unless `alone`, a further panel for each channel that one moves.

    The `marks` are the first steps at which they differ, by channel. A training's `end` is the
    number of its steps.
    """
    from matplotlib.figure import Figure  # It takes longer to load than the rest of a command.

    others = [] if alone else sorted({name for call in calls for name in call.channels})
    figure = Figure(figsize=(9, 5 + 2 * len(others)), layout="constrained")
    first, *panels = figure.subplots(1 + len(others), sharex=True, squeeze=False)[:, 0]
    for call, style in zip(calls, _STYLES, strict=False):
        label = textwrap.fill(one_line(call.case.call.source), _LABEL_WIDTH, max_lines=3)
        _curve(first, call, steps, style, label)
    for axes, channel in zip(panels, others, strict=True):
        for call, style, which in zip(calls, _STYLES, ("first", "second"), strict=False):
            if channel not in call.channels:
                axes.set_title(f"The {which} call leaves the {NAMES[channel]} alone", size="small")
            _curve(axes, Curve.of(call, channel), steps, style)
    for axes, channel in zip((first, *panels), (calls[0].channel, *others), strict=True):
        axes.set_ylabel(NAMES[channel])
        if marks and channel in marks:
            within = f" in the {NAMES[channel]}" if others else ""
            label = f"first difference{within}: step {marks[channel]}"
            axes.axvline(marks[channel], color="grey", linestyle=":", label=label)
        if end:
            label = f"the training ends after {end:,} steps" if axes is first else ""
            axes.axvline(end - 1, color="black", linestyle="--", linewidth=1, label=label)
    figure.axes[-1].set_xlabel("step")
    save(figure, path)


def save(figure: "Figure", path: Path) -> None:
    """With a legend below it."""
    for text in figure.legend(loc="outside lower left", fontsize="small").get_texts():
        text.set_parse_math(False)
    image = io.BytesIO()
    figure.savefig(image, format=path.suffix[1:].lower())
    try:
        path.write_bytes(image.getvalue())
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None


def _curve(axes: "Axes", curve: Curve, steps: range, style: str, label: str | None = None) -> None:
    promise = Promise.of(curve)
    joints = edges(promise, steps)[:_POINTS]
    near = {step for joint in joints for step in (joint - 1, joint) if step in steps}
    drawn = sorted({*steps[:: len(steps) // _POINTS + 1], *near, steps[-1]})
    marker = "." if len(steps) <= _POINTS // 10 else ""
    axes.plot(drawn, promise.rates(drawn), style, marker=marker, label=label)
