"""The optimizers that document a callable beta_1 fail on one."""

import os
import sys

os.environ.setdefault("KERAS_BACKEND", "jax")
import keras

failed = []
for name in "Adam", "AdamW", "Nadam", "Lamb", "Lion", "ScheduleFreeAdamW":
    try:
        optimizer = getattr(keras.optimizers, name)(0.5, beta_1=lambda: 0.5)
        optimizer.apply([keras.ops.ones(())], [keras.Variable(0.0)])
    except (TypeError, ValueError):
        failed.append(name)

print("observed", f"an exception from {', '.join(failed)}" if failed else "no exception")
print("expected no exception")
sys.exit(bool(failed))
