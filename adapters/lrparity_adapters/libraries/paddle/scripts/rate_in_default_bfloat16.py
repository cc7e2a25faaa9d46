"""With bfloat16 as the default dtype, a float32 parameter gets a rate of 8 bits."""

import sys

import paddle

zero = paddle.nn.initializer.Constant(0)
coarse = paddle.create_parameter([1], "bfloat16", default_initializer=zero)
fine = paddle.create_parameter([1], "float32", default_initializer=zero)
fine.backward()
optimizer = paddle.optimizer.SGD(paddle.optimizer.lr.ExponentialDecay(0.502, 0.5), [coarse, fine])
paddle.set_default_dtype("bfloat16")
optimizer.step()
observed = round(-fine.item(), 6)

print("observed:", observed)
print("expected: 0.502")
sys.exit(observed != 0.502)
