"""Takes the model through every step of a history, for faults that depend on all of it."""

import math
from contextlib import suppress

from lrparity_adapters.kit.finding import Situation
from lrparity_adapters.kit.occasion import Event, Way
from lrparity_adapters.kit.prediction import ByStep, Foreseen
from lrparity_adapters.libraries.torch.model import Group, Scheduler, build
from lrparity_adapters.libraries.torch.quirks import Quirk, quirks_of
from lrparity_adapters.libraries.torch.replay import SECOND_SCHEDULER, Run, Start
from lrparity_reference import Schedule, Shift


def with_quirk(quirk: Quirk, s: Situation) -> Schedule:
    """The rates with this quirk, whatever the release."""
    return _relived(s, quirks_of(s) | {quirk})


def matters(quirk: Quirk, s: Situation) -> bool:
    having, lacking = with_quirk(quirk, s), _relived(s, quirks_of(s) - {quirk})
    for step in s.steps:
        one, other = _result(having, step), _result(lacking, step)
        if isinstance(one, str) or isinstance(other, str):
            return one != other
        if not math.isclose(one, other, rel_tol=1e-14):
            return True
    return False


def as_left_in_its_tensor(s: Situation) -> Schedule:
    """For each step of a plain training: what the object that held its rate holds at the end."""
    scheduler = build(s.call, group := Start.of(s).group())
    holders = [group.held.handed_on()]
    with suppress(ArithmeticError, Foreseen):
        for _ in range(max(s.steps, default=0)):
            scheduler.step(group)
            holders.append(group.held.handed_on())
    last_step = {holder: step for step, holder in enumerate(holders)}
    rates = _relived(s, quirks_of(s))
    return ByStep(lambda t: Shift(rates, last_step[holders[t]] - t) if t < len(holders) else rates)


def _result(schedule: Schedule, step: int) -> float | str:
    try:
        return schedule.rate(step)
    except Foreseen as failure:
        return failure.outcome.symptom


def _relived(s: Situation, quirks: frozenset[Quirk]) -> Schedule:
    start = Start.of(s)._replace(quirks=quirks)
    scheduler, position = build(s.earlier or s.call, group := start.group()), 0
    for event in s.past:
        _train(
            scheduler,
            group,
            (event.left if event.way in SECOND_SCHEDULER else event.step) - position,
        )
        scheduler, group = _after(event, scheduler, group, s, start)
        position = event.step
    return Run(scheduler, group, position)


def _train(scheduler: Scheduler, group: Group, steps: int) -> None:
    for _ in range(steps):
        scheduler.step(group)


def _after(
    event: Event, scheduler: Scheduler, group: Group, s: Situation, start: Start
) -> tuple[Scheduler, Group]:
    """Given both states as the event finds them. The call is a composite, so it cannot jump."""
    if event.way in SECOND_SCHEDULER:
        if event.way is not Way.RESTART_UNRESET:
            group.set(s.lr)
        return build(s.call, group), group
    group = group.reloaded()
    match event.way:
        case Way.LOAD_SCHEDULER_ONLY:
            build(s.call, group := start.group())
        case Way.LOAD_BEFORE_BUILD:
            build(s.call, group)
        case Way.REBUILD if s.call.name == "SequentialLR":
            scheduler = build(s.call.changed(last_epoch=event.step - 1), group)
        case Way.LOAD_THEN_FAST_FORWARD:
            _train(scheduler := build(s.call, start.group()), group, event.step)
    return scheduler, group
