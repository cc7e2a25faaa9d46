"""StepLR drops after every step_size steps, except that step_size=1 misses its first drop."""

import os
import sys

os.environ.update(nvcc_path="", use_mpi="0", use_mkl="0")  # CPU only, and no downloads.
import jittor as jt

optimizer = jt.optim.SGD([jt.array([0.0])], lr=1.0)
jt.lr_scheduler.StepLR(optimizer, step_size=1, gamma=0.5).step()
print("observed after one step:", optimizer.lr)
print("expected after one step: 0.5")
sys.exit(optimizer.lr != 0.5)
