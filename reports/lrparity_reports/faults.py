"""Tells whether two failing results show the same fault. Messages play no part in it."""

import math

from lrparity_reports.runfile import Evidence, Number, Result

_ROUNDING = 1e-6
"""A few roundings of float32. A band allows for those of the right rate, not of a larger one."""
_PLAIN = 1e-3
"""Only the first bad step records its band, so a later rate must move by this share of the peak."""


def difference(before: Result, after: Result) -> str | None:
    """What tells the two faults apart, if anything does."""
    old, new = before.evidence, after.evidence
    if old is None or new is None:
        return None if old is new else "another symptom"
    if old.symptom != new.symptom:
        return "another symptom"
    if (old.trace, old.group, old.at, old.step) != (new.trace, new.group, new.at, new.step):
        return "another first bad step"
    # Each of the two may be a band away from what the faulty formula gives exactly.
    slack = 2 * _largest(old.band, new.band)
    peak = _largest(old.observed, *old.observed_rates)
    size = peak if old.band is None else _largest(old.observed)
    if _moved(old.observed, new.observed, max(slack, _ROUNDING * size)):
        return "another value"
    old_rates, new_rates = _later(old), _later(new)
    for step in sorted({*old_rates, *new_rates}):
        if _moved(old_rates.get(step), new_rates.get(step), max(slack, _PLAIN * peak)):
            return f"another value at step {step}"
    return None


def _later(fault: Evidence) -> dict[int, Number]:
    rates = zip(fault.steps, fault.observed_rates, strict=False)
    return {step: rate for step, rate in rates if step > (fault.step or 0)}


def _largest(*values: Number | None) -> float:
    sizes = (abs(float(value)) for value in values if value is not None)
    return max(filter(math.isfinite, sizes), default=0.0)


def _moved(old: Number | None, new: Number | None, slack: float) -> bool:
    if isinstance(old, float | int) and isinstance(new, float | int):
        return abs(new - old) > slack
    return old != new
