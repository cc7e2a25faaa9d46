"""What is known to go wrong under Lightning's Trainer."""

import math
from bisect import bisect_left

from lrparity_adapters.kit.clock import Clock
from lrparity_adapters.kit.finding import Finding, Situation, Witness
from lrparity_adapters.kit.prediction import Outcome, Timed
from lrparity_adapters.libraries.torch.shared import BINDINGS

TRAINER = "lightning.Trainer"
_PROJECT = "https://github.com/Lightning-AI/pytorch-lightning"


def _fed_after(s: Situation, batches: list[int]) -> Timed:
    """A plateau scheduler that is stepped after just these batches, with the latest metric."""
    metrics = tuple(s.metrics[(batch + 1) // s.regimen.validates - 1] for batch in batches)
    ticks = tuple(bisect_left(batches, batch) for batch in range(s.regimen.length))
    return Timed(BINDINGS.meaning(s.call, s.optimizer, metrics).schedule, ticks)


def _resumes_a_plateau(s: Situation, interval: str) -> bool:
    own = "step" if s.regimen.validates and s.regimen.validates % s.regimen.batches else "epoch"
    return bool(s.at) and s.regimen.per == "validation" and own == interval


def _without_a_validation(s: Situation) -> Timed:
    """It misses the one at the end of the checkpoint's epoch."""
    size, every = s.regimen.batches, s.regimen.validates
    lost = math.ceil(s.at / size) * size - 1
    return _fed_after(s, [b for b in range(every - 1, s.regimen.length, every) if b != lost])


def _counted_within_epochs(s: Situation) -> Timed:
    size, every = s.regimen.batches, s.regimen.validates
    return _fed_after(s, [b for b in range(s.regimen.length) if (b % size + 1) % every == 0])


def _after_an_epoch_of_one_batch(s: Situation) -> Timed:
    size, length = s.regimen.batches, s.regimen.length
    return Timed(s.schedule, tuple(math.ceil(batch / size) for batch in range(length)))


FINDINGS = (
    Finding(
        "skipped-update-is-a-step",
        "The scheduler steps even if the loss scaler has skipped the update",
        'With the interval "step", the documentation promises a step after an optimizer update. '
        "The Trainer never asks whether there was one, so each overflow loses a rate of the "
        "schedule. Overflows are usual in the first batches of mixed precision.",
        apis=(TRAINER,),
        applies=lambda s: s.regimen.overflows and s.regimen.per == "update",
        predicts=lambda s: Timed(s.schedule, Clock(counts_skipped=True).ticks(s.regimen)),
        witnesses=(Witness("halving.second-batch", 2, 0.25, "overflow"),),
        upstream=f"{_PROJECT}/issues/5558",
    ),
    Finding(
        "max-steps-resume-ends-an-epoch-early",
        "Under max_steps, the first epoch after a resume has only one batch",
        "A checkpoint from the end of an epoch without validation says that no batch of it is "
        "left. With max_steps the Trainer goes back into that epoch, takes one more batch and ends "
        "it again. A scheduler that steps per epoch is ahead from there on. With max_epochs "
        "alone it is not.",
        apis=(TRAINER,),
        applies=lambda s: s.at and (s.regimen.option, s.regimen.per) == ("max_steps", "epoch"),
        predicts=_after_an_epoch_of_one_batch,
        witnesses=(Witness("halving-by-epoch.per-epoch-max-steps", 3, 0.25, "checkpoint"),),
        upstream=f"{_PROJECT}/issues/19617",
    ),
    Finding(
        "frequency-restarts-each-epoch",
        "A scheduler's frequency in steps is counted anew in each epoch",
        "The documentation calls frequency the number of steps between two calls of the "
        "scheduler, but it is compared with the batch's index in its epoch. A plateau scheduler "
        "that is to follow validations across epochs misses some, and gets others late.",
        apis=(TRAINER,),
        applies=lambda s: (
            s.regimen.per == "validation"
            and s.regimen.validates % s.regimen.batches
            and s.regimen.batches % s.regimen.validates
        ),
        predicts=_counted_within_epochs,
        witnesses=(Witness("plateau.across-epochs", 6, 1.0, "validation"),),
        upstream=f"{_PROJECT}/issues/17544",
    ),
    Finding(
        "plateau-resume-raises",
        "A plateau scheduler that steps in mid-epoch raises after a resume",
        "The checkpoint is written after the validation and before the scheduler's step, and "
        "holds no metrics. The resumed Trainer takes that step first, finds no metric and raises.",
        apis=(TRAINER,),
        applies=lambda s: _resumes_a_plateau(s, "step"),
        predicts=Outcome("MisconfigurationException", "which is not available"),
        witnesses=(
            Witness(
                "plateau.plateau-twice-an-epoch", None, "MisconfigurationException", "checkpoint"
            ),
        ),
    ),
    Finding(
        "plateau-skipped-in-resumed-epoch",
        "After a resume in mid-epoch, a plateau scheduler misses that epoch",
        "The Trainer leaves out the scheduler's step for as long as it is restarting, since a "
        "checkpoint holds no metrics. That lasts the whole first epoch, although its validation "
        "runs and gives the metric. The scheduler misses a cut or a best value.",
        apis=(TRAINER,),
        applies=lambda s: _resumes_a_plateau(s, "epoch") and s.at % s.regimen.batches,
        predicts=_without_a_validation,
        witnesses=(Witness("plateau.plateau-mid-epoch", 6, 1.0, "checkpoint"),),
    ),
    Finding(
        "plateau-saved-before-its-step",
        "A checkpoint from an epoch's end lacks the plateau scheduler's step",
        "A plateau scheduler is stepped after the checkpoint is written, and a resume does not "
        "make up for it. So each resume loses one validation, and with it a cut or a best value. "
        "Lightning's makers chose this order, so that every hook can log the metric first.",
        apis=(TRAINER,),
        applies=lambda s: _resumes_a_plateau(s, "epoch") and not s.at % s.regimen.batches,
        predicts=_without_a_validation,
        witnesses=(Witness("plateau.plateau", 6, 1.0, "checkpoint"),),
        kind="pitfall",
        upstream=f"{_PROJECT}/pull/7877",
    ),
)
