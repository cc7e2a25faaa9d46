"""An audit in sentences, the answer first, and as the fields of --json."""

import math
from collections.abc import Iterator

from lrparity._audit.account import Account
from lrparity._audit.audit import Audit
from lrparity._audit.leads import Lead
from lrparity._curves.conventions import really_applied
from lrparity._curves.wording import optimizer
from lrparity._laws.departures import Departure
from lrparity._logs.log import Series
from lrparity_reports.text import counted

_MOST_SHOWN = 8
_FEW = 6
_USUALLY = {
    "skipped-updates": "A loss scaler skips updates in this way, and the scheduler waits for it.",
    "too-fast": "The scheduler may be stepped for each process, or for each batch of an update.",
    "too-slow": "The scheduler may be stepped once an epoch, or the log may count batches.",
    "restarted": "A resume may have left out the scheduler's state.",
    "frozen": "The scheduler may not be stepped, or may act on another optimizer.",
    "wrong-length": "The steps may have been counted for another batch size or number of epochs.",
}


def lines(audit: Audit) -> Iterator[str]:
    yield from _bugs(audit)
    yield from _answer(audit)
    if account := audit.account:
        yield from _departures(account, explains=not audit.recognition)
    yield from map(_lead, audit.leads)
    if audit.recognition and (curve := audit.curve):
        yield f"As a call{optimizer(curve)}:"
        yield f"  {curve.case.call}"
    yield f"Read: {_source(audit)}"
    yield from (f"Note: {note}" for note in _notes(audit))


def fields(audit: Audit) -> dict[str, object]:
    series, curve, found = audit.series, audit.curve, audit.recognition
    departures = audit.account.departures if audit.account else []
    return {
        "follows": audit.follows,
        "causes": list(dict.fromkeys(each.cause for each in departures)),
        "call": curve and curve.case.call.source,
        "lr": curve and curve.case.lr,
        "summary": " ".join(_answer(audit)),
        "departures": [_fields(each, series) for each in departures],
        "findings": [lead.finding.id for lead in audit.leads],
        "schedule": found and found.guess.words,
        "rival": found and found.rival and found.rival.words,
        "column": series.column,
        "counter": series.counter,
        "unit": series.unit,
        "points": len(series.points),
        "notes": [*_bugs(audit), *_notes(audit)],
    }


def _fields(departure: Departure, series: Series) -> dict[str, object]:
    return {
        "cause": departure.cause,
        "step": departure.step,
        "size": departure.size if math.isfinite(departure.size) else None,
        "harmless": departure.harmless,
        "description": departure.in_words(series.unit),
    }


def _bugs(audit: Audit) -> list[str]:
    steps = range(int(audit.series.points.steps[-1]) + 1)
    return really_applied(audit.curve, steps) if audit.curve else []


def _answer(audit: Audit) -> Iterator[str]:
    account, found = audit.account, audit.recognition
    if not account:
        if len(audit.series.points) < _FEW:
            yield "Cannot tell: the log has too few rates to recognise a schedule."
        else:
            yield "Cannot tell: no schedule that is known here fits the logged rates."
        yield "If you know the call, give it with --expect."
    elif account.doubt:
        yield f"Cannot tell: {account.doubt}."
    elif found and found.rival:
        yield "Cannot tell: more than one schedule fits the logged rates."
        yield f"One is {found.guess.words}."
        yield f"Another is {found.rival.words}."
    elif found and not account.follows:
        yield "Cannot tell: no schedule that is known here fits all the logged rates."
        yield f"At first they follow {found.guess.words}."
    elif found:
        yield f"The logged rates follow {found.guess.words}."
    else:
        yield f"The logged rates {'follow' if account.follows else 'depart from'} the schedule."


def _departures(account: Account, explains: bool) -> Iterator[str]:
    points, unit, told = account.series.points, account.series.unit, set[str]()
    for each in account.departures[:_MOST_SHOWN]:
        yield f"  {each.cause}{' (harmless)' * each.harmless}: {each.in_words(unit)}"
        if not each.harmless:
            logged = points.rates[points.steps.searchsorted(each.step)]
            due = account.table.band(int(account.timing.ticks(each.step)))[0]
            digits = 4 if not math.isclose(logged, due, rel_tol=2e-3) else 8
            yield f"    At {unit} {each.step} it logs {logged:.{digits}g}, not {due:.{digits}g}."
        if each.cause in _USUALLY.keys() - told and (explains or each.harmless):
            told.add(each.cause)
            yield f"    {_USUALLY[each.cause]}"
    if more := len(account.departures[_MOST_SHOWN:]):
        yield f"  And {more} more, which --json lists."


def _lead(lead: Lead) -> str:
    finding = lead.finding
    how = "predicts these rates" if lead.exact else "departs in this way"
    releases = lead.adapter.history.specifier(finding.id)
    name = f"{finding.id}, in releases {releases}" if releases else finding.id
    return f"A known {finding.kind} of {lead.adapter.title} {how}: {finding.title} ({name})."


def _source(audit: Audit) -> str:
    series = audit.series
    count, steps = len(series.points), series.points.steps
    span = f"{series.unit}s {steps[0]:,} to {steps[-1]:,}"
    writer = f", from {audit.trainers.title}" if audit.trainers else ""
    return f"{counted(count, 'rate')} in {series.column} by {series.counter}, {span}{writer}."


def _notes(audit: Audit) -> Iterator[str]:
    series, account = audit.series, audit.account
    yield from audit.log.sheet.notes
    yield from series.notes
    if series.unit == "epoch" and account and len(audit.log.series(series.column)) > 1:
        step = audit.log.series(series.column)[0].counter
        advice = f" With --column {step} it counts steps." * (step in audit.log.sheet.columns)
        yield f"The schedule is taken to count epochs.{advice}"
    if others := [name for name in audit.log.groups if name != series.column]:
        shares = (
            audit.log.groups[name] / (audit.log.groups[series.column] or 1) for name in others
        )
        named = [f"{name} ({share:.3g})" for name, share in zip(others, shares, strict=True)]
        listed = ", ".join(named[:_MOST_SHOWN]) + ", ..." * (len(named) > _MOST_SHOWN)
        yield f"The other groups are multiples of it: {listed}."
    if account and (lag := int(account.timing.lag)):
        unit = series.unit
        yield f"The entry of {unit} n is held against {unit} n {'-+'[lag < 0]} 1 of the schedule."
