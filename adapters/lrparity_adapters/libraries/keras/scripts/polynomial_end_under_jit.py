"""Compiled, PolynomialDecay misses its end rate: a fractional power gives NaN or a residue."""

import os
import sys
from importlib import import_module
from typing import Any

os.environ.setdefault("KERAS_BACKEND", "jax")
import keras


def compiled(schedule: Any, step: int) -> float:
    if keras.backend.backend() == "jax":
        return float(import_module("jax").jit(schedule)(step))
    tf = import_module("tensorflow")
    return float(tf.function(schedule, jit_compile=True)(tf.constant(step)))


# 1 - step / steps becomes a fused multiply-add with a rounded reciprocal, so it is not 0.
observed = []
for steps in (10, 100):
    schedule = keras.optimizers.schedules.PolynomialDecay(0.1, steps, 0.0, power=0.5)
    observed.append(compiled(schedule, steps))

print("observed", observed, "at the ends of two decays")
print("expected", [0.0, 0.0])
sys.exit(observed != [0.0, 0.0])
