"""A period of 0, which is the default of stepsize, kills the process with SIGFPE."""

import subprocess
import sys

PROGRAM = """
import numpy as np
from caffe2.python import core, workspace

workspace.FeedBlob("iter", np.array([0], dtype=np.int64))
workspace.RunOperatorOnce(core.CreateOperator(
    "LearningRate", "iter", "lr", base_lr=1.0, policy="step", gamma=0.5))
print(workspace.FetchBlob("lr"))
"""

run = subprocess.run([sys.executable, "-c", PROGRAM], capture_output=True, text=True, check=False)
print("observed", f"signal {-run.returncode}" if run.returncode < 0 else run.stdout or "an error")
print("expected a rate, or an error that names stepsize")
sys.exit(run.returncode < 0)
