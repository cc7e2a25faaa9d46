"""SWALR, resumed with last_epoch, anneals from the start again."""

import torch
from torch.optim.swa_utils import SWALR

optimizer = torch.optim.SGD([torch.zeros(1)], lr=1.0)
scheduler = SWALR(optimizer, 0.0, anneal_epochs=4, anneal_strategy="linear")
for _ in range(2):
    optimizer.step()
    scheduler.step()

state = optimizer.state_dict()
optimizer = torch.optim.SGD([{"params": [torch.zeros(1)], "initial_lr": 1.0}], lr=1.0)
scheduler = SWALR(optimizer, 0.0, anneal_epochs=4, anneal_strategy="linear", last_epoch=1)
optimizer.load_state_dict(state)
for _ in range(2):
    optimizer.step()
    scheduler.step()
observed, expected = optimizer.param_groups[0]["lr"], 0.0
print("observed", observed, "at step 4, where the annealing ends")
print("expected", expected)
raise SystemExit(int(abs(observed - expected) > 1e-9))
