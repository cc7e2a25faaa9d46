"""Under float16 autocast, the engine steps the scheduler after a skipped update."""

import os
import sys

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
config["torch_autocast"] = {"enabled": True, "dtype": "float16"}
engine = deepspeed.initialize(model=model, optimizer=optimizer, config=config)[0]
before = engine.module.bias.item()
engine.backward(engine(torch.ones(1)).sum() * float("inf"))
engine.step()
skipped, observed = engine.module.bias.item() == before, engine.get_lr()[0]
print(f"observed: {observed}; skipped: {skipped}; was_step_applied(): {engine.was_step_applied()}")
print("expected: 0.125, the rate of the first update")
sys.exit(observed != 0.125)
