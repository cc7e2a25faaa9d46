"""Any optimizer of optax's on whole arrays, eagerly or under jit."""

from __future__ import annotations

import inspect
from collections.abc import Iterable, Mapping
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import optax

from lrparity_adapters.worker.descent import initial_weights
from lrparity_adapters.worker.messages import Job
from lrparity_adapters.worker.trace import LR
from lrparity_adapters.worker.training import Descent, Driver, Unsupported

RATE_NAMES = ("learning_rate", "scaling")
_LOSS = 1024.0
"""So far above 0 that no Polyak step falls below its cap, which is where the rate acts."""
_LEAST_NORMAL_FLOAT16 = 2.0**-14


def _float16_epsilons(accepted: Mapping[str, inspect.Parameter]) -> dict[str, float]:
    """optax refuses an epsilon that float16 would flush to 0, and asks for this one."""
    epsilons = (each for each in accepted.values() if each.name.startswith("eps"))
    small = (each for each in epsilons if 0 < (each.default or 0) < _LEAST_NORMAL_FLOAT16)
    return {each.name: _LEAST_NORMAL_FLOAT16 for each in small}


def _bowl(parameters: Any) -> Any:
    """The objective, for an optimizer that estimates a curvature."""
    return 64 * sum(jnp.sum(each * each) for each in parameters)


class OptaxDescent(Descent):
    """The schedule is the optimizer's rate. The twin, and a rate typed as a number, is injected."""

    def __init__(self, driver: Driver, job: Job, by_hand: bool, gradient: float) -> None:
        super().__init__(gradient)
        try:
            accepted = inspect.signature(eval(job.setup.optimizer, {"optax": optax})).parameters
        except AttributeError:
            raise Unsupported(f"this release has no {job.setup.optimizer}") from None
        rate_name = next((name for name in RATE_NAMES if name in accepted), None)
        if rate_name is None:
            raise Unsupported(f"in this release, {job.setup.optimizer} takes no rate")
        takes_schedule = "Callable" in str(accepted[rate_name].annotation)
        epsilons = _float16_epsilons(accepted) if job.setup.dtype == "float16" else {}

        def built(rate: Any) -> Any:
            return driver.optimizer(job, **epsilons, **{rate_name: rate})

        injected = by_hand or job.setup.held == "injected" or not takes_schedule
        schedule = driver.build(job)
        rate = float(schedule(0)) if by_hand else schedule  # Some keep their first rate.
        optimizer = optax.inject_hyperparams(built)(rate) if injected else built(rate)
        self.optimizer = optax.with_extra_args_support(optimizer)
        self.dtype, self.ran_eagerly = getattr(jnp, job.setup.dtype), False
        self.per_example = "l2_norm_clip" in accepted
        self.parameters = self._arrays(initial_weights())
        self.state = self.optimizer.init(self.parameters)
        # Run eagerly, each condition and loop would be compiled anew at every step.
        self.run = (jax.jit if job.setup.is_graph else jax.disable_jit())(self._step)

    def _arrays(self, lists: list[Any]) -> list[Any]:
        return [jax.device_put(np.array(each, self.dtype)) for each in lists]

    def _step(self, gradients: Any, state: Any, parameters: Any) -> Any:
        self.ran_eagerly |= not isinstance(parameters[0], jax.core.Tracer)
        extra = {"value": np.array(_LOSS, self.dtype), "obj_fn": _bowl}
        updates, state = self.optimizer.update(gradients, state, parameters, **extra)
        return state, optax.apply_updates(parameters, updates)

    def apply(self, gradients: list[Any]) -> Iterable[float]:
        given = self._arrays([[each] for each in gradients] if self.per_example else gradients)
        self.state, self.parameters = self.run(given, self.state, self.parameters)
        return [float(weight) for each in self.parameters for weight in np.ravel(each)]

    def set_values(self, values: dict[str, float]) -> None:
        self.state.hyperparams["rate"] = jax.device_put(np.array(values[LR], self.dtype))

    def proof(self) -> tuple[str, bool]:
        (device,) = self.parameters[0].devices()
        return device.platform, not self.ran_eagerly
