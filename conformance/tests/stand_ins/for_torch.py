"""PyTorch's driver, with the CPU in the part of a GPU and a recording in that of a CUDA graph."""

import os
import sys
from contextlib import nullcontext
from unittest import mock

import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

from lrparity_adapters.backends.torch.descent import TorchDescent
from lrparity_adapters.backends.torch.probes import DEVICES
from lrparity_adapters.libraries.torch.driver import TorchDriver


class Recording(TorchDispatchMode):
    """Like a CUDA graph, it repeats its operators on the same memory with the same numbers."""

    def __init__(self):
        super().__init__()
        self.calls, self.replays = [], 0

    def __torch_dispatch__(self, operator, types, args=(), kwargs=None):
        if operator is torch.ops.aten._local_scalar_dense.default:
            raise RuntimeError("a capture cannot read a tensor on the host")
        result = operator(*args, **(kwargs or {}))
        if operator.namespace == "aten":
            self.calls.append((operator, args, kwargs or {}, result))
        return result

    def replay(self):
        self.replays += 1
        # Unlike a capture, recording has run the operators once.
        for operator, args, kwargs, result in self.calls if self.replays > 1 else ():
            again = operator(*args, **kwargs)
            for kept, new in zip(tree_leaves(result), tree_leaves(again), strict=True):
                if kept is not None and kept.data_ptr() != new.data_ptr():
                    kept.copy_(new)


class StandIn(TorchDriver):
    def gpu(self):
        return "a stand-in"


DEVICES["gpu"] = "cpu"
TorchDescent.proof = lambda self: ("gpu", False)
torch.cuda.CUDAGraph, torch.cuda.graph, torch.cuda.stream = Recording, lambda r: r, nullcontext
torch.cuda.Stream = torch.cuda.current_stream = mock.Mock
for name in [name for name in sys.modules if name.startswith("torch.optim.")]:
    sys.modules[name]._get_capturable_supported_devices = lambda **_: ["cpu"]
if os.environ.get("FAKE_FAULT") == "float-rate":
    sys.modules[TorchDescent.__module__].held_rate = lambda lr, setup: lr

DRIVER = StandIn
