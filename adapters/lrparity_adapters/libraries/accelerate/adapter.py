from pathlib import Path

from lrparity_adapters.backends.torch.modes import FITTED, REFUSALS
from lrparity_adapters.backends.torch.pins import PINS
from lrparity_adapters.kit.adapter import Adapter, Environment
from lrparity_adapters.kit.clock import Clock
from lrparity_adapters.kit.trainer import Trainer
from lrparity_adapters.libraries.accelerate.findings import FINDINGS, LOOP
from lrparity_adapters.libraries.torch.shared import BINDINGS, recipes
from lrparity_adapters.worker.regimen import Regimen

ADAPTER = Adapter(
    name="accelerate",
    title="Accelerate",
    folder=Path(__file__).parent,
    environment=Environment(
        "accelerate",
        ("accelerate==1.16.0", *PINS),
        module="accelerate",
        upon="torch",
        variables={"CUDA_VISIBLE_DEVICES": "", "HF_HUB_OFFLINE": "1"},
    ),
    imports="import torch",
    borrows="torch",
    bindings=BINDINGS,
    express=lambda schedule, steps: (),
    findings=FINDINGS,
    refusals=REFUSALS,
    modes=(FITTED,),
    trainers=(
        Trainer(
            LOOP,
            "https://huggingface.co/docs/accelerate/concept_guides/performance#learning-rates",
            Clock(counts_processes=True),
            (recipes.LINEAR, recipes.HALVING, *recipes.OTHERS),
            regimens={"overflow": {"fused": Regimen(epochs=1, overflows=(1,), option="fused SGD")}},
            lacks={
                "count": "the user's own loop counts the steps",
                "log": "it logs only what the user's own loop gives it",
            },
        ),
    ),
)
