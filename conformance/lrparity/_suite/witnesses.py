"""Hears the witnesses of a framework's findings, and says what they come to."""

import math
from collections import defaultdict
from collections.abc import Iterator
from typing import Literal

from lrparity._suite.collection import witness_name
from lrparity._suite.trying import Tried
from lrparity._trials.item import Item
from lrparity_adapters.kit.adapter import Adapter
from lrparity_adapters.kit.finding import Finding, Witness
from lrparity_adapters.kit.history import Standing
from lrparity_reports.runfile import CHECKED, PASSING, Evidence


class Hearing:
    def __init__(self, adapter: Adapter) -> None:
        self._witnesses: dict[str, list[tuple[Finding, Witness]]] = defaultdict(list)
        for finding in adapter.findings:
            for witness in finding.witnesses:
                self._witnesses[witness_name(finding, witness)].append((finding, witness))
        self.testimony: dict[str, set[Literal["as recorded", "otherwise", "passed"]]]
        self.testimony = defaultdict(set)
        self._shown: set[str | None] = set()
        self._verdicts: dict[str, set[str]] = defaultdict(set)
        self.details: dict[str, str] = {}
        """For each finding, what its first witness that did not pass came to."""

    def called(self, item: Item) -> Iterator[tuple[Finding, Witness]]:
        """The findings that the item is a witness of."""
        for finding, witness in self._witnesses.get(item.case.name, ()):
            names = {item.api, item.api.rpartition(".")[2]}
            named = not (witness.names_a_case and names.isdisjoint(finding.apis))
            in_its_mode = witness.mode in (None, item.mode.name)
            if named and in_its_mode and witness.scenario == item.scenario:
                yield finding, witness

    def hear(self, tried: Tried) -> Evidence | None:
        """The fault that the case was recorded to show, if it is a witness and shows it."""
        judgement, shown = tried.judgement, None
        faults = [*judgement.faults, *judgement.pitfalls]
        self._shown.update(fault.finding for fault in faults)
        for finding, witness in self.called(tried.trial.item):
            self._verdicts[finding.id].add(judgement.verdict)
            if judgement.verdict not in PASSING:
                self.details.setdefault(finding.id, judgement.detail)
            if judgement.verdict in CHECKED:
                shown = next((f for f in faults if _bears_out(finding, witness, f)), None)
                alike = judgement.faults or any(f.finding == finding.id for f in faults)
                self.testimony[finding.id].add(
                    "as recorded" if shown else "otherwise" if alike else "passed"
                )
        return shown

    def standing(self, finding: Finding) -> Standing | None:
        """None if a witness could not run on this machine, so that another may try it."""
        if finding.id in self._shown:
            return "affected"
        if "not_run" in self._verdicts[finding.id]:
            return None
        if self.testimony[finding.id] == {"passed"} and not finding.platform_dependent:
            return "free"
        return "absent" if self._verdicts[finding.id] == {"unsupported"} else "unclear"


def _bears_out(finding: Finding, witness: Witness, fault: Evidence) -> bool:
    """Whether the fault is the very one that the witness recorded."""
    if (fault.finding, fault.step) != (finding.id, witness.step):
        return False
    if isinstance(witness.observed, str):
        return fault.symptom == witness.observed
    rate = math.nan if fault.observed is None else float(fault.observed)
    return math.isclose(rate, witness.observed, rel_tol=1e-3)
