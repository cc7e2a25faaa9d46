"""Keras's known faults."""

import math
from dataclasses import replace
from typing import Any

from lrparity_adapters.backends.jax import xla
from lrparity_adapters.kit.finding import Finding, Situation, Witness
from lrparity_adapters.kit.occasion import Way
from lrparity_adapters.kit.prediction import ByStep, Computed, Fails, Outcome, Prediction, Switch
from lrparity_adapters.libraries.keras import models, trainer
from lrparity_reference import (
    FLOAT32,
    Constant,
    Cosine,
    Polynomial,
    Recurrence,
    Schedule,
    Shift,
    WarmRestarts,
    exact,
)

_PLATEAU = ("ReduceLROnPlateau",)
_DECAYS = (
    "CosineDecay",
    "CosineDecayRestarts",
    "ExponentialDecay",
    "InverseTimeDecay",
    "PolynomialDecay",
)
_SCHEDULES = (*_DECAYS, "PiecewiseConstantDecay")


def _contract(name: str, saying: str, error: str = "AssertionError") -> Witness:
    return Witness(name, None, error, "contract", saying=saying)


def _in_integers(s: Situation) -> Schedule:
    a = s.args
    match s.call.name:
        case "CosineDecay":
            return models.cosine_in_integers(a)
        case "CosineDecayRestarts":
            return models.restarts_in_integers(a)
        case "PolynomialDecay" if a.power < 1:
            return Constant(a.initial_learning_rate)
        case "PolynomialDecay":
            return s.instead(end_learning_rate=int(a.end_learning_rate), power=int(a.power))
    if a.decay_steps < 1:
        return Switch(Fails("nan"), 1, Constant(0.0) if int(a.decay_rate) else Fails("nan"))
    return s.instead(decay_steps=int(a.decay_steps), decay_rate=int(a.decay_rate))


def _polynomial_ends(s: Situation) -> Prediction:
    a = s.args
    return xla.polynomial_ends(
        s.schedule, a.initial_learning_rate, a.end_learning_rate, a.power, a.decay_steps
    )


def _miscounts_periods(s: Situation) -> bool:
    if s.call.name == "CosineDecayRestarts":
        return s.args.t_mul == 1 and xla.falls_short(s.args.first_decay_steps)
    if s.call.name == "PolynomialDecay":
        return s.args.cycle and xla.overshoots(s.args.decay_steps)
    return bool(s.args.staircase) and xla.falls_short(s.args.decay_steps)


def _misplaced_periods(s: Situation) -> Prediction:
    a = s.args

    def restart(step: int) -> Schedule:
        due = step // a.first_decay_steps
        return _bottom(s, due) if xla.periods(step, a.first_decay_steps) < due else s.schedule

    def cycle(step: int) -> Schedule:
        length = a.decay_steps * xla.periods(step, a.decay_steps, math.ceil)
        if length < step + a.decay_steps or step % a.decay_steps:
            return s.schedule
        return Polynomial(a.initial_learning_rate, a.end_learning_rate, length, a.power)

    if "staircase" in vars(a):
        return xla.late_stairs(s.schedule, a.decay_steps)
    return s.schedule, ByStep(cycle if "cycle" in vars(a) else restart)


def _bottom(s: Situation, cycles: int = 0) -> Schedule:
    """The very end of a cosine's cycle, whose place is rounded as the count of cycles is."""
    peak = s.args.initial_learning_rate
    slack = peak * (math.pi * cycles * FLOAT32.roundoff) ** 2
    return Computed(lambda step: s.args.alpha * peak, peak, slack)


def _may_miss(s: Situation, step: int) -> bool:
    return models.may_miss_restart(step, s.args.first_decay_steps, s.args.t_mul)


def _scales_the_height(s: Situation) -> Schedule:
    a, peak = s.args, s.args.initial_learning_rate
    return WarmRestarts(peak, a.alpha * peak, a.first_decay_steps, a.t_mul, a.m_mul)


def _ends_in_nan(s: Situation) -> Prediction:
    """Where the periods add up to a whole step, rounding decides whether that one is NaN."""
    a, peak = s.args, s.args.initial_learning_rate
    before = s.schedule if a.t_mul else Cosine(peak, a.alpha * peak, a.first_decay_steps)
    total = exact(a.first_decay_steps) / (1 - exact(a.t_mul))
    firsts = math.ceil(total), math.floor(total) + 1
    return tuple(Switch(before, first, Fails("nan")) for first in firsts)


def _reducer(s: Situation, **fault: Any) -> Schedule:
    fresh = models.Reducer(s.args, s.lr, s.metrics)
    return replace(s.schedule if isinstance(s.schedule, models.Reducer) else fresh, **fault)


def _new_runs(s: Situation) -> frozenset[int]:
    """How many metrics had passed, other than none, when a call of `fit` began."""
    return frozenset(event.step // (s.regimen.validates or 1) for event in s.past) - {0}


def _inherits_rate(s: Situation) -> Schedule:
    if s.metrics:
        return _reducer(s, inherited=s.past[-1].left)
    rate = FLOAT32.round(s.lr)
    for epoch in range(s.past[-1].left):
        rate = FLOAT32.round(s.args.schedule(epoch, rate))
    return Recurrence(rate, s.args.schedule)


def _loses_the_count(s: Situation) -> bool:
    """Plain SGD has no variables that wait for `build`, so it alone can be loaded unbuilt."""
    unbuilt = s.way is Way.REBUILD and s.setup.optimizer != "sgd"
    return bool(s.at) and (unbuilt or s.way is Way.LOAD_BEFORE_BUILD)


FINDINGS = (
    Finding(
        "restart-peak-too-high",
        "With alpha, the peaks of CosineDecayRestarts do not shrink by m_mul",
        "The documentation starts each restart at m_mul times the initial rate of the one before. "
        "The code scales only the height above the minimum, so with alpha=0.2 and m_mul=0.5 the "
        "second peak is 0.6 of the first.",
        ("CosineDecayRestarts",),
        (Witness("keras.CosineDecayRestarts(1.0, 4, 1.0, m_mul=0.5, alpha=0.2)", 4, 0.6),),
        applies=lambda s: (
            s.valid and s.args.alpha * s.args.initial_learning_rate and s.args.m_mul != 1
        ),
        predicts=_scales_the_height,
        misdocumented=True,
    ),
    Finding(
        "integer-rate-truncates",
        "A whole number as the initial rate truncates every other argument",
        "A schedule works in the dtype of initial_learning_rate. The documented CosineDecay "
        "example with a warm-up passes 0, so warmup_target=0.1 becomes 0 and the model never "
        "trains. ExponentialDecay(1, ...) likewise loses its decay_rate.",
        _DECAYS,
        (
            Witness("keras.CosineDecay(0, 8, warmup_target=0.1, warmup_steps=4)", 1, 0.0),
            Witness("keras.ExponentialDecay(1, 2, 0.5)", 1, 0.0),
        ),
        applies=lambda s: s.valid and type(s.args.initial_learning_rate) is int,
        predicts=_in_integers,
    ),
    Finding(
        "polynomial-end-under-jit",
        "Compiled, a polynomial with a fractional power can end in NaN",
        "XLA turns 1 - step / decay_steps into a fused multiply-add with a rounded reciprocal, "
        "which for most lengths is not 0 at the end. A root of it is NaN or a little above 0, "
        "where end_learning_rate is promised. It needs a processor with FMA.",
        ("PolynomialDecay",),
        (Witness("keras.PolynomialDecay(0.1, 10, 0.01, power=0.5)", 10, "nan", mode="jit"),),
        applies=lambda s: (
            s.valid
            and s.setup.execution == "jit"
            and s.args.power % 1
            and not s.args.cycle
            and xla.leaves_a_residue(s.args.decay_steps)
        ),
        predicts=_polynomial_ends,
        platform_dependent=True,
    ),
    Finding(
        "period-misplaced-under-jit",
        "Compiled, stairs and cycles change a step off for some lengths",
        "Whole periods are counted by rounding a float quotient, and XLA multiplies by the rounded "
        "reciprocal. A stair of 41 steps drops late, a restart after 41 gives the minimum in "
        "place of the peak, and a cycle of 7 misses its end. Eager training differs.",
        ("CosineDecayRestarts", "ExponentialDecay", "InverseTimeDecay", "PolynomialDecay"),
        (
            Witness("keras.ExponentialDecay(1.0, 41, 0.5, True)", 41, 1.0, mode="jit", steps=44),
            Witness("keras.PolynomialDecay(1.0, 7, 0.5, cycle=True)", 21, 0.625, mode="jit"),
        ),
        applies=lambda s: s.valid and s.setup.execution == "jit" and _miscounts_periods(s),
        predicts=_misplaced_periods,
        platform_dependent=True,
    ),
    Finding(
        "restart-missed",
        "CosineDecayRestarts gives its minimum, not its peak, at some restarts",
        "The period is the floor of a quotient of float32 logarithms, which can fall just short "
        "of a whole number. With the default t_mul that happens at the 13th restart.",
        ("CosineDecayRestarts",),
        (Witness("keras.CosineDecayRestarts(1.0, 1)", 8191, 0.0, mode="jit", steps=8200),),
        applies=lambda s: (
            s.valid and s.args.t_mul not in (0, 1) and any(_may_miss(s, step) for step in s.steps)
        ),
        predicts=lambda s: (
            s.schedule,
            ByStep(lambda step: _bottom(s) if _may_miss(s, step) else s.schedule),
        ),
        platform_dependent=True,
    ),
    Finding(
        "shrinking-restarts-nan",
        "With t_mul below 1, CosineDecayRestarts ends in NaN",
        "Periods that shrink have a finite total. The call is accepted, and from that step on "
        "takes the logarithm of a number that is not positive, so the weights become NaN.",
        ("CosineDecayRestarts",),
        (Witness("keras.CosineDecayRestarts(1.0, 4, t_mul=0.5)", 8, "nan"),),
        applies=lambda s: s.valid and s.args.t_mul < 1,
        predicts=_ends_in_nan,
    ),
    Finding(
        "no-boundaries-fails-late",
        "PiecewiseConstantDecay with a single value fails at the first update",
        "One value and no boundary pass the documented check of lengths, and then raise "
        "IndexError in training.",
        ("PiecewiseConstantDecay",),
        (Witness("keras.PiecewiseConstantDecay([], [0.5])", 0, "IndexError"),),
        applies=lambda s: s.valid and not s.args.boundaries,
        predicts=lambda s: Fails("IndexError"),
    ),
    Finding(
        "scheduler-example-refused",
        "LearningRateScheduler refuses its own documented example",
        "The example returns lr * ops.exp(-0.1), a tensor. The callback accepts only Python and "
        "NumPy floats, and raises ValueError at the eleventh epoch.",
        ("LearningRateScheduler",),
        (_contract("documented-example", "should be a float", "ValueError"),),
    ),
    Finding(
        "plateau-nan-best",
        "After a first metric of NaN, ReduceLROnPlateau sees no improvement",
        "The first metric becomes the best unchecked, and nothing compares below NaN. The rate "
        "is then reduced again and again while the metric improves.",
        _PLATEAU,
        (
            Witness(
                "keras.ReduceLROnPlateau(factor=0.5, patience=2)",
                3,
                0.5,
                metrics=(math.nan, 4.0, 3.0, 2.0, 1.0),
            ),
        ),
        applies=lambda s: (
            s.valid
            and any(
                math.isnan(s.metrics[epoch])
                for epoch in {0, *_new_runs(s)}
                if epoch < len(s.metrics)
            )
        ),
        predicts=lambda s: _reducer(s, keeps_nan=True),
    ),
    Finding(
        "plateau-cooldown-short",
        "ReduceLROnPlateau waits one epoch less than its cooldown",
        "The counter is decremented before it is tested, so the last epoch of the cooldown "
        "already counts against the patience. cooldown=1 does the same as cooldown=0.",
        _PLATEAU,
        (
            Witness(
                "keras.ReduceLROnPlateau(factor=0.5, patience=1, cooldown=1)",
                3,
                0.25,
                metrics=(1.0,) * 5,
            ),
        ),
        applies=lambda s: s.valid and s.args.cooldown,
        predicts=lambda s: _reducer(s, cools_less=True),
    ),
    Finding(
        "warmup-formula-omits-start",
        "CosineDecay's documented warm-up formula leaves out the initial rate",
        "The formula rises from 0 to warmup_target - initial_learning_rate. The code rises from "
        "initial_learning_rate to warmup_target, as the text above the formula says.",
        ("CosineDecay",),
        (_contract("follows-the-warm-up-formula", saying="the formula gives"),),
    ),
    Finding(
        "compiled-fit-keeps-old-schedule",
        "A compiled model ignores a schedule that is assigned after its first fit",
        "The first schedule is part of the cached train function. optimizer.learning_rate reports "
        "the new one, while fit goes on applying the old one without a warning. Eager training "
        "applies the new one.",
        ("SGD",),
        (_contract("new-schedule-reaches-a-compiled-fit", saying="reports 0.25, applies 1.0"),),
    ),
    Finding(
        "compiled-fit-keeps-old-momentum",
        "A compiled fit ignores a momentum that a callback assigns",
        "The momentum, the betas and the weight decay are documented as floats, and only the rate "
        "is a variable. They are constants of the compiled train function, so a callback that "
        "cycles them works only with run_eagerly=True.",
        ("SGD",),
        (_contract("new-momentum-reaches-a-compiled-fit", saying="reports 0.25, applies 0.5"),),
        kind="pitfall",
    ),
    Finding(
        "callable-beta-refused",
        "A function as beta_1 fails at the first update",
        "Adam, AdamW, Nadam, Lamb, Lion and ScheduleFreeAdamW document beta_1 as a float or a "
        "callable, which would be the one way to schedule it. None of them ever calls it.",
        ("Adam",),
        (_contract("beta-from-a-function", "function", "TypeError"),),
    ),
    Finding(
        "adafactor-caps-every-rate",
        "Adafactor caps a scheduled rate at 1 / sqrt(step)",
        "The documentation adjusts the rate only if it is a constant and relative_step=True. The "
        "code applies the cap a second time, without either condition, so a rate of 0.01 falls "
        "from step 10,000 on while optimizer.learning_rate reports it unchanged.",
        ("Adafactor",),
        (_contract("schedule-is-not-capped", saying="reports 0.5, applies 0.125"),),
    ),
    Finding(
        "beta-rounds-to-one",
        "No rate reaches a bfloat16 weight under Adam, and Nadam makes it NaN",
        "beta_2 is cast to the dtype of the weight, where the default of 0.999 is 1 and its bias "
        "correction 0. Adam and AdamW multiply the rate by that, and Nadam and ScheduleFreeAdamW "
        "divide by it. The policy mixed_bfloat16 keeps float32 weights, and is spared.",
        ("Adam", "Nadam", "ScheduleFreeAdamW"),
        (_contract("moves-a-bfloat16-weight", saying="applies 0.0 for 0.5"),),
        applies=lambda s: s.setup.dtype == "bfloat16" and not s.setup.optimizer.endswith(".Adam"),
        predicts=Outcome("nan", saying="after update 0"),
    ),
    Finding(
        "schedule-free-undoes-decay",
        "ScheduleFreeAdamW averages its weight decay away",
        "The algorithm that it cites decays the sequence that takes the steps. Keras decays the "
        "model's weights, and then pulls them back towards that sequence, which never decays. "
        "The decay of the first update is undone completely.",
        ("ScheduleFreeAdamW",),
        (Witness("halving.float32", None, "ignored", "decay"),),
        applies=lambda s: True,
        predicts=Outcome("ignored", saying="weight decay"),
    ),
    Finding(
        "optimizer-loaded-before-building",
        "load_weights starts the schedule over unless the optimizer is built first",
        "The count of steps is a variable of the optimizer. Before compile there is no optimizer "
        "to load it into. After compile, one with slots, such as Adam, is skipped with a warning "
        "until it is built.",
        _SCHEDULES,
        (Witness("keras.ExponentialDecay(1.0, 1, 0.5)", 1, 1.0, "resume"),),
        applies=_loses_the_count,
        predicts=lambda s: Shift(s.schedule, -s.at),
        kind="pitfall",
    ),
    Finding(
        "second-schedule-inherits-state",
        "A second schedule on the same optimizer does not start at its beginning",
        "By design, a schedule is given the optimizer's step. A second one therefore begins where "
        "the first one stopped, usually past its own end.",
        _SCHEDULES,
        (Witness("keras.PolynomialDecay(1.0, 4, 0.25)", 0, 0.25, "reuse"),),
        applies=lambda s: s.way is Way.RESTART_UNRESET,
        predicts=lambda s: Shift(s.schedule, s.past[-1].left),
        kind="pitfall",
    ),
    Finding(
        "second-scheduler-inherits-rate",
        "A second fit starts from the rate that a callback left behind",
        "By design, both callbacks work on the optimizer's current rate, and nothing sets it back "
        "when fit ends.",
        ("LearningRateScheduler", *_PLATEAU),
        (
            Witness(
                "keras.LearningRateScheduler(lambda e, lr: lr / 2)", 0, 0.0625, "reuse", steps=4
            ),
        ),
        applies=lambda s: (
            s.way is Way.RESTART_UNRESET and (s.metrics or isinstance(s.schedule, Recurrence))
        ),
        predicts=_inherits_rate,
        kind="pitfall",
    ),
    Finding(
        "plateau-forgets-on-resume",
        "ReduceLROnPlateau forgets its best metric and its patience on a resume",
        "By design, each call of fit resets the callback, and no file holds its state. The rate "
        "itself is restored, but the next reduction comes at another epoch.",
        (*_PLATEAU, trainer.FIT.api),
        (
            Witness(
                "keras.ReduceLROnPlateau(factor=0.5, patience=1)",
                2,
                1.0,
                "resume",
                metrics=(1.0,) * 3,
            ),
        ),
        applies=lambda s: s.call.name in _PLATEAU and _new_runs(s),
        predicts=lambda s: _reducer(s, forgets_at=_new_runs(s)),
        kind="pitfall",
    ),
    *trainer.FINDINGS,
)
