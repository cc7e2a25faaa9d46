import os
from pathlib import Path

from lrparity_adapters.kit.adapter import Adapter, Budget, Environment, Mode
from lrparity_adapters.libraries.jittor.bindings import BINDINGS
from lrparity_adapters.libraries.jittor.express import express
from lrparity_adapters.libraries.jittor.findings import FINDINGS
from lrparity_adapters.libraries.jittor.optimizers import OPTIMIZERS
from lrparity_adapters.worker.setup import Setup
from lrparity_reference import FLOAT32, FLOAT64

_DOWNLOADED_ON_IMPORT = ("mkl", "cutt", "cutlass", "nccl")

ADAPTER = Adapter(
    name="jittor",
    title="Jittor",
    folder=Path(__file__).parent,
    environment=Environment(
        "jittor",
        ("jittor==1.3.11.0", "numpy<2"),
        module="jittor",
        variables={
            **{f"use_{library}": "0" for library in _DOWNLOADED_ON_IMPORT},
            "use_mpi": "0",
            # Left unset, Jittor looks for a CUDA toolkit, and may download one.
            "nvcc_path": os.environ.get("nvcc_path", ""),  # noqa: SIM112
            # Otherwise the cache is named after the git branch that the environment lies in.
            "cache_name": "default",
        },
        notice="Jittor now compiles itself with g++. That takes some minutes, and only once.",
    ),
    imports="import jittor",
    aliases=("jt",),
    bindings=BINDINGS,
    express=express,
    findings=FINDINGS,
    optimizers=OPTIMIZERS,
    getters=("get_lr()", "optimizer.lr"),
    refusals=("AssertionError", "ValueError", "TypeError"),
    modes=(
        Mode(
            "lazy",
            Setup("jittor", "lazy"),
            "The default: the update is recorded as a graph, fused, and run when it is read.",
            working=FLOAT64,
            applied=FLOAT32,
            quick=Budget(1, 1),
            full=Budget(1, 0.5),
            longest=1_000_000,
        ),
        Mode(
            "eager",
            Setup("jittor"),
            "With lazy_execution off, so that the update runs at once.",
            working=FLOAT64,
            applied=FLOAT32,
            quick=Budget(1, 0.25),
            full=Budget(0.5, 0.1),
        ),
    ),
)
