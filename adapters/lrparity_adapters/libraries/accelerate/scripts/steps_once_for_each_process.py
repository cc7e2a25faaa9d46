"""In two processes, a prepared schedule of 4 steps is over after 2 updates."""

import os
import socket
import sys
import tempfile

import torch
from accelerate import Accelerator

EXPECTED = [1.0, 0.75, 0.5, 0.25]


def train(rank: int, meeting: str, results: "torch.multiprocessing.SimpleQueue") -> None:
    loopback = next(name for _, name in socket.if_nameindex() if name in ("lo", "lo0"))
    os.environ.update(RANK=str(rank), LOCAL_RANK=str(rank), WORLD_SIZE="2", LOCAL_WORLD_SIZE="2")
    os.environ.update(GLOO_SOCKET_IFNAME=loopback)
    torch.distributed.init_process_group("gloo", meeting, rank=rank, world_size=2)
    accelerator = Accelerator(cpu=True)
    sgd = torch.optim.SGD([torch.zeros(1)], lr=1.0)
    linear = torch.optim.lr_scheduler.LinearLR(sgd, 1, 0, 4)
    optimizer, scheduler = accelerator.prepare(sgd, linear)
    rates = []
    for _ in EXPECTED:
        rates.append(round(sgd.param_groups[0]["lr"], 9))
        optimizer.step()
        scheduler.step()
    results.put(rates)
    torch.distributed.destroy_process_group()


if __name__ == "__main__":
    results = torch.multiprocessing.get_context("spawn").SimpleQueue()
    with tempfile.TemporaryDirectory() as folder:
        torch.multiprocessing.spawn(train, (f"file://{folder}/meeting", results), nprocs=2)
    observed = results.get()
    print(f"observed: {observed}")
    print(f"expected: {EXPECTED}")
    sys.exit(observed != EXPECTED)
