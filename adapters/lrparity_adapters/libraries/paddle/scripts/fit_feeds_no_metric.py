"""Model.fit steps ReduceOnPlateau without a metric."""

import sys

import numpy as np
import paddle

zero = paddle.nn.initializer.Constant(0.0)
network = paddle.nn.Linear(1, 1, zero, bias_attr=False)
data = paddle.io.TensorDataset([np.ones((1, 1), "float32")])
model = paddle.Model(network, [paddle.static.InputSpec([None, 1], name="x")])
scheduler = paddle.optimizer.lr.ReduceOnPlateau(1.0)
model.prepare(paddle.optimizer.SGD(scheduler, network.parameters()), paddle.sum)
try:
    model.fit(data, data, verbose=0)
    observed = scheduler.last_epoch
except TypeError as error:
    observed = repr(error)

print("observed steps of the scheduler:", observed)
print("expected steps of the scheduler: 1, for the one validation")
sys.exit(observed != 1)
