"""On TensorFlow, Muon cannot update a 16-bit matrix under a schedule."""

import os
import sys

os.environ.setdefault("KERAS_BACKEND", "tensorflow")
import keras

weight = keras.Variable("ones", (2, 2), dtype="float16")
optimizer = keras.optimizers.Muon(keras.optimizers.schedules.ExponentialDecay(0.25, 1, 0.5))
print("expected an update, as with a number for the rate")
try:
    optimizer.apply([keras.ops.ones((2, 2), weight.dtype)], [weight])
except Exception as error:
    print("observed", type(error).__name__)
    sys.exit(1)
print("observed an update")
