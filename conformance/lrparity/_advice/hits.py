"""The findings that one call would hit. Each is asked whether it applies, and what it predicts."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import NamedTuple

from lrparity._cases.subject import Subject
from lrparity._curves.applied import symptom_in_words
from lrparity._curves.curve import NAMES, Curve
from lrparity._curves.goal import Promise
from lrparity._curves.hazards import both_ends, suspects_of
from lrparity._trials.check import PLAIN
from lrparity_adapters.kit.adapter import Mode
from lrparity_adapters.kit.advice import Advice
from lrparity_adapters.kit.finding import Finding
from lrparity_adapters.kit.forecast import Forecast
from lrparity_adapters.kit.meaning import Invalid
from lrparity_adapters.kit.occasion import Event, Occasion, Way
from lrparity_adapters.kit.prediction import Foreseen
from lrparity_adapters.worker.trace import LR
from lrparity_reference import Arithmetic, Schedule, ScheduleError, edges, probes

RESUMES = {
    Way.LOAD: "resume",
    Way.REBUILD: "rebuild",
    Way.LOAD_BEFORE_BUILD: "resume",
    Way.LOAD_SCHEDULER_ONLY: "resume",
    Way.LOAD_THEN_FAST_FORWARD: "rebuild",
}
"""The ways of resuming that people take, and the scenario of each."""
_LATEST_RESUME = 20_000
"""A prediction may have to replay all the steps before it."""
_MOST_PROBES = 400
_SLIGHT = 0.02
"""Of the highest rate."""


@dataclass(frozen=True)
class Hit:
    finding: Finding
    advice: Advice
    effect: str
    """An example of what goes wrong, as in "step 3 has the rate 0.25, not 0.5"."""
    conditions: tuple[str, ...] = ()
    """What must hold beyond the call, as in "in mode jit"."""
    is_slight: bool = False
    is_exotic: bool = False
    """Whether it takes an unusual way of holding the rate or the parameters."""

    @property
    def severity(self) -> str:
        return "low" if self.is_slight else self.advice.severity

    @property
    def label(self) -> str:
        return f"{self.finding.id} ({self.finding.kind}, {self.severity} severity)"

    @property
    def sentences(self) -> list[str]:
        only = f" (only {'; '.join(self.conditions)})" if self.conditions else ""
        advice = self.advice.workaround
        return [
            f"{self.finding.title}{only}.",
            *([f"Here, {self.effect}."] if self.effect else []),
            f"What to do: {advice}" if advice else self.finding.description,
        ]


def in_training(curve: Curve, steps: range, findings: Iterable[Finding]) -> list[Hit]:
    """Those of an uninterrupted training through these steps."""
    suspects = suspects_of(curve, findings, PLAIN)
    probed = both_ends(probes(curve.schedule, steps), _MOST_PROBES)
    question = _Question(curve, _plainly(curve, probed))
    return [hit for finding in suspects if (hit := question.put_to(finding))]


def on_resuming(curve: Curve, steps: range, findings: Iterable[Finding], way: Way) -> Iterator[Hit]:
    """Those that a resume in this way would hit, at some step."""
    scenario, firsts = RESUMES[way], edges(curve.schedule, steps[1:])
    if not {scenario, scenario if way in (Way.LOAD, Way.REBUILD) else way} <= curve.features:
        return
    early = steps[1:_LATEST_RESUME]
    middle, joints = early[len(early) // 3 :], set(firsts)
    arbitrary = next(([step] for step in middle if step not in joints), middle[:1])
    points = [*arbitrary, *firsts[:3], *firsts[-1:], *early[:1]]
    questions = {}
    for at in (each for each in points if each in early or way is Way.REBUILD):
        after = {*steps[at - steps.start :][:8], *[each for each in firsts if each > at][:2]}
        past = (Event(way, at, at),)
        occasion = replace(_plainly(curve, sorted(after)), past=past, saves=(at,))
        questions[at] = _Question(curve, occasion)
    for finding in suspects_of(curve, findings, scenario):
        for tried, (at, question) in enumerate(questions.items()):
            if hit := question.put_to(finding):
                # The first point is an arbitrary one, and the others are special.
                conditions = (*hit.conditions, *["at some steps"] * bool(tried))
                effect = f"after a resume at step {at:,}, {hit.effect}"
                yield replace(hit, effect=effect, conditions=conditions)
                break


def _plainly(curve: Curve, steps: Sequence[int]) -> Occasion:
    valid = not isinstance(curve.meaning, Invalid)
    return replace(curve.plain_training(), steps=steps, valid=valid)


class _Effect(NamedTuple):
    size: float
    """As a share of the highest rate."""
    words: str


class _Question(NamedTuple):
    curve: Curve
    occasion: Occasion

    def put_to(self, finding: Finding) -> Hit | None:
        curve = self.curve
        modes = [mode for mode in curve.adapter.modes_of(curve.case.call) if mode.runs(PLAIN)]
        forecasts = {mode.name: list(self._forecasts(finding, mode)) for mode in modes}
        where = [mode for mode in modes if forecasts[mode.name]]
        advice = curve.adapter.advice(finding)
        # A pitfall that only costs time in an unusual set-up would be named for every call.
        if finding.kind == "pitfall" and advice.harm != "silent" and modes[0] not in where:
            return None
        for index, mode in enumerate(where):
            effects = (each for one in forecasts[mode.name] for each in self._effects(*one, mode))
            if worst := max(effects, key=lambda effect: effect.size, default=None):
                names = " or ".join(each.name for each in where[index : index + 2])
                names += ", among others" * bool(where[index + 2 :])
                conditions = {
                    f"in mode {names}": mode is not modes[0],
                    "on some machines": finding.platform_dependent,
                    "under some metrics": curve.metrics and not curve.case.metrics,
                }
                holding = tuple(words for words, holds in conditions.items() if holds)
                is_slight = worst.size < _SLIGHT and not self.occasion.past
                usual = modes[0].setup
                is_exotic = (mode.setup.held, mode.setup.beside) != (usual.held, usual.beside)
                return Hit(finding, advice, worst.words, holding, is_slight, is_exotic)
        return None

    def _forecasts(self, finding: Finding, mode: Mode) -> Iterator[tuple[str, Forecast]]:
        """For each channel in which the finding applies, and each way that a machine may go."""
        curve, optimizer = self.curve, self.curve.optimizer(self.curve.case.lr, 0)
        for channel in (each for each in (LR, *curve.channels) if each in finding.channels):
            occasion = replace(self.occasion, setup=mode.setup, channel=channel)
            ask = partial(Forecast, curve.adapter.bindings, [finding], occasion, optimizer, 0)
            if (first := ask()).applied:
                variants = (first, *map(ask, range(1, first.variants)))
                yield from ((channel, each) for each in variants)

    def _effects(self, channel: str, forecast: Forecast, mode: Mode) -> Iterator[_Effect]:
        subject = Subject(self.curve.adapter, self.curve.case)
        right = subject.readings(subject.first_rate, 0, channel)[0]
        if forecast.outcomes:
            yield _Effect(math.inf, f"it {symptom_in_words(forecast.outcomes[0][1].symptom)}")
        elif forecast.schedule != right:
            arithmetic = subject.adapter.arithmetic(subject.case.call, mode)
            name = "rate" if channel == LR else NAMES[channel]
            yield from _gaps(right, forecast.schedule, self.occasion.steps, arithmetic, name)


def _gaps(
    right: Schedule, wrong: Schedule, steps: Sequence[int], arithmetic: Arithmetic, name: str
) -> Iterator[_Effect]:
    peak = cache(lambda: max(filter(math.isfinite, Promise(right).rates(steps)), default=0.0))
    for step in steps:
        try:
            (rate, width), (other, slack) = (each.band(step, arithmetic) for each in (right, wrong))
        except Foreseen as foreseen:
            yield _Effect(math.inf, f"step {step:,} {symptom_in_words(foreseen.outcome.symptom)}")
            return
        except ScheduleError:
            return
        if math.isnan(rate) and not math.isnan(other):
            yield _Effect(1.0, f"step {step:,} has the {name} {other:.4g}")
        elif abs(rate - other) > width + slack:
            digits = next(n for n in range(4, 18) if f"{rate:.{n}g}" != f"{other:.{n}g}")
            words = f"step {step:,} has the {name} {other:.{digits}g}, not {rate:.{digits}g}"
            yield _Effect(abs(rate - other) / max(peak(), abs(rate), abs(other)), words)
