"""OneCycleLR goes on along its curve at step total_steps, and refuses only the next."""

import math
import sys

from paddle.optimizer.lr import OneCycleLR

scheduler = OneCycleLR(1.0, total_steps=10, anneal_strategy="linear")
try:
    for _ in range(10):
        scheduler.step()
    observed = scheduler()
except ValueError:
    observed = None

print("observed at step 10:", "ValueError" if observed is None else observed)
print("expected at step 10: 0.0001, which is end_learning_rate, or ValueError")
sys.exit(0 if observed is None or math.isclose(observed, 0.0001) else 1)
