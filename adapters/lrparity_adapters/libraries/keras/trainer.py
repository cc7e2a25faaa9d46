"""`Model.fit`, and what is known to go wrong under it."""

from dataclasses import replace

from lrparity_adapters.kit.clock import Clock
from lrparity_adapters.kit.finding import Finding, Situation, Witness
from lrparity_adapters.kit.prediction import Computed, Timed
from lrparity_adapters.kit.trainer import Recipe, Trainer
from lrparity_adapters.libraries.keras import models
from lrparity_reference import FLOAT32, Recurrence, Schedule

_BACKUP = "BackupAndRestore"
_RECIPES = (
    Recipe("halving", "ExponentialDecay(1.0, 1, 0.5)"),
    Recipe("epochs", "LearningRateScheduler(lambda epoch, lr: lr / 2)", "epoch"),
    Recipe("plateau", "ReduceLROnPlateau(factor=0.5, patience=1)", "validation"),
)
FIT = Trainer(
    "keras.Model.fit",
    "https://keras.io/api/optimizers/",
    # 'Learning rate schedules will look at "real" iterations value', which batches advance, and
    # under LossScaleOptimizer "the train step is skipped".
    Clock(short_group="carries over", skips="batch", counts_batches=True),
    (
        *_RECIPES,
        Recipe("warm-up", "CosineDecay(0.25, 16, warmup_target=1.0, warmup_steps=3)"),
        Recipe("of-the-epoch", "LearningRateScheduler(lambda epoch: 1 / (1 + epoch))", "epoch"),
        *(replace(each, name=f"{each.name}-backed-up", saver=_BACKUP) for each in _RECIPES),
    ),
    lacks={"count": "a schedule is given its number of steps, and fit works none out"},
)


def _repeats_an_epoch(s: Situation) -> Timed:
    regimen = s.regimen
    epoch = (s.at - 1) // regimen.batches
    again = range(epoch * regimen.batches, regimen.length)
    if regimen.per == "update":
        longer = replace(regimen, batches=s.at + len(again), epochs=1)
        return Timed(s.schedule, FIT.clock.ticks(longer))
    ticks = FIT.clock.ticks(regimen)
    return Timed(_after_the_repeat(s, epoch), (*ticks[: s.at], *ticks[again.start :]))


def _after_the_repeat(s: Situation, epoch: int) -> Schedule:
    if s.regimen.per == "validation":
        validations = epoch * s.regimen.batches // s.regimen.validates
        return models.Reducer(s.args, s.lr, s.metrics, forgets_at=frozenset({validations}))
    if not isinstance(s.schedule, Recurrence):
        return s.schedule
    rates, rate = {}, s.lr
    for each in (*range(epoch + 1), *range(epoch, s.regimen.epochs)):
        rates[each] = rate = FLOAT32.round(s.args.schedule(each, rate))
    return Computed(rates.__getitem__)


FINDINGS = (
    Finding(
        "schedule-counts-batches",
        "Under gradient_accumulation_steps, a schedule advances with every batch",
        "As documented, a schedule is given the count of batches, while optimizer.iterations "
        "reports that of updates. A schedule whose length is given in updates therefore ends too "
        "early, and its first rate is never applied.",
        (FIT.api,),
        (Witness("halving.full-groups", 1, 0.5, "accumulation"),),
        applies=lambda s: s.regimen.per == "update" and s.regimen.accumulation > 1,
        kind="pitfall",
    ),
    Finding(
        "backup-repeats-an-epoch",
        "With a number as save_freq, BackupAndRestore repeats an epoch's schedule",
        "The documented state is the weights and the epoch, so the interrupted epoch starts over, "
        "even if its last batch was saved. The optimizer is not set back with it. A schedule runs "
        "past its end by the repeated batches, and a LearningRateScheduler that works from the "
        "current rate cuts it twice.",
        (FIT.api,),
        (
            Witness("halving-backed-up.mid-epoch", 8, 0.5**8, "checkpoint"),
            Witness("epochs-backed-up.per-epoch-mid-epoch", 3, 0.125, "checkpoint"),
        ),
        applies=lambda s: (
            s.at and s.regimen.saver == _BACKUP and s.regimen.saves % s.regimen.batches
        ),
        predicts=_repeats_an_epoch,
        kind="pitfall",
    ),
)
