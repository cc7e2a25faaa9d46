"""SequentialLR calls step(0) at a milestone, where MultiStepLR reads a step_size that it lacks."""

import sys

import mindspore as ms
from mindspore.experimental import optim

optimizer = optim.SGD([ms.Parameter([0.0], name="weight")], lr=1.0)
warmup = optim.lr_scheduler.LinearLR(optimizer)
decay = optim.lr_scheduler.MultiStepLR(optimizer, milestones=[2])
scheduler = optim.lr_scheduler.SequentialLR(optimizer, [warmup, decay], milestones=[5])
try:
    for _ in range(5):
        scheduler.step()
    observed = str(float(scheduler.get_last_lr()[0]))
except AttributeError as error:
    observed = repr(error)
print("observed at step 5:", observed)
print("expected at step 5: 1.0")
sys.exit(observed != "1.0")
