"""The faults that only earlier releases of optax have."""

from lrparity_adapters.kit.finding import Finding, Situation, Witness
from lrparity_adapters.kit.occasion import Way
from lrparity_adapters.kit.prediction import Computed, Fails, Outcome, Prediction
from lrparity_adapters.libraries.jax.bindings import BINDINGS
from lrparity_adapters.libraries.jax.models import bfloat16, phase_ends
from lrparity_adapters.worker.trace import MOMENTUM, WEIGHT_DECAY
from lrparity_reference import Constant, Schedule, scaled

_APIS = tuple(api.rpartition(".")[2] for api in BINDINGS.apis)
_PLATEAU = ("reduce_on_plateau",)
_FLOAT32_ERROR = 2.0**-22


def _ends_a_phase_at_once(s: Situation) -> bool:
    if "onecycle" in s.call.name:
        return 0 in phase_ends(s.args, truncated=True)
    return 0 in (s.args.boundaries_and_scales or ())


def _at_its_count(s: Situation) -> Schedule:
    """Only a jump moves the counter."""
    jumps = [event.step for event in s.past if event.way is Way.JUMP]
    return Constant(s.schedule.rate(jumps[-1] if jumps else 0))


def _in_bfloat16(s: Situation) -> Prediction:
    """A rate near the middle of two such numbers can go to either."""
    if s.metrics:
        return scaled(s.schedule, bfloat16(s.lr) / s.lr)

    error = _FLOAT32_ERROR * max(s.schedule.rates(s.steps), default=0.0)

    def rounded(nudge: float) -> Schedule:
        return Computed(lambda step: bfloat16(s.schedule.rate(step) + nudge), slack=2 * error)

    return rounded(-error), rounded(error)


PAST_FINDINGS = (
    Finding(
        "empty-phase-gives-nan",
        "A one-cycle or interpolated schedule with a phase of no steps is NaN throughout",
        "A boundary at step 0 makes an interval of length 0, and the position in it is divided by "
        "that length. The result is summed over all intervals, so every step gets NaN. A one-cycle "
        "schedule has such a boundary whenever pct_start * transition_steps is below 1.",
        ("piecewise_interpolate_schedule", "cosine_onecycle_schedule", "linear_onecycle_schedule"),
        (
            Witness(
                "optax.piecewise_interpolate_schedule('linear', 1.0, {0: 0.5, 4: 0.5})", 0, "nan"
            ),
        ),
        applies=lambda s: s.valid and _ends_a_phase_at_once(s),
        predicts=lambda s: Fails("nan"),
        upstream="https://github.com/google-deepmind/optax/issues/1403",
    ),
    Finding(
        "decay-schedule-stands-still",
        "A schedule for the weight decay stays at its first value",
        "add_decayed_weights accepts a schedule and keeps a count for it, but never raises the "
        "count. Every update decays by the value of step 0, in adamw too.",
        _APIS,
        (Witness("weight-decay", 1, 0.4, mode="eager"),),
        applies=lambda s: (
            s.is_root and s.setup.drives == WEIGHT_DECAY and s.setup.held != "injected"
        ),
        predicts=_at_its_count,
    ),
    Finding(
        "injected-rate-in-first-dtype",
        "A bfloat16 parameter in first place rounds an injected rate for all parameters",
        "By default, inject_hyperparams casts every hyperparameter to the dtype of the first "
        "parameter. Float32 parameters behind a bfloat16 one then get a rate with 8 bits of "
        "precision. Its documentation offers hyperparam_dtype to override the choice.",
        _APIS,
        (Witness("optax.constant_schedule(0.13)", 0, 0.129883, mode="inject-mixed"),),
        applies=lambda s: (
            s.is_root
            and s.setup.beside == "bfloat16"
            and (s.setup.held == "injected" or s.setup.drives == MOMENTUM)
        ),
        predicts=_in_bfloat16,
        kind="pitfall",
        upstream="https://github.com/google-deepmind/optax/issues/1414",
    ),
    Finding(
        "plateau-fails-on-float64",
        "The plateau raises TypeError on a float64 value",
        "Its state is float32, and a float64 value turns a part of it into float64 in only one "
        "branch of a condition. That happens with any loss of float64 parameters.",
        _PLATEAU,
        (
            Witness(
                "optax.reduce_on_plateau(0.5, 2)", 0, "TypeError", mode="x64", metrics=(1.0,) * 4
            ),
        ),
        applies=lambda s: s.valid and s.setup.dtype == "float64",
        predicts=lambda s: Fails("TypeError", "must have identical types"),
    ),
    Finding(
        "plateau-takes-any-factor",
        "The plateau accepts a factor that does not reduce the rate",
        "It checks its tolerances but not its factor, so a plateau can raise the rate, end the "
        "training or turn it uphill. Later releases refuse any factor that is not between 0 and 1.",
        _PLATEAU,
        (Witness("optax.reduce_on_plateau(1.5)", None, "accepted", "reject"),),
        applies=lambda s: not 0 < s.args.factor < 1,
        predicts=Outcome("accepted"),
        kind="pitfall",
    ),
)
