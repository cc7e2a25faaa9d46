"""Under LambdaLR, optimizer.lr is not the rate that is applied."""

import os
import sys

os.environ.update(nvcc_path="", use_mpi="0", use_mkl="0")  # CPU only, and no downloads.
import jittor as jt

optimizer = jt.optim.SGD([jt.array([0.0])], lr=1.0)
scheduler = jt.optim.LambdaLR(optimizer, lambda epoch: 0.5**epoch)
scheduler.step()
(applied,) = scheduler.get_last_lr()
logged = optimizer.lr
print("observed", logged)
print("expected", applied, "as in the parameter group")
sys.exit(logged != applied)
