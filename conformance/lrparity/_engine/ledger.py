"""Collects judgements as results, and groups the divergences among them into findings."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Literal

import msgspec

from lrparity._cases.collection import witness_name
from lrparity._engine import known
from lrparity._engine.item import Item
from lrparity._engine.scripts import replay_script
from lrparity._judge.verdicts import Judgement
from lrparity_adapters.adapter import Adapter
from lrparity_adapters.case import Contract
from lrparity_adapters.finding import WRONG_RATE, Finding
from lrparity_reports import runfile
from lrparity_reports.runfile import FAILING, PASSING, Evidence, Result

_EXAMPLES = 3


class Ledger:
    def __init__(self, adapter: Adapter, version: str, pinned: bool) -> None:
        self._adapter, self._pinned = adapter, pinned
        self._known = known.findings_at(adapter, version)
        self._witnesses = {
            witness_name(finding, witness): (finding, witness)
            for finding in adapter.findings
            for witness in finding.witnesses
        }
        self._results: dict[str, Result] = {}
        self._failed: dict[str, Item] = {}
        self._borne_out: dict[str, list[bool]] = defaultdict(list)
        self.dialects: dict[str, runfile.Dialect] = {}

    def add(self, item: Item, judgement: Judgement, warnings: list[str]) -> Result:
        fault, finding = self._cause(item, judgement)
        for each in judgement.dialects:
            self.dialects[each.name] = runfile.Dialect(each.name, each.description, each.basis)
        result = self._results[item.id] = _result(item, judgement, fault, finding, warnings)
        if fault:
            self._failed[result.id] = item
        return result

    def _cause(self, item: Item, judgement: Judgement) -> tuple[Evidence | None, Finding | None]:
        """The fault to show. A known fault in one trace never hides a new one in another."""
        causes = [
            (fault, next((each for each in self._known if known.explains(each, item, fault)), None))
            for fault in judgement.faults
        ]
        if item.case.name in self._witnesses and judgement.verdict in (*PASSING, *FAILING):
            finding, witness = self._witnesses[item.case.name]
            shown = [
                (fault, finding)
                for fault in judgement.faults
                if known.bears_out(witness, fault) and known.explains(finding, item, fault)
            ]
            self._borne_out[finding.id].append(bool(shown))
            causes = [*shown[:1], *causes] if finding in self._known else causes
        return min(causes, key=lambda cause: cause[1] is not None, default=(None, None))

    def close(self) -> tuple[list[Result], list[runfile.Finding]]:
        by_case: dict[tuple[str, str], list[Result]] = defaultdict(list)
        for result in self._results.values():
            by_case[result.api, result.case].append(result)
        by_finding: dict[str, list[Result]] = defaultdict(list)
        for id_ in self._failed:
            result = self._results[id_]
            result = self._results[id_] = _in_context(result, by_case[result.api, result.case])
            by_finding[str(result.finding)].append(result)
        for results in by_finding.values():
            results.sort(key=runfile.simplest_first)
        described = [
            self._described(each, by_finding.pop(each.id, [])) for each in self._adapter.findings
        ]
        new = [self._new(id_, results) for id_, results in by_finding.items()]
        findings = sorted([*filter(None, described), *new], key=lambda finding: finding.id)
        return sorted(self._results.values(), key=lambda result: result.id), findings

    def _described(self, finding: Finding, results: list[Result]) -> runfile.Finding | None:
        witnessed = self._borne_out[finding.id]
        status: Literal["known", "fixed", "stale"]
        if self._pinned and not finding.platform_dependent and not all(witnessed):
            status = "stale"
        elif results:
            status = "known"
        elif (
            witnessed
            and not any(witnessed)
            and finding in self._known
            and not finding.platform_dependent
        ):
            status = "fixed"
        else:
            return None
        bindings = [
            each for each in self._adapter.bindings if each.api.rpartition(".")[2] in finding.apis
        ]
        return runfile.Finding(
            finding.id,
            finding.title,
            finding.description,
            status,
            apis=list(dict.fromkeys(each.api for each in bindings)) or list(finding.apis),
            script=self._adapter.script(finding).read_text(encoding="utf-8"),
            results=[result.id for result in results[:_EXAMPLES]],
            docs=list(dict.fromkeys(each.docs for each in bindings)),
            versions=finding.versions,
            upstream=finding.upstream,
        )

    def _new(self, id_: str, results: list[Result]) -> runfile.Finding:
        first, item = results[0], self._failed[results[0].id]
        assert first.evidence
        return runfile.Finding(
            id_,
            f"{first.api.rpartition('.')[2]}: {first.evidence.diagnosis}",
            f"Not described yet. In the {first.scenario} scenario: {first.detail}.",
            "new",
            apis=[first.api],
            script=replay_script(item, first.evidence),
            results=[result.id for result in results[:_EXAMPLES]],
            docs=list(dict.fromkeys(b.docs for b in self._adapter.bindings if b.api == first.api)),
        )


def _result(
    item: Item,
    judgement: Judgement,
    fault: Evidence | None,
    finding: Finding | None,
    warnings: list[str],
) -> Result:
    if isinstance(case := item.case, Contract):
        call, origin, row, lr, defect = (
            f"{case.setup}\n{case.code}".strip(),
            "example",
            "",
            None,
            "",
        )
    else:
        call, origin, defect = case.call.source, case.origin, case.defect
        row = case.schedule or item.adapter.bindings.of(case.call).schedule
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
        _detail(fault) if fault else judgement.detail,
        call,
        origin,
        row,
        lr,
        defect if item.scenario == "reject" else "",
        [dialect.name for dialect in judgement.dialects],
        warnings,
        fault,
        finding.id if finding else None,
        [_in_short(other) for other in judgement.faults if other is not fault],
    )


def _in_short(fault: Evidence) -> Evidence:
    emptied = {"diagnosis": "", "steps": [], "observed_rates": [], "expected_rates": []}
    return msgspec.structs.replace(fault, **emptied)


def _detail(fault: Evidence) -> str:
    if fault.trace in ("", "training"):
        return fault.diagnosis
    where = f" at step {fault.at}" if fault.at is not None else ""
    group = f", group {fault.group}" if fault.group else ""
    return f"{fault.diagnosis} ({fault.trace}{where}{group})"


def _in_context(result: Result, siblings: list[Result]) -> Result:
    """The result with what the other results of its case add to the diagnosis."""
    assert result.evidence
    plain = [each for each in siblings if each.scenario == "step" and each.verdict in FAILING]
    symptom = "wrong-rate" if result.evidence.symptom in WRONG_RATE else result.evidence.symptom
    cause = f"new-{result.api.rpartition('.')[2]}-{'step' if plain else result.scenario}-{symptom}"
    return msgspec.structs.replace(
        result,
        detail="; ".join([result.detail, *_contrasts(result, siblings)]),
        finding=result.finding or re.sub(r"[\W_]+", "-", cause).lower(),
    )


def _contrasts(result: Result, siblings: list[Result]) -> Iterator[str]:
    passed = {
        (each.scenario, each.mode, each.place) for each in siblings if each.verdict in PASSING
    }
    if ("step", result.mode, result.place) in passed:
        yield f"only in the {result.scenario} scenario"
    if any(scenario == result.scenario and mode != result.mode for scenario, mode, _ in passed):
        failing = {
            e.mode for e in siblings if e.scenario == result.scenario and e.verdict in FAILING
        }
        yield f"only in {', '.join(sorted(failing))}"
    if result.place != "cpu" and (result.scenario, result.mode, "cpu") in passed:
        yield f"only on the {result.place}"
