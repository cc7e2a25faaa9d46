"""In PYNATIVE mode, Model cannot accumulate gradients."""

import sys

import mindspore as ms
import numpy as np

ones = np.ones((2, 1, 1), np.float32)
data = ms.dataset.NumpySlicesDataset((ones, -ones), ["x", "y"])
network = ms.nn.Dense(1, 1, "zeros", has_bias=False)
optimizer = ms.nn.SGD(network.trainable_params(), 1.0)
others = dict.fromkeys(("less_bn", "grad_freeze", "adasum"), False)
boost = {
    "boost": {"mode": "manual", "grad_accumulation": True, **others},
    "grad_accumulation": {"grad_accumulation_step": 2},
}
model = ms.Model(
    network, ms.nn.L1Loss(), optimizer, {"mae"}, boost_level="O1", boost_config_dict=boost
)
try:
    model.train(1, data)
    observed = str(-float(network.weight))
except TypeError as error:
    observed = repr(error)
print("observed rate of the one update:", observed)
print("expected rate of the one update: 1.0")
sys.exit(observed != "1.0")
