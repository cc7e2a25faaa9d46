"""After a resume, ReduceLROnPlateau takes a worse metric for the best so far."""

import os
import sys

os.environ.update(nvcc_path="", use_mpi="0", use_mkl="0")  # CPU only, and no downloads.
import jittor as jt

optimizer = jt.optim.SGD([jt.array([0.0])], lr=1.0)
scheduler = jt.lr_scheduler.ReduceLROnPlateau(optimizer, factor=0.5, patience=0)
scheduler.step(1.0)
restored = jt.optim.SGD([jt.array([0.0])], lr=1.0)
restored.load_state_dict(optimizer.state_dict())
resumed = jt.lr_scheduler.ReduceLROnPlateau(restored, factor=0.5, patience=0)
resumed.step(2.0)
scheduler.step(2.0)
print("observed", restored.lr)
print("expected", optimizer.lr, "as in the run that was not interrupted")
sys.exit(restored.lr != optimizer.lr)
