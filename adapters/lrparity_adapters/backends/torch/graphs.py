"""Runs a function as a graph: compiled, or captured for CUDA."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import torch

from lrparity_adapters.worker.setup import Setup
from lrparity_adapters.worker.training import Unavailable

_COMPILERS = {"compile": "inductor", "aot_eager": "aot_eager"}


class Compiled:
    """Counts what the compiler does with the function."""

    def __init__(self, function: Callable[..., Any], setup: Setup) -> None:
        self.compilations = 0
        self.ran = False
        """Whether the latest call ran a graph."""
        self._compiler = _COMPILERS[setup.execution]
        self._function = torch.compile(function, backend=self._backend)

    def __call__(self, *arguments: Any) -> None:
        self.ran = False
        self._function(*arguments)

    def _backend(self, graph: Any, inputs: Any) -> Any:
        compiled = torch._dynamo.lookup_backend(self._compiler)(graph, inputs)
        self.compilations += 1

        def noted(*arguments: Any) -> Any:
            self.ran = True
            return compiled(*arguments)

        return noted


class Captured:
    """The first call warms up and makes the optimizer's state. All others replay one CUDA graph."""

    def __init__(self, function: Callable[[], None]) -> None:
        self._function, self._is_warm = function, False
        self._graph: Any = None

    def __call__(self) -> None:
        if not self._is_warm:
            self._warm_up()
            return
        if self._graph is None:
            self._graph = torch.cuda.CUDAGraph()
            with torch.cuda.graph(self._graph):  # This records the kernels, and runs none.
                self._function()
        self._graph.replay()

    def _warm_up(self) -> None:
        main, side = torch.cuda.current_stream(), torch.cuda.Stream()
        side.wait_stream(main)
        with torch.cuda.stream(side):
            self._function()
        main.wait_stream(side)
        self._is_warm = True


def start_afresh(name: str) -> None:
    """What the compiler keeps from other trainings, also on disk, would change what it does."""
    torch._dynamo.reset()
    config: Any = getattr(torch.compiler, "config", None)
    if hasattr(config, "cache_key_tag"):
        config.cache_key_tag = name


def no_compiler(error: Exception, place: str) -> Unavailable:
    reason = str(error).strip().partition("\n")[0]
    needs = "Triton and a C compiler" if place == "gpu" else "a C++ compiler, which CXX may name"
    cure = f"it needs {needs}; or choose --mode dynamic"
    return Unavailable(f"torch.compile fails ({reason}); {cure}")
