"""The faults of single experimental schedulers."""

import math
from dataclasses import replace
from typing import cast

from lrparity_adapters.kit.finding import Finding, Situation, Witness
from lrparity_adapters.kit.occasion import Way
from lrparity_adapters.kit.prediction import ByStep, Computed, Fails, Outcome, Prediction, Switch
from lrparity_adapters.libraries.mindspore.recurrence import (
    Held,
)
from lrparity_reference import (
    FLOAT32,
    Constant,
    Cyclic,
    Plateau,
    Product,
    Repeat,
    Schedule,
    Sum,
    linear,
)

_NAN = Fails("nan")
_FLAT_MINIMUM = 2**-12
"""Within this angle of its minimum, a float32 cosine is -1."""


def _takes_closed_form(s: Situation) -> bool:
    """Whether it begins with `step(epoch)`: after a jump, or at its milestone in a sequence."""
    if s.is_root:
        return s.way is Way.JUMP
    begins = s.at if s.way is Way.REBUILD else 0
    later = zip(s.root.children[1:], s.root.arguments["milestones"], strict=False)
    return s.valid and any(call is s.call and milestone > begins for call, milestone in later)


def _jumped_to(s: Situation) -> int:
    return s.at if s.way is Way.JUMP else 0


def _divides_by_zero_at(s: Situation) -> int | None:
    """The first step whose divisor, 1 + cos of the step before, is 0 in float32."""
    length, since, rounded = s.args.T_max, _jumped_to(s), FLOAT32.round
    reach = int(length * _FLAT_MINIMUM / math.pi * 1.01)
    if not reach:
        return None
    minimum = since // (2 * length) * 2 * length + length
    for each in (minimum, minimum + 2 * length):
        for step in range(max(since, each - reach), each + reach + 1):
            angle = rounded(rounded(rounded(math.pi) * step) / length)
            if step != each and rounded(math.cos(angle)) == -1:
                return step + 1
    return None


def _empty_phase(s: Situation) -> Schedule:
    if s.call.name == "ConstantLR":
        return Constant(s.lr * s.args.factor)
    if s.call.name == "LinearLR":
        return _NAN if _takes_closed_form(s) else Constant(s.lr * s.args.start_factor)
    return _NAN if _takes_closed_form(s) and s.args.power else Constant(s.lr)


def _has_empty_phase(s: Situation) -> bool:
    is_spared = s.call.name == "ConstantLR" and _takes_closed_form(s)
    return s.valid and s.args.total_iters == 0 and not is_spared


def _has_no_length(s: Situation) -> bool:
    lengths = (s.call.arguments.get(name) for name in ("T_max", "step_size_up", "step_size"))
    return s.valid and 0 in lengths


def _without_length(s: Situation) -> Prediction:
    if s.call.name == "CosineAnnealingLR":
        return _NAN if _takes_closed_form(s) else Switch(Constant(s.lr), 1, _NAN)
    if s.call.name == "StepLR":
        decays = (math.inf if _jumped_to(s) else math.nan) if _takes_closed_form(s) else 0
        return Computed(lambda step: s.lr * s.args.gamma**decays)
    if not (down := s.args.step_size_down):
        return Outcome("ZeroDivisionError")
    # Each cycle falls as if it had risen in no time, but its first step is 0 / 0.
    cycles = s.instead(step_size_up=1, step_size_down=down)
    assert isinstance(cycles, Cyclic)
    fall = linear(cycles.high - cycles.low, 0.0, down)

    def pick(step: int) -> Schedule:
        if not step % down:
            return _NAN
        scale = Held(cycles.envelope, step if cycles.per_step else step // down)
        height = Product((Repeat(fall, down), scale))
        return Sum((Constant(cycles.low), height))

    return ByStep(pick)


def _never_improves(s: Situation) -> bool:
    return isinstance(s.schedule, Plateau) and s.args.mode == "min" and s.schedule.relative >= 1


def _sees_negative_metric(s: Situation) -> bool:
    is_relative = isinstance(s.schedule, Plateau) and s.schedule.relative > 0
    return is_relative and not _never_improves(s) and any(metric < 0 for metric in s.metrics)


def _multiplies_the_best(s: Situation) -> Schedule:
    return replace(cast(Plateau, s.schedule), by_size=False)


FINDINGS = (
    Finding(
        "step-default-gamma",
        "StepLR documents a default gamma of 0.5, and uses 0.1",
        "The English description of gamma gives 0.5 as its default, while the signature has 0.1. A "
        "reader who relies on it gets a fifth of the rate after the first decay.",
        apis=("StepLR",),
        applies=lambda s: s.valid and "gamma" not in s.call.arguments and s.args.step_size,
        predicts=lambda s: s.instead(gamma=0.1),
        witnesses=(Witness("StepLR(step_size=3)", 3, 0.1),),
    ),
    Finding(
        "constant-zero-factor",
        "ConstantLR accepts factor=0, and then gives NaN",
        "The constructor allows a factor from 0 to 1. At total_iters the rate is restored by "
        "dividing by the factor, so a frozen start ends in 0 / 0.",
        apis=("ConstantLR",),
        applies=lambda s: s.valid and s.args.factor == 0 and _jumped_to(s) < s.args.total_iters,
        predicts=lambda s: Switch(s.schedule, s.args.total_iters, _NAN),
        witnesses=(Witness("ConstantLR(factor=0, total_iters=3)", 3, "nan"),),
    ),
    Finding(
        "empty-phase-never-ends",
        "With total_iters=0 the first rate stays for the whole training",
        "The final rate is documented to apply from total_iters on. With a phase of no steps the "
        "starting factor is applied and never taken back, and step(epoch) divides 0 by 0.",
        apis=("ConstantLR", "LinearLR", "PolynomialLR"),
        applies=_has_empty_phase,
        predicts=_empty_phase,
        witnesses=(
            Witness("ConstantLR(0.25, total_iters=0)", 0, 0.25),
            Witness("PolynomialLR(total_iters=0)", 1, 1.0),
        ),
    ),
    Finding(
        "zero-power-never-ends",
        "With power=0, PolynomialLR never reaches 0",
        "The rate is documented to be 0 from total_iters on, and a power of 0 is allowed. The last "
        "factor is then 0 ** 0, which is 1, so the first rate stays for the whole training.",
        apis=("PolynomialLR",),
        applies=lambda s: s.valid and s.args.power == 0 and s.args.total_iters,
        predicts=lambda s: Constant(s.lr),
        witnesses=(Witness("PolynomialLR(total_iters=3, power=0.0)", 3, 1.0),),
    ),
    Finding(
        "zero-length-unchecked",
        "A length of 0 is not refused, and gives NaN",
        "These lengths are never checked, and are used as divisors. Tensors divide by 0 without an "
        "error, so NaN reaches the weights.",
        apis=("CosineAnnealingLR", "CyclicLR", "StepLR"),
        applies=_has_no_length,
        predicts=_without_length,
        witnesses=(
            Witness("CosineAnnealingLR(T_max=0)", 1, "nan"),
            Witness("CyclicLR(0.1, 1.0, step_size_up=0, step_size_down=3)", 0, "nan"),
        ),
    ),
    Finding(
        "cosine-long-run-nan",
        "A long CosineAnnealingLR turns NaN just before its end",
        "Each rate is the last one times a ratio of 1 + cos terms, in float32. From a T_max of "
        "about 13,000, the divisor rounds to 0 before the minimum, and the rate stays NaN for "
        "good.",
        apis=("CosineAnnealingLR",),
        applies=lambda s: s.valid and _divides_by_zero_at(s),
        predicts=lambda s: Switch(s.schedule, _divides_by_zero_at(s) or 0, _NAN),
        witnesses=(Witness("CosineAnnealingLR(T_max=20000)", 20000, "nan", "jump", steps=20004),),
    ),
    Finding(
        "multi-step-closed-form",
        "MultiStepLR raises in step(epoch), and as a later phase of SequentialLR",
        "Its closed form is a copy of StepLR's, and reads a step_size that the class lacks. A "
        "warm-up followed by MultiStepLR is accepted, and fails at the milestone.",
        apis=("MultiStepLR",),
        applies=_takes_closed_form,
        predicts=lambda s: Fails("AttributeError", "step_size"),
        witnesses=(
            Witness("MultiStepLR([2, 4])", 0, "AttributeError", "jump"),
            Witness("SequentialLR([LinearLR(), MultiStepLR([2])], [5])", 5, "AttributeError"),
        ),
    ),
    Finding(
        "restarts-jump",
        "CosineAnnealingWarmRestarts.step(epoch) raises once the cycles grow",
        "To find the cycle it passes a base to ops.Log, which takes none. With T_mult above 1, the "
        "documented loop with step(epoch) fails as soon as it reaches the first restart.",
        apis=("CosineAnnealingWarmRestarts",),
        applies=lambda s: s.way is Way.JUMP and s.args.T_mult > 1 and s.at >= s.args.T_0,
        predicts=lambda s: Fails("TypeError", "Log"),
        witnesses=(Witness("CosineAnnealingWarmRestarts(2, 2)", 2, "TypeError", "jump"),),
    ),
    Finding(
        "plateau-negative-metric",
        "ReduceLROnPlateau takes a flat negative metric for progress",
        "The relative threshold multiplies the best metric, as its description says. Below zero "
        "that lowers the hurdle, so an equal or very slightly worse metric counts as better.",
        apis=("ReduceLROnPlateau",),
        applies=_sees_negative_metric,
        predicts=_multiplies_the_best,
        witnesses=(
            Witness("ReduceLROnPlateau(factor=0.5, patience=0)", 2, 1.0, metrics=(-2.0,) * 4),
        ),
        kind="pitfall",
    ),
    Finding(
        "plateau-unit-threshold",
        "With a relative threshold of 1 or more, the first metric counts as bad",
        "The best metric starts at infinity, which the threshold turns into NaN or minus infinity. "
        "No metric beats that, so the first one already counts against the patience.",
        apis=("ReduceLROnPlateau",),
        applies=_never_improves,
        predicts=_multiplies_the_best,
        witnesses=(Witness("ReduceLROnPlateau(factor=0.5, patience=0, threshold=1.0)", 1, 0.5),),
    ),
    Finding(
        "restarts-do-not-compile",
        "CosineAnnealingWarmRestarts.step cannot be compiled",
        "The class is a jit_class like the other schedulers, whose step runs inside a graph. This "
        "one's mixes float32 with float64 and misuses ops.Log, so the compiler raises TypeError.",
        apis=("CosineAnnealingWarmRestarts",),
        witnesses=(
            Witness(
                "step-compiles",
                None,
                "TypeError",
                "contract",
                "ms.jit-step",
                saying="Data type conversion",
            ),
        ),
    ),
    Finding(
        "step-counter-stalls",
        "The schedulers stop counting at step 2**24",
        "last_epoch is a float32, to which adding 1 does nothing from 16,777,216 on. The schedule "
        "freezes there, or repeats that step's decay at every later step.",
        apis=("StepLR",),
        witnesses=(
            Witness(
                "counts-past-float32", None, "AssertionError", "contract", saying="is 0.03125, not"
            ),
        ),
    ),
    Finding(
        "epoch-is-not-an-integer",
        "MultiplicativeLR calls its function with a float tensor",
        "lr_lambda is documented to receive an integer epoch. It receives a float32 Parameter, so "
        "a function that looks its factor up in a list raises.",
        apis=("MultiplicativeLR",),
        witnesses=(
            Witness(
                "epoch-is-an-integer", None, "ValueError", "contract", saying="Only integer tensors"
            ),
        ),
    ),
    Finding(
        "multi-step-accepts-integer-gamma",
        "MultiStepLR accepts an integer gamma, against its documentation",
        "A TypeError is documented for a gamma that is not a float, and StepLR and ExponentialLR "
        "raise one. This scheduler lets integers through.",
        apis=("MultiStepLR",),
        witnesses=(
            Witness("integer-for-gamma", None, "accepted", "contract", saying="raises nothing"),
        ),
    ),
    Finding(
        "type-error-for-value-error",
        "Some wrong types raise TypeError where ValueError is documented",
        "ValueError is documented for a last_epoch, T_0, T_mult or eta_min of the wrong type. Code "
        "that catches it misses the TypeError that is raised instead.",
        apis=("CosineAnnealingWarmRestarts", "LRScheduler"),
        applies=lambda s: any(
            not isinstance(s.call.arguments.get(name, 0), int | float)
            for name in ("T_0", "T_mult", "eta_min")
        ),
        predicts=Outcome("TypeError"),
        witnesses=(
            Witness("CosineAnnealingWarmRestarts(2, eta_min='0')", None, "TypeError", "reject"),
            Witness("fractional-last-epoch", None, "TypeError", "contract", saying="last_epoch"),
        ),
    ),
)
