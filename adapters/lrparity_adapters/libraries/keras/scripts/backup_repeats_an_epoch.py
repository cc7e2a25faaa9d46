"""Resumed from a backup in mid-epoch, fit repeats the epoch and cuts the rate once more."""

import os
import sys
import tempfile

os.environ.setdefault("KERAS_BACKEND", "jax")
import keras
import numpy as np


def last_rate(*callbacks: keras.callbacks.Callback) -> float:
    model = keras.Sequential([keras.Input((1,)), keras.layers.Dense(1)])
    model.compile(keras.optimizers.SGD(1.0), loss="mse")
    halving = keras.callbacks.LearningRateScheduler(lambda epoch, lr: lr / 2)
    zeros = np.zeros((2, 1))
    model.fit(zeros, zeros, batch_size=1, epochs=2, callbacks=[halving, *callbacks], verbose=0)
    return float(model.optimizer.learning_rate.numpy())


with tempfile.TemporaryDirectory() as folder:
    backups = [keras.callbacks.BackupAndRestore(f"{folder}/b", save_freq=1) for _ in range(2)]
    interruption = keras.callbacks.LambdaCallback(on_train_batch_end=lambda batch, logs: 1 / 0)
    try:
        last_rate(backups[0], interruption)
    except ZeroDivisionError:
        observed, expected = last_rate(backups[1]), last_rate()

print("observed", observed)
print("expected", expected)
sys.exit(observed != expected)
