from dataclasses import replace
from pathlib import Path

from lrparity_adapters.backends.torch.modes import EAGER, REFUSALS, TENSOR
from lrparity_adapters.backends.torch.pins import FORKABLE, PINS
from lrparity_adapters.kit.adapter import Adapter, Budget, Environment
from lrparity_adapters.libraries.mmengine.bindings import BINDINGS
from lrparity_adapters.libraries.mmengine.cases import more_cases
from lrparity_adapters.libraries.mmengine.config import config
from lrparity_adapters.libraries.mmengine.express import express
from lrparity_adapters.libraries.mmengine.findings import FINDINGS
from lrparity_adapters.libraries.mmengine.trainer import RUNNER, RUNNER_FINDINGS

ADAPTER = Adapter(
    name="mmengine",
    title="MMEngine",
    rank=9,
    folder=Path(__file__).parent,
    # It imports packaging without requiring it, and its Runner two libraries for drawing.
    environment=Environment(
        "mmengine-lite",
        ("mmengine-lite==0.10.7", "packaging", "matplotlib", "opencv-python-headless", *PINS),
        module="mmengine",
        upon="torch",
        variables=FORKABLE,
    ),
    imports="import mmengine.optim",
    yields_names=True,
    bindings=BINDINGS,
    express=express,
    config=config,
    findings=(*FINDINGS, *RUNNER_FINDINGS),
    trainers=(RUNNER,),
    more_cases=more_cases,
    refusals=("AssertionError", *REFUSALS),
    modes=(
        replace(EAGER, quick=Budget(1, 0.05), full=Budget(1, 0.3), longest=10_000),
        replace(TENSOR, quick=Budget(0.15, 0.01), full=Budget(0.5, 0.05), longest=2000),
    ),
)
