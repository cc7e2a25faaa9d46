"""LinearWarmup hands ReduceOnPlateau the epoch as its metric, so the rate drops unprompted."""

import sys

from paddle.optimizer.lr import LinearWarmup, ReduceOnPlateau

plateau = ReduceOnPlateau(1.0, factor=0.5, patience=1)
scheduler = LinearWarmup(plateau, warmup_steps=2, start_lr=0.0, end_lr=1.0)
for _ in range(4):
    scheduler.step()

print("observed at epoch 4, with no metric given:", scheduler())
print("expected at epoch 4, with no metric given: 1.0")
sys.exit(0 if scheduler() == 1.0 else 1)
