"""With t_mul below 1, CosineDecayRestarts gives NaN once its periods have run out."""

import os
import sys

os.environ.setdefault("KERAS_BACKEND", "jax")
import keras

print("expected a finite rate, or a ValueError when the schedule is built")
try:
    schedule = keras.optimizers.schedules.CosineDecayRestarts(1.0, 4, t_mul=0.5)
except ValueError as refusal:
    print("observed", repr(refusal))
    sys.exit(0)
observed = float(schedule(8))

print("observed", observed, "at step 8")
sys.exit(not 0 <= observed <= 1)
