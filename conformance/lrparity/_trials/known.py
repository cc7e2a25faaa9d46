"""Tells which known finding, if any, predicts a fault."""

import math
from collections.abc import Iterator, Sequence
from itertools import combinations

from lrparity._laws.bands import Oracle
from lrparity._laws.foretold import comes_true, foretold
from lrparity._laws.updates import Scheduled
from lrparity._trials.script import Take
from lrparity._trials.trial import Trial
from lrparity_adapters.kit.case import Contract
from lrparity_adapters.kit.finding import Finding
from lrparity_adapters.kit.forecast import Forecast
from lrparity_adapters.kit.prediction import ByStep, Computed, Outcome
from lrparity_adapters.worker.trace import LR, Trace
from lrparity_reference import Schedule, Unspecified, scaled
from lrparity_reports.runfile import Evidence


def behind_outcome(trial: Trial, fault: Evidence) -> Finding | None:
    """For a fault that has no step."""
    outcomes = _outcomes(trial)
    fitting = (f for f, outcome in outcomes if comes_true(outcome, fault.symptom, fault.diagnosis))
    return next(fitting, None)


def behind_trace(trial: Trial, trace: Trace, fault: Evidence, reading: int) -> Finding | None:
    """The fewest findings that together predict the whole trace; of those, a bug if any is."""
    if fault.step is None:
        return behind_outcome(trial, fault)
    take = trial.take(trace)
    right = trial.standards(trial.part(take, trace.group, trace.channel), reading)[0]
    applying = forecast(trial, take, trace, trial.findings, reading).applied
    candidates = [finding for finding in trial.findings if finding.id in applying]
    for size in range(1, len(candidates) + 1):
        # Where two findings predict the same, a witness speaks for its own.
        for together in sorted(combinations(candidates, size), key=lambda c: _foreign(trial, c)):
            roundings = predicted(trial, take, trace, together, reading)
            if any(foretold(trace, variants, fault, right) for variants in roundings):
                return min(together, key=lambda each: (each.kind != "bug", _foreign(trial, [each])))
    return None


def behind_moves(trial: Trial, elements: Sequence[tuple[Trace, Scheduled]]) -> Finding | None:
    """The finding that predicts the rates which the moves of each wrong weight amount to."""
    take = trial.script.takes[0]
    for finding in forecast(trial, take, Trace(), trial.findings).applied.values():
        exact = predicted(trial, take, Trace(), [finding])[0]
        if all(
            any(abs(rate - variant.band(step)[0]) <= scheduled.widths[step] for variant in exact)
            for trace, scheduled in elements
            for step, rate in zip(trace.steps, trace.rates, strict=True)
        ):
            return finding
    return None


def forecast(
    trial: Trial,
    take: Take,
    trace: Trace,
    findings: Sequence[Finding],
    reading: int = 0,
    variant: int = 0,
) -> Forecast:
    subject, lr, group, _ = trial.part(take, trace.group)
    optimizer = subject.optimizer(lr if subject.takes_optimizer else subject.case.lr, group)
    occasion = trial.occasion(take, trace)
    plain = trial.plain_of(trial.part(take, trace.group, trace.channel))
    known = _as_schedule(plain) if plain and take.past else None
    return Forecast(
        subject.adapter.bindings, findings, occasion, optimizer, reading, variant, known
    )


def _as_schedule(trace: Trace) -> Schedule:
    rates = dict(zip(trace.steps, trace.rates, strict=True))
    recorded = Computed(rates.__getitem__, max(filter(math.isfinite, trace.rates), default=0.0))
    return ByStep(lambda step: recorded if step in rates else Unspecified())


def predicted(
    trial: Trial, take: Take, trace: Trace, findings: Sequence[Finding], reading: int = 0
) -> list[tuple[Oracle, ...]]:
    """For each way of rounding, the variants of what the findings predict."""
    first = forecast(trial, take, trace, findings, reading)
    others = (forecast(trial, take, trace, findings, reading, n) for n in range(1, first.variants))
    part = trial.part(take, trace.group, trace.channel)
    share = part.subject.share(part.lr) if trace.channel == LR else 1
    schedules = (scaled(each.schedule, share) for each in (first, *others))
    return list(zip(*(trial.oracles(part, each, cached=False) for each in schedules), strict=True))


def _foreign(trial: Trial, findings: Sequence[Finding]) -> bool:
    return not any(trial.item.case.name.startswith(f"{each.id}.") for each in findings)


def _outcomes(trial: Trial) -> Iterator[tuple[Finding, Outcome]]:
    item = trial.item
    if not isinstance(item.case, Contract):
        for take in trial.script.takes:
            yield from forecast(trial, take, Trace(), trial.findings).outcomes
        return
    for finding in trial.findings:
        for witness in finding.witnesses if item.api.rpartition(".")[2] in finding.apis else ():
            if witness.call == item.case.name and witness.mode in (None, item.mode.name):
                yield finding, Outcome(str(witness.observed), witness.saying)
