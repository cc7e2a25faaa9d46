"""The catalogue as a run file holds it, with one framework's calls."""

import math

from lrparity._cases.catalogue import CATALOGUE
from lrparity._cases.subject import Subject
from lrparity._suite import collection
from lrparity._suite.usage import usage_of
from lrparity_adapters.kit.adapter import Adapter
from lrparity_reference import Schedule
from lrparity_reports.runfile import CatalogueEntry, Channel, Curve, Expression, number

_MOST_DRAWN = 100


def catalogue_of(adapter: Adapter) -> list[CatalogueEntry]:
    if adapter.borrows:
        return []
    channels = _channels(adapter)
    return [
        CatalogueEntry(
            entry.name,
            entry.title,
            entry.formula,
            entry.description,
            entry.source,
            _curve(entry.schedule, entry.drawn),
            [number(metric) for metric in entry.metrics or ()],
            _expression(subject) if (subject := collection.expressed(adapter, entry)) else None,
            entry.parameters,
            [each for (row, _), each in channels.items() if row == entry.name],
        )
        for entry in CATALOGUE
    ]


def _channels(adapter: Adapter) -> dict[tuple[str, str], Channel]:
    """The first example that moves each value, by row. The catalogue's calls move only the rate."""
    found: dict[tuple[str, str], Channel] = {}
    for case in collection.examples(adapter):
        subject = Subject(adapter, case)
        row, lr = case.schedule or adapter.bindings.of(case.call).schedule, subject.first_rate
        for name in subject.channels:
            schedule, steps = subject.readings(lr, 0, name)[0], subject.steps[:_MOST_DRAWN]
            if len({rate for rate in schedule.rates(steps) if math.isfinite(rate)}) > 1:
                given, curve = lr if subject.takes_optimizer else None, _curve(schedule, steps)
                setup, call = usage_of(adapter).runnable(subject)
                found.setdefault((row, name), Channel(name, call, given, curve, setup))
    return found


def _expression(subject: Subject) -> Expression:
    setup, call = usage_of(subject.adapter).runnable(subject)
    return Expression(
        call,
        subject.case.lr if subject.takes_optimizer else None,
        _curve(subject.schedule, subject.steps),
        subject.adapter.bindings.of(subject.case.call).docs,
        setup,
    )


def _curve(schedule: Schedule, steps: range) -> Curve:
    return Curve(list(steps), [number(rate) for rate in schedule.rates(steps)])
