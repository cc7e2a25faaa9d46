"""Collects judgements as results, and groups the divergences among them into findings."""

from collections import defaultdict
from typing import Literal

from msgspec.structs import replace

from lrparity._suite.described import described
from lrparity._suite.results import in_context, result_of
from lrparity._suite.scripts import Scripts
from lrparity._suite.trying import Tried
from lrparity._suite.witnesses import Hearing
from lrparity._trials.item import Item
from lrparity._workers.environments import Interpreter
from lrparity_adapters.kit.adapter import Adapter
from lrparity_adapters.kit.finding import Finding
from lrparity_adapters.kit.history import ordinal
from lrparity_reports import runfile, summary
from lrparity_reports.runfile import FAILING, PASSING, Result


class Ledger:
    def __init__(self, adapter: Adapter, version: str, pinned: bool) -> None:
        self._adapter, self._version, self._pinned = adapter, version, pinned
        self._known = adapter.findings_at(version)
        self._hearing = Hearing(adapter)
        self._results: dict[str, Result] = {}
        self._shown: dict[str, Item] = {}
        """The items that have shown a fault or a pitfall."""
        self.dialects: dict[str, runfile.Dialect] = {}
        self.ways: dict[str, set[str]] = defaultdict(set)
        """For each check, the labels of the interrupted trainings that ran."""

    def add(self, tried: Tried) -> Result:
        trial, judgement, warnings = tried
        shown = None
        if judgement.verdict in (*PASSING, *FAILING):
            shown = self._hearing.hear(tried)
            labels = (take.label for take in trial.script.takes if take.past)
            self.ways[trial.item.scenario].update(labels)
        for each in judgement.dialects:
            self.dialects[each.name] = runfile.Dialect(each.name, each.description, each.basis)
        result = self._results[trial.item.id] = result_of(trial, judgement, warnings, shown)
        if result.evidence or result.pitfalls:
            self._shown[result.id] = trial.item
        return result

    def close(
        self, interpreter: Interpreter | None = None
    ) -> tuple[list[Result], list[runfile.Finding]]:
        """A finding gets a short script only if that shows its fault in the `interpreter`."""
        self._scripts = Scripts(interpreter)
        by_case: dict[tuple[str, str], list[Result]] = defaultdict(list)
        for result in self._results.values():
            by_case[result.api, result.case].append(result)
        by_finding: dict[str, list[Result]] = defaultdict(list)
        for id_ in (each for each in self._shown if self._results[each].evidence):
            result = self._results[id_]
            result = self._results[id_] = in_context(result, by_case[result.api, result.case])
            by_finding[str(result.finding)].append(result)
        for result in self._results.values():
            for pitfall in {str(each.finding) for each in result.pitfalls}:
                by_finding[pitfall].append(result)
        for results in by_finding.values():
            results.sort(key=runfile.simplest_first)
        shown = [(each, by_finding.pop(each.id, [])) for each in self._adapter.findings]
        # New findings come first, since only so many scripts are tried.
        new = [self._new(id_, results) for id_, results in by_finding.items()]
        known = [self._described(finding, results) for finding, results in shown]
        findings = sorted([*filter(None, known), *new], key=lambda finding: finding.id)
        return sorted(self._results.values(), key=lambda result: result.id), findings

    def _described(self, finding: Finding, results: list[Result]) -> runfile.Finding | None:
        testimony, certain = self._hearing.testimony[finding.id], not finding.platform_dependent
        is_due = finding in self._known
        status: Literal["known", "fixed", "stale"]
        if certain and self._pinned and is_due and testimony - {"as recorded"}:
            status = "stale"
        elif results:
            status = "known"
        elif certain and testimony == {"passed"} and (is_due or self._had_earlier(finding)):
            status = "fixed"
        else:
            return None
        record = described(self._adapter, finding)
        return replace(
            record,
            status=status,
            script=record.script or self._replayed(finding, results),
            results=[result.id for result in results[: runfile.MOST_EXAMPLES]],
        )

    def _had_earlier(self, finding: Finding) -> bool:
        tried = self._adapter.history.tried(finding.id)
        return any(
            tried[each] == "affected" for each in tried if ordinal(each) < ordinal(self._version)
        )

    def _replayed(self, finding: Finding, results: list[Result]) -> str:
        """A plug-in's finding has no script of its own, so its simplest result is replayed."""
        for result in results:
            for fault in (result.evidence, *result.pitfalls):
                if fault and fault.finding == finding.id:
                    return self._scripts.showing(self._shown[result.id], fault)
        return "# No result of this run shows the fault, so there is none to replay.\n"

    def _new(self, id_: str, results: list[Result]) -> runfile.Finding:
        first, item = results[0], self._shown[results[0].id]
        assert first.evidence
        return runfile.Finding(
            id_,
            f"{first.api.rpartition('.')[2]}: {first.evidence.diagnosis}",
            f"Not described yet. In the {first.scenario} scenario: {first.detail}.",
            "new",
            apis=[first.api],
            script=self._scripts.showing(item, first.evidence),
            results=[result.id for result in results[: runfile.MOST_EXAMPLES]],
            docs=list(dict.fromkeys(b.docs for b in self._adapter.bindings if b.api == first.api)),
            prints="\n".join(summary.example(first)),
        )
