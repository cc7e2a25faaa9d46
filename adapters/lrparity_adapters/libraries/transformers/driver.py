"""Trains with PyTorch's optimizers and Transformers' schedules."""

from __future__ import annotations

import re
from collections.abc import Sequence
from inspect import signature
from pathlib import Path

import transformers
import transformers.optimization

from lrparity_adapters.backends.torch.driver import TorchBackend
from lrparity_adapters.libraries.transformers.driver_fit import run_trainer
from lrparity_adapters.worker.messages import Group, Job
from lrparity_adapters.worker.regimen import Fitted, Regimen
from lrparity_adapters.worker.training import Training, Unsupported

_LATE_NAMES = ("cosine_warmup_with_min_lr", "greedy")
"""A release that lacks one of them refuses the name, before it comes to an invalid argument."""


def _has_the_first_wsd() -> bool:
    return "decay_type" not in signature(transformers.get_wsd_schedule).parameters


class TransformersDriver(TorchBackend):
    def __init__(self) -> None:
        super().__init__()
        self.namespace["transformers"] = transformers
        self.names = [member.value for member in transformers.SchedulerType]

    def version(self) -> str:
        return str(transformers.__version__)

    def exported(self) -> list[str]:
        public = set(dir(transformers)) & set(dir(transformers.optimization))
        apis = [name for name in public if re.search(r"_schedule(_|$)|(LR|Scheduler?)$", name)]
        apis += [f"get_scheduler[{name}]" for name in self.names]
        return [f"transformers.{name}" for name in apis]

    def start(self, job: Job, groups: Sequence[Group]) -> Training:
        named = re.match(r"transformers\.get_scheduler\(name='(\w+)'", job.call)
        if named and named[1] not in self.names and (job.valid or named[1] in _LATE_NAMES):
            raise Unsupported(f"this release has no schedule {named[1]}")
        if re.search(r"get_wsd_schedule|'warmup_stable_decay'", job.call) and _has_the_first_wsd():
            raise Unsupported("in this release, get_wsd_schedule has other arguments")
        # Some schedules read the optimizer's own rate, so an only group takes that, as is usual.
        return super().start(job, groups if groups[1:] else [Group(None)])

    def fit(self, job: Job, regimen: Regimen, folder: Path, begin: int) -> list[Fitted]:
        return run_trainer(self, job, regimen, folder, begin)


DRIVER = TransformersDriver
