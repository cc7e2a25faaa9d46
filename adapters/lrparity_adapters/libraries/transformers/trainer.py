"""The Trainer's clock, the schedules that it is tried with, and its known faults."""

import math
from fractions import Fraction

from lrparity_adapters.kit.clock import Clock
from lrparity_adapters.kit.finding import Finding, Situation, Witness
from lrparity_adapters.kit.trainer import Recipe, Trainer
from lrparity_adapters.kit.validations import resumes_at_a_validation, without_that_validation
from lrparity_adapters.libraries.transformers.bindings import BINDINGS

_RATIO = "0.14"


def _warm_up(steps: int) -> int:
    """The documentation does not say how a part of a step is rounded. The code rounds it up."""
    return math.ceil(Fraction(_RATIO) * steps)


def _in_floats(s: Situation) -> int:
    return math.ceil(float(_RATIO) * int(s.args.num_training_steps))


def _is_rounded_up(s: Situation) -> bool:
    counted = _RATIO in s.counted
    return counted and s.args.num_warmup_steps != _in_floats(s)


TRAINER = Trainer(
    "transformers.Trainer",
    "https://huggingface.co/docs/transformers/main_classes/trainer#transformers.TrainingArguments",
    Clock(),
    (
        Recipe("linear", lambda steps: f"get_linear_schedule_with_warmup(0, {steps})"),
        Recipe("cosine", lambda steps: f"get_cosine_schedule_with_warmup(2, {steps + 2})"),
        Recipe("by-epoch", "get_linear_schedule_with_warmup(0, 4)", "epoch"),
        Recipe(
            "plateau",
            "get_scheduler('reduce_lr_on_plateau', None, None, {'factor': 0.5, 'patience': 0})",
            "validation",
        ),
        Recipe("greedy", "GreedyLR(factor=0.5, patience=0)", "validation", lr=0.25),
        Recipe(
            "default",
            lambda steps: f"get_linear_schedule_with_warmup(0, {steps})",
            counted="lr_scheduler_type='linear'",
        ),
        Recipe(
            "ratio",
            lambda steps: f"get_cosine_schedule_with_warmup({_warm_up(steps)}, {steps})",
            counted=f"lr_scheduler_type='cosine', warmup_steps={_RATIO}",
        ),
    ),
    needs_gpu={"overflow": "with fp16=True, the Trainer has a loss scaler only on a GPU"},
)

TRAINER_FINDINGS = (
    Finding(
        "resume-skips-an-evaluation",
        "A resumed plateau schedule misses the evaluation of the saved epoch",
        "With evaluation by epoch and saving by steps, a checkpoint at an epoch's last step is "
        "written before that epoch's evaluation, and a resumed training begins with the next "
        "epoch. The schedule never gets that metric, so a reduction comes late or not at all.",
        apis=(TRAINER.api,),
        applies=lambda s: (
            resumes_at_a_validation(s)
            and s.regimen.validates == s.regimen.batches != s.regimen.saves
        ),
        predicts=lambda s: without_that_validation(s, BINDINGS, TRAINER.clock),
        witnesses=(Witness("plateau.plateau", 6, 1.0, "checkpoint"),),
    ),
    Finding(
        "warmup-ratio-rounding",
        "A warm-up ratio that comes to a whole number can get one step more",
        "The warm-up is documented as that ratio of the total steps. The product is rounded up "
        "with its rounding error, so 0.14 of 50 steps is 8, and so is 0.07 of 100.",
        apis=(TRAINER.api,),
        applies=_is_rounded_up,
        predicts=lambda s: s.instead(num_warmup_steps=_in_floats(s)),
        witnesses=(Witness("ratio.many-steps", 1, 0.125, "count"),),
    ),
)
