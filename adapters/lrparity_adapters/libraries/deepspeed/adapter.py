from dataclasses import replace
from pathlib import Path

from lrparity_adapters.backends.torch.modes import EAGER, REFUSALS, TENSOR
from lrparity_adapters.backends.torch.pins import FORKABLE, PINS
from lrparity_adapters.kit.adapter import Adapter, Budget, Environment
from lrparity_adapters.libraries.deepspeed.bindings import BINDINGS
from lrparity_adapters.libraries.deepspeed.config import config
from lrparity_adapters.libraries.deepspeed.express import express
from lrparity_adapters.libraries.deepspeed.findings import FINDINGS
from lrparity_adapters.libraries.deepspeed.trainer import ENGINE, ENGINE_FINDINGS

ADAPTER = Adapter(
    name="deepspeed",
    title="DeepSpeed",
    rank=7,
    folder=Path(__file__).parent,
    environment=Environment(
        "deepspeed",
        ("deepspeed==0.20.3", *PINS),
        module="deepspeed",
        upon="torch",
        variables={**FORKABLE, "DS_ACCELERATOR": "cpu"},
    ),
    imports="import deepspeed.runtime.lr_schedules",
    aliases=("lr_schedules",),
    yields_names=True,
    bindings=BINDINGS,
    express=express,
    config=config,
    findings=(*FINDINGS, *ENGINE_FINDINGS),
    trainers=(ENGINE,),
    getters=("get_last_lr()",),
    refusals=REFUSALS,
    modes=(
        replace(EAGER, quick=Budget(1, 0.1), full=Budget(0.5, 0.03), longest=20_000),
        replace(TENSOR, quick=Budget(0.3, 0.02), full=Budget(0.1, 0.01)),
    ),
)
