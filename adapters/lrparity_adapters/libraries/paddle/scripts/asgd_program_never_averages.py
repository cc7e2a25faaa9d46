"""In a PIR program, ASGD applies its rate to the latest gradient, and not to their average."""

import sys

import numpy as np
import paddle

paddle.enable_static()
zero = paddle.nn.initializer.Constant(0)
weight = paddle.create_parameter([1], "float32", default_initializer=zero)
optimizer = paddle.optimizer.ASGD(1.0, batch_num=2, parameters=[weight])
gradient = paddle.static.data("gradient", [1], "float32")
optimizer.minimize(paddle.mean(weight * gradient))
executor = paddle.static.Executor(paddle.CPUPlace())
executor.run(paddle.static.default_startup_program())
for value in 1.0, 3.0:
    (fetched,) = executor.run(feed={"gradient": np.array([value], "float32")}, fetch_list=[weight])
observed, expected = -fetched.item(), 1 + (1 + 3) / 2

print("observed sum of two updates:", observed)
print("expected sum of two updates:", expected)
sys.exit(observed != expected)
