"""Finds PyTorch's own schedulers and optimizers."""

from __future__ import annotations

import inspect
import pickle
from collections.abc import Sequence
from typing import Any

import torch

from lrparity_adapters.backends.torch.driver import TorchBackend, TorchTraining, read_back
from lrparity_adapters.worker.training import OPTIMIZER, SCHEDULER


class SavingApart(TorchTraining):
    """A scheduler's state that cannot be read back stops only the resumes that need it."""

    def save(self) -> Any:
        try:
            return super().save()
        except pickle.UnpicklingError as error:
            return {OPTIMIZER: read_back(self.optimizer.state_dict()), SCHEDULER: error}

    def load(self, state: Any, parts: Sequence[str]) -> None:
        if SCHEDULER in parts and isinstance(state[SCHEDULER], Exception):
            raise state[SCHEDULER]
        super().load(state, parts)


class TorchDriver(TorchBackend):
    training = SavingApart

    def version(self) -> str:
        return str(torch.__version__)

    def exported(self) -> list[str]:
        base = torch.optim.lr_scheduler.LRScheduler
        schedulers = [
            f"{module.__name__}.{name}"
            for _, module in inspect.getmembers(torch.optim, inspect.ismodule)
            for name, member in inspect.getmembers(module, inspect.isclass)
            if issubclass(member, base) and member is not base and not name.startswith("_")
            if member.__module__ == module.__name__
        ]
        optimizers = [
            f"torch.optim.{name}"
            for name, member in inspect.getmembers(torch.optim, inspect.isclass)
            if issubclass(member, torch.optim.Optimizer) and member is not torch.optim.Optimizer
        ]
        return schedulers + optimizers


DRIVER = TorchDriver
