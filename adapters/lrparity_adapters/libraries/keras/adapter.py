"""Keras on JAX. The adapters of its other backends are this one, with what differs there."""

from dataclasses import replace
from pathlib import Path

from lrparity_adapters.backends.jax.pins import PINS
from lrparity_adapters.kit.adapter import Adapter, Environment
from lrparity_adapters.libraries.keras.bindings import BINDINGS
from lrparity_adapters.libraries.keras.express import express
from lrparity_adapters.libraries.keras.findings import FINDINGS
from lrparity_adapters.libraries.keras.findings_past import PAST_FINDINGS
from lrparity_adapters.libraries.keras.modes import APPLY, EAGER, JIT, MIXED
from lrparity_adapters.libraries.keras.optimizers import OPTIMIZERS
from lrparity_adapters.libraries.keras.trainer import FIT

PIN = "keras==3.16.0"
TENSORFLOW = ("tf", "tensorflow")
_PROCESSES = "several processes need JAX's coordination service, which lrparity does not start"

ADAPTER = Adapter(
    name="keras",
    title="Keras",
    rank=4,
    folder=Path(__file__).parent,
    environment=Environment(
        "keras",
        (PIN, *PINS),
        module="keras",
        upon="jax",
        gpu=("jax[cuda12]",),
        variables={"KERAS_BACKEND": "jax", "XLA_PYTHON_CLIENT_PREALLOCATE": "false"},
    ),
    imports="import keras",
    bindings=BINDINGS,
    express=express,
    findings=(*FINDINGS, *PAST_FINDINGS),
    optimizers=OPTIMIZERS,
    trainers=(replace(FIT, mode="jit", left_out={"processes": _PROCESSES}),),
    tolerates=TENSORFLOW,
    refusals=("ValueError", "TypeError"),
    modes=(APPLY, EAGER, JIT, MIXED),
)
