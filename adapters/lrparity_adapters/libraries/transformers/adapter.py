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
from lrparity_adapters.backends.torch.pins import FORKABLE, PINS
from lrparity_adapters.kit.adapter import Adapter, Budget, Environment
from lrparity_adapters.libraries.transformers.bindings import BINDINGS
from lrparity_adapters.libraries.transformers.cases import more_cases
from lrparity_adapters.libraries.transformers.config import config
from lrparity_adapters.libraries.transformers.express import express
from lrparity_adapters.libraries.transformers.findings import FINDINGS
from lrparity_adapters.libraries.transformers.findings_past import PAST_FINDINGS
from lrparity_adapters.libraries.transformers.trainer import TRAINER, TRAINER_FINDINGS

ADAPTER = Adapter(
    name="transformers",
    title="Transformers",
    rank=2,
    folder=Path(__file__).parent,
    environment=Environment(
        "transformers",
        ("transformers==5.27.1", "accelerate==1.16.0", *PINS),
        module="transformers",
        upon="torch",
        variables={**FORKABLE, "HF_HUB_OFFLINE": "1"},
    ),
    imports="import transformers",
    aliases=("optimization",),
    bindings=BINDINGS,
    express=express,
    config=config,
    findings=(*PAST_FINDINGS, *FINDINGS, *TRAINER_FINDINGS),
    trainers=(TRAINER,),
    getters=("get_lr()",),
    more_cases=more_cases,
    refusals=REFUSALS,
    modes=(
        replace(EAGER, quick=Budget(1, 0.1), full=Budget(1, 0.1), longest=20_000),
        replace(TENSOR, quick=Budget(0.3, 0.02), full=Budget(0.1, 0.01)),
        RARE_COMPILE,
        COMPILE_STEP,
        COMPILE_STEP_TENSOR,
    ),
)
