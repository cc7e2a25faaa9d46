from pathlib import Path

from lrparity_adapters.kit.adapter import Adapter, Budget, Environment, Mode
from lrparity_adapters.libraries.paddle.bindings import BINDINGS
from lrparity_adapters.libraries.paddle.express import express
from lrparity_adapters.libraries.paddle.findings import FINDINGS
from lrparity_adapters.libraries.paddle.findings_past import PAST_FINDINGS
from lrparity_adapters.libraries.paddle.optimizers import OPTIMIZERS
from lrparity_adapters.libraries.paddle.trainers import FIT, TRAINER_FINDINGS
from lrparity_adapters.worker.setup import Setup
from lrparity_reference import FLOAT32, FLOAT64


def _program(name: str, description: str) -> Mode:
    return Mode(
        name,
        Setup("paddle", name, "float64"),
        description,
        working=FLOAT64,
        applied=FLOAT64,
        quick=Budget(0.05, 0),
        full=Budget(0.02, 0),
        longest=1000,
        slow=True,
        # Only a dygraph optimizer can be given a second scheduler.
        without=("reuse",),
    )


ADAPTER = Adapter(
    name="paddle",
    title="PaddlePaddle",
    rank=8,
    folder=Path(__file__).parent,
    environment=Environment("paddlepaddle", ("paddlepaddle==3.3.1", "setuptools"), module="paddle"),
    imports="import paddle",
    aliases=("paddlepaddle", "lr"),
    bindings=BINDINGS,
    express=express,
    findings=(*FINDINGS, *TRAINER_FINDINGS, *PAST_FINDINGS),
    trainers=(FIT,),
    optimizers=OPTIMIZERS,
    getters=("get_lr()",),
    refusals=("ValueError", "TypeError", "AssertionError"),
    modes=(
        Mode(
            "dygraph",
            Setup("paddle", dtype="float64"),
            "Eager, with float64 parameters.",
            working=FLOAT64,
            applied=FLOAT64,
            quick=Budget(1, 0.1),
            full=Budget(1, 0.15),
            longest=1_000_000,
        ),
        Mode(
            "mixed",
            Setup("paddle", beside="bfloat16"),
            "Eager, with a bfloat16 parameter before the float32 one.",
            working=FLOAT64,
            applied=FLOAT32,
            quick=Budget(0.1, 0),
            full=Budget(0.02, 0),
            longest=1000,
            slow=True,
        ),
        _program("pir", "A static program in PIR, with the optimizer inside it."),
        _program("pir-clone", "The clone() of such a program."),
        _program("legacy", "A static program in the legacy IR."),
        Mode(
            "to_static",
            Setup("paddle", "to_static", "float64"),
            "The model converted by paddle.jit.to_static, and the optimizer stepped after it.",
            working=FLOAT64,
            applied=FLOAT64,
            quick=Budget(0.05, 0),
            full=Budget(0.02, 0),
            longest=1000,
            slow=True,
        ),
    ),
)
