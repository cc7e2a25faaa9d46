"""A short script that shows a breach with the user's code and the framework alone."""

import re
from functools import partial
from pathlib import Path

from lrparity._own.breach import Breach
from lrparity._own.plain import PlainRun
from lrparity._replays.actions import Action, leading_to
from lrparity._replays.printer import Printer, idioms_in
from lrparity_adapters import own
from lrparity_adapters.kit.call import literal
from lrparity_adapters.worker.messages import Group
from lrparity_adapters.worker.trace import BASES, LR
from lrparity_reference import FLOAT64

_IDIOMS = idioms_in(Path(own.__file__).parent)


def reproducing(plain: PlainRun, law: str, breach: Breach) -> str:
    """It raises for as long as the fault is there."""
    traits, trace, (trial, answer) = plain.traits, breach.trace, breach.played
    if not traits.idioms:
        return ""
    actions = leading_to(trial.script, trace.take, breach.step, breach.fault.law == "exception")
    stops = (action.given.get("stop", 0) for action in actions)
    metrics = plain.subject.metrics[: max(breach.step, trace.kept * plain.stop, *stops)]
    facts = {
        **vars(traits),
        "setup": trial.job.setup,
        "call": traits.build,
        "advancing": partial(_advancing, traits.advance),
        "lr": plain.lr,
        "bases": {} if trace.channel == LR else {trace.channel: BASES[trace.channel]},
        "end": plain.stop,
        "group": trace.group,
        "channel": trace.channel,
        "getter": trace.getter,
        "kept": trace.kept,
        "reads": breach.take.reads,
        "getters": list(dict.fromkeys(each.getter for each in answer.traces if each.getter)),
    }
    tables = _IDIOMS["all"], _IDIOMS[traits.idioms]
    printer, expected = Printer(traits.backend, tables, facts), ""
    if law == "formula":
        expected = f"expected = {breach.fault.expected}"
    elif law not in ("finite", "serialisation"):
        lr = trial.part(breach.take, trace.group).lr
        facts |= {"setup": plain.surveyed.trial.job.setup, "lr": lr}
        facts |= {"group": 0, "getter": "", "reads": False}
        run = Action("start", {"groups": [Group(lr)]}), Action("train", {"start": 0})
        expected = Printer(traits.backend, tables, facts).code(run, breach.step, "expected")
    exact = plain.arithmetic.working == FLOAT64 and law != "formula"
    listed = f"metrics = {literal(list(metrics))}" if traits.takes_metrics else ""
    body = "\n\n".join(filter(None, [listed, expected, printer.code(actions, breach.step)]))
    body = printer.use("show_breach", body=body, tolerance=expected and (1e-12 if exact else 1e-6))
    return printer.script("", body, prelude=traits.prelude).strip()


def _advancing(statement: str, step: object, metric: str) -> str:
    """The statement that moves the scheduler on, with these in the place of its two names."""
    values = {"step": str(step), "metric": metric}
    return re.sub(r"(?<=[(=])(step|metric)(?=[,)])", lambda name: values[name[0]], statement)
