"""Any optimizer of PyTorch's on whole tensors, with one of its kernels."""

from __future__ import annotations

import inspect
from collections.abc import Iterable
from typing import Any

import torch

from lrparity_adapters.backends.torch.graphs import Captured, Compiled
from lrparity_adapters.backends.torch.probes import DEVICES, held_rate
from lrparity_adapters.worker.descent import initial_weights
from lrparity_adapters.worker.messages import Job
from lrparity_adapters.worker.trace import MOMENTUM
from lrparity_adapters.worker.training import Descent, Driver, Unsupported

_FOR_LOOP = {"foreach": False}
"""Left to itself, PyTorch takes the for-loop on a CPU and foreach on a GPU."""
_KERNEL_OPTIONS = {
    "": _FOR_LOOP,
    "tensor-rate": _FOR_LOOP,
    "foreach": {"foreach": True},
    "fused": {"fused": True},
    "fused-tensor-rate": {"fused": True},
    "capturable": {"capturable": True, **_FOR_LOOP},
    "foreach-capturable": {"capturable": True, "foreach": True},
    "foreach-cuda-graph": {"capturable": True, "foreach": True},
    "fused-cuda-graph": {"capturable": True, "fused": True},
    "traced": {},
    "compiled": {},
    "compiled-tensor-rate": {},
}


class TorchDescent(Descent):
    def __init__(self, driver: Driver, job: Job, by_hand: bool, gradient: float) -> None:
        super().__init__(gradient)
        setup, options = job.setup, _kernel_options(driver, job)
        dtype, device = getattr(torch, setup.dtype), DEVICES[setup.place]
        self.parameters = [torch.tensor(w, dtype=dtype, device=device) for w in initial_weights()]
        lr = held_rate(job.lr, setup)
        groups: list[dict[str, Any]] = [{"params": self.parameters}]
        if not (by_hand or setup.kernel or setup.is_graph or setup.optimizer.endswith("LBFGS")):
            # The twin lacks this idle group, so an optimizer that takes the wrong rate shows.
            groups.insert(0, {"params": [self.parameters[0].clone()], "lr": 3 * job.lr})
        self.optimizer = driver.optimizer(job, groups, lr=lr, **options)
        self.scheduler = None if by_hand else driver.build(job, self.optimizer)
        self.compiled = Compiled(self._step, setup) if setup.is_graph else None
        self.captured = Captured(self._step) if setup.kernel.endswith("cuda-graph") else None
        self.graphs: set[bool] = set()

    def apply(self, gradients: list[Any]) -> Iterable[float]:
        sparse = isinstance(self.optimizer, torch.optim.SparseAdam)
        for parameter, gradient in zip(self.parameters, gradients):
            dense = parameter.new_tensor(gradient)
            if self.captured and parameter.grad is not None:
                parameter.grad.copy_(dense)  # The graph reads the memory that it was captured on.
            else:
                parameter.grad = dense.to_sparse() if sparse else dense
        (self.compiled or self.captured or self._step)()
        self.graphs.add(bool(self.compiled and self.compiled.ran))
        return [weight for parameter in self.parameters for weight in parameter.flatten().tolist()]

    def _step(self) -> None:
        if isinstance(self.optimizer, torch.optim.LBFGS):
            self.optimizer.step(lambda: 0.0)  # Without a line search, the loss is only reported.
        else:
            self.optimizer.step()

    def advance(self, metric: float | None) -> None:
        if self.scheduler:
            self.scheduler.step()

    def set_values(self, values: dict[str, float]) -> None:
        (group,) = self.optimizer.param_groups
        for name, value in values.items():
            if name == MOMENTUM and "betas" in group:
                group["betas"] = value, *group["betas"][1:]
            else:
                group[name] = value

    def proof(self) -> tuple[str, bool]:
        return "gpu" if self.parameters[0].is_cuda else "cpu", self.graphs == {True}


def _kernel_options(driver: Driver, job: Job) -> dict[str, bool]:
    name, options = job.setup.optimizer, _KERNEL_OPTIONS[job.setup.kernel]
    try:
        arguments = inspect.signature(eval(name, dict(driver.namespace))).parameters
    except AttributeError:
        raise Unsupported(f"this release has no {name}") from None
    for option, wanted in options.items():
        if wanted and option not in arguments:
            raise Unsupported(f"in this release, {name} has no argument {option}")
    return {option: wanted for option, wanted in options.items() if option in arguments}
