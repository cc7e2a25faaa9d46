"""Under gradient_accumulation_steps, a schedule advances with every batch."""

import os
import sys

os.environ.setdefault("KERAS_BACKEND", "jax")
import keras
import numpy as np

halving = keras.optimizers.schedules.ExponentialDecay(1.0, 1, 0.5, staircase=True)
model = keras.Sequential([keras.Input((1,)), keras.layers.Dense(1)])
model.compile(keras.optimizers.SGD(halving, gradient_accumulation_steps=2), loss=lambda _, y: y)
biases = [0.0]  # The bias has a gradient of 1.
note = keras.callbacks.LambdaCallback(
    on_epoch_end=lambda epoch, logs: biases.append(float(model.get_weights()[1][0]))
)
model.fit(np.zeros((2, 1)), np.zeros(2), batch_size=1, epochs=3, callbacks=[note], verbose=0)
observed, expected = (-np.diff(biases)).tolist(), [1.0, 0.5, 0.25]

print("observed", observed)
print("expected", expected)
sys.exit(not np.allclose(observed, expected))
