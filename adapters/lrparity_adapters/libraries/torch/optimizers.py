"""Every public optimizer of PyTorch's."""

from lrparity_adapters.backends.torch.modes import (
    COMPILE,
    COMPILE_STEP,
    COMPILE_STEP_TENSOR,
    TENSOR,
)
from lrparity_adapters.kit.update_rule import Kernel, Scheduled, UpdateRule

_RATE = (
    Scheduled("halving", "ExponentialLR(0.5)"),
    Scheduled("up-and-down", "CyclicLR(0.125, 0.5, 2, cycle_momentum=False)"),
)
_MOMENTUM = (
    *_RATE,
    Scheduled("momentum", "CyclicLR(0.125, 0.5, 2, base_momentum=0.5, max_momentum=0.875)"),
)

_TENSOR_RATE = Kernel("tensor-rate", TENSOR.name)
_COMPILED = Kernel("compiled", COMPILE_STEP.name, dtypes=("float32",), quick=False, slow=True)
_COMPILED_TENSOR = Kernel("compiled-tensor-rate", COMPILE.name, dtypes=("float32",), quick=False)
_TRACED = Kernel("traced", COMPILE_STEP_TENSOR.name, dtypes=("bfloat16",), quick=False)
"""For Muon, whose update is a bfloat16 iteration that magnifies any other order of rounding."""
_UNCOMPILED = Kernel("foreach"), _TENSOR_RATE
_COMMON = *_UNCOMPILED, _COMPILED, _COMPILED_TENSOR
_FUSED = Kernel("fused"), Kernel("fused-tensor-rate", TENSOR.name)
_CAPTURABLE = (
    Kernel("capturable", TENSOR.name, places=("gpu",)),
    Kernel("foreach-capturable", TENSOR.name, places=("gpu",)),
)
_GRAPHED = Kernel("foreach-cuda-graph", TENSOR.name, places=("gpu",), slow=True)
"""Only under the first schedule, since a CUDA graph by design keeps a momentum that is a float."""
_USUAL = *_COMMON, *_CAPTURABLE, _GRAPHED
_OF_ADAM = *_USUAL, *_FUSED, _GRAPHED._replace(name="fused-cuda-graph")

DECAY = 0.25
_DECAY = f"weight_decay={DECAY}"
_DECOUPLED = f"{_DECAY}, decoupled_weight_decay=True"

OPTIMIZERS = (
    UpdateRule("torch.optim.SGD", _MOMENTUM, kernels=(*_COMMON, *_FUSED)),
    UpdateRule("torch.optim.Adam", _MOMENTUM, kernels=_OF_ADAM),
    UpdateRule("torch.optim.AdamW", _MOMENTUM, _DECAY, _OF_ADAM, decay_follows=True),
    UpdateRule("torch.optim.NAdam", _MOMENTUM, _DECOUPLED, _USUAL, decay_follows=True),
    UpdateRule("torch.optim.RAdam", _MOMENTUM, _DECOUPLED, _USUAL, decay_follows=True),
    UpdateRule("torch.optim.Adamax", _MOMENTUM, kernels=_USUAL),
    UpdateRule("torch.optim.RMSprop", _MOMENTUM, kernels=_USUAL),
    UpdateRule("torch.optim.Adagrad", _RATE, kernels=(*_COMMON, *_FUSED)),
    # With the default epsilon, its first updates are too small for 16 bits.
    UpdateRule("torch.optim.Adadelta", _RATE, "eps=0.01", _USUAL),
    # Its update calls item() in a loop, so torch.compile makes no graph of it.
    UpdateRule("torch.optim.Adafactor", _RATE, _DECAY, _UNCOMPILED, decay_follows=True),
    UpdateRule("torch.optim.ASGD", _RATE, kernels=_USUAL),
    UpdateRule("torch.optim.Rprop", _RATE, kernels=_USUAL),
    UpdateRule("torch.optim.Muon", _MOMENTUM, _DECAY, (_TENSOR_RATE, _TRACED), decay_follows=True),
    # torch.compile leaves out these two by design.
    UpdateRule("torch.optim.SparseAdam", _MOMENTUM, kernels=(_TENSOR_RATE,)),
    UpdateRule("torch.optim.LBFGS", _RATE, "max_iter=1", (_TENSOR_RATE,)),
)
