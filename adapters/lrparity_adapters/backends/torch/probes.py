"""PyTorch's SGD and Adam as instruments, which show the values that an update applied."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import torch

from lrparity_adapters.backends.torch.graphs import Compiled, no_compiler
from lrparity_adapters.worker.messages import Group, Job
from lrparity_adapters.worker.setup import Setup
from lrparity_adapters.worker.trace import BASES, BETA1, LR, MOMENTUM, WEIGHT_DECAY
from lrparity_adapters.worker.training import Measured

DEVICES = {"cpu": "cpu", "gpu": "cuda"}
_GRADIENTS = 1.0, 0.0, 0.0
"""Of three elements. A gradient moves the first, a velocity the second, and decay the third."""
_BETAS = 0.5, 0.5
_OLD = 1_000_000.0
"""A step count at which Adam's bias corrections are 1."""


def held_rate(lr: float, setup: Setup) -> Any:
    if setup.held != "tensor":
        return lr
    return torch.tensor(lr, dtype=getattr(torch, setup.rate_dtype), device=DEVICES[setup.place])


def _overwrite(state: dict[str, Any], name: str, value: Any) -> None:
    """In place, since a compiled update would be compiled anew for another tensor."""
    if state.get(name) is None:
        state[name] = value
    else:
        state[name].copy_(value)


class Probe:
    """An optimizer, with one parameter to measure in each group."""

    def __init__(self, job: Job, groups: Sequence[Group]) -> None:
        self.setup, self.channels = job.setup, job.channels
        self.parameters: list[Any] = []
        built, lr = [self.group(group.lr) for group in groups], held_rate(job.lr, job.setup)
        bases = {name: BASES[name] for name in job.channels if name != BETA1}
        if job.setup.optimizer == "adam":
            self.optimizer = torch.optim.Adam(built, lr=lr, betas=_BETAS, eps=1e-30, **bases)
        else:
            kernel = {job.setup.kernel: True} if job.setup.kernel else {}
            self.optimizer = torch.optim.SGD(built, lr=lr, **kernel, **bases)

    def group(self, lr: float | None) -> dict[str, Any]:
        dtypes = [getattr(torch, name) for name in (self.setup.beside, self.setup.dtype) if name]
        device = DEVICES[self.setup.place]
        parameters = [
            torch.zeros(3 if self.channels else 1, dtype=dtype, device=device) for dtype in dtypes
        ]
        for parameter in parameters:
            parameter.grad = torch.ones_like(parameter)
        self.parameters.append(parameters[-1])
        return {"params": parameters, **({} if lr is None else {"lr": held_rate(lr, self.setup)})}

    def prime(self) -> None:
        """Set the weights and the optimizer's state so that each value shows by itself."""
        for group, parameter in zip(self.optimizer.param_groups, self.parameters):
            parameter.zero_()
            if not self.channels:
                # Unless it is measured, a cycled momentum would blur the rate.
                group.update({"betas": _BETAS} if "betas" in group else {"momentum": 0})
                continue
            state = self.optimizer.state[parameter]
            if BETA1 in self.channels:
                _overwrite(state, "step", torch.tensor(_OLD))
                _overwrite(state, "exp_avg_sq", torch.ones_like(parameter))
                _overwrite(state, "exp_avg", parameter.new_tensor([1.0, 0.0, 0.0]))
            elif self.setup.optimizer != "adam":
                parameter[2] = 1.0
                parameter.grad.copy_(parameter.new_tensor(_GRADIENTS))
                _overwrite(state, "momentum_buffer", parameter.new_tensor([0.0, 1.0, 0.0]))

    def measured(self) -> Measured:
        if not self.channels:
            return [{LR: -parameter.item()} for parameter in self.parameters]
        measured = []
        for parameter in self.parameters:
            first, second, third = parameter.tolist()
            lr = -first or float("nan")  # At a rate of 0, nothing else shows.
            values = {
                MOMENTUM: -second / lr,
                BETA1: 1 + second / lr,
                WEIGHT_DECAY: (1 - third) / lr,
            }
            measured.append({LR: -first, **{name: values[name] for name in self.channels}})
        return measured

    def step(self) -> bool:
        """Update the parameters, and say whether a graph did it."""
        self.optimizer.step()
        return False


class CompiledProbe(Probe):
    """Compiles the update. It serves many jobs in turn, since each new optimizer recompiles."""

    def __init__(self, job: Job, groups: Sequence[Group]) -> None:
        super().__init__(job, groups)
        self.update = Compiled(self.optimizer.step, job.setup)
        try:
            self.step()
        except Exception as error:
            raise no_compiler(error, job.setup.place) from None
        # Only now, since on a GPU the compiler makes the groups capturable.
        self.defaults = [dict(group) for group in self.optimizer.param_groups]

    def reset(self, job: Job, groups: Sequence[Group]) -> None:
        for group, defaults, (lr, _) in zip(self.optimizer.param_groups, self.defaults, groups):
            group.clear()
            group.update(defaults)
            group["lr"].fill_(job.lr if lr is None else lr)

    def step(self) -> bool:
        self.update()
        self.optimizer._opt_called = True  # What the schedulers' own wrapper of `step` notes.
        return self.update.ran
