"""Adafactor caps a scheduled rate at 1 / sqrt(step), even with relative_step=False."""

import os
import sys

os.environ.setdefault("KERAS_BACKEND", "jax")
import keras

flat = keras.optimizers.schedules.ExponentialDecay(0.01, 1, 1.0)
optimizer, weight = keras.optimizers.Adafactor(flat, relative_step=False), keras.Variable(1.0)
optimizer.build([weight])
optimizer.iterations.assign(39_999)
optimizer.apply([keras.ops.ones(())], [weight])
applied = 1 - float(weight.numpy())  # The update is clipped to the rate times the weight.
observed, expected = round(applied / float(optimizer.learning_rate), 3), 1.0

print("observed", observed, "times the reported rate at step 39,999")
print("expected", expected)
sys.exit(abs(observed - expected) > 1e-6)
