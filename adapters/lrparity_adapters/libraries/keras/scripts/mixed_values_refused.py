"""On TensorFlow, PiecewiseConstantDecay accepts a 0 among floats, and fails when it is used."""

import os
import sys

os.environ.setdefault("KERAS_BACKEND", "tensorflow")
import keras

schedule = keras.optimizers.schedules.PiecewiseConstantDecay([2], [1.0, 0])

print("expected", 1.0)
try:
    observed = float(schedule(0))
except Exception as error:
    print("observed", type(error).__name__)
    sys.exit(1)
print("observed", observed)
sys.exit(observed != 1.0)
