"""Paddle's driver, with a loss scaler that stays on as it does on a GPU."""

from types import SimpleNamespace

import paddle
from paddle.amp import grad_scaler

from lrparity_adapters.libraries.paddle.driver import PaddleDriver

place = SimpleNamespace(is_gpu_place=lambda: True)
grad_scaler._dygraph_tracer = lambda: SimpleNamespace(_expected_place=place)
# What NumPy did before 2.4. The scaler needs it to print its scale.
paddle.Tensor.__float__ = lambda tensor: float(tensor.item())

DRIVER = PaddleDriver
