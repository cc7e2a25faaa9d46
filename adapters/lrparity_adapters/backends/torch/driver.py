"""Trains with PyTorch's optimizers, under any scheduler that follows its protocol."""

from __future__ import annotations

import io
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import torch

from lrparity_adapters.backends.gpus import proven
from lrparity_adapters.backends.torch.descent import TorchDescent
from lrparity_adapters.backends.torch.graphs import Compiled, start_afresh
from lrparity_adapters.backends.torch.probes import CompiledProbe, Probe
from lrparity_adapters.worker.messages import Group, Job
from lrparity_adapters.worker.setup import Setup
from lrparity_adapters.worker.trace import COMPILATIONS
from lrparity_adapters.worker.training import (
    OPTIMIZER,
    SCHEDULER,
    Descent,
    Driver,
    Measured,
    PlainLoop,
    Training,
    Unavailable,
)


def read_back(state: Any) -> Any:
    file = io.BytesIO()
    torch.save(state, file)
    file.seek(0)
    return torch.load(file, weights_only=True)


class TorchTraining(PlainLoop):
    def __init__(self, driver: Driver, job: Job, probe: Probe, **more: Any) -> None:
        self.driver, self.probe = driver, probe
        self.optimizer = probe.optimizer
        self.scheduler = driver.build(job, self.optimizer, **more)
        self.graphs: set[bool] = set()

    def update(self, metric: float | None) -> Measured:
        self.probe.prime()
        self.graphs.add(self.probe.step())
        return self.probe.measured()

    def skip(self, metric: float | None) -> None:
        if not self.graphs:  # Schedulers only check that there has been an update.
            self.update(metric)

    def advance(self, metric: float | None) -> None:
        self.scheduler.step(*([] if metric is None else [metric]))

    def proof(self) -> tuple[str, bool]:
        return "gpu" if self.probe.parameters[0].is_cuda else "cpu", self.graphs == {True}

    def save(self) -> Any:
        return read_back({part: keeper.state_dict() for part, keeper in self._keepers().items()})

    def load(self, state: Any, parts: Sequence[str]) -> None:
        for part in parts:
            self._keepers()[part].load_state_dict(state[part])

    def _keepers(self) -> dict[str, Any]:
        return {OPTIMIZER: self.optimizer, SCHEDULER: self.scheduler}

    def jump(self, step: int) -> None:
        self.skip(None)
        self.scheduler.step(step)

    def getters(self) -> dict[str, Callable[[], Any]]:
        # A tensor rate is overwritten in place by design, so people log its number.
        getters = {"param_groups": lambda: float(self.optimizer.param_groups[0]["lr"])}
        if hasattr(self.scheduler, "get_last_lr"):
            getters["get_last_lr()"] = self.scheduler.get_last_lr
        abstract = torch.optim.lr_scheduler.LRScheduler.get_lr
        if getattr(type(self.scheduler), "get_lr", abstract) is not abstract:
            getters["get_lr()"] = self.scheduler.get_lr
        return getters

    def restart(self, job: Job, reset: bool) -> None:
        (group,) = self.optimizer.param_groups
        if reset and isinstance(group["lr"], torch.Tensor):
            group["lr"].fill_(job.lr)
        elif reset:
            group["lr"] = job.lr
        self.scheduler = self.driver.build(job, self.optimizer)

    def add_group(self, lr: float) -> None:
        self.optimizer.add_param_group(self.probe.group(lr))


class CompiledTraining(PlainLoop):
    """Another training's update and its scheduler's step, in one compiled function."""

    def __init__(self, training: TorchTraining, job: Job) -> None:
        self.training = training
        self.compiled = Compiled(self._step, job.setup)
        self.updated = False
        self.error: Exception | None = None

    def _step(self, metric: float | None) -> None:
        self.training.optimizer.step()
        self.updated = True
        self.training.advance(metric)

    def update(self, metric: float | None) -> Measured:
        self.training.probe.prime()
        self.updated = False
        try:
            self.compiled(metric)
        except Exception as error:
            if not self.updated:
                raise
            self.error = error  # It prevents the next update, if there is one.
        self.training.graphs.add(self.compiled.ran)
        count = {COMPILATIONS: self.compiled.compilations}
        return [{**values, **count} for values in self.training.probe.measured()]

    def advance(self, metric: float | None) -> None:
        if self.error:
            raise self.error

    def proof(self) -> tuple[str, bool]:
        return self.training.proof()


class TorchBackend(Driver):
    training = TorchTraining

    def __init__(self) -> None:
        self.namespace = {"torch": torch}
        self.compiled: dict[tuple[Any, ...], CompiledProbe] = {}
        self.cannot_compile = ""
        torch.set_num_threads(1)

    def gpu(self) -> str | None:
        return proven("torch") if torch.cuda.is_available() else None

    def start(self, job: Job, groups: Sequence[Group]) -> Training:
        training = self.training(self, job, self.probe(job, groups))
        return CompiledTraining(training, job) if job.setup.compiles_scheduler else training

    def rebuild(self, job: Job, state: Any, step: int | None) -> Training:
        probe = self.probe(job, [Group(job.lr)])
        probe.optimizer.load_state_dict(state[OPTIMIZER])
        return self.training(self, job, probe, **({} if step is None else {"last_epoch": step - 1}))

    def descend(self, job: Job, by_hand: bool, gradient: float) -> Descent:
        if job.setup.kernel.startswith("compiled"):
            # Tells a missing compiler from a fault of the optimizer.
            plain = Setup("torch", "compile", "float64", held="tensor", rate_dtype="float64")
            plain = replace(plain, place=job.setup.place)
            self.probe(replace(job, setup=plain, channels=()), [Group(job.lr)])
            job = replace(job, setup=replace(job.setup, execution=plain.execution))
        return TorchDescent(self, job, by_hand, gradient)

    def probe(self, job: Job, groups: Sequence[Group]) -> Probe:
        if not job.setup.is_graph or job.setup.compiles_scheduler:
            return Probe(job, groups)
        shape = job.setup, *job.channels, *(group.lr is None for group in groups)
        if self.cannot_compile:
            raise Unavailable(self.cannot_compile)
        if shape not in self.compiled or len(self.compiled[shape].parameters) != len(groups):
            try:
                self.compiled[shape] = CompiledProbe(job, groups)
            except Unavailable as error:
                self.cannot_compile = str(error)
                raise
        self.compiled[shape].reset(job, groups)
        return self.compiled[shape]

    @contextmanager
    def within(self, job: Job) -> Iterator[None]:
        if not job.setup.is_graph:
            yield
            return
        if job.setup.compiles_scheduler or job.setup.kernel:
            start_afresh(f"{job.setup} {job.call}")
        # Past this limit torch.compile would quietly run eagerly.
        with torch._dynamo.config.patch(
            cache_size_limit=10_000, accumulated_cache_size_limit=10_000
        ):
            yield
