"""Keras on PyTorch."""

from dataclasses import replace

from lrparity_adapters.backends.torch.pins import FORKABLE, PINS
from lrparity_adapters.kit.adapter import Budget, Environment
from lrparity_adapters.kit.update_rule import Kernel
from lrparity_adapters.libraries.keras import adapter as on_jax
from lrparity_adapters.libraries.keras.findings_elsewhere import ON_TORCH
from lrparity_adapters.libraries.keras.modes import APPLY, EAGER, JIT, MIXED
from lrparity_adapters.libraries.keras.trainer import FIT

_COMPILED = Kernel("jit", JIT.name, dtypes=("float32",), quick=False, slow=True)

ADAPTER = replace(
    on_jax.ADAPTER,
    name="keras-torch",
    title="Keras on PyTorch",
    rank=12,
    environment=Environment(
        "keras",
        (on_jax.PIN, *PINS),
        module="keras",
        upon="torch",
        variables={**FORKABLE, "KERAS_BACKEND": "torch"},
    ),
    driver="driver_torch.py",
    findings=ON_TORCH,
    optimizers=tuple(replace(rule, kernels=(_COMPILED,)) for rule in on_jax.ADAPTER.optimizers),
    trainers=(replace(FIT, mode=EAGER.name),),
    yields_names=True,
    modes=(
        APPLY,
        replace(
            EAGER,
            description="fit without compiling, which is the default.",
            quick=Budget(0.1, 0),
            full=JIT.full,
            longest=JIT.longest,
            only=(),
        ),
        replace(
            JIT,
            description="fit, with jit_compile=True, which is torch.compile with inductor.",
            quick=Budget(0, 0),
            full=Budget(0, 0),
            only=("step", "contract"),
            costly=True,
        ),
        replace(
            MIXED,
            setup=replace(MIXED.setup, execution="eager"),
            description="As eager, with a bfloat16 weight before the float32 one.",
        ),
    ),
)
