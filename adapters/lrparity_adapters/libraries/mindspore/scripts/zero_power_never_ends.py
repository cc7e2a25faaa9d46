"""PolynomialLR with power=0 keeps its rate past total_iters, where 0 is documented."""

import sys

import mindspore as ms
from mindspore.experimental import optim

optimizer = optim.SGD([ms.Parameter([0.0], name="weight")], lr=1.0)
scheduler = optim.lr_scheduler.PolynomialLR(optimizer, total_iters=3, power=0.0)
for _ in range(3):
    scheduler.step()
rate = float(scheduler.get_last_lr()[0])
print("observed at step 3:", rate)
print("expected at step 3: 0.0")
sys.exit(rate != 0)
