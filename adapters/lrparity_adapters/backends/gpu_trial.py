"""Given a backend and a place, adds 1 and 1 there. Prints the device's name, and exits 0 for 2."""

from __future__ import annotations

import os
import sys
from typing import Any


def _torch(place: str) -> tuple[Any, str]:
    import torch

    one = torch.ones(1, device="cuda" if place == "gpu" else place)
    return (one + one).item(), torch.cuda.get_device_name() if one.is_cuda else place


def _jax(place: str) -> tuple[Any, str]:
    import jax

    device = jax.devices(place)[0]
    one = jax.device_put(1.0, device)
    return (one + one).item(), device.device_kind


def _tensorflow(place: str) -> tuple[Any, str]:
    import tensorflow

    config = tensorflow.config
    config.set_soft_device_placement(False)
    device = config.list_physical_devices(place.upper())[0]
    with tensorflow.device(f"{place}:0"):
        total = tensorflow.add(1.0, 1.0)
    return float(total), config.experimental.get_device_details(device).get("device_name", place)


def _paddle(place: str) -> tuple[Any, str]:
    import paddle

    paddle.set_device(place)
    one = paddle.ones([1])
    return (one + one).item(), paddle.device.cuda.get_device_name() if place == "gpu" else place


def _mindspore(place: str) -> tuple[Any, str]:
    import mindspore

    mindspore.set_device(place.upper())
    one = mindspore.ops.ones(1)
    return (one + one).item(), mindspore.hal.get_device_name(0, place.upper())


def _caffe2(place: str) -> tuple[Any, str]:
    from caffe2.proto import caffe2_pb2
    from caffe2.python import core, workspace

    device = workspace.GpuDeviceType if place == "gpu" else caffe2_pb2.CPU
    with core.DeviceScope(core.DeviceOption(device)):
        fill = core.CreateOperator("ConstantFill", [], "one", shape=[1], value=1.0)
        workspace.RunOperatorsOnce([fill, core.CreateOperator("Add", ["one", "one"], "total")])
    name = workspace.GetDeviceProperties(0)["name"] if place == "gpu" else place
    return workspace.FetchBlob("total").item(), name


if __name__ == "__main__":
    total, name = globals()[f"_{sys.argv[1]}"](sys.argv[2])
    print(f"\n{name}", flush=True)
    os._exit(total != 2)  # At once, so that nothing is printed after the name.
