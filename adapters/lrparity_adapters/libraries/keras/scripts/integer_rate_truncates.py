"""An int initial_learning_rate, as in the CosineDecay example, truncates the other arguments."""

import os
import sys

os.environ.setdefault("KERAS_BACKEND", "jax")
import keras

# The example with a warm-up from the documentation: warmup_target is cast to int, and becomes 0.
try:
    schedule = keras.optimizers.schedules.CosineDecay(0, 1000, warmup_target=0.1, warmup_steps=1000)
except ValueError as refusal:
    print("observed", repr(refusal))
    sys.exit(0)
observed = float(schedule(1000))

print("observed", observed, "at the end of the warm-up")
print("expected", 0.1)
sys.exit(abs(observed - 0.1) > 1e-6)
