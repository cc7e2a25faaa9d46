"""The code that shows a fault of a whole optimizer, on one weight matrix."""

from typing import Any

from lrparity._replays.actions import leading_to
from lrparity._replays.printer import NoShortForm, Printer
from lrparity._trials.trial import Trial
from lrparity_adapters.worker.trace import LR
from lrparity_reports.runfile import Evidence

_SCHEDULED, _BY_HAND, _WITH_OTHER_RATES = range(3)
"""The takes of a check that has a twin."""


def descending(printer: Printer, trial: Trial, fault: Evidence) -> str:
    """Each training tells how far one update moves the weights."""

    def moved(name: str, step: int, take: int = _SCHEDULED, **more: Any) -> str:
        values = _set_by_hand(trial, take, step)
        return printer.use("descent", name=name, stop=step, values=values, **more)

    last = trial.job.stop - 1
    if fault.law == "exception":
        return printer.use("show_outcome", body=moved("", last), promised=(), allowed=())
    if fault.law == "finite":
        body = moved("observed", last)
        return printer.use("show_value", body=body, step=last, expected=None, allowed=())
    if fault.step is not None and fault.band and fault.expected:
        if against := trial.item.check.against:
            right = moved("expected", fault.step, setup=against(trial.item).setup)
        else:
            right = moved("expected", fault.step, _BY_HAND)
        share = float(f"{2 * float(fault.band) / float(fault.expected):.1g}")
        body = f"{moved('observed', fault.step)}\n\n{right}"
        return printer.use("show_move", body=body, step=fault.step, share=share)
    if fault.law == "twin" and fault.step is None and "another rate" in fault.diagnosis:
        usual, other = (_set_by_hand(trial, take, last) for take in (_BY_HAND, _WITH_OTHER_RATES))
        step = next(step for step, rate in enumerate(usual[LR]) if rate != other[LR][step])
        body = f"{moved('usual', step, _BY_HAND)}\n\n{moved('observed', step, _WITH_OTHER_RATES)}"
        return printer.use("show_no_change", body=body, step=step)
    raise NoShortForm(fault.law)


def _set_by_hand(trial: Trial, take: int, step: int) -> dict[str, list[float]]:
    """Each channel's values up to that step. There are none under a scheduler."""
    actions = leading_to(trial.script, take, step)
    rows = [given["values"] for verb, given in actions if verb == "set_values"]
    return {channel: [row[channel] for row in rows] for channel in rows[0]} if rows else {}
