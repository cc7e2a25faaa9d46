"""ASGD.minimize raises TypeError in a program of the legacy IR."""

import sys

import paddle

paddle.enable_static()
with paddle.pir_utils.OldIrGuard(), paddle.static.program_guard(paddle.static.Program()):
    weight = paddle.create_parameter([1], "float32")
    try:
        paddle.optimizer.ASGD(1.0).minimize(paddle.mean(weight))
        observed = "a program"
    except TypeError as error:
        observed = f"TypeError: {error}".partition(" (at ")[0]

print("observed:", observed)
print("expected: a program")
sys.exit(observed != "a program")
