"""CosineAnnealingWarmRestarts is a jit_class, yet its step() does not compile."""

import sys

import mindspore as ms
from mindspore.experimental import optim

optimizer = optim.SGD([ms.Parameter([0.0], name="weight")], lr=1.0)
scheduler = optim.lr_scheduler.CosineAnnealingWarmRestarts(optimizer, T_0=2)


@ms.jit
def advance():
    scheduler.step()
    return scheduler.get_last_lr()


try:
    observed = round(float(advance()[0]), 5)
except TypeError as error:
    observed = str(error).splitlines()[0]
print("observed", observed)
print("expected 0.5")
sys.exit(observed != 0.5)
