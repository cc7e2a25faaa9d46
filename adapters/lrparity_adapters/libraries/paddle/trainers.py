"""Paddle's Model.fit, and its known faults."""

from lrparity_adapters.kit.clock import Clock
from lrparity_adapters.kit.finding import Finding, Situation, Witness
from lrparity_adapters.kit.prediction import Outcome, Timed
from lrparity_adapters.kit.trainer import Recipe, Trainer
from lrparity_reference import Constant

_HALVING = "paddle.optimizer.lr.ExponentialDecay(1.0, 0.5)"
_PLATEAU = "paddle.optimizer.lr.ReduceOnPlateau(1.0, factor=0.5, patience=0, threshold_mode='abs')"
_CALLBACK = "paddle.callbacks.ReduceLROnPlateau('metric', 0.5, patience=1, verbose=0, mode='min')"

FIT = Trainer(
    "paddle.Model.fit",
    "https://www.paddlepaddle.org.cn/documentation/docs/en/api/paddle/callbacks/LRScheduler_en.html",
    Clock(counts_batches=True, counts_skipped=True),  # What fit calls a step is a batch.
    (
        Recipe("halving", _HALVING),
        Recipe("warm-up", "paddle.optimizer.lr.LinearWarmup(1.0, 16, 0.2, 1.0)"),
        Recipe("static", _HALVING, mode="pir"),
        Recipe("legacy", _HALVING, mode="legacy"),
        Recipe("by-epoch", _HALVING, per="epoch"),
        Recipe("static-by-epoch", _HALVING, per="epoch", mode="pir"),
        Recipe("callback", _PLATEAU, per="validation", callback=_CALLBACK),
        Recipe("static-callback", _PLATEAU, per="validation", callback=_CALLBACK, mode="pir"),
        Recipe("plateau", _PLATEAU, per="validation"),
    ),
    needs_gpu={"overflow": "its loss scaler switches itself off on a CPU"},
    lacks={"count": "it builds no scheduler", "log": "none of its loggers shows the rate"},
    left_out={"processes": "its processes meet at a store that listens on every network interface"},
)


def _starts_over(s: Situation) -> Timed:
    return Timed(s.schedule, (None,) * s.at + FIT.clock.ticks(s.regimen)[: -s.at])


TRAINER_FINDINGS = (
    Finding(
        "fit-steps-on-every-batch",
        "Under accumulation, fit steps the scheduler on every batch",
        "Its LRScheduler callback updates the rate by step, and what fit calls a step is a batch. "
        "With accumulate_grad_batches=2, a schedule that was sized in updates runs twice as fast, "
        "and its first rate is never applied. A skipped update is a step too.",
        (FIT.api,),
        (Witness("halving.full-groups", 1, 0.5, "accumulation"),),
        applies=lambda s: (
            s.regimen.per == "update" and (s.regimen.accumulation > 1 or s.regimen.overflows)
        ),
        kind="pitfall",
    ),
    Finding(
        "plateau-callback-never-cuts",
        "The cuts of the ReduceLROnPlateau callback never reach the weights",
        "It promises to reduce the rate, prints that it did, and get_lr() agrees. But it only "
        "replaces the optimizer's Python number, and every update reads the tensor that was made "
        "from the first rate.",
        (FIT.api,),
        (Witness("callback.each-epoch", 6, 1.0, "validation"),),
        applies=lambda s: s.regimen.callback == _CALLBACK,
        predicts=lambda s: Constant(s.lr),
    ),
    Finding(
        "fit-feeds-no-metric",
        "fit steps ReduceOnPlateau without a metric, and fails at once",
        "The scheduler's step() is documented to need a metric, and fit's LRScheduler callback "
        "steps every scheduler without one.",
        (FIT.api,),
        (Witness("plateau.each-epoch", None, "TypeError", "validation"),),
        applies=lambda s: s.call.name == "ReduceOnPlateau" and not s.regimen.callback,
        predicts=Outcome("TypeError", "metrics"),
        kind="pitfall",
        upstream="https://github.com/PaddlePaddle/Paddle/issues/40436",
    ),
    Finding(
        "static-fit-forgets-schedule",
        "In static mode, a schedule starts over after Model.load",
        "The checkpoint promises the optimizer's state, which in dygraph mode includes the "
        "scheduler's. A static Model saves only the program's variables.",
        (FIT.api,),
        (Witness("static.epoch-end", 4, 1.0, "checkpoint"),),
        applies=lambda s: s.setup.is_graph and s.at,
        predicts=_starts_over,
    ),
    Finding(
        "checkpoint-precedes-epoch-step",
        "A ModelCheckpoint listed before LRScheduler saves the previous rate",
        "Callbacks run in the order in which they are given. With by_epoch=True the checkpoint is "
        "then written before the scheduler has stepped, and each resume puts the schedule back by "
        "one epoch.",
        ("ModelCheckpoint",),
        (Witness("before-the-scheduler", None, "AssertionError", "contract", saying="at 1.0"),),
        kind="pitfall",
    ),
)
