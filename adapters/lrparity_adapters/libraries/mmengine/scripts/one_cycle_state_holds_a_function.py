"""torch.load refuses the saved state of a OneCycleLR."""

import io
import pickle
import sys

import torch
from mmengine.optim.scheduler import OneCycleLR

optimizer, file = torch.optim.SGD([torch.zeros(1)], lr=1.0), io.BytesIO()
state = OneCycleLR(optimizer, eta_max=1.0, end=10).state_dict()
torch.save(state, file)
file.seek(0)
try:
    OneCycleLR(optimizer, eta_max=1.0, end=10).load_state_dict(torch.load(file))
    observed = "the state loads"
except pickle.UnpicklingError:
    observed = "UnpicklingError"
print(f"observed: {observed}")
print("expected: the state loads")
sys.exit(observed != "the state loads")
