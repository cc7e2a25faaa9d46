from pathlib import Path

from lrparity_adapters.backends.jax.pins import PINS
from lrparity_adapters.kit.adapter import Adapter, Budget, Environment, Mode
from lrparity_adapters.libraries.jax.bindings import BINDINGS
from lrparity_adapters.libraries.jax.express import express
from lrparity_adapters.libraries.jax.findings import FINDINGS
from lrparity_adapters.libraries.jax.findings_past import PAST_FINDINGS
from lrparity_adapters.libraries.jax.optimizers import OPTIMIZERS
from lrparity_adapters.libraries.jax.trainers import TRAINER_FINDINGS, TRAINERS
from lrparity_adapters.worker.setup import Setup
from lrparity_adapters.worker.trace import MOMENTUM, WEIGHT_DECAY
from lrparity_reference import FLOAT32, FLOAT64

ADAPTER = Adapter(
    name="jax",
    title="JAX (optax)",
    rank=3,
    folder=Path(__file__).parent,
    environment=Environment(
        "optax",
        PINS,
        module="optax",
        gpu=("jax[cuda12]",),
        variables={
            "XLA_PYTHON_CLIENT_PREALLOCATE": "false",
            "JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS": "0",
        },
        compilations="JAX_COMPILATION_CACHE_DIR",
    ),
    imports="import optax",
    aliases=("schedules",),
    bindings=BINDINGS,
    express=express,
    findings=(*FINDINGS, *TRAINER_FINDINGS, *PAST_FINDINGS),
    trainers=TRAINERS,
    optimizers=OPTIMIZERS,
    drivable=(MOMENTUM, WEIGHT_DECAY),
    refusals=("ValueError", "TypeError", "ConcretizationTypeError", "TracerBoolConversionError"),
    batch=256,
    modes=(
        Mode(
            "eager",
            Setup("jax"),
            "The update, one operation at a time.",
            working=FLOAT32,
            applied=FLOAT32,
            quick=Budget(0.05, 0),
            full=Budget(0.08, 0),
            longest=500,
            slow=True,
        ),
        Mode(
            "jit",
            Setup("jax", "jit"),
            "The update under jax.jit.",
            working=FLOAT32,
            applied=FLOAT32,
            quick=Budget(0.1, 0.01),
            full=Budget(0.15, 0.01),
            longest=10_000,
        ),
        Mode(
            "scan",
            Setup("jax", "scan"),
            "Many updates in one lax.scan.",
            working=FLOAT32,
            applied=FLOAT32,
            quick=Budget(1, 0.05),
            full=Budget(1, 0.05),
            longest=1_000_000,
        ),
        Mode(
            "inject",
            Setup("jax", "jit", held="injected"),
            "As jit, with the schedule passed through inject_hyperparams.",
            working=FLOAT32,
            applied=FLOAT32,
            quick=Budget(0.05, 0),
            full=Budget(0.03, 0),
            longest=500,
            slow=True,
        ),
        Mode(
            "x64",
            Setup("jax", "jit", "float64"),
            "As jit, with x64 enabled and float64 parameters.",
            working=FLOAT64,
            applied=FLOAT64,
            quick=Budget(0.03, 0),
            full=Budget(0.03, 0),
            longest=500,
            slow=True,
        ),
        Mode(
            "mixed",
            Setup("jax", "jit", beside="bfloat16"),
            "As jit, with a bfloat16 parameter before the float32 one.",
            working=FLOAT32,
            applied=FLOAT32,
            quick=Budget(0, 0),
            full=Budget(0.01, 0),
            longest=256,
            only=("step",),
        ),
        Mode(
            "inject-mixed",
            Setup("jax", "jit", beside="bfloat16", held="injected"),
            "As inject, with a bfloat16 parameter before the float32 one.",
            working=FLOAT32,
            applied=FLOAT32,
            quick=Budget(0, 0),
            full=Budget(0.01, 0),
            longest=256,
            only=("step",),
        ),
    ),
)
