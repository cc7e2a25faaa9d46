"""What the checks of trainers share: their script, and how a trainer's traces are judged.

A trainer that breaks its declared clock has a bug. One that keeps it, where the clock is not the
one that people expect, has a pitfall. Either is new until a finding predicts it.
"""

from collections.abc import Mapping

from msgspec.structs import replace

from lrparity._laws.clocks import off_the_clock, oracle_of, worded
from lrparity._trials import known
from lrparity._trials.check import Check
from lrparity._trials.script import Script
from lrparity._trials.trial import Trial
from lrparity._trials.verdicts import Judgement, broken
from lrparity_adapters.kit.clock import Clock
from lrparity_adapters.kit.finding import Finding
from lrparity_adapters.kit.prediction import Timed
from lrparity_adapters.kit.trainer import Fitting
from lrparity_adapters.worker.regimen import RankLost, Regimen
from lrparity_adapters.worker.trace import LOG, Trace
from lrparity_reference import Schedule
from lrparity_reports import packing
from lrparity_reports.runfile import Evidence

_PROMISED, _EXPECTED = "its documentation promises", "one would expect"


def situation(
    name: str, summary: str, occasion: str, regimens: Mapping[str, Regimen], rank: int
) -> Check:
    return Check(
        name, summary, occasion, _write, frozenset({name}), _judge, rank, regimens=regimens
    )


def _write(script: Script) -> None:
    """Train once, and then resume from each checkpoint that leaves something to train."""
    fitting = script.item.subject.case.fitting
    assert fitting
    regimen = fitting.regimen
    script.record("training")
    script.fit()
    for begin in range(regimen.saves, regimen.length, regimen.saves) if regimen.saves else ():
        where = "in mid-epoch" if begin % regimen.batches else "at the end of an epoch"
        script.record(f"after the trainer resumed {where}", begin)
        script.fit(begin)


def _judge(trial: Trial, traces: list[Trace]) -> Judgement:
    fitting = trial.item.subject.case.fitting
    assert fitting
    if raised := next((trace.raised for trace in traces if trace.raised), None):
        if raised.kind == RankLost.__name__:
            return broken(trial, "exception", "crash", raised.message, "crash")
        return broken(trial, "exception", raised.kind, f"{raised.kind}: {raised.message}")
    if lacking := _unmeasured(trial, fitting.regimen, traces):
        return Judgement("not_run", f"the driver did not record {lacking}")
    faults: list[Evidence] = []
    pitfalls: list[Evidence] = []
    for trace in traces:
        if fault := _fault(trial, fitting, trace):
            finding = _behind(trial, fitting, trace)
            fault = replace(fault, finding=finding and finding.id)
            if finding and finding.kind == "pitfall":  # What is intended breaks no promise.
                diagnosis = fault.diagnosis.replace(_PROMISED, _EXPECTED)
                pitfalls.append(replace(fault, diagnosis=diagnosis))
            else:
                faults.append(fault)
    if not (faults or pitfalls) and (flat := _flat(trial, fitting)):
        return Judgement("inconclusive", flat)
    return Judgement("diverges" if faults else "conforms", "", faults, pitfalls)


def _unmeasured(trial: Trial, regimen: Regimen, traces: list[Trace]) -> str | None:
    if sum(not trace.getter for trace in traces) != regimen.processes * len(trial.script.takes):
        return "every process"
    if regimen.logs and not any(trace.getter == LOG and trace.steps for trace in traces):
        return "the log"
    return None


def _flat(trial: Trial, fitting: Fitting) -> str | None:
    """A user's schedule may not move within so short a training, and then fits any clock."""
    subject = trial.item.subject
    ticks = sorted({tick or 0 for tick in fitting.trainer.clock.ticks(fitting.regimen)})
    if subject.case.origin == "user" and len(set(subject.schedule.rates(ticks))) == 1:
        return "its rate does not change in so few steps, so no wrong clock could show"
    return None


def _timed(schedule: Schedule, clock: Clock, regimen: Regimen, trace: Trace) -> Timed:
    return Timed(schedule, clock.logged(regimen) if trace.getter else clock.ticks(regimen))


def _fault(trial: Trial, fitting: Fitting, trace: Trace) -> Evidence | None:
    take, declared = trial.take(trace), fitting.trainer.clock
    # Where the trainer counts the steps too, its unit is no surprise.
    expected = declared if fitting.counted else declared.expected
    for law, clock, who_says in (
        ("clock", declared, _PROMISED),
        ("expectation", expected, _EXPECTED),
    ):
        readings = trial.part(take, 0).readings
        options = [_timed(schedule, clock, fitting.regimen, trace) for schedule in readings]
        fault, *others = (off_the_clock(trace, timed, take.at or 0) for timed in options)
        if fault and all(others):
            bands = oracle_of(options[0]).bands(trace.steps)[1].tolist()
            return replace(
                worded(fault, trace, options[0], take.at or 0, who_says),
                law=law,
                trace=label_of(take.label, trace),
                at=take.at,
                recorded=packing.pack(trace.steps, trace.rates, bands),
            )
    return None


def label_of(take: str, trace: Trace) -> str:
    return trace.getter or f"{take}{f' in process {trace.rank}' * bool(trace.rank)}"


def _behind(trial: Trial, fitting: Fitting, trace: Trace) -> Finding | None:
    """The trainer's finding that predicts the whole trace."""
    take, trainer = trial.take(trace), fitting.trainer
    for finding in (each for each in trial.findings if trainer.api in each.apis):
        first = known.forecast(trial, take, trace, [finding])
        for variant in range(first.variants if first.applied else 0):
            forecast = known.forecast(trial, take, trace, [finding], variant=variant)
            if not isinstance(timed := forecast.schedule, Timed):
                timed = _timed(timed, trainer.clock, fitting.regimen, trace)
            if not off_the_clock(trace, timed, take.at or 0):
                return finding
    return None
