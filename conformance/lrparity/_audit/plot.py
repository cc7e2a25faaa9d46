"""Draws a log over its schedule, with the departures marked."""

import textwrap
from pathlib import Path

import numpy as np

from lrparity._audit.audit import Audit
from lrparity._curves.plot import save
from lrparity_reports.text import one_line

_POINTS = 2000
_MOST_MARKS = 8


def draw(path: Path, audit: Audit) -> None:
    from matplotlib.figure import Figure  # It takes longer to load than the rest of a command.

    series, account = audit.series, audit.account
    figure = Figure(figsize=(9, 5), layout="constrained")
    axes = figure.subplots()
    points = series.points[:: len(series.points) // _POINTS + 1]
    if account:
        steps = np.unique(np.linspace(0, series.points.steps[-1], _POINTS).astype(np.int64))
        name = audit.curve.case.call.source if audit.curve else "the schedule"
        rates = account.table.at(account.timing.ticks(steps))[0]
        axes.plot(steps, rates, "C0-", label=textwrap.fill(one_line(name), 100, max_lines=3))
    logged = f"logged: {one_line(series.column)}"
    axes.plot(points.steps, points.rates, "C1.", markersize=4, label=logged)
    for each in account.departures[:_MOST_MARKS] if account else ():
        colour, label = "grey" if each.harmless else "C3", each.in_words(series.unit)
        axes.axvline(each.step, color=colour, linestyle=":", label=f"{each.cause}: {label}")
    axes.set(xlabel=series.unit, ylabel="learning rate")
    save(figure, path)
