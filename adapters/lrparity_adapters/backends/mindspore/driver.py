"""Trains with MindSpore's optimizers, compiling as few graphs as it can."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from typing import Any

import mindspore
from mindspore.experimental.optim import lr_scheduler

from lrparity_adapters.backends.gpus import proven
from lrparity_adapters.backends.mindspore.descent import MindSporeDescent
from lrparity_adapters.backends.mindspore.graphs import jit_step
from lrparity_adapters.backends.mindspore.probes import (
    Probe,
    experimental_optimizer,
    nn_optimizer,
    optimizer_state,
)
from lrparity_adapters.backends.mindspore.training import (
    BatchedSchedule,
    CompiledScheduler,
    HeldSchedule,
    SteppedScheduler,
)
from lrparity_adapters.worker.messages import Group, Job
from lrparity_adapters.worker.trace import LR
from lrparity_adapters.worker.training import Descent, Driver, Training, Unavailable, Unsupported

_MOST_GRAPHS = 64
_LONGEST_BATCHED_RUN = 128


class MindSporeBackend(Driver):
    def __init__(self) -> None:
        self.namespace: dict[str, Any] = {"mindspore": mindspore, "jit_step": jit_step}
        self.graphs: dict[tuple[Any, ...], Probe] = {}
        self.batched: dict[tuple[Any, ...], Training] = {}
        # Handing each tiny operation to another thread costs twenty times the operation.
        mindspore.runtime.launch_blocking()

    def gpu(self) -> str | None:
        return proven("mindspore") if mindspore.device_context.gpu.is_available() else None

    @contextmanager
    def within(self, job: Job) -> Iterator[None]:
        if mindspore.get_context("device_target") != job.setup.place.upper():
            try:
                mindspore.set_context(device_target=job.setup.place.upper())
            except RuntimeError:
                cure = f"run it alone, with --place {job.setup.place}"
                raise Unavailable(f"MindSpore keeps to its first device; {cure}") from None
        mode = mindspore.GRAPH_MODE if job.setup.execution == "graph" else mindspore.PYNATIVE_MODE
        mindspore.set_context(mode=mode)
        # The optimizers compile their own updates, even in PYNATIVE mode, unless this is 0.
        eager = job.call and not job.setup.is_graph and job.setup.kernel != "self-compiled"
        os.environ["MS_JIT"] = "0" if eager else "1"
        yield

    def schedule(self, job: Job) -> Any:
        """What an `nn` optimizer is given as its learning rate, or as its weight decay."""
        return self.build(job)

    def start(self, job: Job, groups: Sequence[Group]) -> Training:
        if _takes_optimizer(job):
            if job.setup.drives != LR:
                raise Unsupported("the experimental schedulers set only the rate")
            fresh = experimental_optimizer(job, groups)
            return self._stepped(job, self._probe(job, fresh), fresh)
        if job.only_trains and _identity(job) in self.batched:
            return self.batched[_identity(job)]
        schedule = self.schedule(job)
        calls = [group.call for group in groups]
        own = [self.schedule(replace(job, call=call)) if call else None for call in calls]
        # A cell's arguments are constants of the graph, whereas a list is a parameter.
        constants = (job.call, *calls) if callable(schedule) else ()
        fresh = nn_optimizer(job, schedule, own)
        return HeldSchedule(self._probe(job, fresh, constants), fresh)

    def rebuild(self, job: Job, state: Any, step: int | None) -> Training:
        fresh = experimental_optimizer(job, [Group(job.lr)])
        probe = self._probe(job, fresh)
        (group,) = probe.optimizer.param_groups
        _, lr, group["initial_lr"] = state
        mindspore.ops.assign(group["lr"], lr)
        position = {} if step is None else {"last_epoch": step - 1}
        return self._stepped(job, probe, fresh, **position)

    def descend(self, job: Job, by_hand: bool, gradient: float) -> Descent:
        return MindSporeDescent(self, job, by_hand, gradient)

    def _stepped(self, job: Job, probe: Probe, fresh: Any, **more: Any) -> Training:
        compiled = job.setup.compiles_scheduler
        if compiled and "lambda " in job.call:
            raise Unsupported("MindSpore compiles a function only from its source file")
        kind = CompiledScheduler if compiled else SteppedScheduler
        return kind(job, probe, fresh, partial(self.build, **more))

    def _probe(self, job: Job, optimizer: Any, constants: tuple[str, ...] = ()) -> Probe:
        """A probe in the optimizer's state: one that has been compiled already, if possible."""
        if not job.setup.is_graph:
            return Probe(job, [optimizer])
        layout = [(each.name, each.shape) for each in optimizer_state(optimizer)]
        own_rates = getattr(optimizer, "is_group_lr", None)
        key = job.setup, type(optimizer), own_rates, constants, *layout
        probe = self.graphs.pop(key, None)
        if probe is None or probe.is_stuck():
            probe = Probe(job, [optimizer])
        else:
            probe.imitate(optimizer)
        self.graphs[key] = probe
        if len(self.graphs) > _MOST_GRAPHS:
            del self.graphs[next(iter(self.graphs))]
        return probe

    def prepare(self, jobs: Sequence[Job]) -> None:
        """Train the short runs of all cells in one graph, each with an optimizer of its own."""
        self.batched = {}
        short = [
            job
            for job in jobs
            if job.only_trains and job.setup.is_graph and not _takes_optimizer(job)
            if job.stop <= _LONGEST_BATCHED_RUN and job.setup.drives == LR
        ]
        if short:
            # Whatever fails here fails again when its job runs alone, and is reported then.
            with suppress(Exception), self.within(short[0]):
                self._train_together(short)

    def _train_together(self, jobs: Sequence[Job]) -> None:
        optimizers = {}
        for job in jobs:
            with suppress(Exception):
                if callable(schedule := self.schedule(job)):
                    optimizers[_identity(job)] = nn_optimizer(job, schedule, [None])
        if len(optimizers) < 2:
            return
        for index, optimizer in enumerate(optimizers.values()):
            for parameter in optimizer_state(optimizer):
                parameter.name = f"case{index}.{parameter.name}"
        probe = Probe(jobs[0], list(optimizers.values()))
        updates = [probe.update() for _ in range(max(job.stop for job in jobs))]
        for identity, rates in zip(optimizers, zip(*updates)):
            self.batched[identity] = BatchedSchedule(probe, rates)


def _takes_optimizer(job: Job) -> bool:
    return job.api.startswith(lr_scheduler.__name__)


def _identity(job: Job) -> tuple[Any, ...]:
    return job.setup, job.call, job.stop
