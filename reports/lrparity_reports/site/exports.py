"""The site's data, for other programs."""

import re
from collections.abc import Iterator
from typing import Annotated, Literal

import msgspec
from msgspec import Meta

from lrparity_reports.runfile import Curve, Number, Run
from lrparity_reports.site.cells import Cell
from lrparity_reports.site.matrix import Matrix, Row
from lrparity_reports.site.releases import Release
from lrparity_reports.site.standing import STATES
from lrparity_reports.text import one_line

_Steps = Annotated[list[int], Meta(description="Zero-based indices of updates.")]
_Rates = Annotated[
    list[float | None],
    Meta(description="The rate at each of the steps; null where it is unspecified."),
]


class CallVector(msgspec.Struct):
    """A framework's call for the schedule, and the rates that its documentation promises."""

    framework: str
    version: str
    call: str
    lr: Annotated[float | None, Meta(description="The optimizer's rate, if the call takes one.")]
    steps: _Steps
    rates: _Rates


class ScheduleVector(msgspec.Struct):
    """A schedule that belongs to no framework, and the oracle's rates."""

    name: str
    title: str
    formula: Annotated[str, Meta(description="LaTeX.")]
    parameters: Annotated[
        dict[str, float | list[float] | str], Meta(description="The value of each symbol.")
    ]
    description: str
    metrics: Annotated[
        list[Number], Meta(description="The metric after each step, if it reads one.")
    ]
    steps: _Steps
    rates: _Rates
    calls: list[CallVector]


class Vectors(msgspec.Struct):
    """Test vectors for learning-rate schedules."""

    format: Literal[1]
    schedules: list[ScheduleVector]


def files(matrix: Matrix) -> Iterator[tuple[str, str]]:
    yield "data/matrix.json", _json(_matrix(matrix))
    yield "data/matrix.md", "".join(f"{line}\n" for line in _markdown(matrix))
    yield "data/vectors.json", _json(Vectors(1, [_vector(row) for row in matrix.rows]))
    yield "data/vectors.schema.json", _schema(Vectors)
    yield "data/run.schema.json", _schema(Run)


def _json(value: object) -> str:
    return msgspec.json.format(msgspec.json.encode(value), indent=1).decode() + "\n"


def _schema(kind: type) -> str:
    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    return _json(dialect | msgspec.json.schema(kind))


def _vector(row: Row) -> ScheduleVector:
    calls = [
        CallVector(
            release.target.framework,
            release.target.version,
            cell.expression.call,
            cell.expression.lr,
            *_samples(cell.expression.curve),
        )
        for release, cell in row.cells.items()
        if cell.expression
    ]
    it = row.schedule
    steps, rates = _samples(it.curve)
    return ScheduleVector(
        it.name,
        it.title,
        it.formula,
        it.parameters,
        it.description,
        it.metrics,
        steps,
        rates,
        calls,
    )


def _samples(curve: Curve) -> tuple[list[int], list[float | None]]:
    return curve.steps, [None if isinstance(rate, str) else rate for rate in curve.rates]


def _matrix(matrix: Matrix) -> dict[str, object]:
    return {
        "format": 1,
        "runs": [_run(release) for release in matrix.releases],
        "schedules": [
            {
                "name": row.schedule.name,
                "title": row.schedule.title,
                "cells": [_cell(cell) for cell in row.cells.values()],
            }
            for row in matrix.rows
        ],
    }


def _run(release: Release) -> dict[str, object]:
    target, run = release.target, release.run
    return {
        "framework": target.framework,
        "version": target.version,
        "python": target.python,
        "platform": target.platform,
        "devices": target.devices,
        "date": run.date,
        "suite": run.suite,
        "selection": run.selection,
        "complete": run.complete,
    }


def _cell(cell: Cell) -> dict[str, object]:
    return {
        "framework": cell.release.target.framework,
        "version": cell.release.target.version,
        "verdict": cell.standing.state,
        "passed": cell.standing.passed,
        "checks": cell.standing.checks,
        "wrong": cell.standing.where,
        "dialects": cell.standing.dialects,
        "findings": cell.findings,
        "pitfalls": cell.pitfalls,
        "call": cell.expression.call if cell.expression else None,
        "page": cell.page if cell.has_page else None,
    }


def _markdown(matrix: Matrix) -> Iterator[str]:
    yield "# Learning-rate schedules across frameworks\n"
    yield _table_line("Schedule", *(release.name for release in matrix.releases))
    yield "| --- " * (1 + len(matrix.releases)) + "|"
    for row in matrix.rows:
        yield _table_line(row.schedule.title, *map(_in_words, row.cells.values()))
    legend = "; ".join(f"{label}: {meaning}" for label, meaning in STATES.values())
    yield f"\n{legend}. The counts are checks passed, of checks made.\n"
    for release in matrix.releases:
        target = release.target
        facts = [f"Python {target.python}", target.platform, *target.devices, release.run.date]
        yield f"- {_escaped(f'{release.name}: ' + ', '.join([*facts, *release.limits]))}"


def _in_words(cell: Cell) -> str:
    it = cell.standing
    count = f" {it.passed}/{it.checks}" if it.checks else ""
    notes = [*it.where, it.asides, *it.dialects, "own variant" * cell.is_variant]
    return "; ".join([it.label + count, *filter(None, notes)])


def _table_line(*texts: str) -> str:
    return f"| {' | '.join(map(_escaped, texts))} |"


def _escaped(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|&~$#!@]", r"\\\g<0>", one_line(text))
