"""The Runner's clock, the schedules that it is tried with, and its known faults."""

from lrparity_adapters.kit.clock import Clock
from lrparity_adapters.kit.finding import Finding, Situation, Witness
from lrparity_adapters.kit.prediction import Outcome, Timed
from lrparity_adapters.kit.trainer import Recipe, Trainer
from lrparity_adapters.kit.validations import resumes_at_a_validation, without_that_validation
from lrparity_adapters.libraries.mmengine.bindings import BINDINGS
from lrparity_adapters.worker.regimen import Regimen

RUNNER = Trainer(
    "mmengine.runner.Runner",
    "https://mmengine.readthedocs.io/en/latest/tutorials/param_scheduler.html",
    Clock("carries over until the end", counts_batches=True, counts_skipped=True),
    (
        Recipe("halving", "ExponentialLR(0.5, by_epoch=False)"),
        Recipe(
            "warm-up-then-cosine",
            "ConfigDict([LinearLR(0.25, end=3, by_epoch=False), "
            "CosineAnnealingLR(begin=2, end=16, by_epoch=False)])",
        ),
        Recipe("by-epoch", "ExponentialLR(0.5)", "epoch"),
        Recipe("plateau", "ReduceOnPlateauLR(factor=0.5, patience=0)", "validation"),
        Recipe(
            "default-end",
            lambda steps: f"CosineAnnealingLR(end={steps}, by_epoch=False)",
            counted="type='CosineAnnealingLR', by_epoch=False",
        ),
        Recipe(
            "converted",
            lambda steps: f"PolyLR(end={steps}, by_epoch=False)",
            counted="type='PolyLR', convert_to_iter_based=True",
        ),
    ),
    needs_gpu={"overflow": "AmpOptimWrapper refuses to run on a CPU"},
    regimens={"checkpoint": {"default-load": Regimen(saves=4, option="torch.load's defaults")}},
)


def _with_the_epoch_again(s: Situation) -> Timed:
    size, again = s.regimen.batches, s.at % s.regimen.batches
    batches = range(s.regimen.length + again)
    return Timed(s.schedule, tuple((each - again * (each >= s.at)) // size for each in batches))


RUNNER_FINDINGS = (
    Finding(
        "every-iteration-is-a-step",
        "The Runner steps a scheduler after each batch, even without an update",
        "With by_epoch=False a scheduler is documented to count iterations. So under "
        "accumulative_counts=2 it takes two steps for each update, and the first update has the "
        "rate of step 1. An update that a loss scaler skips is a step too.",
        apis=(RUNNER.api,),
        applies=lambda s: (
            s.regimen.per == "update" and (s.regimen.accumulation > 1 or s.regimen.overflows)
        ),
        kind="pitfall",
        witnesses=(Witness("halving.full-groups", 1, 0.5, "accumulation"),),
    ),
    Finding(
        "runner-cannot-load-its-checkpoint",
        "Since PyTorch 2.6, the Runner cannot resume from its own checkpoint",
        "It calls torch.load with the defaults, which refuse the log buffers that it has saved.",
        apis=(RUNNER.api,),
        applies=lambda s: s.regimen.option and s.at,
        predicts=Outcome("UnpicklingError", "Weights only"),
        witnesses=(Witness("halving.default-load", None, "UnpicklingError", "checkpoint"),),
        upstream="https://github.com/open-mmlab/mmengine/issues/1655",
    ),
    Finding(
        "resume-skips-a-validation",
        "After a resume, a plateau scheduler has missed the last validation",
        "CheckpointHook saves before the validation of the same epoch or iteration, and a resumed "
        "training does not make up for it. So a best metric or a reduction is lost, although a "
        "resume is documented to restore the scheduler's state.",
        apis=(RUNNER.api,),
        applies=resumes_at_a_validation,
        predicts=lambda s: without_that_validation(s, BINDINGS, RUNNER.clock),
        witnesses=(Witness("plateau.plateau", 6, 1.0, "checkpoint"),),
    ),
    Finding(
        "resume-repeats-the-epoch",
        "Resumed in mid-epoch, the loop by epochs starts that epoch again",
        "A checkpoint by iterations holds no place within an epoch. The epoch's rate lasts "
        "longer, and so does the training.",
        apis=(RUNNER.api,),
        applies=lambda s: s.regimen.per == "epoch" and s.at % s.regimen.batches,
        predicts=_with_the_epoch_again,
        kind="pitfall",
        witnesses=(Witness("by-epoch.per-epoch-mid-epoch", 4, 0.5, "checkpoint"),),
    ),
)
