"""Whether two calls give the same rates and, if not, why."""

import math
from dataclasses import dataclass, field, replace

from lrparity._curves.channels import Mismatch, WholeGoal, mismatches
from lrparity._curves.conventions import dialects_at
from lrparity._curves.curve import Curve
from lrparity._curves.difference import Difference, measure
from lrparity._curves.goal import Goal, Promise
from lrparity._laws.agreement import ALMOST_EXACT
from lrparity._porting import causes
from lrparity._porting.correction import correct
from lrparity_adapters.kit.call import InputError
from lrparity_adapters.worker.trace import LR
from lrparity_reference import Arithmetic, Precision, phases


@dataclass(frozen=True)
class Comparison:
    goal: Goal
    second: Curve
    difference: Difference | None
    causes: list[str] = field(default_factory=list)
    """Each is a clause about the second call."""
    corrected: Curve | None = None
    partly: bool = False
    """Whether the correction holds only for the steps that the user gave."""
    mismatches: list[Mismatch] = field(default_factory=list)
    """How they differ in what they schedule beside the rate."""

    @property
    def first_differences(self) -> dict[str, int]:
        """For each channel that differs, the first step at which it does."""
        steps = {
            each.channel: each.difference.first.step if each.difference else self.goal.steps.start
            for each in self.mismatches
        }
        if self.difference:
            steps[self.goal.subject.channel] = self.difference.first.step
        return steps


def compare(first: Curve, second: Curve, alone: bool = False) -> Comparison:
    """With `alone`, whatever else the calls schedule is left out."""
    found = _one_channel(first, second)
    if alone or not (first.channels or second.channels):
        return found
    corrected, start = found.corrected, found.corrected or found.second
    if (corrected or not found.difference) and mismatches(first, start):
        corrected = correct(WholeGoal(first), start) or corrected
    return replace(found, corrected=corrected, mismatches=mismatches(first, second))


def _one_channel(first: Curve, second: Curve) -> Comparison:
    if bool(first.metrics) != bool(second.metrics):
        raise InputError("only one of the calls follows a metric, so they cannot be compared")
    goal, second = Goal(first, _coarser(first, second)).hardest(second)
    difference = measure(goal, second)
    if difference is None:
        return Comparison(goal, second, None)
    corrected = lasting = _lasting_correction(first, second, difference)
    keeps_its_api = lasting and lasting.case.call.api == second.case.call.api
    if first.case.steps and not (keeps_its_api or first.metrics):  # A table for a staircase, say.
        mended = correct(Goal(first), second, difference)
        corrected = (
            mended if mended and mended.case.call.api == second.case.call.api else lasting or mended
        )
    found = explain(goal, second, difference, corrected) if first.channel == LR else []
    return Comparison(goal, second, difference, found, corrected, corrected is not lasting)


def _lasting_correction(first: Curve, second: Curve, difference: Difference) -> Curve | None:
    """One that holds beyond the steps and the metrics at hand, by which much else would pass."""
    arithmetic = _coarser(first, second)
    first, second = (
        each.with_case(replace(each.case, steps=None, metrics=None)) for each in (first, second)
    )
    if first.undefined or not first.steps:
        return None
    exactly = correct(Goal(first), second, difference)
    return exactly or correct(Goal(first, arithmetic), second, difference)


def explain(
    goal: Goal, given: Curve, difference: Difference, corrected: Curve | None = None
) -> list[str]:
    """Why the rates differ. A corrected call is built like the given one, so it compares best."""
    step, promise = difference.first.step, Promise.of(given)
    if reason := causes.margin(goal.subject.schedule, given.schedule):
        return [reason]
    if step >= phases(given.schedule)[-1].start and (anew := causes.restart(goal, promise)):
        return [anew]
    if math.isnan(difference.first.given):
        return [f"it has no rate at step {step}"]
    if late := causes.shift(goal, promise, difference):
        return [late]
    factor = causes.scale(goal, promise, difference)
    if factor and step <= goal.steps.start + 1:
        return [factor]
    return (
        list(causes.structural((corrected or goal.subject).schedule, given.schedule))
        or dialects_at(goal.subject, given, range(max(1, step - 1), step + 2))
        or ([factor] if factor else causes.clock(goal, promise))
    )


def _coarser(*subjects: Curve) -> Arithmetic:
    """The judge's bands, in the coarser precision that the calls declare for their first modes."""
    precisions: list[Precision] = [ALMOST_EXACT.working]
    for subject in subjects:
        call = subject.case.call
        precisions.append(
            subject.adapter.arithmetic(call, subject.adapter.modes_of(call)[0]).working
        )
    # Two formulas are compared, so neither adds up errors, and neither rounds its arguments.
    return Arithmetic(max(precisions), max(precisions), rounds_gamma=False)
