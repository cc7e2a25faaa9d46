"""An invalid call is refused at construction, with the promised exception."""

import math
from dataclasses import replace

from lrparity._checks.step import write
from lrparity._trials.check import Check
from lrparity._trials.trial import Trial
from lrparity._trials.verdicts import Judgement, broken
from lrparity_adapters.kit.meaning import ANY_REFUSAL, Invalid
from lrparity_adapters.worker.trace import Raised, Trace
from lrparity_reports.runfile import Reception


def judge(trial: Trial, traces: list[Trace]) -> Judgement:
    reception, outcome = _received(traces[0])
    return replace(_judged(trial, traces[0].raised, outcome), reception=reception)


def _received(trace: Trace) -> tuple[Reception, str]:
    """An exception after some updates is no refusal, and may have another cause."""
    raised = trace.raised
    if raised and raised.step is None:
        return "refused", f"raises {raised.kind} when it is built"
    if raised and not trace.steps:
        return "fails", f"raises {raised.kind} at its first update"
    worst = min(trace.rates, key=lambda each: each if math.isfinite(each) else -math.inf, default=0)
    odd = "" if 0 <= worst < math.inf else f", and trains at {worst:.3g}"
    return "trains", f"accepted{odd}" + (f"; {raised.kind} at step {raised.step}" if raised else "")


def _judged(trial: Trial, raised: Raised | None, outcome: str) -> Judgement:
    invalid = trial.item.subject.meaning
    assert isinstance(invalid, Invalid)
    promised = invalid.raises
    if raised and raised.step is None:
        if raised.kind == promised or (promised in (None, ANY_REFUSAL) and trial.refuses(raised)):
            return Judgement("conforms", f"refused with {raised.kind}")
        if promised:
            wording = f"{invalid}: raises {raised.kind}, not {promised}"
            return broken(trial, "refusal", raised.kind, wording)
    if promised:
        wording = f"{invalid}: accepted, although {promised} is promised"
        return broken(trial, "refusal", "accepted", wording)
    return Judgement("unsupported", f"no check is promised that {invalid}; {outcome}")


CHECK = Check(
    "reject",
    "invalid arguments",
    "at invalid arguments",
    write,
    frozenset({"reject"}),
    judge,
    rank=98,
    once=True,
)
