"""The known faults of Paddle's ReduceOnPlateau."""

import math
from dataclasses import replace
from functools import cache
from typing import cast

from lrparity_adapters.kit.finding import Finding, Situation, Witness
from lrparity_adapters.kit.prediction import ByStep, Fails
from lrparity_adapters.libraries.paddle import clock
from lrparity_reference import Plateau, Schedule, Shift

_FALLING = (9.0, 8.0, 7.0, 6.0, 5.0, 4.0)


def _plateau(s: Situation) -> Plateau:
    return cast(Plateau, s.schedule)


def _gets_the_metrics(s: Situation) -> bool:
    return s.is_root and isinstance(s.schedule, Plateau)


def _unbeatable_first_metric(s: Situation) -> bool:
    worst = math.inf if _plateau(s).mode == "min" else -math.inf
    relative = s.args.threshold_mode.lower() == "rel"
    return math.isnan(s.metrics[0]) or (relative and s.metrics[0] == worst)


def _fed_its_epochs(s: Situation) -> Schedule:
    """The warm-up hands the epoch over at each step, and at each reading of its `get_lr()`."""
    first = clock.epoch(s, 0)
    read = {first + step for step in s.steps} if s.reads else set()

    @cache
    def fed() -> tuple[Plateau, dict[int, int]]:
        """The plateau, and how many metrics it has had when each epoch's rate is taken."""
        metrics: list[float] = []
        counts = {}
        for epoch in range(max(0, first), clock.last_epoch(s) + 1):
            again = 2 * (epoch in read)
            counts[epoch] = len(metrics) + 1 + again * (s.getter == "get_lr()")
            metrics += [epoch] * (1 + again)
        return replace(_plateau(s), metrics=tuple(metrics)), counts

    def pick(epoch: int) -> Schedule:
        plateau, counts = fed()
        return Shift(plateau, counts.get(epoch, 0) - epoch)

    return ByStep(pick)


FINDINGS = (
    Finding(
        "warmup-over-plateau",
        "LinearWarmup feeds ReduceOnPlateau the epoch as its metric",
        "It is documented to take any scheduler, and calls the inner step(epoch). The plateau "
        "takes the growing epoch for a worsening loss, and cuts the rate whatever the real loss.",
        apis=("ReduceOnPlateau",),
        applies=lambda s: not s.is_root and isinstance(s.schedule, Plateau),
        predicts=_fed_its_epochs,
        witnesses=(
            Witness("LinearWarmup(ReduceOnPlateau(1, 'min', 0.5, 1), 2, 0.0, 1.0)", 4, 0.5),
        ),
    ),
    Finding(
        "plateau-non-finite-best",
        "ReduceOnPlateau never recovers from a NaN or infinite first metric",
        "The first metric becomes the best unseen. Nothing beats NaN, nor infinity less a share "
        "of infinity, so the rate keeps falling while the loss improves.",
        apis=("ReduceOnPlateau",),
        applies=lambda s: _gets_the_metrics(s) and _unbeatable_first_metric(s),
        predicts=lambda s: replace(_plateau(s), metrics=(math.nan,) * len(s.metrics)),
        witnesses=(
            Witness("ReduceOnPlateau(1, 'min', 0.5, 2)", 4, 0.5, metrics=(math.nan, *_FALLING)),
            Witness("ReduceOnPlateau(1, 'min', 0.5, 2)", 4, 0.5, metrics=(math.inf, *_FALLING)),
        ),
    ),
    Finding(
        "plateau-negative-metric",
        "ReduceOnPlateau misses a plateau of negative metrics",
        "Its relative margin has the sign of the best metric, as in the documented formula. Below "
        "zero, a flat or very slightly worse metric therefore counts as progress.",
        apis=("ReduceOnPlateau",),
        applies=lambda s: (
            _gets_the_metrics(s) and _plateau(s).relative and any(m < 0 for m in s.metrics)
        ),
        predicts=lambda s: replace(_plateau(s), by_size=False),
        witnesses=(Witness("ReduceOnPlateau(1, 'min', 0.5, 2)", 4, 1.0, metrics=(-1.0,) * 7),),
        kind="pitfall",
    ),
    Finding(
        "plateau-keeps-the-tensor",
        "ReduceOnPlateau keeps the metric's tensor, not its value",
        "If the caller reuses that tensor, as for a running loss, each metric is compared with "
        "itself and the rate falls while the loss improves.",
        apis=("ReduceOnPlateau",),
        witnesses=(
            Witness(
                "reused-metric-tensor",
                None,
                "AssertionError",
                "contract",
                saying="a falling loss gives 0.25",
            ),
        ),
    ),
    Finding(
        "plateau-has-no-get-lr",
        "ReduceOnPlateau.get_lr() raises NotImplementedError",
        "It is the one scheduler that leaves the method to the base class, whose docstring warns "
        "of this.",
        apis=("ReduceOnPlateau",),
        applies=lambda s: s.is_root and s.getter == "get_lr()",
        predicts=lambda s: Fails("NotImplementedError"),
        witnesses=(Witness("ReduceOnPlateau(1)", 0, "NotImplementedError", "read"),),
        kind="pitfall",
    ),
    Finding(
        "plateau-waits-one-more",
        "ReduceOnPlateau waits one epoch longer than its docstring says",
        "The docstring has the rate reduced when the loss has not improved for patience epochs. "
        "That takes patience + 1 of them, as in PyTorch, and Paddle's own tests expect as much.",
        apis=("ReduceOnPlateau",),
        witnesses=(
            Witness(
                "cuts-after-patience-epochs",
                None,
                "AssertionError",
                "contract",
                saying="without improvement give 1.0",
            ),
        ),
        kind="pitfall",
    ),
    Finding(
        "plateau-compares-with-best",
        "ReduceOnPlateau compares a loss with the best one, not with the last",
        "The docstring speaks of a loss that stops descending, and of the last epoch's. A loss "
        "that falls after a spike still has its rate cut, as in PyTorch and in Paddle's tests.",
        apis=("ReduceOnPlateau",),
        witnesses=(
            Witness(
                "loss-that-falls-after-a-spike",
                None,
                "AssertionError",
                "contract",
                saying="descends again gives 0.5",
            ),
        ),
        kind="pitfall",
    ),
)
