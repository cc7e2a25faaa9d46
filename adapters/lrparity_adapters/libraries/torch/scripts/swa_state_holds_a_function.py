"""SWALR's saved state cannot be loaded with weights_only=True."""

import io
import pickle

import torch
from torch.optim.swa_utils import SWALR

scheduler = SWALR(torch.optim.SGD([torch.zeros(1)], lr=1.0), swa_lr=0.5)
state = scheduler.state_dict()
file = io.BytesIO()
torch.save(state, file)
file.seek(0)
print("expected the state to load")
try:
    scheduler.load_state_dict(torch.load(file, weights_only=True))
except pickle.UnpicklingError as error:
    print("observed", type(error).__name__)
    raise SystemExit(1) from None
print("observed that it loads")
