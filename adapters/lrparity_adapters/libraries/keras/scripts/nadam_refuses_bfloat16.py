"""On PyTorch, Nadam cannot update a bfloat16 weight."""

import os
import sys

os.environ.setdefault("KERAS_BACKEND", "torch")
import keras

weight = keras.Variable(0.0, dtype="bfloat16")
print("expected an update")
try:
    keras.optimizers.Nadam(0.5, beta_2=0.5).apply([keras.ops.ones((), weight.dtype)], [weight])
except TypeError as error:
    print("observed TypeError:", str(error).partition(" - ")[0])
    sys.exit(1)
print("observed an update")
