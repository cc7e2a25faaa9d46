"""Resumed through last_epoch, ExponentialLR and CosineAnnealingLR take the decayed rate as base."""

import os
import sys

os.environ.update(nvcc_path="", use_mpi="0", use_mkl="0")  # CPU only, and no downloads.
import jittor as jt

optimizer = jt.optim.SGD([jt.array([0.0])], lr=1.0)
scheduler = jt.lr_scheduler.ExponentialLR(optimizer, gamma=0.5)
for _ in range(3):
    scheduler.step()
restored = jt.optim.SGD([jt.array([0.0])], lr=1.0)
restored.load_state_dict(optimizer.state_dict())
resumed = jt.lr_scheduler.ExponentialLR(restored, gamma=0.5, last_epoch=scheduler.last_epoch)
resumed.step()
scheduler.step()
print("observed", restored.lr)
print("expected", optimizer.lr, "as in the run that was not interrupted")
sys.exit(restored.lr != optimizer.lr)
