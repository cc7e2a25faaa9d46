"""Compiled, a schedule that counts whole periods is a step off for some decay_steps."""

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


# The division becomes a product with the rounded reciprocal, so floor(41 / 41) is 0.
schedules = keras.optimizers.schedules
period, cycle = 41, 7
observed = [
    compiled(schedules.ExponentialDecay(1.0, period, 0.5, staircase=True), period),
    compiled(schedules.CosineDecayRestarts(0.5, period, t_mul=1.0), period),
    compiled(schedules.PolynomialDecay(1.0, cycle, 0.5, cycle=True), 3 * cycle),
]

print("observed", observed)
print("expected", [0.5] * 3)
sys.exit(any(abs(rate - 0.5) > 1e-6 for rate in observed))
