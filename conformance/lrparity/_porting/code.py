"""The code of a port: the schedule, what it needs beside it, and where to step it."""

from contextlib import suppress
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

from lrparity._curves.channels import goal_of
from lrparity._curves.curve import NAMES, Curve
from lrparity._curves.hazards import in_ordinary_use
from lrparity._curves.numbers import numbers_in
from lrparity._porting.calls import CallWriter, spelt_out
from lrparity._porting.carrying import Carried
from lrparity._porting.formula import NoFormula
from lrparity._porting.functions import PLAIN, StepFunction
from lrparity._porting.idiom import idiom_of
from lrparity._porting.module import Module, comments
from lrparity._porting.port import Port, offers
from lrparity._reading.found import Values
from lrparity._reading.targets import read
from lrparity_adapters.kit.adapter import Adapter
from lrparity_adapters.kit.call import InputError
from lrparity_adapters.worker.trace import LR, MOMENTUM


class Expression(NamedTuple):
    """The schedule as one Python expression."""

    call: str
    imports: str
    lr: float


def module_for(source: Curve) -> Module:
    return Module((*numbers_in(source.case.call), source.case.lr))


def write(found: Port, module: Module) -> Expression:
    """Defines `scheduler` from a given `optimizer`, or `schedule`, or the channel's name."""
    idiom, call, source = idiom_of(found.target), found.subject, found.goal.subject
    channel = source.channel
    if call is None:
        assert idiom.function
        stop = found.goal.steps.stop
        function = StepFunction(found.schedule, idiom.function, module, stop, channel)
        function.write("schedule" if channel == LR else channel, idiom.advice_on("", source))
        return Expression(function.call, function.imports, function.lr)
    name = "scheduler" if call.takes_optimizer else "schedule"
    remarks = [building(call.case.lr)] * call.takes_optimizer
    remarks += [idiom.advice_on(call.case.call.api, source)] * (channel == LR)
    CallWriter(found.goal, spelt_out(call), module).write(
        name if channel == LR else channel, comments(remarks)
    )
    return Expression(call.case.call.source, found.target.imports, call.case.lr)


def building(lr: float) -> str:
    return f"Build the optimizer with a learning rate of {lr!r}."


def write_beside(carried: Carried, target: Adapter, module: Module) -> None:
    """A momentum or a weight decay that the call for the rates does not give."""
    if carried.port:
        write(carried.port, module)
    elif not carried.own and (goal := goal_of(carried.wanted)):
        function = StepFunction(
            carried.wanted.schedule, PLAIN, module, goal.steps.stop, carried.channel
        )
        function.write(carried.channel)
        if carried.lost:
            advice = f"To keep the {NAMES[carried.channel]}, set it from this before each update."
            advice += f" {idiom_of(target).by_hand}" * (carried.channel == MOMENTUM)
            module.blocks[-1] = f"{comments([advice])}\n{module.blocks[-1]}"
    if carried.handover:
        module.blocks.append(carried.handover)
        module.imports.add(target.imports)


def plain_function(curve: Curve, stop: int) -> str | None:
    """A module that defines the function for Python numbers, if the step alone gives its value."""
    name = "learning_rate" if curve.channel == LR else curve.channel
    try:
        StepFunction(curve.schedule, PLAIN, module := module_for(curve), stop, curve.channel).write(
            name
        )
    except NoFormula:
        return None
    return module.text()


def config(found: Port) -> str | None:
    """The first config of the target's that reads back as the same schedule."""
    goal, target = found.goal, found.target
    if target.config is None:
        return None
    length = None if goal.endless else goal.steps.stop
    exact = filter(goal.met_by, offers(goal, target))
    safe = (call for call in exact if not in_ordinary_use(call, goal.shown))
    for call in chain(filter(None, [found.subject]), safe):
        if text := target.config(call.case.call, call.case.lr, length):
            with suppress(InputError):
                back = read(text, Values(), target)
                case = replace(call.case, call=back.call, lr=back.lr or call.case.lr)
                if goal.met_by(Curve(target, case)):
                    return text
    return None
