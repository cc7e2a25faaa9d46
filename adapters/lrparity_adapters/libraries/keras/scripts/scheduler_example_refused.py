"""LearningRateScheduler refuses the schedule in its own example, at the eleventh epoch."""

import os
import sys

os.environ.setdefault("KERAS_BACKEND", "jax")
import keras
import numpy as np

model = keras.Sequential([keras.layers.Dense(1)])
model.compile(keras.optimizers.SGD(), loss="mse")
callback = keras.callbacks.LearningRateScheduler(
    lambda epoch, lr: lr if epoch < 10 else lr * keras.ops.exp(-0.1)
)

print("expected", 0.00607)
try:
    model.fit(np.zeros((5, 20)), np.zeros(5), epochs=15, callbacks=[callback], verbose=0)
except ValueError as error:
    print("observed", type(error).__name__, "at the eleventh epoch")
    sys.exit(1)
observed = round(float(model.optimizer.learning_rate.numpy()), 5)
print("observed", observed)
sys.exit(observed != 0.00607)
