"""Holds observed rates against a schedule."""

import math
import operator
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Literal, SupportsFloat

import numpy as np

import lrparity_reference as reference
from lrparity._api.schedules import Schedule, _steps, _unwrap
from lrparity._laws.bands import Oracle
from lrparity._laws.departures import in_depth
from lrparity._laws.laws import Standard, first_breach
from lrparity._laws.points import Points
from lrparity._laws.rounding import Rounded, Rounding, rounding_of
from lrparity_adapters.worker.trace import LR, UPDATE, Trace
from lrparity_reference import FLOAT32, FLOAT64, Arithmetic, Precision

_PRECISIONS = {precision.name: precision for precision in (FLOAT64, FLOAT32)}
_ALL_DIGITS = 17


def assert_follows(
    observed: Callable[[int], SupportsFloat] | Iterable[SupportsFloat],
    schedule: Schedule,
    *,
    steps: int | Iterable[int] | None = None,
    precision: Literal["float64", "float32"] = "float64",
    recursive: bool = False,
    digits: int | None = None,
) -> None:
    """Raise `AssertionError`, with a diagnosis, unless the observed rates follow the schedule.

    `observed` holds the rates of `steps`, by default from step 0 on. Or it is a function of the
    step, which is called at `steps`; by default to just past the schedule's end, at every step of
    a short schedule, and around and between the boundaries of a long one.

    `precision` is the format in which the rates were computed. Set `recursive` if each float32
    rate was computed from the one before, so that errors add up; float64 always allows for that.
    `digits` is the number of significant digits to which the rates were rounded, as in a log.

    Raises `ValueError` if there is nothing to check.
    """
    __tracebackhide__ = True
    if precision not in _PRECISIONS:
        raise ValueError(f"precision must be {' or '.join(_PRECISIONS)}, not {precision!r}")
    if digits is not None and not 1 <= operator.index(digits) <= _ALL_DIGITS:
        raise ValueError(f"digits must be from 1 to {_ALL_DIGITS}, not {digits}")
    oracle, working = _unwrap(schedule), _PRECISIONS[precision]
    at, rates = _observe(observed, oracle, None if steps is None else _steps(steps))
    if all(math.isnan(oracle.rate(step)) for step in at):
        raise ValueError("the schedule promises no rate at these steps, so nothing was checked")
    readings = _readings(oracle, working, recursive, digits)
    trace = Trace(clock={UPDATE: list(at)}, channels={LR: rates})
    if fault := first_breach(trace, *readings):
        shown = rounding_of(np.array(rates))
        seen = digits or (shown.digits if shown and shown.digits > 2 else None)
        hint = ""
        if working == FLOAT64 and not first_breach(
            trace, *_readings(oracle, FLOAT32, False, digits)
        ):
            hint = '; the rates do follow it with precision="float32"'
        elif seen != digits and not first_breach(
            trace, *_readings(oracle, working, recursive, seen)
        ):
            hint = f"; the rates do follow it with digits={seen}"
        else:
            slack = Rounding(seen).slack(np.array(rates)) if seen else 0.0
            fault = in_depth(fault, oracle, Points.of(at, rates, slack))
        expected = "any rate" if fault.expected is None else f"{fault.expected} ± {fault.band:.2g}"
        raise AssertionError(
            f"{fault.diagnosis}: at step {fault.step} observed {fault.observed}, "
            f"expected {expected}{hint}"
        )
    if readings[0].oracle.sees_a_shift(at) is False:
        coarse = f"{digits} digits of {precision}" if digits else precision
        warnings.warn(f"{coarse} cannot tell these rates from a shift of a step", stacklevel=2)


def _observe(
    observed: Callable[[int], SupportsFloat] | Iterable[SupportsFloat],
    oracle: reference.Schedule,
    steps: Sequence[int] | None,
) -> tuple[Sequence[int], list[float]]:
    if isinstance(observed, Mapping | str | bytes):
        raise TypeError(f"observed must be rates or a function, not a {type(observed).__name__}")
    if callable(observed):
        if steps is None:
            probed = reference.probes(oracle, range(reference.horizon(oracle)))
            steps = [step for step in probed if not math.isnan(oracle.rate(step))]
        observed = map(observed, steps)
    rates = [float(rate) for rate in observed]
    if not rates:
        raise ValueError("no rate was observed, so nothing was checked")
    if steps is not None and len(steps) != len(rates):
        raise ValueError(f"{len(rates)} rates were observed for {len(steps)} steps")
    return steps or range(len(rates)), rates


def _readings(
    oracle: reference.Schedule, working: Precision, recursive: bool, digits: int | None
) -> list[Standard]:
    """As for the judge, a float32 exponential may or may not round its factor first."""
    adds_up = recursive or working == FLOAT64
    roundings = (False,) if working == FLOAT64 else (False, True)
    arithmetics = (Arithmetic(working, working, adds_up, each) for each in roundings)
    if digits:
        return [Standard(Rounded(oracle, each, Rounding(digits))) for each in arithmetics]
    return [Standard(Oracle(oracle, arithmetic, 0.0)) for arithmetic in arithmetics]
