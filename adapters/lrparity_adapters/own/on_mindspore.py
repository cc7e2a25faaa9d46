"""A user's cell, list of rates or experimental scheduler, on MindSpore's optimizers."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from unittest.mock import patch

import mindspore

from lrparity_adapters.backends.mindspore.driver import MindSporeBackend
from lrparity_adapters.backends.mindspore.probes import Probe, experimental_optimizer, nn_optimizer
from lrparity_adapters.backends.mindspore.training import HeldSchedule, SteppedScheduler
from lrparity_adapters.own.attributes import attributes
from lrparity_adapters.own.factory import Factory, Own
from lrparity_adapters.own.leaping import Leaping
from lrparity_adapters.own.traits import Unusable
from lrparity_adapters.worker.messages import Group, Job
from lrparity_adapters.worker.setup import Setup
from lrparity_adapters.worker.training import Training


class OwnSchedule(Leaping, HeldSchedule):
    def attributes(self) -> dict[str, str]:
        held = attributes(self.optimizer.learning_rate)
        return {path: words for path, words in held.items() if not path.startswith("_")}


class OwnMindSpore(Own, MindSporeBackend):
    def __init__(self, factory: Factory) -> None:
        super().__init__(factory)
        if factory.takes_optimizer:
            job = Job(Setup("mindspore"), [], "", lr=factory.target.lr)
            built = factory(experimental_optimizer(job, [Group(job.lr)]))
            lacks = {"resume": "no checkpoint holds such a scheduler", "jit": "it is not compiled"}
            self.traits = factory.traits("mindspore", built, idioms="", lacks=lacks)
            return
        if not isinstance(built := factory(), (mindspore.nn.Cell, list)):
            raise Unusable(f"{factory.name} gives no cell and no list, which MindSpore needs")
        lacks = dict.fromkeys(("groups", "getters"), "the optimizer holds it")
        ends = len(built) if isinstance(built, list) else None
        self.traits = factory.traits("mindspore", built, lacks=lacks, ends=ends)

    def start(self, job: Job, groups: Sequence[Group]) -> Training:
        if self.factory.takes_optimizer:
            optimizer = experimental_optimizer(job, groups)
            return SteppedScheduler(job, Probe(job, [optimizer]), optimizer, self.build)
        optimizer = nn_optimizer(job, self.build(job), [None])
        return OwnSchedule(Probe(job, [optimizer]), optimizer)

    def prepare(self, jobs: Sequence[Job]) -> None:
        """There is one schedule, so nothing can share a graph."""

    @contextmanager
    def within(self, job: Job) -> Iterator[None]:
        mode = mindspore.get_context("mode")  # This may be the user's own process.
        try:
            with patch.dict(os.environ), super().within(job):
                yield
        finally:
            mindspore.set_context(mode=mode)


DRIVER = OwnMindSpore
