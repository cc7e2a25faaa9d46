"""Which known faults a call would hit, worked out from their predictions, with no run."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from lrparity._cases.subject import Subject
from lrparity._checks import CHECKS, offered
from lrparity._laws.bands import Oracle, oracle
from lrparity._trials import known
from lrparity._trials.check import PLAIN, Check
from lrparity._trials.item import Item
from lrparity._trials.trial import Trial
from lrparity_adapters.kit.adapter import Adapter, Mode
from lrparity_adapters.kit.finding import Finding
from lrparity_adapters.kit.prediction import Foreseen
from lrparity_adapters.worker.trace import LR, Trace
from lrparity_reference import ScheduleError

_MOST_STEPS = 300
"""How many steps of one trace are looked at."""
_OCCASIONS = {
    "resume": "on resuming from a saved state",
    "rebuild": "on resuming through the constructor",
    "jump": "on moving to a step directly",
    "read": "on reading the rate",
    "groups": "with several parameter groups",
    "reuse": "on using the optimizer or a saved state again",
}
"""The checks' own words are for people who know the suite."""


@dataclass(frozen=True)
class Hazard:
    adapter: Adapter
    finding: Finding
    check: Check
    modes: tuple[str, ...]
    """The modes that have it, unless all do."""

    def __str__(self) -> str:
        finding, releases = self.finding, self.adapter.history.specifier(self.finding.id)
        conditions = {
            _OCCASIONS.get(self.check.name, self.check.occasion): self.check.name != PLAIN,
            f"in mode {' or '.join(self.modes)}": self.modes,
            f"in releases {releases}": releases,
            "on some machines": finding.platform_dependent,
        }
        notes = [*(words for words, holds in conditions.items() if holds), f"known as {finding.id}"]
        return f"{finding.title} ({'; '.join(notes)})."

    @property
    def advice(self) -> str:
        return f"{self} {self.adapter.advice(self.finding).workaround}".rstrip()


def hazards(subject: Subject, steps: range, checks: Iterable[Check] = ()) -> list[Hazard]:
    """Those of plain training come first."""
    trained = Subject(subject.adapter, replace(subject.case, steps=steps, origin="user"))
    found: dict[str, Hazard] = {}
    for check in checks or offered(trained):
        others = (each for each in subject.adapter.current_findings if each.id not in found)
        suspects = suspects_of(subject, others, check.name)
        modes = [m for m in subject.adapter.modes_of(subject.case.call) if m.runs(check.name)]
        hit = {mode.name: set(_hit(trained, check, mode, suspects)) for mode in modes if suspects}
        for finding in suspects:
            where = tuple(mode for mode in hit if finding.id in hit[mode])
            if where and _is_worth_telling(finding, check.name == PLAIN and modes[0].name in where):
                only = where if len(where) < len(hit) else ()
                found[finding.id] = Hazard(subject.adapter, finding, check, only)
    return list(found.values())


def in_training(subject: Subject, steps: range) -> list[Hazard]:
    """Those that need no resume or other occasion."""
    return hazards(subject, steps, [CHECKS[PLAIN]])


def in_ordinary_use(subject: Subject, steps: range) -> list[Hazard]:
    """Those of training and of resuming, in the first dynamic and the first static mode."""
    usual = {mode.kind: mode.name for mode in reversed(subject.adapter.modes_of(subject.case.call))}
    checks = (check for check in offered(subject) if check.name in (PLAIN, "resume"))
    found = hazards(subject, steps, [*checks] or [CHECKS[PLAIN]])
    return [each for each in found if not each.modes or {*each.modes} & {*usual.values()}]


def suspects_of(subject: Subject, findings: Iterable[Finding], scenario: str) -> list[Finding]:
    """The faults of its APIs. Beyond plain training, one counts if a witness names the scenario."""
    return [
        finding
        for finding in findings
        if finding.names_a_part_of(subject.case.call) and not finding.misdocumented
        if scenario in (PLAIN, *(witness.scenario for witness in finding.witnesses))
    ]


def both_ends(steps: Sequence[int], most: int) -> tuple[int, ...]:
    """That many of the first steps, and as many of the last."""
    return *steps[:most], *steps[most:][-most:]


def _is_worth_telling(finding: Finding, in_plain_use: bool) -> bool:
    """Most pitfalls come with every call, so one counts only in plain use, or if it is reported."""
    return finding.kind == "bug" or in_plain_use or bool(finding.upstream)


def _hit(subject: Subject, check: Check, mode: Mode, findings: list[Finding]) -> Iterator[str]:
    trial = Trial(Item(subject.adapter, subject, check, mode, "cpu"))
    yield from (finding.id for finding in findings if _shows(trial, finding))


def _shows(trial: Trial, finding: Finding) -> bool:
    for take in trial.script.takes:
        getters = trial.item.adapter.getters if take.reads else ()
        channels = (each for each in (LR, *trial.job.channels) if each in finding.channels)
        traces = [Trace(group=g, channel=c) for c in channels for g in range(len(take.groups))]
        for trace in (*traces, *(Trace(getter=getter) for getter in getters)):
            forecast = known.forecast(trial, take, trace, [finding])
            if forecast.outcomes:
                return True
            if forecast.applied:
                right = trial.standards(trial.part(take, trace.group, trace.channel), 0)[0].oracle
                variants = known.predicted(trial, take, trace, [finding])[0]
                steps = both_ends(take.steps, _MOST_STEPS)
                shared = (
                    oracle(v.schedule, v.arithmetic, v.probe_error, v.floor) for v in variants
                )
                if any(_differ_anywhere(right, wrong, steps) for wrong in shared):
                    return True
    return False


@lru_cache(maxsize=256)
def _differ_anywhere(right: Oracle, wrong: Oracle, steps: tuple[int, ...]) -> bool:
    """Most modes ask the same question."""
    return any(_differ(right, wrong, step) for step in steps)


def _differ(right: Oracle, wrong: Oracle, step: int) -> bool:
    try:
        (rate, width), (other, slack) = right.band(step), wrong.band(step)
    except ScheduleError as error:
        return isinstance(error, Foreseen)
    return abs(rate - other) > width + slack or (math.isnan(rate) and not math.isnan(other))
