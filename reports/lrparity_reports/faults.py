"""Tells whether two failing results show the same faults. Messages play no part in it."""

import math

from lrparity_reports.runfile import Evidence, Number, Result
from lrparity_reports.text import rate

_ROUNDING = 1e-6
"""A few roundings of float32. A band allows for those of the right rate, not of a larger one."""
_PLAIN = 1e-3
"""Where no band is recorded, a rate must move by this share of the largest rate nearby."""


def of(result: Result) -> list[Evidence]:
    """One fault for each trace that went wrong."""
    return [result.evidence, *result.other_faults] if result.evidence else []


def novelty(before: Result, after: Result) -> str | None:
    """Describes the first fault of `after` that `before` does not have, if there is one."""
    earlier: dict[tuple[str, int, int | None], list[Evidence]] = {}
    for fault in of(before):
        earlier.setdefault(_trace(fault), []).append(fault)
    for fault in of(after):
        differences = [_difference(old, fault) for old in earlier.get(_trace(fault), ())]
        if all(differences):
            return f"{differences[0] if differences else 'a new fault'}{_where(fault)}"
    return None


def _trace(fault: Evidence) -> tuple[str, int, int | None]:
    return fault.trace, fault.group, fault.at


def _where(fault: Evidence) -> str:
    at = "" if fault.at is None else f" at step {fault.at}"
    group = f", group {fault.group}" if fault.group else ""
    return f" ({fault.trace}{at}{group})" if fault.trace else ""


def _difference(old: Evidence, new: Evidence) -> str | None:
    if old.symptom != new.symptom:
        return f"the symptom was {old.symptom} and is {new.symptom}"
    if old.step != new.step:
        return f"the first bad step was {_step(old)} and is {_step(new)}"
    # Each of the two may be a band away from what the faulty formula gives exactly.
    bands = 2 * _largest(old.band, new.band)
    plain = max(bands, _PLAIN * _largest(old.observed, *old.observed_rates))
    fine = plain if old.band is None else max(bands, _ROUNDING * _largest(old.observed))
    rates = [(old.step, old.observed, new.observed, fine)]
    if old.steps and new.steps:
        was, now = _later(old), _later(new)
        rates += [(step, was.get(step), now.get(step), plain) for step in sorted({*was, *now})]
    for step, first, second, slack in rates:
        if _moved(first, second, slack):
            return f"the rate at step {step} was {_shown(first)} and is {_shown(second)}"
    return None


def _later(fault: Evidence) -> dict[int, Number]:
    rates = zip(fault.steps, fault.observed_rates, strict=False)
    return {step: value for step, value in rates if step > (fault.step or 0)}


def _largest(*values: Number | None) -> float:
    sizes = (abs(float(value)) for value in values if value is not None)
    return max(filter(math.isfinite, sizes), default=0.0)


def _moved(old: Number | None, new: Number | None, slack: float) -> bool:
    if isinstance(old, float | int) and isinstance(new, float | int):
        return abs(new - old) > slack
    return old != new


def _step(fault: Evidence) -> str:
    return "construction" if fault.step is None else str(fault.step)


def _shown(value: Number | None) -> str:
    return "not reached" if value is None else rate(value)
