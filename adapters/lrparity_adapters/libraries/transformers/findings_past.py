"""The faults that only earlier releases of Transformers have."""

from dataclasses import replace
from itertools import accumulate

from lrparity_adapters.kit.finding import Finding, Situation, Witness
from lrparity_adapters.kit.prediction import Outcome, Prediction, Timed
from lrparity_adapters.libraries.transformers.trainer import TRAINER
from lrparity_adapters.worker.regimen import Regimen

_GITHUB = "https://github.com/huggingface/transformers"


def _ends_early(s: Situation) -> Prediction:
    """Either reading of where a group of batches ends, up to the total that was rounded down."""
    regimen = s.regimen
    total = max(1, regimen.batches // regimen.accumulation) * regimen.epochs
    schedule = s.instead(num_training_steps=total) if s.counted else s.schedule
    by_epoch = [tick is not None for tick in TRAINER.clock.ticks(regimen)]

    def timed(updates: list[bool]) -> Timed:
        done = zip(updates, accumulate(updates), strict=True)
        return Timed(schedule, tuple(n - 1 if due and n <= total else None for due, n in done))

    return timed(by_epoch), timed([_ends_a_group(b, regimen) for b in range(regimen.length)])


def _ends_a_group(batch: int, regimen: Regimen) -> bool:
    """The batches are counted across epochs, but an epoch too short for a group ends one too."""
    is_short = regimen.batches < regimen.accumulation
    ends_epoch = (batch + 1) % regimen.batches == 0
    return (batch + 1) % regimen.accumulation == 0 or (is_short and ends_epoch)


PAST_FINDINGS = (
    Finding(
        "short-group-not-counted",
        "Under accumulation, the schedule and the training can end epochs too early",
        "The total number of updates leaves out each epoch's last batches if they are too few for "
        "a whole group, although they are trained on. The schedule is made for that total, and "
        "the training stops there, short of num_train_epochs. The fewer updates an epoch has, the "
        "more is lost.",
        apis=(TRAINER.api,),
        applies=lambda s: s.regimen.batches % s.regimen.accumulation,
        predicts=_ends_early,
        witnesses=(Witness("default.short-group", 2, 0.5, "count"),),
        upstream=f"{_GITHUB}/issues/33455",
    ),
    Finding(
        "log-reads-ahead",
        "The Trainer logs the rate of the next update",
        "It steps the scheduler before it reads the rate for the log. The first rate is never "
        "logged, and the last entry shows one that no update got.",
        apis=(TRAINER.api,),
        applies=lambda s: s.getter,
        predicts=lambda s: Timed(
            s.schedule, replace(TRAINER.clock, logs_ahead=True).logged(s.regimen)
        ),
        witnesses=(Witness("linear.per-update", 0, 0.875, "log"),),
        upstream=f"{_GITHUB}/issues/35942",
    ),
    Finding(
        "resume-fails-on-safe-load",
        "With PyTorch 2.6 or later, the Trainer cannot resume from its own checkpoint",
        "It saves NumPy's random state beside the scheduler's, and reads it with the defaults of "
        "torch.load. Since PyTorch 2.6 those refuse NumPy's arrays.",
        apis=(TRAINER.api,),
        applies=lambda s: s.at > 0,
        predicts=Outcome("UnpicklingError", "Weights only load failed"),
        witnesses=(Witness("linear.epoch-end", None, "UnpicklingError", "checkpoint"),),
        upstream=f"{_GITHUB}/issues/34631",
    ),
    Finding(
        "inverse-sqrt-drops-arguments",
        "get_scheduler drops the timescale of the inverse square root",
        'For "inverse_sqrt" it does not pass scheduler_specific_kwargs on, so the length of the '
        "warm-up serves as the timescale, whatever is given. The Trainer's lr_scheduler_kwargs "
        "take the same path.",
        apis=("get_scheduler",),
        applies=lambda s: s.args.name == "inverse_sqrt" and s.args.scheduler_specific_kwargs,
        predicts=lambda s: (
            s.instead(scheduler_specific_kwargs=None) if s.valid else Outcome("accepted")
        ),
        witnesses=(
            Witness("get_scheduler('inverse_sqrt', 1, None, {'timescale': 8})", 2, 0.707107),
        ),
        upstream=f"{_GITHUB}/pull/44909",
    ),
)
