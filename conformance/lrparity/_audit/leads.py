"""The known findings that may be behind a departure."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from lrparity._audit.account import Account
from lrparity._cases.subject import Subject
from lrparity._curves.curve import Curve
from lrparity._curves.goal import Promise
from lrparity._laws.departures import Departure
from lrparity._laws.points import Points, plainest
from lrparity._laws.table import Table
from lrparity._suite.fittings import fittings
from lrparity_adapters.kit.adapter import Adapter
from lrparity_adapters.kit.case import Case
from lrparity_adapters.kit.finding import Finding, Witness
from lrparity_adapters.kit.forecast import Forecast
from lrparity_adapters.kit.occasion import Event, Way

_SAMPLE = 24
_SITUATIONS = {
    "too-fast": ("processes", "accumulation"),
    "too-slow": ("accumulation", "pace"),
    "wrong-length": ("count",),
    "skipped-updates": ("overflow",),
}
"""Where a trainer's finding can have that effect on a whole run."""
_AHEAD = ("early", "too-fast")


class Lead(NamedTuple):
    finding: Finding
    adapter: Adapter
    exact: bool
    """Whether it predicts these very rates. Otherwise it departs in the same way."""


def leads(account: Account, curve: Curve, trainers: Adapter | None) -> list[Lead]:
    if not account.departures:
        return []
    found = [Lead(each, curve.adapter, True) for each in _predicting(account, curve)]
    if trainers and not found:
        found = [Lead(each, trainers, False) for each in _alike(account, trainers)]
    return list({lead.finding.id: lead for lead in found}.values())


def _predicting(account: Account, curve: Curve) -> Iterator[Finding]:
    """The scheduler's findings that give the logged rates, in plain training or after a resume."""
    names = {call.name for call in curve.case.call.walk()}
    points, first = account.series.points, account.departures[0]
    index, plain = int(np.searchsorted(points.steps, first.step)), curve.plain_training()
    ticks = account.timing.ticks(points.steps)
    some = np.unique(np.linspace(index, len(points) - 1, _SAMPLE).astype(np.int64))
    sample = Points(ticks[some], points.rates[some], points.slack[some])
    due = int(ticks[index])
    resumes = {due, due - 1, int(plainest(ticks[index - 1], due))} - {0, -1} if index else set()
    pasts = [(), *((Event(way, step, step),) for step in sorted(resumes) for way in Way)]
    for finding in (each for each in curve.adapter.findings if names & {*each.apis}):
        for past in pasts:
            occasion = replace(plain, past=past, steps=sample.steps.tolist())
            optimizer = curve.optimizer(curve.case.lr, 0)
            forecast = Forecast(curve.adapter.bindings, [finding], occasion, optimizer)
            if forecast.applied and _gives(Table(Promise(forecast.schedule), 0), sample):
                yield finding
                break


def _gives(table: Table, points: Points) -> bool:
    bands = map(table.band, points.steps.tolist())
    triples = zip(bands, points.rates, points.slack, strict=True)
    return all(abs(rate - wanted) <= width + slack for (wanted, width), rate, slack in triples)


def _alike(account: Account, adapter: Adapter) -> Iterator[Finding]:
    """The trainer's findings whose witness leaves the clock on that occasion, in that direction."""
    cases = {(c.fitting.scenario, c.name): c for c in fittings(adapter, full=True) if c.fitting}
    per = "update" if account.series.unit == "step" else "epoch"
    for finding in adapter.findings:
        for witness in finding.witnesses:
            case = cases.get((witness.scenario, witness.call))
            if case and case.fitting and case.fitting.regimen.per == per:
                lead = _lead(adapter, case, witness)
                if any(_matches(each, witness.scenario, lead) for each in account.departures):
                    yield finding


def _lead(adapter: Adapter, case: Case, witness: Witness) -> int | None:
    """By how many steps the witness's rate is ahead of the one that people expect."""
    assert case.fitting
    clock, regimen = case.fitting.trainer.clock.expected, case.fitting.regimen
    if witness.step is None or isinstance(witness.observed, str):
        return None
    rates = np.array(Subject(adapter, case).schedule.rates(range(2 * regimen.length)))
    shown = np.flatnonzero(np.isclose(rates, witness.observed))
    due = clock.logged(regimen)[witness.step]
    return int(shown[0]) - due if len(shown) and due is not None else None


def _matches(departure: Departure, scenario: str, lead: int | None) -> bool:
    if departure.cause == "wrong-length":  # A trainer miscounts by a step, or by one an epoch.
        return scenario == "count" and abs(departure.size) <= max(1, departure.timing.edge / 10)
    whole = _SITUATIONS.get(departure.cause, ("log",))
    occasions = whole if departure.throughout or departure.cause in _SITUATIONS else ("checkpoint",)
    if departure.cause in ("scaled", "unexplained") or not lead:
        return False
    return scenario in occasions and (lead > 0) == (departure.cause in _AHEAD)
