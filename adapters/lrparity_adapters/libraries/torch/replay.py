"""Takes the model through a situation's history, and gives one channel as a prediction."""

import math
from array import array
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from lrparity_adapters.kit.call import Call
from lrparity_adapters.kit.finding import Situation
from lrparity_adapters.kit.meaning import Optimizer
from lrparity_adapters.kit.occasion import Way
from lrparity_adapters.kit.prediction import Fails, Foreseen
from lrparity_adapters.libraries.torch.model import Group, Held, Scheduler, build
from lrparity_adapters.libraries.torch.quirks import Quirk, quirks_of
from lrparity_reference import Arithmetic, Schedule, Time
from lrparity_reference.schedule import Rate

_RECURSIVE = Arithmetic(recursive=True)
SECOND_SCHEDULER = (Way.RESTART, Way.RESTART_UNRESET, Way.SUCCEED)


class Run(Schedule):
    """The model, training on from a step. It goes only as far as it is asked."""

    def __init__(self, scheduler: Scheduler, group: Group, start: int = 0) -> None:
        self._scheduler, self._group, self._start = scheduler, group, start
        self._rates, self._doubts = (array("d", [each]) for each in group.watched)
        self._failure: Foreseen | None = None

    @property
    def length(self) -> Time:
        return 0

    def at(self, t: Time, blur: float, arithmetic: Arithmetic) -> Rate:
        try:
            rate, doubt = self._reach(max(int(t), self._start))
        except ArithmeticError as error:
            raise Foreseen(type(error).__name__) from None
        if math.isnan(rate):
            raise Foreseen("nan")
        return Rate(rate, 2 * arithmetic.unit * doubt)

    def _reach(self, step: int) -> tuple[float, float]:
        index, group = step - self._start, self._group
        if index and not self._scheduler.recursive:
            self._scheduler.seek(group, step)
            return group.watched
        while len(self._rates) <= index:
            if self._failure:
                raise self._failure.with_traceback(None)
            try:
                self._scheduler.step(group)
            except ArithmeticError as error:
                self._failure = Foreseen(type(error).__name__)
            except Foreseen as failure:
                self._failure = failure
            else:
                rate, doubt = group.watched
                self._rates.append(rate)
                self._doubts.append(doubt)
        return self._rates[index], self._doubts[index]


class Start(NamedTuple):
    """All that decides what a new group does under a call."""

    optimizer: Optimizer
    metrics: tuple[float, ...]
    channel: str
    quirks: frozenset[Quirk]
    is_tensor: bool
    holders: int = 1

    @classmethod
    def of(cls, s: Situation) -> "Start":
        return cls(s.optimizer, s.metrics, s.channel, quirks_of(s), s.setup.held == "tensor")

    def group(self) -> Group:
        held = Held(lr := self.optimizer.lr, self.is_tensor)
        return Group(
            self.optimizer, self.metrics, self.quirks, held, lr, self.channel, self.holders
        )


def _fresh(s: Situation) -> Group:
    return Start.of(s).group()


@lru_cache(maxsize=16)
def _plain(call: Call, start: Start) -> Run:
    return Run(build(call, group := start.group()), group)


def _saved(s: Situation, step: int) -> tuple[Scheduler, Group]:
    """Both states before a step of the uninterrupted training, without going through it."""
    scheduler = build(s.call, group := _fresh(s))
    scheduler.skip(step)
    rate, width = s.schedule.band(step, _RECURSIVE)
    if math.isnan(rate):
        rate, width = _plain(s.call, Start.of(s)).band(step, _RECURSIVE)
    group.restore(rate, width / _RECURSIVE.unit)
    return scheduler, group


def trained(s: Situation) -> Schedule:
    """The rates if every resume was a sound one, and a second scheduler found the rate reset."""
    group = _fresh(s)
    if s.way in SECOND_SCHEDULER:
        build(s.earlier or s.call, group)
        group.set(s.lr)
        return Run(build(s.call, group), group)
    if jumps := [event.step for event in s.past if event.way is Way.JUMP]:
        scheduler = build(s.call, group)
        return _after(scheduler, group, jumps[-1])
    plain = _plain(s.call, Start.of(s))
    try:
        plain.rates(range(s.at if s.way is Way.FAST_FORWARD_THEN_LOAD else 0))
    except Foreseen as on_the_way:
        return Fails(on_the_way.outcome.symptom, on_the_way.outcome.saying)
    return plain


def _after(scheduler: Scheduler, group: Group, jump: int) -> Schedule:
    try:
        scheduler.seek(group, jump)
    except ArithmeticError as error:
        return Fails(type(error).__name__)
    except Foreseen as failure:
        return Fails(failure.outcome.symptom, failure.outcome.saying)
    return Run(scheduler, group, jump)


def resumed(s: Situation) -> Schedule:
    """The rates after the latest interruption, for the ways that can leave a wrong rate behind."""
    scheduler, group = _saved(s, s.past[-1].left)
    match s.way:
        case Way.LOAD_BEFORE_BUILD:
            build(s.call, group)
        case Way.LOAD_SCHEDULER_ONLY:
            build(s.call, group := _fresh(s))
        case Way.LOAD_THEN_FAST_FORWARD:
            scheduler = build(s.call, _fresh(s))
            for _ in range(s.at):
                scheduler.step(group)
        case Way.RESTART_UNRESET:
            scheduler = build(s.call, group)
    return Run(scheduler, group, s.at)


def is_upset(s: Situation) -> bool:
    """Whether the latest resume leaves the optimizer with another value than the saved one."""
    saved, _ = _saved(s, s.at)[1].watched
    return not math.isclose(resumed(s).rate(s.at), saved, rel_tol=1e-14)


def rebuilt_sequence(s: Situation) -> Schedule:
    """It discards the restored rate, so the training before does not matter."""
    build(s.call, group := _fresh(s))
    return Run(build(s.call.changed(last_epoch=s.at - 1), group), group, s.at)


def on_one_tensor(s: Situation) -> Schedule:
    """The last group writes last."""
    last = replace(s.optimizer, group=len(s.groups) - 1, groups=len(s.groups))
    return _plain(s.call, Start.of(s)._replace(optimizer=last, holders=last.groups))


def stepped_again(s: Situation, step: int) -> Schedule:
    """The rate that a step's own formula makes of the rate that it has already made."""
    scheduler, group = _saved(s, step)
    try:
        scheduler.move(group)
    except ArithmeticError as error:
        return Fails(type(error).__name__)
    except Foreseen as failure:
        return Fails(failure.outcome.symptom, failure.outcome.saying)
    return Run(scheduler, group, step)


def rests(s: Situation, step: int) -> bool:
    """Whether a step's own formula hands back the rate that it finds, and computes nothing."""
    scheduler, group = _saved(s, step)
    before = group.watched
    with suppress(ArithmeticError):
        scheduler.move(group)
        return group.watched == before
    return False
