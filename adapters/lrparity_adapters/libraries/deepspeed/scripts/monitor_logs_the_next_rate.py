"""The engine's monitor gets the rate of the next update."""

import os
import sys
import tempfile
from pathlib import Path

import deepspeed
import torch

deepspeed.ops.__compatible_ops__["deepspeed_shm_comm"] = False  # Spares a compilation.
os.environ.update(LOCAL_RANK="0", GLOO_SOCKET_IFNAME="lo")
torch.distributed.init_process_group(
    "gloo", store=torch.distributed.HashStore(), rank=0, world_size=1
)
rising = {"lr_range_test_min_lr": 0.125, "lr_range_test_step_size": 1}
config = {"train_batch_size": 1, "scheduler": {"type": "LRRangeTest", "params": rising}}
model = torch.nn.Linear(1, 1)
optimizer = torch.optim.SGD(model.parameters())
with tempfile.TemporaryDirectory() as folder:
    config["csv_monitor"] = {"enabled": True, "output_path": folder, "job_name": "log"}
    engine = deepspeed.initialize(model=model, optimizer=optimizer, config=config)[0]
    expected = engine.get_lr()[0]
    engine.backward(engine(torch.ones(1)).sum())
    engine.step()
    observed = float(Path(folder, "log/Train_Samples_lr.csv").read_text().split(",")[-1])
print(f"observed: {observed}")
print(f"expected: {expected}, the rate that the update had")
sys.exit(observed != expected)
