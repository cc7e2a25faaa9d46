"""`port --verify`: trains with a port in the real framework."""

import tempfile
import textwrap
from dataclasses import replace
from pathlib import Path

from lrparity._cli import Trouble, terminal
from lrparity._curves import wording
from lrparity._curves.curve import NAMES, Curve
from lrparity._own import wording as teaching
from lrparity._own.examination import Examination
from lrparity._own.stages import in_a_worker
from lrparity._porting.carrying import Carried
from lrparity._porting.idiom import idiom_of
from lrparity._porting.port import Port
from lrparity._suite.plan import plan
from lrparity_adapters.kit.call import InputError
from lrparity_adapters.own.profiles import PROFILES
from lrparity_adapters.own.traits import Target
from lrparity_adapters.worker.trace import LR
from lrparity_reports import summary
from lrparity_reports.runfile import FAILING, Selection

_PATIENCE = 10
"""Unless asked, it trains at most this many times the steps of the suite's longest cases."""
LAWS = ("formula", "resume", "jit")


def verify_call(
    found: Port, call: Curve, carried: list[Carried], python: str | None, modes: tuple[str, ...]
) -> tuple[bool, list[str]]:
    """Whether the real framework applies the call's rates, and what it did."""
    adapter, whole = found.target, found.goal.shown
    possible = adapter.modes_of(call.case.call)
    mode = max(possible, key=lambda each: min(each.longest, whole.stop))
    steps = whole if call.case.steps else whole[: _PATIENCE * mode.longest]
    case = replace(call.case, steps=steps, scenarios=("step",))
    driven = {each.channel: each.call.case.call for each in carried if each.call}
    cases = [case, *(replace(case, name=k, call=each, drives=k) for k, each in driven.items())]
    modes = modes or (mode.name,)
    terminal.say(f"Training {steps.stop:,} steps in {adapter.name}")
    planned = plan(adapter, Selection(modes=list(modes), places=["cpu"]), cases)
    done = terminal.execute_visibly(planned, terminal.interpreter(adapter, python))
    if not done.complete:
        raise Trouble("interrupted")
    _, *details = summary.itemize(done).splitlines()
    release = f"{adapter.name} {done.target.version}"
    # The port goes by the code there, so a run that departs from the documentation bears it out.
    expected = call.only_misdocumented()
    wrong = [each for each in done.results if each.verdict in FAILING or each.refused]
    if any(each.finding not in expected or each.other_faults for each in wrong):
        return False, [f"NOT confirmed: {release} does not apply these rates.", *details]
    if reason := summary.untested(done):
        raise Trouble(reason)
    what = "the nearest call's own rates" if found.difference else "these rates"
    measures_all = not any(each.rate_only for each in possible if each.name in modes)
    what += "".join(f" and this {NAMES[name]}" for name in [*driven, *call.channels] * measures_all)
    rest = "" if steps == whole else f" With --steps {whole.stop} it trains them all."
    confirmed = f"Confirmed: {release} applied {what} in {wording.span(steps)}.{rest}"
    return True, [confirmed] if wrong else [confirmed, *details]


def verify_function(
    found: Port, code: str, lr: float, python: str | None, modes: tuple[str, ...]
) -> tuple[bool, list[str]]:
    """The printed code is checked as anyone's own scheduler is, with the source as its formula."""
    adapter, function = found.target, idiom_of(found.target).function
    if modes:
        raise InputError("--mode has no use here: a function is trained eagerly and as a graph")
    if not (function and function.backend):
        raise Trouble(f"--verify cannot train with a function of the step in {adapter.name}")
    whole, channel = found.goal.shown, found.goal.subject.channel
    name, what = (
        ("schedule", "these rates") if channel == LR else (channel, f"this {NAMES[channel]}")
    )
    longest = _PATIENCE * PROFILES[function.backend].plain.longest
    stop = whole.stop if found.goal.subject.case.steps else min(whole.stop, longest)
    terminal.say(f"Training {stop:,} steps in {adapter.name}")
    interpreter = terminal.interpreter(adapter, python)
    with tempfile.TemporaryDirectory() as folder:
        target = runnable(
            function.prelude + code, Path(folder, "port.py"), function.backend, lr, name
        )
        with in_a_worker(target, interpreter, adapter.environment.variables) as stage:
            examination = Examination(stage, lr, stop, None, found.goal.subject)
            outcomes = [examination.outcome(law) for law in LAWS if law in examination.laws]
    if any(each.verdict == "diverges" for each in outcomes):
        details = teaching.report(examination, outcomes, scripts=0).splitlines()
        return False, [f"NOT confirmed: {adapter.name} does not give {what}.", *details]
    if outcomes[0].verdict != "conforms":
        raise Trouble(outcomes[0].reason)
    kept = {each.law for each in outcomes if each.verdict == "conforms"}
    also = ", also after a resume" * ("resume" in kept) + " and as a graph" * ("jit" in kept)
    span = wording.span(range(stop))
    verb = "applied" if channel == LR else "computed"
    return True, [f"Confirmed: {adapter.name} {verb} {what} in {span}{also}."]


def runnable(code: str, path: Path, backend: str, lr: float, name: str = "schedule") -> Target:
    """A factory that runs the code anew each time, so that every scheduler is a fresh one."""
    takes_optimizer = "\nscheduler = " in code
    printed = path.with_stem(f"{path.stem}_as_printed")  # A compiler may read the source.
    factory = f"""
        import sys
        from importlib import util

        def build({"optimizer" * takes_optimizer}):
            spec = util.spec_from_file_location({printed.stem!r}, {str(printed)!r})
            module = sys.modules[spec.name] = util.module_from_spec(spec)
            {"module.optimizer = optimizer" * takes_optimizer}
            spec.loader.exec_module(module)
            return module.{"scheduler" if takes_optimizer else name}
    """
    printed.write_text(code, encoding="utf-8")
    path.write_text(textwrap.dedent(factory), encoding="utf-8")
    expression = f"build({'optimizer' * takes_optimizer})"
    return Target(str(path), expression, backend, lr, path=[str(path.parent)])
