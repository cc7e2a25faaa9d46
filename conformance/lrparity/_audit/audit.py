"""The audit of one log, with or without a call to hold it against."""

from dataclasses import dataclass, field
from functools import partial

from lrparity._audit.account import Account
from lrparity._audit.expectation import expected
from lrparity._audit.leads import Lead, leads
from lrparity._audit.recognition import Recognition, call_for, recognised
from lrparity._audit.writers import FAMILIAR, VERSATILE, Writer, adapter_of, usual_lags, writer_of
from lrparity._curves.curve import Curve
from lrparity._logs.log import Log, Series
from lrparity_adapters import registry
from lrparity_adapters.kit.adapter import Adapter


@dataclass(frozen=True)
class Audit:
    log: Log
    series: Series
    writer: Writer | None
    trainers: Adapter | None
    """The adapter that declares the trainer behind the log, if that is known."""
    account: Account | None = None
    """None if no schedule was given, and none was recognised."""
    curve: Curve | None = None
    recognition: Recognition | None = None
    leads: list[Lead] = field(default_factory=list)

    @property
    def follows(self) -> bool | None:
        """A log cannot depart from a schedule that was only guessed."""
        follows = self.account.follows if self.account else None
        if self.recognition and (self.recognition.rival or not follows):
            return None
        return follows


def against(log: Log, curve: Curve, knows_lr: bool, trainer: Adapter | None) -> Audit:
    writer, adapter = _origin(log, trainer)
    curve, account = expected(log, curve, partial(usual_lags, writer, adapter), knows_lr)
    return Audit(
        log, account.series, writer, adapter, account, curve, None, leads(account, curve, adapter)
    )


def unprompted(log: Log, trainer: Adapter | None) -> Audit:
    writer, adapter = _origin(log, trainer)
    counted = log.series(max(log.groups, key=log.groups.__getitem__))
    if not (found := recognised(counted, partial(usual_lags, writer, adapter))):
        return Audit(log, counted[0], writer, adapter)
    schedule, series = found.guess.schedule, found.account.series
    steps = range(int(max(series.points.steps[-1], schedule.length if found.guess.ends else 1)))
    curve = call_for(schedule, steps, [adapter] if adapter else [])
    if not curve or "lambda" in curve.case.call.source:
        curve = call_for(schedule, steps, [registry.load(name) for name in FAMILIAR]) or curve
    curve = curve or call_for(schedule, steps, [registry.load(VERSATILE)])
    return Audit(log, series, writer, adapter, found.account, curve, found)


def _origin(log: Log, trainer: Adapter | None) -> tuple[Writer | None, Adapter | None]:
    writer = writer_of(log)
    if trainer and not (writer and trainer.name.startswith(writer.name)):
        return None, trainer
    return writer, trainer or adapter_of(writer)
