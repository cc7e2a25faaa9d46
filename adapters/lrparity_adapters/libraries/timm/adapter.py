from dataclasses import replace
from pathlib import Path

from lrparity_adapters.backends.torch.modes import (
    COMPILE_STEP,
    COMPILE_STEP_TENSOR,
    EAGER,
    RARE_COMPILE,
    REFUSALS,
    TENSOR,
)
from lrparity_adapters.backends.torch.pins import PINS
from lrparity_adapters.kit.adapter import Adapter, Budget, Environment
from lrparity_adapters.libraries.timm.cases import more_cases
from lrparity_adapters.libraries.timm.config import config
from lrparity_adapters.libraries.timm.express import express
from lrparity_adapters.libraries.timm.factory import BINDINGS
from lrparity_adapters.libraries.timm.findings import FINDINGS

ADAPTER = Adapter(
    name="timm",
    title="timm",
    rank=5,
    folder=Path(__file__).parent,
    environment=Environment("timm", ("timm==1.0.32", *PINS), upon="torch", alone=()),
    imports="import timm.scheduler",
    bindings=BINDINGS,
    express=express,
    config=config,
    findings=FINDINGS,
    aliases=(
        *(
            f"{kind}_lr"
            for kind in ("cosine", "multistep", "plateau", "poly", "step", "tanh", "wsd")
        ),
        "scheduler_factory",
    ),
    more_cases=more_cases,
    refusals=("AssertionError", *REFUSALS),
    modes=(
        replace(EAGER, quick=Budget(1, 0.05), full=Budget(0.3, 0.01), longest=20_000),
        replace(TENSOR, quick=Budget(0.15, 0.01), full=Budget(0.05, 0)),
        replace(RARE_COMPILE, longest=8, only=("step",)),
        COMPILE_STEP,
        COMPILE_STEP_TENSOR,
    ),
)
