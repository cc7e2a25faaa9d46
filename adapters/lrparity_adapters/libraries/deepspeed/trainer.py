"""The engine's clock, the schedules that it is tried with, and its known faults."""

from dataclasses import replace

from lrparity_adapters.kit.clock import Clock
from lrparity_adapters.kit.finding import Finding, Situation, Witness
from lrparity_adapters.kit.prediction import Timed
from lrparity_adapters.kit.trainer import Recipe, Trainer
from lrparity_adapters.worker.regimen import Regimen

_ZERO = Regimen(accumulation=2, option="ZeRO")

ENGINE = Trainer(
    "deepspeed.DeepSpeedEngine",
    "https://www.deepspeed.ai/getting-started/#training",
    Clock("carries over"),
    (
        Recipe("rising", "LRRangeTest(0.125, 1, 1.0)"),
        Recipe("cycle", "OneCycle(0.25, 1.0, 0.0, 3, 9, cycle_momentum=False)"),
        Recipe("by-epoch", "LRRangeTest(0.125, 1, 1.0)", "epoch"),
    ),
    lacks={
        "count": "the engine is told every length, and knows no epochs",
        "validation": "the engine does not validate",
    },
    regimens={
        "accumulation": {"zero": _ZERO},
        "overflow": {"zero": replace(_ZERO, overflows=(2,))},
        "checkpoint": {"zero": replace(_ZERO, saves=4)},
        "processes": {"zero": replace(_ZERO, processes=2)},
    },
)


def _with_a_new_group(s: Situation) -> Timed:
    """The groups are counted from the resume."""
    late = (None,) * (s.at % s.regimen.accumulation)
    return Timed(s.schedule, (*late, *ENGINE.clock.ticks(s.regimen))[: s.regimen.length])


ENGINE_FINDINGS = (
    Finding(
        "autocast-overflow-is-a-step",
        "Under torch_autocast without ZeRO, a skipped update steps the scheduler",
        "The engine holds the scheduler back after an overflow, but learns of one only from its "
        "own optimizers, and not from the GradScaler that float16 autocast uses. So "
        "was_step_applied() is true as well, where it is documented to be false on an overflow.",
        apis=(ENGINE.api,),
        applies=lambda s: s.regimen.overflows and not s.regimen.option,
        predicts=lambda s: Timed(
            s.schedule, replace(ENGINE.clock, counts_skipped=True).ticks(s.regimen)
        ),
        witnesses=(Witness("rising.second-batch", 2, 0.375, "overflow"),),
    ),
    Finding(
        "monitor-logs-the-next-rate",
        "The rate that the engine logs after an update is that of the next one",
        "It writes Train/Samples/lr after stepping the scheduler, under the number of samples "
        "seen so far. So the first update's rate is never logged.",
        apis=(ENGINE.api,),
        applies=lambda s: s.getter,
        predicts=lambda s: Timed(
            s.schedule, replace(ENGINE.clock, logs_ahead=True).logged(s.regimen)
        ),
        kind="pitfall",
        witnesses=(Witness("rising.per-update", 0, 0.25, "log"),),
    ),
    Finding(
        "resume-starts-a-new-group",
        "Resumed between two updates, the engine starts its accumulation anew",
        "A checkpoint holds neither the gathered gradients nor their number. Each later update "
        "comes that many batches late, and the last may never come.",
        apis=(ENGINE.api,),
        applies=lambda s: s.at % s.regimen.accumulation,
        predicts=_with_a_new_group,
        kind="pitfall",
        witnesses=(Witness("rising.after-short-group", 3, 0.0, "checkpoint"),),
    ),
)
