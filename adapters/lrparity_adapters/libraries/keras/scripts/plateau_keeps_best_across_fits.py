"""In a second fit, ReduceLROnPlateau still has the best metric of the first."""

import os
import sys

os.environ.setdefault("KERAS_BACKEND", "jax")
import keras
import numpy as np

rates = []
plateau = keras.callbacks.ReduceLROnPlateau("loss", factor=0.5, patience=1)
for _ in range(2):  # Two equal models, whose losses fall in every epoch.
    model = keras.Sequential([keras.Input((1,)), keras.layers.Dense(1)])
    model.compile(keras.optimizers.SGD(0.125), loss="mse")
    model.fit(np.zeros((1, 1)), np.ones(1), epochs=3, callbacks=[plateau], verbose=0)
    rates.append(float(model.optimizer.learning_rate.numpy()))

print("observed last rate of the second model:", rates[1])
print("expected last rate of the second model:", rates[0])
sys.exit(rates[1] != rates[0])
