"""Paddle's Model.fit on a model of one weight, in dygraph mode or as a static program."""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import paddle

from lrparity_adapters.worker.messages import Job
from lrparity_adapters.worker.regimen import Fitted, Regimen
from lrparity_adapters.worker.training import Unsupported


class OneWeight(paddle.nn.Layer):  # type: ignore[misc]
    """Its gradient is its batch."""

    def __init__(self, dtype: str) -> None:
        super().__init__()
        zero = paddle.nn.initializer.Constant(0.0)
        self.weight = self.create_parameter([1], dtype=dtype, default_initializer=zero)

    def forward(self, batch: Any) -> Any:
        return batch * self.weight  # A legacy operator joins its left operand's program.


class Gradients(paddle.io.Dataset):  # type: ignore[misc]
    """An epoch's batches, which go on through the training's gradients."""

    def __init__(self, length: int, gradients: list[float], dtype: str) -> None:
        self.length, self.left, self.dtype = length, iter(gradients), dtype

    def __len__(self) -> int:
        return self.length

    def __getitem__(self, index: int) -> Any:
        return np.full(1, next(self.left, 1.0), self.dtype)


class Scripted(paddle.metric.Metric):  # type: ignore[misc]
    """Reports the job's metrics, one for each validation."""

    def __init__(self, metrics: list[float]) -> None:
        self.left, self.value = iter(metrics), math.nan

    def name(self) -> str:
        return "metric"

    def reset(self) -> None:
        pass

    def update(self, *outputs: Any) -> None:
        pass

    def accumulate(self) -> float:
        return self.value


class Watch(paddle.callbacks.Callback):  # type: ignore[misc]
    """Reads each batch's rate as the weight's move over its gradient, which fit adds up."""

    def __init__(self, metric: Scripted) -> None:
        super().__init__()
        self.metric, self.gathered = metric, 0
        self.fitted = Fitted(graph=not paddle.in_dynamic_mode())

    def _tensor(self) -> Any:
        weight = self.model.network.weight
        stored = paddle.static.global_scope().find_var(weight.name) if self.fitted.graph else weight
        return stored.get_tensor()

    def on_train_batch_begin(self, step: int, logs: Any = None) -> None:
        tensor = self._tensor()
        place = paddle.CUDAPlace(0) if tensor._place().is_gpu_place() else paddle.CPUPlace()
        tensor.set(np.zeros_like(np.array(tensor)), place)
        left_over = None if self.fitted.graph else self.model.network.weight.grad
        self.gathered = 1 if left_over is None or left_over.item() == 0 else self.gathered + 1

    def on_train_batch_end(self, step: int, logs: Any = None) -> None:
        tensor = self._tensor()
        self.fitted.rates.append(0.0 - np.array(tensor).item() / self.gathered)
        self.fitted.place = "gpu" if tensor._place().is_gpu_place() else "cpu"

    def on_eval_begin(self, logs: Any = None) -> None:
        self.metric.value = next(self.metric.left, 0.0)


def _refuse_what_it_lacks(job: Job, regimen: Regimen) -> None:
    if regimen.saves % regimen.batches:
        raise Unsupported("fit saves only at the end of an epoch")
    if regimen.validates % regimen.batches:
        raise Unsupported("fit validates only at the end of an epoch")
    if job.setup.is_graph and regimen.accumulation > 1:
        raise Unsupported("fit accumulates only in dygraph mode")
    if job.setup.execution == "pir" and regimen.overflows:
        raise Unsupported("in PIR, fit has no loss scaler")


@contextmanager
def _as_a_new_process(job: Job) -> Iterator[None]:
    """A checkpoint is keyed by names that count from 0, and a Model takes the default programs."""
    paddle.utils.unique_name.switch()
    if not job.setup.is_graph:
        yield
        return
    programs = paddle.static.Program(), paddle.static.Program()
    with paddle.static.program_guard(*programs), paddle.static.scope_guard(paddle.static.Scope()):
        yield


def fit_model(job: Job, built: Any, regimen: Regimen, folder: Path, begin: int) -> Fitted:
    """`built` is a scheduler or, if the regimen has one, its callback."""
    _refuse_what_it_lacks(job, regimen)
    dtype = "float32" if regimen.overflows else job.setup.dtype  # No loss scaler takes float64.
    done = begin // regimen.batches
    metric = Scripted((job.metrics or [])[begin // (regimen.validates or 1) :])
    watch, by_epoch = Watch(metric), regimen.per == "epoch"
    stepper = paddle.callbacks.LRScheduler(by_step=not by_epoch, by_epoch=by_epoch)
    rate, callback = (float(job.lr), built) if regimen.callback else (built, stepper)
    gradients = [math.inf if each in regimen.overflows else 1.0 for each in range(regimen.length)]
    with _as_a_new_process(job):
        network = OneWeight(dtype)
        model = paddle.Model(network, [paddle.static.InputSpec([None, 1], dtype, "batch")])
        optimizer = paddle.optimizer.SGD(rate, network.parameters())
        model.prepare(optimizer, paddle.mean, metric, "O1" if regimen.overflows else None)
        if begin:
            model.load(str(folder / str(done - 1)))
        model.fit(
            Gradients(regimen.batches, gradients[begin:], dtype),
            Gradients(1, [], dtype) if regimen.validates else None,
            epochs=regimen.epochs - done,
            eval_freq=regimen.validates // regimen.batches or 1,
            # Each epoch is saved, since save_freq=2 means the first, the third and so on.
            save_dir=str(folder) if regimen.saves and not begin else None,
            verbose=0,
            shuffle=False,
            callbacks=[watch, callback],
            accumulate_grad_batches=regimen.accumulation,
        )
    return watch.fitted
