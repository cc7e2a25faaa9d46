from pathlib import Path

from lrparity_adapters.backends.torch.modes import FITTED, REFUSALS
from lrparity_adapters.backends.torch.pins import PINS
from lrparity_adapters.kit.adapter import Adapter, Environment
from lrparity_adapters.kit.clock import Clock
from lrparity_adapters.kit.trainer import Recipe, Trainer
from lrparity_adapters.libraries.lightning.findings import FINDINGS, TRAINER
from lrparity_adapters.libraries.torch.shared import BINDINGS, recipes
from lrparity_adapters.worker.regimen import Regimen

_ESTIMATED = Recipe(
    "estimated", recipes.LINEAR.call, counted="total_iters='estimated_stepping_batches'"
)
_BY_MAX_STEPS = {
    "checkpoint": {
        "max-steps": Regimen(saves=3, option="max_steps"),
        "per-epoch-max-steps": Regimen(2, 4, "epoch", saves=2, option="max_steps"),
    },
    "count": {"max-steps": Regimen(3, accumulation=2, option="max_steps")},
}

ADAPTER = Adapter(
    name="lightning",
    title="Lightning",
    folder=Path(__file__).parent,
    environment=Environment(
        "lightning",
        ("lightning==2.6.6", *PINS),
        module="lightning",
        upon="torch",
        variables={"CUDA_VISIBLE_DEVICES": ""},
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
            TRAINER,
            "https://lightning.ai/docs/pytorch/stable/common/optimization.html",
            Clock(),
            (recipes.HALVING, recipes.LINEAR, *recipes.OTHERS, _ESTIMATED),
            regimens=_BY_MAX_STEPS,
        ),
    ),
)
