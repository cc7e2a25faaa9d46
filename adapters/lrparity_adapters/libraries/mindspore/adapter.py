from pathlib import Path

from lrparity_adapters.backends.mindspore.pins import PINS
from lrparity_adapters.kit.adapter import Adapter, Budget, Environment, Mode
from lrparity_adapters.libraries.mindspore.bindings import BINDINGS
from lrparity_adapters.libraries.mindspore.express import express
from lrparity_adapters.libraries.mindspore.findings import FINDINGS
from lrparity_adapters.libraries.mindspore.optimizers import OPTIMIZERS
from lrparity_adapters.libraries.mindspore.trainers import TRAINER_FINDINGS, TRAINERS
from lrparity_adapters.worker.setup import Setup
from lrparity_adapters.worker.trace import WEIGHT_DECAY
from lrparity_reference import FLOAT32

ADAPTER = Adapter(
    name="mindspore",
    title="MindSpore",
    rank=10,
    folder=Path(__file__).parent,
    environment=Environment(
        "mindspore", PINS, module="mindspore", pythons=("3.11", "3.12"), variables={"GLOG_v": "3"}
    ),
    imports="import mindspore",
    aliases=("ms", "nn", "dynamic_lr", "learning_rate_schedule"),
    bindings=BINDINGS,
    express=express,
    findings=(*FINDINGS, *TRAINER_FINDINGS),
    trainers=TRAINERS,
    optimizers=OPTIMIZERS,
    drivable=(WEIGHT_DECAY,),
    getters=("get_lr()",),
    refusals=("ValueError", "TypeError", "KeyError"),
    modes=(
        Mode(
            "PYNATIVE",
            Setup("mindspore"),
            "Operation by operation, with the optimizers' own compilation switched off.",
            working=FLOAT32,
            applied=FLOAT32,
            quick=Budget(1, 0.02),
            full=Budget(0.2, 0.02),
            longest=500,
            slow=True,
        ),
        Mode(
            "GRAPH",
            Setup("mindspore", "graph"),
            "The update as a cell in GRAPH_MODE, with the schedule inside it if it is a cell.",
            working=FLOAT32,
            applied=FLOAT32,
            quick=Budget(0.08, 0),
            full=Budget(0.05, 0),
            longest=500,
            slow=True,
        ),
        Mode(
            "ms.jit",
            Setup("mindspore", "jit"),
            "As GRAPH, but as a function under mindspore.jit.",
            working=FLOAT32,
            applied=FLOAT32,
            quick=Budget(0.04, 0),
            full=Budget(0.02, 0),
            longest=128,
            slow=True,
        ),
        Mode(
            "ms.jit-step",
            Setup("mindspore", "jit", compiles_scheduler=True),
            "As ms.jit, with the step() of an experimental scheduler compiled too.",
            working=FLOAT32,
            applied=FLOAT32,
            quick=Budget(0, 0),
            full=Budget(0.005, 0),
            longest=128,
            only=("step",),
        ),
    ),
)
