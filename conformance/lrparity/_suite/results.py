"""Writes a judgement down as a result."""

import re
from collections.abc import Iterator

import msgspec

from lrparity._suite.fittings import in_words
from lrparity._trials.check import PLAIN
from lrparity._trials.trial import Trial
from lrparity._trials.verdicts import Judgement
from lrparity_adapters.kit.case import Contract
from lrparity_reports import faults, text
from lrparity_reports.runfile import FAILING, PASSING, WRONG_RATE, Crossing, Evidence, Result


def result_of(
    trial: Trial, judgement: Judgement, warnings: list[str], best: Evidence | None = None
) -> Result:
    """A known fault in one trace never hides a new one in another. Otherwise `best` is shown."""
    item, crossing, regimen = trial.item, None, ""
    fault = min(judgement.faults, key=lambda f: (bool(f.finding), f is not best), default=None)
    if isinstance(case := item.case, Contract):
        call = f"{case.setup}\n{case.code}".strip()
        origin, row, lr, defect = "example", "", None, ""
    else:
        call, origin, defect = case.call.source, case.origin, case.defect
        row = case.schedule or item.adapter.bindings.of(case.call).schedule
        if tried := case.crossing:
            kernel = tried.kernel.name if tried.kernel else ""
            row, crossing = "", Crossing(tried.dtype, kernel, tried.rule.arguments)
        if case.fitting:
            row, regimen = "", in_words(case.fitting)
        lr = case.lr if item.subject.takes_optimizer else None
    return Result(
        item.id,
        item.api,
        case.name,
        item.scenario,
        item.mode.name,
        item.mode.kind,
        item.place,
        judgement.verdict,
        faults.detail(fault) if fault else judgement.detail,
        call,
        origin,
        row,
        lr,
        "" if trial.job.valid else defect,
        [dialect.name for dialect in judgement.dialects],
        warnings,
        fault,
        fault.finding if fault else None,
        [_in_short(other) for other in judgement.faults if other is not fault],
        judgement.refused,
        pitfalls=list(_pitfalls(sorted(judgement.pitfalls, key=lambda each: each is not best))),
        fingerprint=trial.fingerprint,
        crossing=crossing,
        regimen=regimen,
        unavailable=judgement.unavailable,
        reception=judgement.reception,
    )


def _pitfalls(pitfalls: list[Evidence]) -> Iterator[Evidence]:
    told: set[str | None] = set()
    for pitfall in pitfalls:
        yield _in_short(pitfall) if pitfall.finding in told else pitfall
        told.add(pitfall.finding)


def _in_short(fault: Evidence) -> Evidence:
    emptied = {"diagnosis": "", "steps": [], "observed_rates": [], "expected_rates": []}
    return msgspec.structs.replace(fault, **emptied)


def in_context(result: Result, siblings: list[Result]) -> Result:
    """The result with what the other results of its case add to the diagnosis."""
    assert result.evidence
    plain = [each for each in siblings if each.scenario == PLAIN and each.verdict in FAILING]
    symptom, noun = result.evidence.symptom, text.quantity(result.evidence.channel)
    symptom = f"wrong-{noun}" if symptom in WRONG_RATE else symptom
    cause = f"new-{result.api.rpartition('.')[2]}-{PLAIN if plain else result.scenario}-{symptom}"
    return msgspec.structs.replace(
        result,
        detail="; ".join([result.detail, *_contrasts(result, siblings)]),
        finding=result.finding or re.sub(r"[\W_]+", "-", cause).lower(),
    )


def _contrasts(result: Result, siblings: list[Result]) -> Iterator[str]:
    passed = {
        (each.scenario, each.mode, each.place) for each in siblings if each.verdict in PASSING
    }
    if (PLAIN, result.mode, result.place) in passed:
        yield f"only in the {result.scenario} scenario"
    if any(scenario == result.scenario and mode != result.mode for scenario, mode, _ in passed):
        failing = {
            e.mode for e in siblings if e.scenario == result.scenario and e.verdict in FAILING
        }
        yield f"only in {', '.join(sorted(failing))}"
    if result.place != "cpu" and (result.scenario, result.mode, "cpu") in passed:
        yield f"only on the {result.place}"
