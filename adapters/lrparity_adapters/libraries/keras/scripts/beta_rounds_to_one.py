"""In bfloat16, a beta_2 of 0.999 is 1, so the bias correction is 0."""

import os
import sys

os.environ.setdefault("KERAS_BACKEND", "jax")
import keras

observed = {}
for name in "Adam", "AdamW", "ScheduleFreeAdamW":
    weight = keras.Variable(0.0, dtype="bfloat16")
    getattr(keras.optimizers, name)(0.5).apply([keras.ops.ones((), "bfloat16")], [weight])
    observed[name] = float(weight.numpy())

print("observed", observed)
print("expected weights near -0.5")
sys.exit(not all(weight < -0.25 for weight in observed.values()))
