"""Trains with Caffe2's LearningRate operator, in front of its SGD or Adam update."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from typing import Any

import numpy as np
from caffe2.proto import caffe2_pb2
from caffe2.python import core, workspace

from lrparity_adapters.backends.gpus import proven
from lrparity_adapters.worker.messages import Group, Job
from lrparity_adapters.worker.training import Driver, Measured, Training, applied

_CPU = core.DeviceOption(caffe2_pb2.CPU)
_CONSTANTS = {"one": 1, "gradient": 1, "parameter": 0, "moment": 0, "square": 0}


def _device(job: Job) -> Any:
    return core.DeviceOption(workspace.GpuDeviceType) if job.setup.place == "gpu" else _CPU


def _training_step(job: Job, learning_rate: Any) -> list[Any]:
    """The operators of one update. As in Caffe2's optimizers, they add a negative rate."""
    make = core.CreateOperator
    negated = any(each.name == "base_lr" and each.f < 0 for each in learning_rate.arg)
    if job.setup.optimizer == "adam":
        state = ["parameter", "moment", "square"]
        settings = {"beta1": 0.5, "beta2": 0.5, "epsilon": 0.0}
        update = make("Adam", [*state, "gradient", "descent", "updates"], state, **settings)
    else:
        update = make("WeightedSum", ["parameter", "one", "gradient", "descent"], "parameter")
    return [
        make("ConstantFill", [], "parameter", shape=[1], value=0.0),
        learning_rate,
        make("Copy" if negated else "Negative", "lr", "descent"),
        update,
        # Iter comes last, so that the first update is step 0.
        *(make("Iter", counter, counter, device_option=_CPU) for counter in ("iter", "updates")),
    ]


class Caffe2Training(Training):
    def __init__(self, driver: Driver, job: Job) -> None:
        self.driver, self.is_net = driver, job.setup.is_graph
        self.workspace = workspace.C.Workspace()
        for name, value in _CONSTANTS.items():
            self.workspace.create_blob(name).feed(np.full(1, value, np.float32), _device(job))
        self.workspace.create_blob("updates").feed(np.zeros(1, np.int64))
        self.counter = self.workspace.create_blob("iter")
        self.restart(job, reset=True)

    def restart(self, job: Job, reset: bool) -> None:
        self.jump(0)
        self.net_runs = 0
        definition = caffe2_pb2.NetDef(name="train")
        definition.op.extend(_training_step(job, self.driver.build(job)))
        # Creating a net constructs its operators, so in either mode a refusal shows here.
        try:
            self.net = self.workspace.create_net(definition, overwrite=True)
        except RuntimeError as error:  # Its C++ stack trace differs from run to run.
            raise RuntimeError(str(error).partition("\nframe #")[0]) from None
        self.operators = [operator.SerializeToString() for operator in definition.op]

    def _run(self) -> None:
        if self.is_net:
            self.net.run()
            self.net_runs += 1
        else:
            for operator in self.operators:
                self.workspace._run_operator(operator)

    def train(self, job: Job, steps: range, probes: Sequence[int]) -> Iterator[Measured]:
        done = steps.start
        for step in probes:
            self._pass(step - done)
            self._run()
            yield applied([-float(self.workspace.fetch_blob("parameter")[0])])
            done = step + 1
        if steps.stop < job.stop:
            self._pass(steps.stop - done)

    def _pass(self, count: int) -> None:
        """Updates whose rates are not wanted. Only a net that has run could remember them."""
        if self.net_runs:
            for _ in range(count):
                self._run()
        elif count:
            self.jump(int(self.counter.fetch()[0]) + count)

    def proof(self) -> tuple[str, bool]:
        blob = self.workspace.blobs["parameter"].serialize("parameter")
        device = caffe2_pb2.BlobProto.FromString(blob).tensor.device_detail.device_type
        return "gpu" if core.IsGPUDeviceType(device) else "cpu", self.net_runs > 0

    def save(self) -> Any:
        return self.counter.serialize("iter")

    def load(self, state: Any, parts: Sequence[str]) -> None:
        self.counter.deserialize(state)

    def jump(self, step: int) -> None:
        self.counter.feed(np.array([step], np.int64))


class Caffe2Backend(Driver):
    def __init__(self) -> None:
        self.namespace: dict[str, Any] = {"core": core, "np": np, "workspace": workspace}

    def gpu(self) -> str | None:
        is_listed = workspace.has_gpu_support and workspace.NumGpuDevices()
        return proven("caffe2") if is_listed else None

    def start(self, job: Job, groups: Sequence[Group]) -> Training:
        return Caffe2Training(self, job)

    def within(self, job: Job) -> AbstractContextManager[Any]:
        scope: AbstractContextManager[Any] = core.DeviceScope(_device(job))
        return scope
