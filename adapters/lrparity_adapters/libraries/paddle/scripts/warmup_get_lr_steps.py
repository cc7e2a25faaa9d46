"""LinearWarmup.get_lr() steps an inner LinearLR, so logging the rate changes training."""

import math
import sys

from paddle.optimizer.lr import LinearLR, LinearWarmup

inner = LinearLR(0.5, total_steps=4, start_factor=0.25)
scheduler = LinearWarmup(inner, warmup_steps=2, start_lr=0.0, end_lr=0.125)
for _ in range(7):
    scheduler.get_lr()
    scheduler.step()
observed, expected = scheduler(), 0.5

print("observed at epoch 7:", observed)
print("expected at epoch 7:", expected)
sys.exit(0 if math.isclose(observed, expected) else 1)
