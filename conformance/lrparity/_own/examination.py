"""Holds a user's scheduler to each law, and tells its own faults from those that it inherits."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

from lrparity._cases.subject import Subject
from lrparity._laws.bands import Oracle
from lrparity._laws.laws import Standard, first_breach
from lrparity._own import causes, scripts
from lrparity._own.breach import Breach
from lrparity._own.laws import FINITE, FORMULA, LAWS, REPEATABLE, Law
from lrparity._own.plain import PlainRun, Played
from lrparity._own.stages import Stage
from lrparity._trials.script import Script
from lrparity_adapters import registry
from lrparity_adapters.kit.call import InputError
from lrparity_adapters.kit.occasion import Way
from lrparity_adapters.own.traits import RANDOM
from lrparity_adapters.worker.trace import LR
from lrparity_reference import FLOAT32, FLOAT64, Arithmetic, edges, horizon

_FORMULA = "get_lr()"
"""Frameworks call it from `step`, and do not promise that it gives the current rate."""
_ARITHMETICS = (
    Arithmetic(FLOAT64, FLOAT64, recursive=True),
    *(Arithmetic(FLOAT32, FLOAT32, rounds_gamma=each) for each in (False, True)),
)


@dataclass(frozen=True)
class Outcome:
    law: str
    verdict: Literal["conforms", "diverges", "unsupported", "inconclusive"]
    reason: str = ""
    """Why it is unsupported or inconclusive."""
    breach: Breach | None = None
    cause: str = ""
    script: str = ""
    pitfalls: dict[str, Breach] = field(default_factory=dict)
    """By what the user should avoid."""


class Examination:
    def __init__(
        self,
        stage: Stage,
        lr: float,
        stop: int | None,
        metrics: tuple[float, ...] | None,
        expected: Subject | None = None,
    ) -> None:
        """Raises `InputError` if the scheduler cannot be run at all."""
        self.expected, self.traits = expected, stage.traits
        if metrics and not self.traits.takes_metrics:
            raise InputError(f"{self.traits.name} takes no metrics")
        joints = edges(expected.schedule, range(horizon(expected.schedule))) if expected else []
        self.plain = PlainRun(stage, lr, stop, metrics, joints)
        self._outcomes: dict[str, Outcome] = {}

    @property
    def laws(self) -> list[str]:
        """Those that make sense on its backend."""
        always = FINITE.name, REPEATABLE.name, *[FORMULA.name] * bool(self.expected)
        return [name for name in LAWS if name in (*always, *self.plain.profile.laws)]

    def outcome(self, name: str) -> Outcome:
        if name not in self._outcomes:
            self._outcomes[name] = self._examined(name)
        return self._outcomes[name]

    def _examined(self, name: str) -> Outcome:
        law, plain = LAWS[name], self.plain
        if name not in self.laws:
            return Outcome(name, "unsupported", f"it does not apply to {plain.profile.title}")
        if reason := self.traits.lacks.get(name):
            return Outcome(name, "unsupported", reason)
        if law is FINITE:
            faults = [plain.fault] if plain.fault else []
            return self._judged(law, [Breach(plain.surveyed, plain.trace, each) for each in faults])
        if law is FORMULA:
            return self._judged(law, list(self._against_the_formula()))
        if plain.stop < 2:
            return Outcome(name, "inconclusive", "it trains for fewer than two steps")
        if name == "reload" and self.outcome("resume").breach:
            return Outcome(name, "inconclusive", "resume fails already")
        if name == "replay" and (breach := self.outcome("resume").breach) and breach.in_saving:
            return Outcome(name, "inconclusive", "its state cannot be saved")
        if law is not REPEATABLE and self.outcome(REPEATABLE.name).verdict != "conforms":
            return Outcome(name, "inconclusive", "it has no one run to compare with")
        return self._repeat() if law is REPEATABLE else self._against_the_plain_run(law)

    def _repeat(self) -> Outcome:
        outcome = self._against_the_plain_run(REPEATABLE)
        if breach := outcome.breach:
            seen = (*self.plain.surveyed.answer.inspections, *breach.played.answer.inspections)
            if len({each.get(RANDOM) for each in seen}) > 1:
                reason = "it draws random numbers; give it a generator of its own, with a seed"
                return Outcome(outcome.law, "inconclusive", reason)
        return outcome

    def _against_the_formula(self) -> Iterator[Breach]:
        assert self.expected
        plain, expected = self.plain, self.expected
        trace = plain.trace
        schedules = expected.readings(expected.first_rate, 0)
        oracles = (Oracle(each, way, 0.0) for each in schedules for way in _ARITHMETICS)
        fault = first_breach(trace, *map(Standard, oracles))
        if fault and fault.law == "oracle":
            yield Breach(plain.surveyed, trace, fault)

    def _against_the_plain_run(self, law: Law) -> Outcome:
        plain = self.plain
        write = law.write or (lambda script: plain.train_through(script, plain.sample))
        played = plain.play(write, plain.profile.modes.get(law.name))
        if reason := played.answer.unsupported:
            return Outcome(law.name, "unsupported", reason)
        raised = played.answer.traces[0].raised
        if raised and raised.step is None and law.name in ("groups", "tensor"):
            return Outcome(law.name, "unsupported", f"it refuses: {raised.kind}: {raised.message}")
        return self._judged(law, list(self._breaches(played)))

    def _breaches(self, played: Played) -> Iterator[Breach]:
        plain, (trial, answer) = self.plain, played
        wanted: dict[float, set[int]] = defaultdict(set)
        for take in trial.script.takes:
            for group in range(len(take.groups)):
                wanted[trial.part(take, group).lr].update(take.steps or [0])
        runs = {lr: plain.at(sorted(steps), lr) for lr, steps in wanted.items()}
        channels = LR, *plain.channels
        standards = {(lr, c): plain.standard(runs[lr], c) for lr in runs for c in channels}
        for whole in answer.traces:
            take = trial.take(whole)
            for channel in channels[:1] if whole.getter else channels:
                trace, standard = (
                    whole.only(channel),
                    standards[trial.part(take, whole.group).lr, channel],
                )
                if fault := first_breach(trace, standard, at=take.at):
                    yield Breach(played, trace, fault)

    def _judged(self, law: Law, breaches: list[Breach]) -> Outcome:
        pitfalls: dict[str, Breach] = {}
        for breach in sorted(breaches, key=lambda each: each.rank):
            if inherited := self._inherited(law, breach, pitfalls):
                pitfalls.setdefault(inherited, breach)
                continue
            cause = causes.likely(self.plain, law.name, breach)
            script = scripts.reproducing(self.plain, law.name, breach)
            return Outcome(law.name, "diverges", "", breach, cause, script)
        return Outcome(law.name, "conforms", pitfalls=pitfalls)

    def _inherited(self, law: Law, breach: Breach, said: dict[str, Breach]) -> str | None:
        """What the user must avoid, if the fault comes with the framework."""
        way, getter = breach.way, breach.trace.getter
        if way and way in self.plain.profile.pitfalls:
            return self.plain.profile.pitfalls[way]
        if getter == _FORMULA:
            return f"reading {_FORMULA}, which is only the formula of a step"
        if way is Way.LOAD_AGAIN and (not self.traits.loads_itself or self._is_known(law)):
            return "loading the same state object twice"
        if way is Way.REBUILD:
            words = "resuming with last_epoch"
            inherited = words in said or self._is_known(law) or self._steps_twice(breach)
            return words if inherited else None
        if law.name == "getters" and not getter and self._is_known(law):
            return f"calling {_FORMULA}"
        return None

    def _is_known(self, law: Law) -> bool:
        """Whether a class of the framework's that it is made of has a bug in that scenario."""
        return any(
            finding.kind == "bug"
            and not set(finding.apis).isdisjoint(self.traits.inherits)
            and any(witness.scenario == law.scenario for witness in finding.witnesses)
            for finding in registry.load(self.traits.backend).current_findings
        )

    def _steps_twice(self, breach: Breach) -> bool:
        """Whether a rebuild is right on the optimizer of one step earlier.

        Then the scheduler works from the current rate, and the framework's constructor steps again.
        """
        at, stop = breach.take.past[-1].step, breach.take.steps[-1] + 1

        def write(script: Script) -> None:
            script.record("training")
            script.start()
            script.train(at - 1, [])
            earlier = script.save()._replace(step=at)
            script.record("after a rebuild", at)
            script.rebuild(earlier, at_its_step=True)
            script.train(stop)

        return not any(self._breaches(self.plain.play(write)))
