"""MindSpore's Model.train, with a data sink and without, and its known faults."""

from dataclasses import replace
from typing import cast

from lrparity_adapters.kit.clock import Clock
from lrparity_adapters.kit.finding import Finding, Situation, Witness
from lrparity_adapters.kit.prediction import Outcome, Timed
from lrparity_adapters.kit.trainer import Recipe, Trainer
from lrparity_adapters.libraries.mindspore.bindings.shared import DOCS
from lrparity_reference import Plateau

_HALVING = "mindspore.nn.ExponentialDecayLR(1.0, 0.5, 1)"
_BY_STEP = "mindspore.train.LearningRateScheduler(lambda lr, step: 0.5**step)"
_ON_PLATEAU = "mindspore.train.ReduceLROnPlateau('metric', 0.5, patience=1, mode='min')"
_PLATEAU = (
    "mindspore.experimental.optim.lr_scheduler.ReduceLROnPlateau"
    "(factor=0.5, patience=0, threshold_mode='abs')"
)
_CELL = Recipe("halving", _HALVING)
_LIST = Recipe("list", lambda total: f"mindspore.nn.exponential_decay_lr(1.0, 0.5, {total}, 1, 1)")
_CUTS = Recipe("plateau", _PLATEAU, per="validation", callback=_ON_PLATEAU)
_EACH_BATCH = Clock("carries over", counts_batches=True)
_NO_SINK = "on a CPU, Model.train ignores dataset_sink_mode"

TRAIN = Trainer(
    "mindspore.train.Model.train",
    f"{DOCS}/train/mindspore.train.Model.html",
    Clock("carries over"),
    (
        _CELL,
        replace(_LIST, mode="PYNATIVE"),
        replace(_CUTS, mode="PYNATIVE"),
        Recipe("callback", _HALVING, callback=_BY_STEP),
    ),
    mode="GRAPH",
    needs_gpu={"overflow": "on a CPU, Model refuses a loss scaler that skips updates"},
    lacks={"count": "it builds no schedule", "log": "none of its callbacks logs each step's rate"},
    left_out={"processes": "its gradient reducer needs a GPU or an Ascend for each process"},
)
SINK = replace(
    TRAIN,
    api=f"{TRAIN.api}[sink]",
    recipes=(_CELL, _LIST, _CUTS),
    needs_gpu=dict.fromkeys(
        ("pace", "accumulation", "overflow", "checkpoint", "validation"), _NO_SINK
    ),
)
TRAINERS = (TRAIN, SINK)


def _counted_anew(s: Situation) -> Timed:
    """The first batch still gets the checkpoint's rate."""
    ticks = _EACH_BATCH.ticks(s.regimen)
    return Timed(s.schedule, tuple(t - s.at if t and t > s.at else t for t in ticks))


def _watches_anew(s: Situation) -> Timed:
    """A new plateau, at the rate of the checkpoint's last batch."""
    ticks, plateau = cast(tuple[int, ...], TRAIN.clock.ticks(s.regimen)), cast(Plateau, s.schedule)
    seen, saved = ticks[s.at], plateau.rate(ticks[s.at - 1])
    fresh = replace(plateau, start=saved, metrics=plateau.metrics[seen:])
    return Timed(fresh, tuple(max(0, tick - seen) for tick in ticks))


TRAINER_FINDINGS = (
    Finding(
        "callback-restarts-on-resume",
        "After a resume, LearningRateScheduler counts its steps from 1 again",
        "initial_epoch is documented to resume a run, and the epochs go on from it. The count of "
        "steps that the callback hands to its function does not, so one batch after the resume the "
        "schedule starts over.",
        (TRAIN.api,),
        (Witness("callback.epoch-end", 5, 0.5, "checkpoint"),),
        applies=lambda s: s.regimen.callback == _BY_STEP and s.at,
        predicts=_counted_anew,
    ),
    Finding(
        "callback-counts-batches",
        "LearningRateScheduler counts batches, where a cell counts updates",
        "As documented, it changes the rate at the end of each step, and a step of Model.train is "
        "a batch, also one that only accumulates or whose update is skipped. The same schedule "
        "runs faster in the callback than in the optimizer.",
        (TRAIN.api,),
        (Witness("callback.full-groups", 1, 0.5, "accumulation"),),
        applies=lambda s: s.regimen.callback == _BY_STEP and not s.at,
        predicts=lambda s: Timed(s.schedule, _EACH_BATCH.ticks(s.regimen)),
        kind="pitfall",
    ),
    Finding(
        "callback-rounds-the-rate",
        "LearningRateScheduler rounds the rate, so a slow decay stands still",
        "It reads the current rate from its printed form, which has eight decimals. A function "
        "that multiplies a rate of 2e-4 by 0.99999 is handed 2e-4 again at every step, and the "
        "rate never falls further.",
        ("LearningRateScheduler",),
        (Witness("slow-decay-adds-up", None, "AssertionError", "contract", saying="were 1"),),
    ),
    Finding(
        "plateau-callback-resumes-blind",
        "A resume loses the last cut and the best metric of ReduceLROnPlateau",
        "ModelCheckpoint saves at the end of a step, which is before that epoch's validation and "
        "its cut. The callback saves nothing itself, and by design forgets its best metric "
        "whenever a training begins. Each resume therefore puts off the next cut.",
        (TRAIN.api, SINK.api),
        (Witness("plateau.plateau", 6, 1.0, "checkpoint"),),
        applies=lambda s: s.regimen.callback == _ON_PLATEAU and s.at,
        predicts=_watches_anew,
        kind="pitfall",
    ),
    Finding(
        "pynative-accumulation-raises",
        "In PYNATIVE mode, accumulation raises at its first update",
        "Model accumulates through BoostTrainOneStepCell, which is documented for the CPU and "
        "names no mode that it needs. It resets its counter by assigning 0 to a Parameter, which "
        "only a compiled cell accepts.",
        (TRAIN.api,),
        (Witness("list.full-groups", None, "TypeError", "accumulation"),),
        applies=lambda s: s.regimen.accumulation > 1 and not s.setup.is_graph,
        predicts=Outcome("TypeError", "accumulation_step"),
    ),
)
