"""The little that differs between Keras's backends. Only the one in use is imported."""

from __future__ import annotations

import functools
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from importlib import import_module
from typing import Any

import keras

from lrparity_adapters.backends.gpus import proven
from lrparity_adapters.worker.messages import Job


class Engine(ABC):
    def __init__(self) -> None:
        self.module: Any = import_module(keras.backend.backend())

    @abstractmethod
    def gpu(self) -> str | None: ...

    @abstractmethod
    def place(self, weight: Any) -> str: ...

    @abstractmethod
    def within(self, job: Job) -> AbstractContextManager[None]: ...

    @abstractmethod
    def watch(self, model: Any) -> Callable[[], bool]:
        """Gives a test of whether `fit` has since run the compiled model's updates as a graph."""


def _never_eager(model: Any, is_eager: Callable[..., bool]) -> Callable[[], bool]:
    train_step, seen = model.train_step, set()

    @functools.wraps(train_step)
    def watched(*arguments: Any) -> Any:
        seen.add(is_eager(*arguments))
        return train_step(*arguments)

    model.train_step = watched
    return lambda: True not in seen


class OnJax(Engine):
    def gpu(self) -> str | None:
        return proven("jax") if self.module.default_backend() == "gpu" else None

    def place(self, weight: Any) -> str:
        (device,) = weight.value.devices()
        return str(device.platform)

    @contextmanager
    def within(self, job: Job) -> Iterator[None]:
        jax = self.module
        # Run eagerly, the two cosines would compile their conditions anew at every step.
        uncompiled = not job.setup.is_graph and "Cosine" in job.api
        execution = jax.disable_jit() if uncompiled else nullcontext()
        with jax.default_device(jax.devices(job.setup.place)[0]), execution:
            yield

    def watch(self, model: Any) -> Callable[[], bool]:
        tracer = self.module.core.Tracer
        return _never_eager(model, lambda state, data: not isinstance(state[0][0], tracer))


class OnTensorFlow(Engine):
    def gpu(self) -> str | None:
        return proven("tensorflow") if self.module.config.list_physical_devices("GPU") else None

    def place(self, weight: Any) -> str:
        return str(self.module.DeviceSpec.from_string(weight.value.device).device_type.lower())

    @contextmanager
    def within(self, job: Job) -> Iterator[None]:
        with keras.device(f"{job.setup.place}:0"):
            yield

    def watch(self, model: Any) -> Callable[[], bool]:
        return _never_eager(model, lambda data: self.module.executing_eagerly())


class OnTorch(Engine):
    def __init__(self) -> None:
        super().__init__()
        self.module.set_num_threads(1)

    def gpu(self) -> str | None:
        return proven("torch") if self.module.cuda.is_available() else None

    def place(self, weight: Any) -> str:
        return "gpu" if weight.value.is_cuda else str(weight.value.device.type)

    @contextmanager
    def within(self, job: Job) -> Iterator[None]:
        # Weights are on "cpu", never on "cpu:0", to which Keras would copy them for each use.
        with keras.device("cpu" if job.setup.place == "cpu" else "gpu:0"):
            yield

    def watch(self, model: Any) -> Callable[[], bool]:
        """Keras compiles another way if `train_step` is overridden, so the compiler is asked."""
        if model.jit_compile:  # After a few models, it would quietly run eagerly.
            self.module._dynamo.reset()
        counts = self.module._dynamo.utils.counters["stats"]
        before = counts["unique_graphs"]
        return lambda: counts["unique_graphs"] > before


_ENGINES: dict[str, type[Engine]] = {"jax": OnJax, "tensorflow": OnTensorFlow, "torch": OnTorch}
ENGINE = _ENGINES[keras.backend.backend()]()
