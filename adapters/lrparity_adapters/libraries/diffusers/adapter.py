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
from lrparity_adapters.libraries.diffusers.bindings import BINDINGS
from lrparity_adapters.libraries.diffusers.express import express
from lrparity_adapters.libraries.diffusers.findings import FINDINGS

ADAPTER = Adapter(
    name="diffusers",
    title="Diffusers",
    rank=6,
    folder=Path(__file__).parent,
    environment=Environment(
        "diffusers",
        ("diffusers==0.43.0", *PINS),
        module="diffusers",
        upon="torch",
        variables={"HF_HUB_OFFLINE": "1"},
    ),
    imports="import diffusers.optimization",
    yields_names=True,
    bindings=BINDINGS,
    express=express,
    findings=FINDINGS,
    getters=("get_lr()",),
    refusals=REFUSALS,
    modes=(
        replace(EAGER, quick=Budget(1, 0.1), full=Budget(1, 0.1), longest=20_000),
        replace(TENSOR, quick=Budget(0.3, 0.02), full=Budget(0.1, 0.01)),
        RARE_COMPILE,
        COMPILE_STEP,
        COMPILE_STEP_TENSOR,
    ),
)
