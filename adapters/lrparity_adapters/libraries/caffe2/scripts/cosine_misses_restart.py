"""The cosine policy finds its cycle with a rounded logarithm, and misses some restarts."""

import sys

import numpy as np
from caffe2.python import core, workspace

arguments = {"base_lr": 1.0, "policy": "cosine", "period": 1, "t_mult": 3.0}
arguments.update(max_lr=1.0, min_lr=0.0, lr_shrink=1.0)
op = core.CreateOperator("LearningRate", "iter", "lr", **arguments)
workspace.FeedBlob("iter", np.array([121], dtype=np.int64))
workspace.RunOperatorOnce(op)
rate = float(workspace.FetchBlob("lr"))
print("observed at iteration 121:", rate)
print("expected at iteration 121: 1.0, since a cycle starts there")
sys.exit(abs(rate - 1) > 1e-6)
