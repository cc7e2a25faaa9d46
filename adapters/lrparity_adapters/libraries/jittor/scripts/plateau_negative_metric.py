"""ReduceLROnPlateau takes a flat negative metric for progress."""

import os
import sys

os.environ.update(nvcc_path="", use_mpi="0", use_mkl="0")  # CPU only, and no downloads.
import jittor as jt

optimizer = jt.optim.SGD([jt.array([0.0])], lr=1.0)
scheduler = jt.lr_scheduler.ReduceLROnPlateau(optimizer, factor=0.5, patience=0)
for _ in range(2):
    scheduler.step(-2.0)
print("observed", optimizer.lr)
print("expected 0.5, as for a flat metric of 2")
sys.exit(optimizer.lr != 0.5)
