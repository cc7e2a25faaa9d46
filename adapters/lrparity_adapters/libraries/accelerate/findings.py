"""What is known to go wrong under Accelerate."""

from lrparity_adapters.kit.clock import Clock
from lrparity_adapters.kit.finding import Finding, Witness
from lrparity_adapters.kit.prediction import Timed

LOOP = "accelerate.Accelerator"
_PROJECT = "https://github.com/huggingface/accelerate"

FINDINGS = (
    Finding(
        "steps-once-for-each-process",
        "A prepared scheduler steps once for each process in every update",
        "A schedule that is as long as the updates of one process is over halfway through a "
        "training in two. That is intended, since two processes take twice the samples in an "
        "update.",
        apis=(LOOP,),
        applies=lambda s: s.regimen.processes > 1 and s.regimen.per == "update",
        witnesses=(Witness("linear.two", 1, 0.5, "processes"),),
        kind="pitfall",
    ),
    Finding(
        "fused-overflow-is-a-step",
        "With a fused optimizer, a skipped update still steps the scheduler",
        "A prepared scheduler promises to step only after a real update. Accelerate takes an "
        "update for skipped if the scaler did not call the optimizer. But a fused optimizer is "
        "always called, and skips inside its kernel, so step_was_skipped stays False.",
        apis=(LOOP,),
        applies=lambda s: s.regimen.overflows and s.regimen.option == "fused SGD",
        predicts=lambda s: Timed(s.schedule, Clock(counts_skipped=True).ticks(s.regimen)),
        witnesses=(Witness("linear.fused", 2, 1 / 3, "overflow"),),
        upstream=f"{_PROJECT}/issues/4242",
    ),
    Finding(
        "adjust-scheduler-does-nothing",
        "adjust_scheduler=True does not fit a schedule to the accumulation",
        "The option is documented for a scheduler that was not adjusted for accumulation. "
        "Whatever its value, the scheduler steps once for each update, so with an accumulation of "
        "2 a schedule that counts batches gets only halfway.",
        apis=("GradientAccumulationPlugin",),
        witnesses=(
            Witness(
                "adjusts-a-schedule-in-batches",
                None,
                "AssertionError",
                "contract",
                saying="it ends at 0.5",
            ),
        ),
        upstream=f"{_PROJECT}/pull/4262",
    ),
)
