"""The wrappers that decide when optax's optimizers update, and their known faults."""

from lrparity_adapters.kit.clock import Clock
from lrparity_adapters.kit.finding import Finding, Situation, Witness
from lrparity_adapters.kit.prediction import Timed
from lrparity_adapters.kit.trainer import Recipe, Trainer

_DOCS = "https://optax.readthedocs.io/en/latest/api/generated/{}.html"
_RECIPES = (
    Recipe("halving", "optax.exponential_decay(1.0, 1, 0.5)"),
    Recipe("cosine", lambda total: f"optax.cosine_decay_schedule(1.0, {total})", mode="eager"),
)
_LACKS = {
    "processes": "it is a function of the gradients, and knows no processes",
    "count": "it is never told how long the training is",
    "validation": "optax runs no validation",
}


def _wrapper(api: str, clock: Clock) -> Trainer:
    return Trainer(api, _DOCS.format(api), clock, _RECIPES, mode="jit", lacks=_LACKS)


MULTI_STEPS = _wrapper("optax.MultiSteps", Clock("carries over", skips="batch"))
IF_FINITE = _wrapper("optax.apply_if_finite", Clock("carries over"))
TRAINERS = (MULTI_STEPS, IF_FINITE)


def _until_the_overflow(s: Situation) -> Timed:
    return Timed(s.schedule, IF_FINITE.clock.ticks(s.regimen)[: min(s.regimen.overflows)])


TRAINER_FINDINGS = (
    Finding(
        "overflow-stays-in-multi-steps",
        "Inside MultiSteps, apply_if_finite skips every update after one overflow",
        "MultiSteps promises to set its gradients back to zero after each update. It multiplies "
        "them by 0, which leaves NaN of an infinite one, so every later group is NaN too. The "
        "weights and the schedule stand still until max_consecutive_errors is passed.",
        (IF_FINITE.api,),
        (Witness("halving.while-accumulating", 5, 0.0, "overflow"),),
        applies=lambda s: s.regimen.accumulation > 1 and s.regimen.overflows,
        predicts=_until_the_overflow,
    ),
)
