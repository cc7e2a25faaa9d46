"""CosineDecayRestarts applies its minimum in place of its peak at some restarts."""

import os
import sys

os.environ.setdefault("KERAS_BACKEND", "jax")
import keras

# The period is the floor of a quotient of float32 logarithms, which can fall just short.
schedule = keras.optimizers.schedules.CosineDecayRestarts(1.0, 10, t_mul=2.0)
restarts = [10 * (2**period - 1) for period in range(1, 16)]
missed = [step for step in restarts if float(schedule(step)) < 0.5]

print("observed a rate near 0 at", "some restarts" if missed else "no restart")
print("expected a rate of 1 at every restart")
sys.exit(bool(missed))
