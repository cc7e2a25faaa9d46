"""Keras on TensorFlow, which is also what `tf.keras` is."""

from dataclasses import replace

from lrparity_adapters.kit.adapter import Environment
from lrparity_adapters.libraries.keras import adapter as on_jax
from lrparity_adapters.libraries.keras.findings_elsewhere import ON_TENSORFLOW
from lrparity_adapters.libraries.keras.modes import APPLY, EAGER, JIT, MIXED
from lrparity_adapters.libraries.keras.trainer import FIT

_PROCESSES = "several processes need TensorFlow's servers, which lrparity does not start"
_GRAPH = replace(
    JIT,
    name="graph",
    setup=replace(JIT.setup, execution="graph"),
    description="fit in a tf.function without XLA, which is the default on a CPU.",
    only=("step", "groups"),
)

ADAPTER = replace(
    on_jax.ADAPTER,
    name="keras-tensorflow",
    title="Keras on TensorFlow",
    rank=11,
    environment=Environment(
        "keras",
        (on_jax.PIN, "tensorflow==2.22.1"),
        module="keras",
        gpu=("tensorflow[and-cuda]",),
        variables={"KERAS_BACKEND": "tensorflow", "TF_FORCE_GPU_ALLOW_GROWTH": "true"},
    ),
    findings=ON_TENSORFLOW,
    trainers=(replace(FIT, mode=_GRAPH.name, left_out={"processes": _PROCESSES}),),
    aliases=on_jax.TENSORFLOW,
    yields_names=True,
    modes=(
        APPLY,
        replace(EAGER, costly=True),
        _GRAPH,
        replace(JIT, description="fit, with jit_compile=True, which is XLA.", costly=True),
        replace(
            MIXED,
            setup=replace(MIXED.setup, execution=_GRAPH.setup.execution),
            description="As graph, with a bfloat16 weight before the float32 one.",
            costly=True,
        ),
    ),
)
