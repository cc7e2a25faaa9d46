from pathlib import Path

from lrparity_adapters.kit.adapter import Adapter, Budget, Environment, Mode
from lrparity_adapters.libraries.caffe2.bindings import BINDINGS
from lrparity_adapters.libraries.caffe2.composites import compositions
from lrparity_adapters.libraries.caffe2.express import express
from lrparity_adapters.libraries.caffe2.findings import FINDINGS
from lrparity_adapters.worker.setup import Setup
from lrparity_reference import FLOAT32

# The operator is no Python function, so this gives it the name that calls use.
_IMPORTS = """\
from functools import partial
from types import SimpleNamespace

from caffe2.python import core

caffe2 = SimpleNamespace(LearningRate=partial(core.CreateOperator, "LearningRate", "iter", "lr"))"""

ADAPTER = Adapter(
    name="caffe2",
    title="Caffe2",
    folder=Path(__file__).parent,
    environment=Environment(
        "torch",
        ("torch==1.10.2", "numpy<1.24", "protobuf<3.21", "future", "six"),
        module="torch",
        pythons=("3.9",),
    ),
    imports=_IMPORTS,
    bindings=BINDINGS,
    express=express,
    findings=FINDINGS,
    more_cases=compositions,
    refusals=("RuntimeError",),
    modes=(
        Mode(
            "operator",
            Setup("caffe2"),
            "Each operator is created and run once for every update.",
            working=FLOAT32,
            applied=FLOAT32,
            quick=Budget(1, 0.05),
            full=Budget(0.25, 0.02),
            longest=10_000_000,
        ),
        Mode(
            "net",
            Setup("caffe2", "net"),
            "One created Net computes the rate, applies it, and counts the iterations.",
            working=FLOAT32,
            applied=FLOAT32,
            quick=Budget(1, 0.1),
            full=Budget(1, 0.05),
        ),
    ),
)
