"""A user's scheduler on Paddle's optimizers."""

from __future__ import annotations

import copy
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import paddle
from paddle.optimizer.lr import LRScheduler, ReduceOnPlateau

from lrparity_adapters.backends.paddle.driver import PaddleBackend, PaddleTraining
from lrparity_adapters.own.attributes import attributes, inherited, is_the_frameworks
from lrparity_adapters.own.factory import Factory, Own
from lrparity_adapters.own.traits import SAVED, Unusable
from lrparity_adapters.worker.messages import Group, Job
from lrparity_adapters.worker.training import Training


class OwnTraining(PaddleTraining):
    def attributes(self) -> dict[str, str]:
        saved = " ".join(copy.deepcopy(self.scheduler).state_dict())
        # Paddle names a variable at the first update, whenever that is.
        return {**attributes(self.scheduler), "_var_name": "", SAVED: saved}


class OwnPaddle(Own, PaddleBackend):
    def __init__(self, factory: Factory) -> None:
        super().__init__(factory)
        if factory.takes_optimizer or not isinstance(built := factory(), LRScheduler):
            raise Unusable(f"{factory.name} gives no LRScheduler, which Paddle's optimizers need")
        plateau = isinstance(built, ReduceOnPlateau)
        self.traits = factory.traits(
            "paddle",
            built,
            idioms="paddle",
            advance=f"scheduler.step({'metric' * plateau})",
            lacks=dict(self._lacks(built, plateau)),
            takes_metrics=plateau,
            inherits=inherited(built),
            loads_itself=not is_the_frameworks(built.set_state_dict),
        )

    def _lacks(self, built: Any, plateau: bool) -> Iterator[tuple[str, str]]:
        if plateau or not self.factory.rebuilds:
            yield "rebuild", "it takes no last_epoch"
        elif "last_lr" in built.get_lr.__code__.co_names:
            yield "rebuild", "it works from its last rate, which last_epoch does not restore"
        if plateau:
            yield "jump", "it follows a metric"

    def start(self, job: Job, groups: Sequence[Group]) -> Training:
        return OwnTraining(self, job, groups, self.build(job))

    def rebuild(self, job: Job, state: Any, step: int | None) -> Training:
        position = {} if step is None else {"last_epoch": step - 1}
        return OwnTraining(self, job, [Group(job.lr)], self.build(job, **position))

    @contextmanager
    def within(self, job: Job) -> Iterator[None]:
        device = paddle.get_device()  # This may be the user's own process.
        try:
            with super().within(job), paddle.utils.unique_name.guard():
                yield
        finally:
            paddle.set_device(device)


DRIVER = OwnPaddle
