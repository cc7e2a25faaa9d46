"""Turns a worker's answer into a verdict."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from msgspec.structs import replace

from lrparity._laws.departures import in_depth
from lrparity._laws.laws import bad_step, compiles_once, first_breach
from lrparity._laws.points import Points
from lrparity._trials import known
from lrparity._trials.trial import Part, Trial
from lrparity_adapters.kit.finding import Finding
from lrparity_adapters.kit.meaning import Dialect, Meaning
from lrparity_adapters.worker.descent import SHAPES
from lrparity_adapters.worker.messages import Answer
from lrparity_adapters.worker.trace import LR, Trace
from lrparity_reports import packing
from lrparity_reports.runfile import Evidence, Reception, Verdict

_ELEMENTS = sum(rows * columns for rows, columns in SHAPES)
KEPT = ", looked at later"
"""Ends the label of a getter's results that were kept until after the training."""


@dataclass(frozen=True)
class Judgement:
    verdict: Verdict
    detail: str
    faults: list[Evidence] = field(default_factory=list)
    """One for each trace that went wrong, unless as a pitfall predicts."""
    pitfalls: list[Evidence] = field(default_factory=list)
    dialects: list[Dialect] = field(default_factory=list)
    refused: bool = False
    """The call has a schedule, but an argument so odd that refusing it is right too."""
    unavailable: bool = False
    reception: Reception | None = None


def judge(trial: Trial, answer: Answer) -> Judgement:
    if answer.died:
        return broken(trial, "exception", "hang" if answer.hung else "crash", answer.died, "crash")
    if answer.unsupported:
        return Judgement("unsupported", answer.unsupported)
    if reason := answer.unavailable or next(_shortfalls(trial, answer), None):
        return Judgement("not_run", reason, unavailable=bool(answer.unavailable))
    return (trial.item.check.judge or _by_the_laws)(trial, answer.traces)


def broken(
    trial: Trial, law: str, symptom: str, diagnosis: str, verdict: Verdict = "diverges"
) -> Judgement:
    """The judgement on a fault that has no step."""
    fault = Evidence(symptom, diagnosis, law=law)
    return settled(fault, known.behind_outcome(trial, fault), verdict)


def settled(fault: Evidence, finding: Finding | None, verdict: Verdict = "diverges") -> Judgement:
    """The judgement on an only fault."""
    fault = replace(fault, finding=finding and finding.id)
    if finding and finding.kind == "pitfall":
        return Judgement("conforms", "", pitfalls=[fault])
    return Judgement(verdict, "", [fault])


def _shortfalls(trial: Trial, answer: Answer) -> Iterator[str]:
    """How the worker did less than it was asked. That is never a pass, and never a divergence."""
    setup, mode = trial.job.setup, trial.item.mode.name
    for place, graph in answer.proofs:
        if place != setup.place:
            yield f"asked for the {setup.place}, but it ran on the {place}"
        if graph != setup.is_graph:
            yield f"asked for {mode}, but it ran {'as a graph' if graph else 'eagerly'}"
    if trial.job.regimen:
        return  # How long it trains is up to the trainer, and is judged.
    applied = {(trace.take, trace.group): trace for trace in answer.traces if not trace.getter}
    raised = False
    for index, take in enumerate(trial.script.takes):
        first = applied.get((index, 0))
        raised |= bool(first and first.raised)
        if raised and (first is None or first.raised):
            continue
        for group in range(len(take.groups) or 1):
            trace = applied.get((index, group))
            if trace is None or trace.steps != take.steps:
                count = len(trace.steps) if trace else 0
                yield f"the driver recorded {count} of {len(take.steps)} rates ({take.label})"
            elif lacking := _unmeasured(trial, trace):
                yield f"the driver did not measure {lacking}"
        if take.reads and not any(each.take == index and each.getter for each in answer.traces):
            yield "the driver read no getter"


def _unmeasured(trial: Trial, trace: Trace) -> str | None:
    if trace.steps and trial.item.subject.case.crossing:
        whole = [len(row) for row in trace.weights] == [_ELEMENTS] * len(trace.steps)
        return None if whole else "every weight"
    channels = (LR, *trial.job.channels)
    return next((c for c in channels if len(trace.channels.get(c, ())) != len(trace.steps)), None)


def _by_the_laws(trial: Trial, traces: list[Trace]) -> Judgement:
    meaning, refusal = trial.item.subject.meaning, traces[0].raised
    assert isinstance(meaning, Meaning)
    if refusal and refusal.step is None and trial.refuses(refusal):
        said = f"{refusal.kind}: {refusal.message}"
        if meaning.refusable or meaning.undefined:
            return Judgement("conforms", f"refused with {said}", refused=not meaning.undefined)
        return broken(trial, "refusal", "refused", f"refuses a valid call: {said}")
    measured = [t.only(c) for t in traces if not t.getter for c in trial.job.channels]
    # One reading must hold for all traces, and it must be one that the plain run follows.
    options = [
        (_breaches(trial, traces + measured, reading), reading) for reading in _readings(trial)
    ]
    breaches, reading = min(options, key=lambda option: _gravity(option[0]))
    breaches += [(trace, breach) for trace in traces[:1] if (breach := compiles_once(trace))]
    faults: list[Evidence] = []
    pitfalls: list[Evidence] = []
    for trace, breach in breaches:
        finding = known.behind_trace(trial, trace, breach, reading)
        fault = _written_down(
            trial, trace, replace(breach, finding=finding and finding.id), reading
        )
        (pitfalls if finding and finding.kind == "pitfall" else faults).append(fault)
    if faults:
        return Judgement("diverges", "", faults, pitfalls)
    return _passed(trial, traces, meaning.dialects, pitfalls)


def _part(trial: Trial, trace: Trace) -> Part:
    return trial.part(trial.take(trace), trace.group, trace.channel)


def _readings(trial: Trial) -> list[int]:
    """Those that the plain run follows for longest."""
    readings, subject = range(trial.readings), trial.item.subject
    if not (trial.plain and readings[1:]):
        return list(readings)
    part = Part(subject, subject.first_rate, 0)
    held = [bad_step(first_breach(trial.plain, *trial.standards(part, each))) for each in readings]
    return [reading for reading in readings if held[reading] == max(held)]


def _breaches(trial: Trial, traces: list[Trace], reading: int) -> list[tuple[Trace, Evidence]]:
    found = (
        first_breach(trace, *trial.standards(_part(trial, trace), reading), at=trial.take(trace).at)
        for trace in traces
    )
    return [(trace, breach) for trace, breach in zip(traces, found, strict=True) if breach]


def _gravity(breaches: list[tuple[Trace, Evidence]]) -> tuple[int, float]:
    return len(breaches), -sum(bad_step(breach) for _, breach in breaches)


def _written_down(trial: Trial, trace: Trace, fault: Evidence, reading: int) -> Evidence:
    take, standard = trial.take(trace), trial.standards(_part(trial, trace), reading)[0]
    bands = [standard.reference_at(step).bands([step])[1][0] for step in trace.steps]
    if fault.law == "oracle" and not fault.finding:  # Only a new fault is worth the time.
        fault = in_depth(fault, standard.oracle.schedule, Points.of(trace.steps, trace.rates))
    label = (trace.getter + KEPT * trace.kept) or take.label
    if trace.channel != LR:
        name = trace.channel.replace("_", " ")
        fault = replace(
            fault, channel=trace.channel, diagnosis=fault.diagnosis.replace(" rate", f" {name}")
        )
    elif fault.law == "compilation":
        label = "compiling"
    return replace(
        fault,
        trace=label,
        group=trace.group,
        at=take.at,
        recorded=packing.pack(trace.steps, trace.rates, bands),
    )


def _passed(
    trial: Trial, traces: list[Trace], declared: tuple[Dialect, ...], pitfalls: list[Evidence]
) -> Judgement:
    refusals = [f"refused at step {t.raised.step}" for t in traces[:1] if t.raised and not pitfalls]
    traces = [trace for trace in traces if trace.steps]
    blind = False
    for trace in traces:
        sight = trial.standards(_part(trial, trace), 0)[0].oracle.sees_a_shift(trace.steps)
        blind = sight is False or (blind and sight is None)
        if sight:
            break
    if blind:
        detail = (
            f"{trial.item.arithmetic.working.name} cannot tell these rates from a shift of a step"
        )
        return Judgement("inconclusive", detail, pitfalls=pitfalls)
    last = max((trace.steps[-1] for trace in traces), default=-1)
    dialects = list({each.name: each for each in declared if each.start <= last}.values())
    remarks = [*(each.name for each in dialects), *refusals, *_remarks(trial, traces[:1])]
    verdict: Verdict = "dialect" if dialects else "conforms"
    return Judgement(verdict, "; ".join(remarks), pitfalls=pitfalls, dialects=dialects)


def _remarks(trial: Trial, traces: list[Trace]) -> Iterator[str]:
    subject = trial.item.subject
    if subject.undefined:
        yield f"unspecified: {subject.undefined}"
    for trace in traces:
        if (lowest := min(trace.rates)) < 0:
            meant = any(rate < 0 for rate in subject.schedule.rates(trace.steps))
            yield f"{'the formula' if meant else 'rounding'} makes a rate negative: {lowest:.3g}"
        if (step := trace.steps[-1]) > 1000:
            reading = trial.standards(_part(trial, trace), 0)[0].oracle
            (rounded,), exact = reading.bands([step])[0], reading.schedule.rate(step)
            if abs(rounded - exact) > 1e-4 * exact > 1e-30:
                yield f"rounding gamma moves the rate at step {step} by {rounded / exact - 1:+.2%}"
