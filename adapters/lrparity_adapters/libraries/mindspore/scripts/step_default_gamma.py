"""StepLR documents a default gamma of 0.5 and uses 0.1."""

import math
import re
import sys

import mindspore as ms
from mindspore.experimental import optim

optimizer = optim.SGD([ms.Parameter([0.0], name="weight")], lr=1.0)
scheduler = optim.lr_scheduler.StepLR(optimizer, step_size=3)
for _ in range(3):
    scheduler.step()
observed = float(scheduler.get_last_lr()[0])
documented = re.findall(r"gamma \(float.*?Default: ``(.*?)``", scheduler.__doc__, re.DOTALL)[0]
print("observed at step 3:", observed)
print("expected at step 3:", documented)
sys.exit(not math.isclose(observed, float(documented), rel_tol=1e-5))
