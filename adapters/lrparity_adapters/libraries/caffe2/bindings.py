"""What each policy of Caffe2's LearningRate operator promises.

Arguments and defaults come from the operator's manual, and formulas from the comments in
`learning_rate_functors.h`. Releases leave out the operator's debug checks, so a value that one of
them rules out is invalid, but no refusal is promised.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import wraps
from typing import Annotated, Any, get_type_hints

from lrparity_adapters.kit.binding import Binding
from lrparity_adapters.kit.bindings import Bindings
from lrparity_adapters.kit.call import Call, literal
from lrparity_adapters.kit.meaning import Dialect, Invalid, Meaning, Optimizer, Undefined, require
from lrparity_adapters.kit.occasion import Way
from lrparity_adapters.kit.roles import (
    MILESTONES,
    RATE,
    Factor,
    Power,
    Rate,
    RealGrowth,
    Role,
    Share,
    Steps,
)
from lrparity_adapters.kit.spelling import suggestion
from lrparity_reference import (
    FLOAT32,
    Clamp,
    Constant,
    Cosine,
    Cyclic,
    Exponential,
    InverseTime,
    Piecewise,
    Polynomial,
    Repeat,
    Schedule,
    Sequence,
    Shift,
    WarmRestarts,
    linear,
    scaled,
    step_decay,
    until,
    warmup,
)

BINDINGS = Bindings()

api = BINDINGS.family(
    "caffe2",
    "https://github.com/pytorch/pytorch/blob/v1.10.2/caffe2/sgd/learning_rate_op.cc",
    features={"resume", "jump", "reuse", Way.RESTART},
)

RESTARTS = Dialect(
    "restarts past its end", "Past its end the cosine starts again from its peak.", "documented"
)
RATIOS = Dialect(
    "floor is a ratio", "The bounds of a cosine are multiples of base_lr, not rates.", "observed"
)
BOUNDARY_LATE = Dialect(
    "boundary a step late",
    "The pieces of a composite count from 1, so the first one also takes step 0.",
    "observed",
)
SHARED_CLOCK = Dialect(
    "pieces share one clock",
    "A piece of a composite sees the step of the whole run, not the steps since it began.",
    "observed",
)

ENFORCED = "RuntimeError"
_INT_MAX = 2**31 - 1
_LONG_WARMUP = 10_000_000
_SHRINK = 0.99

Negated = Annotated[
    float, Role("a negative number", lambda v: RATE.fits(v) and -FLOAT32.largest < v < 0)
]
BaseRate = Negated | Rate
"""Caffe2's optimizers add the rate to descend, so they pass it negated. It is the same schedule."""
Lengths = Annotated[
    list[int] | tuple[int, ...],
    Role("a list of lengths", MILESTONES.fits, edges=([], [0, 4], [1, 1], [4], [4, -1])),
]

_Means = Callable[..., Schedule | Meaning]


def floats_of(means: _Means) -> set[str]:
    """The arguments that the operator reads as floats."""
    return {"base_lr", *(name for name, hint in get_type_hints(means).items() if hint is float)}


def policy(name: str, schedule: str) -> Callable[[_Means], Binding]:
    """Declares a policy. Its function receives the magnitude of base_lr."""

    def declare(means: _Means) -> Binding:
        floats = floats_of(means)

        @wraps(means)
        def magnitude(base_lr: float, **arguments: Any) -> Meaning:
            meant = means(abs(base_lr), **arguments)
            meaning = meant if isinstance(meant, Meaning) else Meaning(meant)
            # Arguments are strictly typed: no integer for a float, and mostly 32 bits.
            whole = {k: v for k, v in {"base_lr": base_lr, **arguments}.items() if type(v) is int}
            mistyped = any(k in floats or v > _INT_MAX for k, v in whole.items())
            return replace(meaning, refusable=meaning.refusable or mistyped)

        return api("LearningRate", schedule, when={"policy": name})(magnitude)

    return declare


@api("LearningRate", "constant")
def learning_rate(base_lr: Any = None, policy: Any = "", **arguments: Any) -> Schedule:
    require(policy, "LearningRate needs the argument policy", ENFORCED)
    known = (binding.when["policy"] for binding in BINDINGS if binding.when)
    hint = suggestion(str(policy), known)
    raise Invalid(f"policy={literal(policy)} is not one of the operator's{hint}", ENFORCED)


@policy("fixed", "constant")
def fixed(base_lr: BaseRate, policy: str) -> Schedule:
    return Constant(base_lr)


@policy("alter", "alternating")
def alter(
    base_lr: BaseRate,
    policy: str,
    active_period: Steps = -1,
    inactive_period: Steps = -1,
    active_first: bool = True,
) -> Schedule:
    require(active_period >= 0, "active_period is required", ENFORCED)
    require(inactive_period >= 0, "inactive_period is required", ENFORCED)
    require(active_period + inactive_period, "both periods are 0", None)
    on_off = Piecewise((active_period,), (base_lr, 0.0))
    off_on = Piecewise((inactive_period,), (0.0, base_lr))
    return Repeat(on_off if active_first else off_on, active_period + inactive_period)


@policy("step", "step")
def step(base_lr: BaseRate, policy: str, stepsize: Steps = 0, gamma: Factor = 0.0) -> Schedule:
    require(stepsize, "stepsize is 0, as it is by default", None)
    return step_decay(base_lr, stepsize, gamma)


@policy("exp", "exponential")
def exp(base_lr: BaseRate, policy: str, gamma: Factor = 0.0) -> Schedule:
    return Exponential(base_lr, gamma)


@policy("inv", "inverse-power")
def inv(base_lr: BaseRate, policy: str, gamma: Factor = 0.0, power: Power = 0.0) -> Schedule:
    return InverseTime(base_lr, gamma, power)


@policy("poly", "polynomial")
def poly(base_lr: BaseRate, policy: str, max_iter: Steps = -1, power: Power = 0.0) -> Schedule:
    if max_iter <= 0:
        raise Undefined("poly needs a positive max_iter")
    if not power:
        return until(Constant(base_lr), max_iter)
    return until(Polynomial(base_lr, 0.0, max_iter, power), max_iter + 1, holds=True)


@policy("gate", "piecewise")
def gate(
    base_lr: BaseRate,
    policy: str,
    num_iter: Steps = 0,
    multiplier_1: Factor = 1.0,
    multiplier_2: Factor = 1.0,
) -> Schedule:
    return Piecewise((num_iter,), (base_lr * multiplier_1, base_lr * multiplier_2))


@policy("slope", "slope")
def slope(
    base_lr: BaseRate,
    policy: str,
    num_iter_1: Steps = 0,
    multiplier_1: Factor = 0.0,
    num_iter_2: Steps = 0,
    multiplier_2: Factor = 0.0,
) -> Schedule:
    require(num_iter_2 > num_iter_1, "num_iter_2 is not above num_iter_1", None)
    first, last = base_lr * multiplier_1, base_lr * multiplier_2
    if last > first:  # It is described as shrinking.
        return until(Constant(first), num_iter_1)
    return Sequence((Constant(first), linear(first, last, num_iter_2 - num_iter_1)), (num_iter_1,))


@policy("constantWarmup", "constant-warmup")
def constant_warmup(
    base_lr: BaseRate, policy: str, multiplier: Factor = 0.5, num_iter: Steps = 0
) -> Schedule:
    return Piecewise((num_iter,), (base_lr * multiplier, base_lr))


@policy("pieceWarmup", "piecewise")
def piece_warmup(
    base_lr: BaseRate,
    policy: str,
    m1: Factor = 0.5,
    n1: Steps = 0,
    m2: Factor = 0.5,
    n2: Steps = 0,
    m3: Factor = 0.5,
) -> Schedule:
    return Piecewise((n1, max(n1, n2)), (base_lr * m1, base_lr * m2, base_lr * m3))


@policy("linearWarmup", "linear-warmup")
def linear_warmup(
    base_lr: BaseRate, policy: str, start_multiplier: Factor = 0.0, num_iter: Steps = 0
) -> Schedule:
    return warmup(base_lr * start_multiplier, base_lr, num_iter, then=Constant(base_lr))


@policy("hill", "hill")
def hill(
    base_lr: BaseRate,
    policy: str,
    num_iter: Steps = 0,
    start_multiplier: Share = 0.0,
    gamma: Factor = 0.0,
    power: Power = 0.0,
    end_multiplier: Share = 0.0,
) -> Schedule:
    fall = InverseTime(base_lr, gamma, power)
    floored = Clamp(fall, low=base_lr * end_multiplier) if end_multiplier else fall
    return warmup(base_lr * start_multiplier, base_lr, num_iter, then=floored)


def _triangles(base_lr: float, max_lr: float, stepsize: int, decay: float) -> Schedule:
    require(stepsize, "the step size of the cycle is 0", None)
    require(max_lr >= base_lr, "the peak of the cycle is below base_lr", None)
    cyclic = Cyclic(base_lr, max_lr, stepsize, stepsize)
    return cyclic if decay == 1 else replace(cyclic, envelope=Exponential(1.0, decay))


@policy("cyclical", "cyclic")
def cyclical(
    base_lr: BaseRate, policy: str, max_lr: Rate = 0.005, stepsize: Steps = 0, decay: Factor = 1.0
) -> Meaning:
    return Meaning(_triangles(base_lr, max_lr, stepsize, decay), refusable=not base_lr)


@policy("cosine", "warm-restarts")
def cosine(
    base_lr: BaseRate,
    policy: str,
    max_lr: Rate = 0.5,
    min_lr: Rate = 0.1,
    period: Steps = 50,
    t_mult: RealGrowth = 1.0,
    lr_shrink: Factor = _SHRINK,
) -> Meaning:
    return _cosines(base_lr, max_lr, min_lr, period, t_mult, lr_shrink)


def _cosines(
    base_lr: float, max_lr: float, min_lr: float, period: int, t_mult: float, shrink: float
) -> Meaning:
    require(max_lr >= min_lr, "the peak of the cosine is below its floor", None)
    peak, floor = base_lr * max_lr, base_lr * min_lr

    def cycles(growth: float) -> Schedule:
        if shrink == 1 or not floor:
            return WarmRestarts(peak, floor, period, growth, shrink)
        return Repeat(Cosine(peak, floor, period), period, growth, Exponential(1.0, shrink))

    dialects = [RATIOS] if base_lr != 1 else []
    if (t_mult, shrink) == (1, _SHRINK):  # The call says nothing of further cycles.
        dialects.append(RESTARTS.from_step(period))
    # The argument is stored in float32, which can move a restart.
    stored = FLOAT32.round(t_mult)
    return Meaning(cycles(t_mult), tuple(dialects), () if stored == t_mult else (cycles(stored),))


def _warmed_up(peak: float, multiplier: float, flat: int, rising: int, then: Schedule) -> Schedule:
    start = peak * multiplier
    return Sequence((Constant(start), warmup(start, peak, rising, then)), (flat,))


@policy("constantThenLinearWarmup", "flat-then-linear-warmup")
def constant_then_linear_warmup(
    base_lr: BaseRate,
    policy: str,
    start_warmup_multiplier: Factor = 0.1,
    constant_warmup_num_iter: Steps = _LONG_WARMUP,
    linear_warmup_num_iter: Steps = _LONG_WARMUP,
) -> Schedule:
    lengths = constant_warmup_num_iter, linear_warmup_num_iter
    return _warmed_up(base_lr, start_warmup_multiplier, *lengths, then=Constant(base_lr))


@policy("compositeCyclical", "warmup-cyclic")
def composite_cyclical(
    base_lr: BaseRate,
    policy: str,
    start_warmup_multiplier: Factor = 0.1,
    constant_warmup_num_iter: Steps = _LONG_WARMUP,
    linear_warmup_num_iter: Steps = _LONG_WARMUP,
    cyclical_max_lr: Rate = 0.05,
    cyclical_step_size: Steps = 1_000_000,
    cyclical_decay: Factor = 1.0,
) -> Meaning:
    triangles = _triangles(base_lr, cyclical_max_lr, cyclical_step_size, cyclical_decay)
    lengths = constant_warmup_num_iter, linear_warmup_num_iter
    schedule = _warmed_up(base_lr, start_warmup_multiplier, *lengths, then=triangles)
    return Meaning(schedule, refusable=not base_lr)


@policy("compositeCosine", "warmup-restarts")
def composite_cosine(
    base_lr: BaseRate,
    policy: str,
    start_warmup_multiplier: Factor = 0.1,
    constant_warmup_num_iter: Steps = _LONG_WARMUP,
    linear_warmup_num_iter: Steps = _LONG_WARMUP,
    cosine_max_lr: Rate = 0.05,
    cosine_min_lr: Rate = 0.01,
    cosine_period: Steps = 50,
    cosine_t_mult: RealGrowth = 1.0,
    cosine_lr_shrink: Factor = _SHRINK,
) -> Meaning:
    cosines = _cosines(
        base_lr, cosine_max_lr, cosine_min_lr, cosine_period, cosine_t_mult, cosine_lr_shrink
    )
    lengths = constant_warmup_num_iter, linear_warmup_num_iter
    schedule, *others = (
        _warmed_up(base_lr, start_warmup_multiplier, *lengths, then=reading)
        for reading in (cosines.schedule, *cosines.alternatives)
    )
    dialects = tuple(each.from_step(each.start + sum(lengths)) for each in cosines.dialects)
    return Meaning(schedule, dialects, tuple(others))


def _prefixes(count: int) -> tuple[str, ...]:
    return tuple(f"sub_policy_{index}_" for index in range(count))


def pieces(arguments: dict[str, Any], count: int) -> list[dict[str, Any]]:
    """The arguments of each of a composite's sub-policies, without their prefixes."""
    return [
        {k.removeprefix(prefix): v for k, v in arguments.items() if k.startswith(prefix)}
        for prefix in _prefixes(count)
    ]


def _piece(base_lr: float, arguments: dict[str, Any]) -> Meaning:
    require(arguments.get("policy") != "composite", "a composite cannot be nested", ENFORCED)
    scale = arguments.pop("lr_scale", 1.0)
    require(
        RATE.fits(scale) and not RATE.defect(scale), f"lr_scale={literal(scale)} is no factor", None
    )
    call = Call(learning_rate.api, {**arguments, "base_lr": float(base_lr)})
    binding = BINDINGS.of(call)
    for name in arguments:
        known = binding.takes_any_argument or name in binding.parameters
        require(
            known, f"a piece has no argument {name}{suggestion(name, binding.parameters)}", None
        )
    meaning = BINDINGS.meaning(call, Optimizer(base_lr))
    if meaning.undefined:
        raise Undefined(meaning.undefined)
    schedule, *others = (scaled(each, scale) for each in (meaning.schedule, *meaning.alternatives))
    return Meaning(schedule, (), tuple(others), meaning.refusable or type(scale) is int)


@policy("composite", "sequence")
def composite(
    base_lr: BaseRate, policy: str, sub_policy_num_iters: Lengths = (), **arguments: Any
) -> Meaning:
    lengths = sub_policy_num_iters
    require(lengths, "there is no sub-policy", ENFORCED)
    require(min(lengths) > 0, "the length of a sub-policy is not positive", ENFORCED)
    prefixes = _prefixes(len(lengths))
    for name in arguments:
        require(name.startswith(prefixes), f"{name} belongs to no sub-policy", None)
    meanings = [_piece(base_lr, each) for each in pieces(arguments, len(lengths))]
    switches = tuple(sum(lengths[:index]) + 1 for index in range(1, len(lengths)))

    def joined(schedules: list[Schedule]) -> Schedule:
        return Sequence(tuple(map(Shift, schedules, (0, *switches))), switches)

    schedule = joined([each.schedule for each in meanings])
    rounded = joined([(each.schedule, *each.alternatives)[-1] for each in meanings])
    dialects = (BOUNDARY_LATE.from_step(lengths[0]), SHARED_CLOCK.from_step(lengths[0] + 1))
    return Meaning(
        schedule,
        dialects if switches else (),
        () if rounded == schedule else (rounded,),
        refusable=any(each.refusable for each in meanings),
    )
