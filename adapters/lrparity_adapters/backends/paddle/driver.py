"""Trains with Paddle's optimizers and schedulers."""

from __future__ import annotations

import io
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from functools import cache
from typing import Any

import numpy as np
import paddle
from paddle.optimizer.lr import ReduceOnPlateau

from lrparity_adapters.backends.gpus import proven
from lrparity_adapters.backends.paddle.descent import DygraphDescent, ProgramDescent
from lrparity_adapters.worker.messages import Group, Job
from lrparity_adapters.worker.training import (
    OPTIMIZER,
    SCHEDULER,
    Descent,
    Driver,
    Measured,
    PlainLoop,
    Training,
    Unsupported,
    applied,
)

_IR_GUARDS = {"pir": "IrGuard", "pir-clone": "IrGuard", "legacy": "OldIrGuard"}
_ZERO = paddle.nn.initializer.Constant(0.0)


def _guard(execution: str) -> Any:
    if not hasattr(paddle.pir.Program, "clone"):  # Before release 3, every program is a legacy one.
        if execution != "legacy":
            raise Unsupported("in this release, PIR is only a preview")
        return nullcontext
    if not hasattr(paddle.pir_utils, _IR_GUARDS[execution]):
        raise Unsupported(f"this release cannot switch to {execution} programs")
    return getattr(paddle.pir_utils, _IR_GUARDS[execution])


def _weight(dtype: str = "float64", scale: float = 1.0) -> Any:
    attr = paddle.ParamAttr(initializer=_ZERO, learning_rate=scale)
    return paddle.create_parameter([1], dtype, attr=attr)


def _optimizer(job: Job, scheduler: Any, parameters: Any = None) -> Any:
    if job.setup.optimizer == "adam":
        return paddle.optimizer.Adam(scheduler, 0.5, 0.5, epsilon=0.0, parameters=parameters)
    return paddle.optimizer.SGD(scheduler, parameters=parameters)


class Probe(ABC):
    """An optimizer, with one parameter to measure in each group."""

    optimizer: Any
    tensors: list[Any]
    """The storage of those parameters."""

    @abstractmethod
    def step(self) -> bool:
        """Update the parameters, and say whether a graph ran."""


class DygraphProbe(Probe):
    def __init__(self, job: Job, scheduler: Any, scales: Sequence[float | None]) -> None:
        self.weights = self._weights(job, len(scales))
        self.tensors = [weight.get_tensor() for weight in self.weights]
        beside = [_weight(job.setup.beside)] if job.setup.beside else []
        # The first parameter sets the rate's dtype even unmoved; Adam has no bfloat16 CPU kernel.
        for weight in self.weights if job.setup.optimizer == "adam" else (*beside, *self.weights):
            weight.grad = paddle.ones_like(weight)
        groups: list[dict[str, Any]] = [
            {"params": [weight], **({} if scale is None else {"learning_rate": scale})}
            for weight, scale in zip(self.weights, scales)
        ]
        groups[0]["params"][:0] = beside
        parameters = groups if len(groups) > 1 else groups[0]["params"]
        self.optimizer = _optimizer(job, scheduler, parameters)

    def _weights(self, job: Job, count: int) -> list[Any]:
        return [_weight(job.setup.dtype) for _ in range(count)]

    def step(self) -> bool:
        self.optimizer.step()
        return False


class Total(paddle.nn.Layer):  # type: ignore[misc]
    def __init__(self, count: int) -> None:
        super().__init__()
        self.weights = paddle.nn.ParameterList([_weight() for _ in range(count)])

    def forward(self) -> Any:
        return paddle.add_n(list(self.weights))


@cache
def _converted(count: int, place: str) -> Any:
    """One conversion serves all jobs on a place, since the graph holds no rate."""
    return paddle.jit.to_static(Total(count), full_graph=True)


class ToStaticProbe(DygraphProbe):
    """The forward and backward passes run as a graph; Paddle keeps the optimizer outside it."""

    def _weights(self, job: Job, count: int) -> list[Any]:
        self.layer = _converted(count, job.setup.place)
        return list(self.layer.weights)

    def step(self) -> bool:
        self.optimizer.clear_grad()
        loss = self.layer()
        node = loss.grad_fn.name()
        loss.backward()
        self.optimizer.step()
        # An eager operator names its own node. Release 3.0 leaves a program's node unnamed.
        return "Dy2St" in node or "RunProgram" in node or node == "GradNodeBase"


class ProgramProbe(Probe):
    """A program has no parameter groups, so each parameter carries its own scale."""

    def __init__(self, job: Job, scheduler: Any, scales: Sequence[float | None]) -> None:
        main, startup = paddle.static.Program(), paddle.static.Program()
        with paddle.static.program_guard(main, startup):
            weights = [_weight(scale=scale or 1.0) for scale in scales]
            self.optimizer = _optimizer(job, scheduler)
            self.optimizer.minimize(paddle.mean(paddle.add_n(weights)))
        if isinstance(main, paddle.pir.Program) == (job.setup.execution == "legacy"):
            raise Unsupported(f"this release does not build {job.setup.execution} programs")
        self.program = main.clone() if job.setup.execution == "pir-clone" else main
        self.scope = paddle.static.Scope()
        self.executor = paddle.static.Executor()
        with paddle.static.scope_guard(self.scope):
            self.executor.run(startup)
        self.tensors = [self.scope.find_var(weight.name).get_tensor() for weight in weights]

    def step(self) -> bool:
        with paddle.static.scope_guard(self.scope):
            self.executor.run(self.program)
        return not paddle.in_dynamic_mode()


class PaddleTraining(PlainLoop):
    def __init__(self, driver: Driver, job: Job, groups: Sequence[Group], scheduler: Any) -> None:
        """Until another is attached, a number may stand in for the scheduler."""
        self.driver, self.scheduler = driver, scheduler
        # Saved state is keyed by name, so count names from 0, as a new process would.
        paddle.utils.unique_name.switch()
        scales = [None if rate is None else rate / job.lr for rate, _ in groups]
        dygraph = ToStaticProbe if job.setup.execution == "to_static" else DygraphProbe
        kind = ProgramProbe if job.setup.execution in _IR_GUARDS else dygraph
        self.probe: Probe = kind(job, self.scheduler, scales)
        self.zero = np.zeros_like(np.array(self.probe.tensors[0]))
        self.place = paddle.CUDAPlace(0) if self._on_gpu() else paddle.CPUPlace()
        self.graphs: set[bool] = set()

    def update(self, metric: float | None) -> Measured:
        for tensor in self.probe.tensors:
            tensor.set(self.zero, self.place)
        self.graphs.add(self.probe.step())
        return applied(0.0 - np.array(tensor).item() for tensor in self.probe.tensors)

    def skip(self, metric: float | None) -> None:
        """No scheduler of Paddle's can tell whether an update took place."""

    def advance(self, metric: float | None) -> None:
        self.scheduler.step(*([metric] if isinstance(self.scheduler, ReduceOnPlateau) else []))

    def proof(self) -> tuple[str, bool]:
        return "gpu" if self._on_gpu() else "cpu", self.graphs == {True}

    def _on_gpu(self) -> bool:
        return bool(self.probe.tensors[0]._place().is_gpu_place())

    def save(self) -> Any:
        file = io.BytesIO()
        paddle.save({part: owner.state_dict() for part, owner in self._owners().items()}, file)
        file.seek(0)
        return paddle.load(file)

    def load(self, state: Any, parts: Sequence[str]) -> None:
        for part in parts:
            self._owners()[part].set_state_dict(state[part])

    def _owners(self) -> dict[str, Any]:
        """A program's optimizer has no `state_dict`, so the scheduler's stands for it there."""
        in_program = isinstance(self.probe, ProgramProbe)
        optimizer = self.scheduler if in_program else self.probe.optimizer
        return {OPTIMIZER: optimizer, SCHEDULER: self.scheduler}

    def jump(self, step: int) -> None:
        self.scheduler.step(step)

    def getters(self) -> dict[str, Callable[[], Any]]:
        return {
            "scheduler()": self.scheduler,
            "last_lr": lambda: self.scheduler.last_lr,
            "optimizer.get_lr()": self.probe.optimizer.get_lr,
            "get_lr()": self.scheduler.get_lr,
        }

    def restart(self, job: Job, reset: bool) -> None:
        self.attach(self.driver.build(job))

    def attach(self, scheduler: Any) -> None:
        self.scheduler = scheduler
        self.probe.optimizer.set_lr_scheduler(scheduler)


class PaddleBackend(Driver):
    def __init__(self) -> None:
        self.namespace: dict[str, Any] = {"paddle": paddle}

    def gpu(self) -> str | None:
        return proven("paddle") if paddle.is_compiled_with_cuda() else None

    def start(self, job: Job, groups: Sequence[Group]) -> Training:
        return PaddleTraining(self, job, groups, self.build(job))

    def rebuild(self, job: Job, state: Any, step: int | None) -> Training:
        groups, position = [Group(job.lr)], {} if step is None else {"last_epoch": step - 1}
        if job.setup.execution in _IR_GUARDS:  # A program is built around its scheduler.
            return PaddleTraining(self, job, groups, self.build(job, **position))
        training = PaddleTraining(self, job, groups, job.lr)
        training.load(state, [OPTIMIZER])
        training.attach(self.build(job, **position))
        return training

    def descend(self, job: Job, by_hand: bool, gradient: float) -> Descent:
        kind = ProgramDescent if job.setup.execution in _IR_GUARDS else DygraphDescent
        return kind(self, job, by_hand, gradient)

    @contextmanager
    def within(self, job: Job) -> Iterator[None]:
        paddle.set_device(job.setup.place)
        if job.setup.execution not in _IR_GUARDS:
            yield
            return
        guard = _guard(job.setup.execution)
        paddle.enable_static()
        try:
            with guard():
                yield
        finally:
            paddle.disable_static()
