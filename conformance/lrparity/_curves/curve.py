"""One value that a call schedules, as users get it."""

import math
from contextlib import suppress
from dataclasses import replace
from typing import Self

from lrparity._cases.subject import Subject
from lrparity_adapters.kit.adapter import Adapter
from lrparity_adapters.kit.case import Case
from lrparity_adapters.kit.finding import Finding
from lrparity_adapters.kit.forecast import Forecast
from lrparity_adapters.kit.meaning import Invalid, Meaning
from lrparity_adapters.kit.occasion import Occasion
from lrparity_adapters.kit.prediction import Outcome, Switch
from lrparity_adapters.worker.messages import Group
from lrparity_adapters.worker.trace import BETA1, LR, MOMENTUM, WEIGHT_DECAY
from lrparity_reference import Schedule, ScheduleError, Sequence, Shift, Time

NAMES = {LR: "learning rate", MOMENTUM: "momentum", WEIGHT_DECAY: "weight decay"}
CHANNELS = (*NAMES, BETA1)


def channel_named(name: str) -> str:
    """A call cannot tell its optimizer, so Adam's beta1 is its momentum."""
    return MOMENTUM if name == BETA1 else name


class Curve(Subject):
    """A subject whose schedule is that of one channel.

    Where only the framework's documentation is wrong, the schedule is what its code gives. With
    `applied`, it is also what the known faults of a plain training make of it.
    """

    def __init__(
        self, adapter: Adapter, case: Case, channel: str = LR, applied: bool = False
    ) -> None:
        self.channel, self.applied = channel, applied
        self.followed: dict[str, Finding] = {}
        """The findings whose predictions it follows, in place of the documentation."""
        self.outcomes: list[tuple[Finding, Outcome]] = []
        """Those of them that end it before its first step."""
        super().__init__(adapter, case)

    @classmethod
    def of(cls, subject: Subject, channel: str = LR) -> Self:
        return cls(subject.adapter, subject.case, channel)

    def with_case(self, case: Case) -> Self:
        return type(self)(self.adapter, case, self.channel, self.applied)

    @property
    def depends_on_lr(self) -> bool:
        other = self.with_case(replace(self.case, lr=self.case.lr + 1))
        return self.takes_optimizer and other.schedule != self.schedule

    def only_misdocumented(self) -> set[str]:
        """The findings that stand in for the documentation, unless another spoils the rates too."""
        occasion, optimizer = self.plain_training(), self.optimizer(self.case.lr, 0)
        findings = self.adapter.current_findings
        every = Forecast(self.adapter.bindings, findings, occasion, optimizer).applied
        return set(every) if every.keys() == self.followed.keys() else set()

    def _meaning(self, lr: float, group: int) -> Meaning | Invalid:
        meaning = super()._meaning(lr, group)
        if isinstance(meaning, Invalid):
            return meaning
        if self.channel != LR:
            return Meaning(meaning.reading(0, self.channel), undefined=meaning.undefined)
        known = filter(self._goes_by, self.adapter.current_findings)
        findings = [each for each in known if each.names_a_part_of(self.case.call)]
        if meaning.undefined or not findings:
            return meaning
        occasion, optimizer = self.plain_training(), self.optimizer(lr, group)
        first, *others = (
            Forecast(self.adapter.bindings, findings, occasion, optimizer, reading)
            for reading in range(1 + len(meaning.alternatives))
        )
        self.followed, self.outcomes = first.applied, first.outcomes
        if not first.applied:
            return meaning
        alternatives = tuple(each.schedule for each in others)
        # A dialect of the documentation's goes with the rates that it describes.
        dialects = tuple(
            each
            for each in meaning.dialects
            if _agree(first.schedule, meaning.schedule, each.start)
        )
        return replace(
            meaning, schedule=_joined(first.schedule), alternatives=alternatives, dialects=dialects
        )

    def _goes_by(self, finding: Finding) -> bool:
        return finding.misdocumented or (self.applied and not finding.platform_dependent)

    def plain_training(self) -> Occasion:
        return Occasion(
            setup=self.adapter.modes_of(self.case.call)[0].setup,
            root=self.case.call,
            valid=True,
            default_lr=self.case.lr,
            metrics=self.metrics,
            steps=(),
            past=(),
            groups=(Group(self.case.lr),),
            group=0,
            added_group=False,
            earlier=None,
            channel=LR,
            saves=(),
            reads=False,
            getter="",
            kept=False,
        )


def _joined(schedule: Schedule) -> Schedule:
    """A prediction that changes its formula at a step, in the shapes that have phases."""
    if not isinstance(schedule, Switch):
        return schedule
    before, step, after = _joined(schedule.before), schedule.step, _joined(schedule.after)
    return before if before == after else Sequence((before, Shift(after, step)), (step,))


def _agree(one: Schedule, other: Schedule, start: float | Time) -> bool:
    with suppress(ScheduleError):
        return one.rate(step := math.ceil(start)) == other.rate(step)
    return False
