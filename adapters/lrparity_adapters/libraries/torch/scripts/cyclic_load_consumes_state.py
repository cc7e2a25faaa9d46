"""CyclicLR.load_state_dict removes a key from the state that it is given."""

import torch
from torch.optim.lr_scheduler import CyclicLR

optimizer = torch.optim.SGD([torch.zeros(1)], lr=1.0)
scheduler = CyclicLR(optimizer, 0.01, 0.1)
state = scheduler.state_dict()
keys = set(state)
scheduler.load_state_dict(state)
print("observed that the state lost the keys", sorted(keys - set(state)))
print("expected a state that can be loaded again")
raise SystemExit(int(keys != set(state)))
