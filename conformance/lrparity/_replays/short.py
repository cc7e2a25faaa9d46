"""A script that is short enough for a bug report: one trace, up to its first bad step."""

import builtins
import math
import re
from itertools import pairwise

from lrparity._replays.actions import leading_to
from lrparity._replays.descents import descending
from lrparity._replays.printer import NoShortForm, Printer, idioms_in
from lrparity._trials.trial import Trial
from lrparity._trials.verdicts import KEPT
from lrparity_adapters.kit.call import literal
from lrparity_adapters.kit.case import Contract
from lrparity_adapters.kit.meaning import ANY_REFUSAL, Invalid
from lrparity_adapters.worker.trace import BASES, LR
from lrparity_reports import packing
from lrparity_reports.runfile import Evidence

_EXITS = "Exits 1 while the fault is there."
_READ = 1e-5
"""A script may read a value where the worker measured a move, which differs by about this share."""


def short_script(trial: Trial, fault: Evidence) -> str:
    """It leaves out much of what the worker did, so it may miss the fault. Raises `NoShortForm`."""
    item = trial.item
    if fault.symptom in ("crash", "hang") or trial.job.regimen:
        raise NoShortForm(fault.symptom)
    if isinstance(item.about, Contract):
        return _of_a_contract(trial, item.about)
    apis = [item.api, *(call.api for call in item.about.case.call.walk())]
    if item.about.case.crossing:
        options = trial.job.arguments and f", {trial.job.arguments}"
        printer = _printer(trial, options=options)
        body = descending(printer, trial, fault)
    else:
        printer, body = _of_a_trace(trial, fault)
    where = f", {fault.trace}" if fault.at is not None else ""
    return printer.script(f"{item.api.rpartition('.')[2]}{where}. {_EXITS}", body, apis)


def shows(fault: Evidence, output: str) -> bool:
    """Whether a short script that printed this has seen the fault, and not some other."""
    if not (found := re.search(r"^observed (a move|\S*)", output, re.MULTILINE)):
        return False
    if found[1] == "a move" or fault.symptom == "recompiles":
        return True
    if fault.symptom == "refused":
        return f": {found[1]}" in fault.diagnosis
    if _is_an_exception(fault):
        return found[1] == f"{fault.symptom}:"
    if fault.symptom == "accepted":
        return found[1] == "no"
    try:
        seen, recorded = float(found[1]), float("nan" if fault.observed is None else fault.observed)
    except ValueError:
        return False
    if not math.isfinite(recorded):
        return not math.isfinite(seen)
    return math.isclose(seen, recorded, rel_tol=_READ, abs_tol=float(fault.band or 0))


def _printer(trial: Trial, **facts: object) -> Printer:
    """With the facts of the job, which `backends/idioms.toml` explains."""
    item, job = trial.item, trial.job
    facts = {"setup": job.setup, "variables": item.adapter.environment.variables, **facts}
    if not isinstance(item.about, Contract):
        call, channels = item.about.case.call, item.about.channels
        facts = {
            "call": call,
            "api": call.api,
            "arguments": call.arguments,
            "lr": job.lr,
            "end": job.stop,
            "bases": {channel: BASES[channel] for channel in channels},
            **facts,
        }
    return Printer(job.setup.backend, [idioms_in(item.adapter.folder)], facts)


def _of_a_contract(trial: Trial, contract: Contract) -> str:
    printer, promised = _printer(trial), [contract.raises] if contract.raises else []
    body = printer.use("show_outcome", body=contract.code.strip(), promised=promised, allowed=())
    summary = f"A promise of {contract.api.rpartition('.')[2]}. {_EXITS}"
    return printer.script(summary, f"{contract.setup.strip()}\n{body}".strip())


def _of_a_trace(trial: Trial, fault: Evidence) -> tuple[Printer, str]:
    item, subject = trial.item, trial.item.subject
    if fault.channel == LR != item.setup.drives and fault.observed is not None:
        raise NoShortForm("the rate beside a scheduled channel")
    (index, getter), raises = _take_and_getter(trial, fault), _is_an_exception(fault)
    recompiles, kept = fault.law == "compilation", fault.trace.endswith(KEPT)
    step = _last_change(fault) if recompiles else fault.step
    actions = leading_to(trial.script, index, step, raises)
    stops = (action.given.get("stop", 0) for action in actions)
    metrics = list(subject.metrics[: max(step or 0, kept * item.steps.stop, *stops) + 1])
    printer = _printer(
        trial,
        group=fault.group,
        channel=fault.channel,
        metrics=metrics,
        reads=trial.script.takes[index].reads,
        getter=getter,
        kept=kept,
        recompiles=recompiles,
        raises=raises and step is not None,
    )
    body = f"metrics = {literal(metrics)}\n" * bool(metrics) + printer.code(actions, step)
    meaning, refusals = subject.meaning, item.adapter.refusals
    if isinstance(meaning, Invalid):
        promised = refusals if meaning.raises == ANY_REFUSAL else [meaning.raises]
        return printer, printer.use("show_outcome", body=body, promised=promised, allowed=())
    unspecified = fault.step is not None and fault.expected is None
    may_refuse = (meaning.refusable or meaning.undefined or unspecified) and not recompiles
    named = (each for each in refusals if hasattr(builtins, each) and each != fault.symptom)
    allowed = list(named) if may_refuse else []
    return printer, _shown(printer, body, fault, step, allowed)


def _shown(
    printer: Printer, body: str, fault: Evidence, step: int | None, allowed: list[str]
) -> str:
    """The `allowed` exceptions would be as good a fix as the right value."""
    if _is_an_exception(fault):
        return printer.use("show_outcome", body=body, promised=(), allowed=allowed)
    if fault.law == "compilation":
        return printer.use("show_compilations", body=body, step=step)
    expected = None if fault.expected is None else float(fault.expected)
    band = float(f"{1.1 * float(fault.band or 0):.2g}")  # Two digits, and never rounded down.
    return printer.use(
        "show_value", body=body, step=step, expected=expected, band=band, allowed=allowed
    )


def _is_an_exception(fault: Evidence) -> bool:
    return fault.observed is None and fault.symptom not in ("accepted", "recompiles", "nan")


def _take_and_getter(trial: Trial, fault: Evidence) -> tuple[int, str]:
    takes = list(enumerate(trial.script.takes))
    alike = [
        (index, take) for index, take in takes if (take.label, take.at) == (fault.trace, fault.at)
    ]
    if alike:
        return max(alike, key=lambda each: fault.step in each[1].steps)[0], ""
    reading = ((index, fault.trace.removesuffix(KEPT)) for index, take in takes if take.reads)
    return next(reading, (0, ""))


def _last_change(fault: Evidence) -> int:
    points = packing.unpack(fault.recorded)
    changes = (new.step for old, new in pairwise(points) if new.rate != old.rate)
    return max(changes, default=points[-1].step)
