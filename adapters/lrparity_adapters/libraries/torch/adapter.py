from pathlib import Path

from lrparity_adapters.backends.torch.modes import (
    COMPILE,
    COMPILE_STEP,
    COMPILE_STEP_TENSOR,
    EAGER,
    MIXED,
    REFUSALS,
    TENSOR,
)
from lrparity_adapters.backends.torch.pins import PINS
from lrparity_adapters.kit.adapter import Adapter, Environment
from lrparity_adapters.libraries.torch.bindings import BINDINGS
from lrparity_adapters.libraries.torch.express import express
from lrparity_adapters.libraries.torch.findings import FINDINGS
from lrparity_adapters.libraries.torch.findings_past import PAST
from lrparity_adapters.libraries.torch.findings_resuming import GET_LR
from lrparity_adapters.libraries.torch.optimizers import OPTIMIZERS

ADAPTER = Adapter(
    name="torch",
    title="PyTorch",
    rank=1,
    folder=Path(__file__).parent,
    environment=Environment("torch", PINS, module="torch"),
    imports="import torch",
    aliases=("optim", "lr_scheduler"),
    bindings=BINDINGS,
    express=express,
    findings=(*FINDINGS, *PAST),
    optimizers=OPTIMIZERS,
    getters=(GET_LR,),
    refusals=REFUSALS,
    modes=(EAGER, TENSOR, MIXED, COMPILE, COMPILE_STEP, COMPILE_STEP_TENSOR),
)
