"""Asks the findings of the test module's ADAPTER what they predict, with no framework."""

from dataclasses import replace
from functools import partial

import pytest

from lrparity._reading.calls import parse
from lrparity._suite.plan import plan
from lrparity._trials.trial import Trial
from lrparity._trials.verdicts import judge
from lrparity_adapters.kit.case import Case
from lrparity_adapters.kit.forecast import Forecast
from lrparity_adapters.kit.meaning import Optimizer
from lrparity_adapters.kit.occasion import Event, Occasion
from lrparity_adapters.worker.messages import Answer, Group
from lrparity_adapters.worker.trace import LR, UPDATE, Trace
from lrparity_reports.runfile import Selection


def _causes(adapter, call, mode, rates, scenario="step", metrics=None):
    """The findings behind a last trace that ends in these rates. The takes before it are right."""
    steps = range(max(rates) + 1)
    case = Case("call", parse(call, adapter)[1], 1.0, steps, metrics, scenarios=(scenario,))
    (item,) = plan(adapter, Selection(modes=[mode], places=["cpu"]), [case]).items
    trial, traces = Trial(item, adapter.findings), []
    for index, take in enumerate(trial.script.takes):
        given = rates if take is trial.script.takes[-1] else {}
        values = [given.get(step, item.subject.schedule.rate(step)) for step in take.steps]
        traces.append(Trace(index, clock={UPDATE: take.steps}, channels={LR: values}))
    judgement = judge(trial, Answer(traces, [("cpu", item.setup.is_graph)]))
    return [fault.finding for fault in (*judgement.faults, *judgement.pitfalls)]


def _foreseen(adapter, text, steps, past=(), metrics=(), **more):
    """What all findings predict for a trace, and which of them apply."""
    call = parse(text, adapter)[1]
    plain = Occasion(
        setup=adapter.modes[0].setup,
        root=call,
        valid=True,
        default_lr=1.0,
        metrics=metrics,
        steps=steps,
        past=tuple(Event(*event) for event in past),
        groups=(Group(1.0),),
        group=0,
        added_group=False,
        earlier=None,
        channel="lr",
        saves=(),
        reads="getter" in more,
        getter="",
        kept=False,
    )
    return Forecast(adapter.bindings, adapter.findings, replace(plain, **more), Optimizer(1.0))


@pytest.fixture
def causes(request):
    return partial(_causes, request.module.ADAPTER)


@pytest.fixture
def foreseen(request):
    return partial(_foreseen, request.module.ADAPTER)
