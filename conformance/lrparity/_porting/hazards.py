"""Which known findings a call would hit, worked out from their selectors alone."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from types import SimpleNamespace

from lrparity._cases.subject import Subject
from lrparity._porting.goal import Promise
from lrparity_adapters.finding import Divergence, Finding
from lrparity_reference import edges

_OCCASIONS = {
    "step": "",
    "resume": "on resuming from a saved state",
    "rebuild": "on resuming through the constructor",
    "jump": "on moving to a step directly",
    "read": "on reading the rate",
    "groups": "with several parameter groups",
    "reuse": "on using the optimizer or a saved state again",
}
_RESTARTING = ("resume", "rebuild", "jump")
_MOST_EDGES = 20
_OBSERVED = {"nan": math.nan, "infinite": math.inf}


@dataclass(frozen=True)
class Hazard:
    finding: Finding
    scenario: str
    modes: tuple[str, ...]
    """The modes that have it, unless all do."""

    def __str__(self) -> str:
        finding = self.finding
        conditions = {
            _OCCASIONS[self.scenario]: self.scenario != "step",
            f"in mode {' or '.join(self.modes)}": self.modes,
            f"in releases {finding.versions}": finding.versions,
            "on some machines": finding.platform_dependent,
        }
        notes = [*(words for words, holds in conditions.items() if holds), f"known as {finding.id}"]
        return f"{finding.title} ({'; '.join(notes)})."


def hazards(subject: Subject, steps: range) -> list[Hazard]:
    """Those of plain training come first. A selector that needs a real trace selects nothing."""
    modes, found = subject.adapter.modes_of(subject.case.call), dict[str, Hazard]()
    for scenario, finding in product(_OCCASIONS, subject.adapter.findings):
        if scenario in subject.features and scenario in (finding.scenarios or ["step"]):
            offering = [mode for mode in modes if scenario in mode.scenarios]
            hit = tuple(
                mode.name
                for mode in offering
                if mode.name in (finding.modes or [mode.name])
                if any(
                    _selects(finding, divergence)
                    for divergence in _supposed(subject, finding, scenario, mode.name, steps)
                )
            )
            if hit:
                found.setdefault(
                    finding.id, Hazard(finding, scenario, hit * (len(hit) < len(offering)))
                )
    return list(found.values())


def in_training(subject: Subject, steps: range) -> list[Hazard]:
    """Those that need no resume or other occasion."""
    return [hazard for hazard in hazards(subject, steps) if hazard.scenario == "step"]


def _selects(finding: Finding, divergence: Divergence) -> bool:
    try:
        return bool(finding.when(divergence))
    except (ArithmeticError, TypeError, ValueError):  # It counts on what a real fault would bring.
        return False


def _supposed(
    subject: Subject, finding: Finding, scenario: str, mode: str, steps: range
) -> Iterator[Divergence]:
    """A divergence at each step where faults tend to show: the ends, and around the boundaries."""
    root, promise = subject.case.call, Promise.of(subject)
    calls = [call for call in root.walk() if call.name in finding.apis]
    joints = edges(promise, steps) if calls else []
    joints = [steps[0], *joints[:_MOST_EDGES], *joints[-2:], steps[-1]]
    near = sorted({joint + by for joint in joints for by in (-1, 0, 1) if joint + by in steps})
    observed = next((_OBSERVED[each] for each in finding.symptoms if each in _OBSERVED), None)
    for call, step in product(calls, near):
        expected = promise.rate(step)
        yield Divergence(
            args=SimpleNamespace(**subject.adapter.bindings.of(call).values(call)),
            call=call,
            root=root,
            case=subject.case.name,
            lr=subject.case.lr,
            metrics=subject.metrics,
            scenario=scenario,
            mode=mode,
            trace="",
            group=0,
            at=step if scenario in _RESTARTING else None,
            step=step,
            observed=observed,
            expected=None if math.isnan(expected) else expected,
            message="",
        )
