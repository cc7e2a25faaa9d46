"""WSDLRScheduler puts a callable decay_fn in its state, so a checkpoint cannot be saved."""

import importlib.util
import io
import pickle
import sys

import torch

if spec := importlib.util.find_spec("timm"):  # skip timm's __init__, which needs torchvision
    sys.modules["timm"] = importlib.util.module_from_spec(spec)
schedulers = importlib.import_module("timm.scheduler")

optimizer = torch.optim.SGD([torch.zeros(1)], lr=1.0)
scheduler = schedulers.WSDLRScheduler(optimizer, 10, 4, decay_fn=lambda frac: 1 - frac)
state = scheduler.state_dict()
try:
    torch.save(state, io.BytesIO())
    observed = "saved"
except pickle.PicklingError as error:
    observed = type(error).__name__
print(f"observed: {observed}")
print("expected: saved, as for the named decay functions")
sys.exit(observed != "saved")
