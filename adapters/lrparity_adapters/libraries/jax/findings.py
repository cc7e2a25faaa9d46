"""optax's known faults."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from lrparity_adapters.backends.jax import xla
from lrparity_adapters.kit.finding import Finding, Situation, Witness
from lrparity_adapters.kit.occasion import Way
from lrparity_adapters.kit.prediction import Fails, Outcome, Prediction
from lrparity_adapters.libraries.jax.bindings import BINDINGS
from lrparity_adapters.libraries.jax.models import OneCycle, Reducer, bfloat16, phase_ends
from lrparity_adapters.worker.trace import MOMENTUM
from lrparity_reference import Constant, Schedule, Shift

_ONE_CYCLES = ("cosine_onecycle_schedule", "linear_onecycle_schedule")
_WARMUP_COSINES = ("warmup_cosine_decay_schedule", "sgdr_schedule")
_PLATEAU = ("reduce_on_plateau",)
_SCHEDULES = tuple(api.removeprefix("optax.") for api in BINDINGS.apis if "plateau" not in api)
_LENGTHS = ("transition_steps", "transition_begin", "warmup_steps")
_OVERFLOWING = (
    "linear_schedule",
    "polynomial_schedule",
    "exponential_decay",
    "warmup_constant_schedule",
    "warmup_cosine_decay_schedule",
    "warmup_exponential_decay_schedule",
)


def _contract(name: str, saying: str) -> Witness:
    return Witness(name, None, "AssertionError", "contract", saying=saying)


def _one_cycle(**fault: Any) -> Callable[[Situation], OneCycle]:
    return lambda s: replace(
        s.schedule if isinstance(s.schedule, OneCycle) else OneCycle(s.args), **fault
    )


def _reducer(s: Situation, **fault: Any) -> Schedule:
    model = s.schedule if isinstance(s.schedule, Reducer) else Reducer(s.args, s.lr, s.metrics)
    return replace(model, **fault)


def _phases_collide(s: Situation) -> bool:
    ends = phase_ends(s.args, truncated=True)
    return len(set(ends)) < len(ends)


def _polynomial_ends(s: Situation) -> Prediction:
    a = s.args
    return xla.polynomial_ends(
        s.schedule, a.init_value, a.end_value, a.power, a.transition_steps, a.transition_begin
    )


def _late_stairs(s: Situation) -> Prediction:
    begin = s.args.transition_begin + vars(s.args).get("warmup_steps", 0)
    return xla.late_stairs(s.schedule, s.args.transition_steps, begin)


def _cycles(s: Situation) -> list[dict[str, Any]]:
    """The arguments of each cycle, or else of the call itself."""
    return list(vars(s.args).get("cosine_kwargs", [vars(s.args)]))


def _in_each_cycle(change: Callable[[dict[str, Any]], dict[str, Any]]) -> Callable[..., Schedule]:
    def predict(s: Situation) -> Schedule:
        cycles = [cycle | change(cycle) for cycle in _cycles(s)]
        return s.instead(**{"cosine_kwargs": cycles} if "sgdr" in s.call.name else cycles[0])

    return predict


def _has_zero_power(cycle: dict[str, Any]) -> bool:
    return bool(cycle.get("power", cycle.get("exponent")) == 0)


def _staying_up(cycle: dict[str, Any]) -> dict[str, Any]:
    if not _has_zero_power(cycle):
        return {}
    top = cycle.get("peak_value", cycle["init_value"])
    return {"alpha": 1.0} if "alpha" in cycle else {"end_value": top}


def _is_injected(s: Situation) -> bool:
    """A momentum can be scheduled in no other way."""
    return s.setup.held == "injected" or s.setup.drives == MOMENTUM


def _at_first_use(error: str) -> Callable[[Situation], Prediction]:
    """`inject_hyperparams` calls a schedule already in `init`."""
    return lambda s: Outcome(error) if _is_injected(s) else Fails(error)


def _joins_nothing(s: Situation) -> bool:
    """A join calls all of its pieces at every step, so one that fails spoils the whole."""
    lists = (
        c.arguments.get(name) for c in s.call.walk() for name in ("schedules", "cosine_kwargs")
    )
    return any(each in ([], ()) for each in lists)


def _overflows(s: Situation) -> bool:
    calls = (call for call in s.call.walk() if call.name in _OVERFLOWING)
    lengths = (call.arguments.get(name) for call in calls for name in _LENGTHS)
    return any(type(length) is int and length >= 2**31 for length in lengths)


def _needs_more_than_bfloat16(s: Situation) -> bool:
    """The powers of a factor are exact only if it is a power of two."""
    return math.frexp(s.args.factor)[0] != 0.5 or bfloat16(s.args.min_scale) != s.args.min_scale


def _counts_ahead(s: Situation, *ways: Way) -> int:
    """By how much a counter that these ways leave alone is ahead of the step."""
    return sum(event.left - event.step for event in s.past if event.way in ways)


def _inherits_state(s: Situation) -> Schedule:
    ahead = _counts_ahead(s, Way.RESTART_UNRESET)
    return _reducer(s, inherited=ahead) if s.metrics else Shift(s.schedule, ahead)


FINDINGS = (
    Finding(
        "polynomial-end-under-jit",
        "Under jit, a polynomial with a fractional power can end in NaN",
        "XLA turns 1 - count / transition_steps into a fused multiply-add with a rounded "
        "reciprocal, which for most lengths is not 0 at the end. A root of it is NaN or a little "
        "above 0, where end_value is promised. It needs a processor with FMA.",
        ("polynomial_schedule",),
        (Witness("optax.polynomial_schedule(0.1, 0, 0.5, 10)", 10, "nan", mode="jit"),),
        applies=lambda s: (
            s.valid
            and s.setup.is_graph
            and s.args.power % 1
            and s.args.transition_steps > 0
            and xla.leaves_a_residue(s.args.transition_steps)
        ),
        predicts=_polynomial_ends,
        platform_dependent=True,
    ),
    Finding(
        "staircase-late-under-jit",
        "Under jit, a staircase drops a step late for some widths",
        "The documented integer division is the floor of a float quotient, and XLA multiplies by "
        "the rounded reciprocal. For widths such as 41, 47 and 55 the product falls just short, "
        "so jitted and eager training apply different rates.",
        ("exponential_decay", "warmup_exponential_decay_schedule"),
        (Witness("optax.exponential_decay(1.0, 41, 0.5, staircase=True)", 41, 1.0, mode="jit"),),
        applies=lambda s: (
            s.valid
            and s.setup.is_graph
            and s.args.staircase
            and xla.falls_short(s.args.transition_steps)
        ),
        predicts=_late_stairs,
        platform_dependent=True,
    ),
    Finding(
        "onecycle-boundaries-collide",
        "A one-cycle schedule loses a factor when two phases end together",
        "The ends of the phases are keys of one dict, so the later overwrites the earlier. With "
        "pct_start=1 the rate never rises to peak_value; with pct_final=1 it never comes "
        "back to the initial rate.",
        _ONE_CYCLES,
        (
            Witness("optax.cosine_onecycle_schedule(10, 1, pct_start=1)", 1, 0.039021),
            Witness("optax.linear_onecycle_schedule(10, 1.0, pct_final=1.0)", 4, 0.857157),
        ),
        applies=lambda s: s.valid and _phases_collide(s),
        predicts=_one_cycle(overwrites=True),
    ),
    Finding(
        "onecycle-phase-truncated",
        "A one-cycle phase ends a step early for some shares",
        "The end of a phase is int(pct_start * transition_steps) in floating point, so 0.29 of "
        "100 steps is 28. The documentation puts the peak at step 29.",
        _ONE_CYCLES,
        (Witness("optax.linear_onecycle_schedule(100, 1.0, pct_start=0.29)", 1, 0.074286),),
        applies=lambda s: s.valid and phase_ends(s.args, True) != phase_ends(s.args, False),
        predicts=_one_cycle(truncates=True),
    ),
    Finding(
        "onecycle-skips-initial-rate",
        "A one-cycle schedule with a rise of less than a step starts at its peak",
        "The rise is rounded down to no steps at all, so the first update gets peak_value. The "
        "documentation promises peak_value / div_factor.",
        _ONE_CYCLES,
        (Witness("optax.cosine_onecycle_schedule(10, 1.0, pct_start=0.05)", 0, 1.0),),
        applies=lambda s: s.valid and 0 in phase_ends(s.args, truncated=True),
        predicts=_one_cycle(skips_start=True),
    ),
    Finding(
        "linear-onecycle-ends-too-low",
        "The docstring of the linear one-cycle gives two different final rates",
        "The description of the third phase leads to peak_value / final_div_factor, which is 1e-4 "
        "of the peak by default. The code divides by div_factor as well, as the list of arguments "
        "says, and ends at 4e-6 of the peak.",
        ("linear_onecycle_schedule",),
        (Witness("optax.linear_onecycle_schedule(20, 1.0, pct_final=0.95)", 20, 4e-6),),
        applies=lambda s: s.valid and s.args.div_factor != 1 and s.args.peak_value,
        predicts=lambda s: _one_cycle(ends_lower=True)(s).curve,
        misdocumented=True,
    ),
    Finding(
        "warmup-cosine-formula-too-long",
        "The documented formula of the cosine after a warm-up has the wrong length",
        "The description of exponent gives decay_steps as the length of the cosine. The code uses "
        "decay_steps - warmup_steps, as the description of decay_steps says.",
        ("warmup_cosine_decay_schedule",),
        (_contract("follows-the-formula-for-exponent", saying="the formula gives"),),
    ),
    Finding(
        "zero-power-never-ends",
        "With a power of 0, a polynomial or cosine never takes its final value",
        "The count is clipped to the end, where 0 ** 0 is 1. Both documented formulas give the "
        "final value past the end, whatever the power.",
        ("polynomial_schedule", "cosine_decay_schedule", *_WARMUP_COSINES),
        (
            Witness("optax.polynomial_schedule(1.0, 0.25, 0, 4)", 4, 1.0),
            Witness("optax.cosine_decay_schedule(1.0, 4, alpha=0.25, exponent=0)", 5, 1.0),
        ),
        applies=lambda s: s.valid and any(map(_has_zero_power, _cycles(s))),
        predicts=_in_each_cycle(_staying_up),
    ),
    Finding(
        "empty-warmup-never-peaks",
        "Without warm-up steps, warmup_constant_schedule stays at init_value",
        "The documentation asks for a positive warmup_steps. 0 is accepted all the same, and "
        "holds the initial rate, usually 0, for good. The other two warm-up schedules start at "
        "peak_value.",
        ("warmup_constant_schedule",),
        (Witness("optax.warmup_constant_schedule(0.0, 0.5, 0)", 0, 0.0),),
        applies=lambda s: s.valid and s.args.warmup_steps == 0,
        predicts=lambda s: Constant(s.args.init_value),
        kind="pitfall",
    ),
    Finding(
        "zero-peak-drops-end-value",
        "warmup_cosine_decay_schedule ignores end_value when peak_value is 0",
        "The end is passed on as a share of the peak, and that share is set to 0 to avoid a "
        "division by zero. The documentation promises end_value.",
        _WARMUP_COSINES,
        (Witness("optax.warmup_cosine_decay_schedule(1.0, 0.0, 2, 6, end_value=0.5)", 3, 0.0),),
        applies=lambda s: (
            s.valid and any(not c["peak_value"] and c.get("end_value") for c in _cycles(s))
        ),
        predicts=_in_each_cycle(lambda cycle: {} if cycle["peak_value"] else {"end_value": 0.0}),
    ),
    Finding(
        "empty-join-fails-late",
        "An empty list of schedules fails at the first update",
        "join_schedules and sgdr_schedule accept an empty list, and raise IndexError only once "
        "the optimizer uses them.",
        ("join_schedules", "sgdr_schedule"),
        (Witness("optax.sgdr_schedule([])", 0, "IndexError"),),
        applies=lambda s: s.valid and _joins_nothing(s),
        predicts=_at_first_use("IndexError"),
    ),
    Finding(
        "length-overflows-int32",
        "A length above 2**31 - 1 fails at the first update",
        "The length meets the int32 counter as a Python int, and raises OverflowError. "
        "cosine_decay_schedule guards against this; the others neither do nor refuse it.",
        (*_OVERFLOWING, "join_schedules"),
        (Witness("optax.linear_schedule(1.0, 0.0, 3_000_000_000)", 0, "OverflowError", steps=4),),
        applies=lambda s: s.valid and _overflows(s),
        predicts=_at_first_use("OverflowError"),
    ),
    Finding(
        "tree-set-misses-injected-count",
        "tree_set(state, count=n) leaves an injected schedule where it was",
        "tree_set promises to replace every field of that name. Below a match it does not look "
        "into a container that lacks the name, such as the one with the counters of injected "
        "schedules. The state then shows step n while the rate starts over.",
        ("tree_set", *_SCHEDULES),
        (_contract("moves-an-injected-schedule", saying="is 1.0, not 0.5"),),
        applies=lambda s: s.is_root and _is_injected(s) and _counts_ahead(s, Way.JUMP, Way.RESTART),
        predicts=lambda s: Shift(s.schedule, _counts_ahead(s, Way.JUMP, Way.RESTART)),
    ),
    Finding(
        "plateau-zero-patience",
        "With patience=0, the plateau reduces on improvements, not on a plateau",
        "An improvement resets the count of bad values to 0, which is then found equal to the "
        "patience. A bad value raises the count past it for good.",
        _PLATEAU,
        (Witness("optax.reduce_on_plateau(0.5, 0)", 0, 0.5, metrics=(3.0, 2.0, 1.0)),),
        applies=lambda s: s.valid and s.args.patience == 0,
        predicts=lambda s: _reducer(s, takes_zero_patience=True),
    ),
    Finding(
        "plateau-negative-metric",
        "The plateau takes a flat negative metric for an improving one",
        "The threshold (1 - rtol) * best lies above a negative best, so an equal or slightly "
        "worse value counts as an improvement, and the rate is not reduced.",
        _PLATEAU,
        (Witness("optax.reduce_on_plateau(0.5, 2)", 2, 1.0, metrics=(-1.0,) * 4),),
        applies=lambda s: (
            s.valid and 0 < s.args.rtol < 1 and any(-math.inf < m < 0 for m in s.metrics)
        ),
        predicts=lambda s: _reducer(s, ignores_sign=True),
        upstream="https://github.com/google-deepmind/optax/pull/1767",
    ),
    Finding(
        "plateau-unit-rtol",
        "With rtol=1, the plateau counts even the first value as bad",
        "rtol=1 passes the check, but the first threshold is 0 * inf, which is NaN. No best "
        "value is ever recorded.",
        _PLATEAU,
        (Witness("optax.reduce_on_plateau(0.5, 1, rtol=1.0)", 0, 0.5, metrics=(8.0, -1.0)),),
        applies=lambda s: s.valid and s.args.rtol == 1,
        predicts=lambda s: _reducer(s, never_improves=True),
    ),
    Finding(
        "plateau-scale-in-lowest-dtype",
        "One bfloat16 parameter rounds the plateau's scale for all parameters",
        "By design, the scale is kept in the lowest dtype among the parameters. Float32 "
        "parameters then get a rate with 8 bits of precision, and factor=0.999 never reduces it "
        "at all.",
        _PLATEAU,
        (Witness("optax.reduce_on_plateau(0.999, 1)", 1, 1.0, mode="mixed", metrics=(1.0,) * 4),),
        applies=lambda s: s.valid and s.setup.beside == "bfloat16" and _needs_more_than_bfloat16(s),
        predicts=lambda s: _reducer(s, rounds_scale=True),
        kind="pitfall",
    ),
    Finding(
        "estimated-rate-nan-from-zero",
        "A warm-up from 0 gives D-Adaptation and Prodigy weights of NaN",
        "Both estimate a rate by dividing by a sum of rates times gradients, with no guard. After "
        "a first rate of 0, or a first gradient of 0, that is 0 / 0 and stays NaN.",
        ("dadapt_adamw", "prodigy"),
        (_contract("survives-a-first-rate-or-gradient-of-zero", saying="update is nan"),),
        applies=lambda s: s.schedule.rate(0) == 0,
        predicts=Outcome("nan"),
    ),
    Finding(
        "schedule-free-reads-ahead",
        "schedule_free weights each step by the rate of the next one",
        "Its own count starts at 1, and that of the optimizer inside it at 0. Given one schedule "
        "for both, as its example is, it averages by other rates than it applies throughout a "
        "warm-up. The warmup_steps of its two shortcuts take the same path.",
        ("schedule_free",),
        (_contract("averages-by-the-rates-that-it-applied", "applies 0.25, averages by 0.5"),),
    ),
    Finding(
        "rprop-keeps-its-first-rate",
        "rprop ignores a schedule after its first step",
        "As documented, its learning_rate is only the initial step size. inject_hyperparams "
        "accepts a schedule for it and reports each new rate, but none reaches the update.",
        ("rprop",),
        (Witness("halving.float32", None, "ignored", "optimizer"),),
        applies=lambda s: True,
        predicts=Outcome("ignored"),
        kind="pitfall",
    ),
    Finding(
        "second-schedule-inherits-state",
        "A newly built optimizer on the old state does not start its schedule",
        "By design, the count of steps and the plateau's scale and best value live in the state. "
        "A second schedule therefore begins at the step where the first one stopped, usually past "
        "its own end.",
        (*_SCHEDULES, *_PLATEAU),
        (
            Witness("optax.cosine_decay_schedule(1.0, 4)", 0, 0.0, "reuse"),
            Witness("optax.reduce_on_plateau(0.5, 2)", 0, 0.25, "reuse", metrics=(1.0,) * 5),
        ),
        applies=lambda s: s.is_root and _counts_ahead(s, Way.RESTART_UNRESET),
        predicts=_inherits_state,
        kind="pitfall",
    ),
)
