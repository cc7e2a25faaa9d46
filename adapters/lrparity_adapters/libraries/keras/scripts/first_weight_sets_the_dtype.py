"""On PyTorch, a bfloat16 weight at the front keeps Adam from moving a float32 one."""

import os
import sys

os.environ.setdefault("KERAS_BACKEND", "torch")
import keras

narrow, wide = keras.Variable(0.0, dtype="bfloat16"), keras.Variable(0.0)
weights = [narrow, wide]
keras.optimizers.Adam(0.5).apply([keras.ops.ones((), each.dtype) for each in weights], weights)
observed, expected = float(wide.numpy()), -0.5

print("observed", observed)
print("expected", expected)
sys.exit(abs(observed - expected) > 1e-4)
