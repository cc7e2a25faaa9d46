"""One optax update as a pure function, and the ways to run it: eagerly, jitted or scanned."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import optax

from lrparity_adapters.worker.messages import Group, Job
from lrparity_adapters.worker.trace import LR, MOMENTUM
from lrparity_adapters.worker.training import Measured, Unsupported, applied

SCAN_LENGTH = 256
_PLAIN_ADAM = {"b1": 0.5, "b2": 0.5, "eps": 1e-30}
_OLD_COUNT = 2**30
"""A step count at which Adam's bias corrections are 1."""

Run = Callable[[Any, Any], Any]
"""From a state and a metric to the next state and the parameters. A scan takes and gives many."""


class Update:
    """An optimizer under a schedule or a plateau, with one parameter to measure in each group."""

    def __init__(self, job: Job, groups: Sequence[Group], built: Sequence[Any]) -> None:
        """`built` holds what each group's call gave."""
        self.job, self.built = job, built[0]
        self.ran_eagerly = False
        self.dtype = getattr(np, job.setup.dtype)
        # The coarser parameter comes first, where a dtype is most likely to be taken from.
        dtypes = [getattr(jnp, name) for name in (job.setup.beside, job.setup.dtype) if name]
        self.dtypes = [dtypes] * len(groups)
        rates = [group.lr or job.lr for group in groups] if job.metrics else built
        if groups[1:] and groups[0].lr is not None:
            by_group = dict(enumerate(map(self._optimizer, rates)))
            self.optimizer = optax.multi_transform(by_group, list(by_group))
        else:
            self.optimizer = self._optimizer(rates[0])
        if job.metrics:
            self.optimizer = optax.chain(self.optimizer, self.built)

    @property
    def injected(self) -> bool:
        return self.job.setup.held == "injected"

    @property
    def argument(self) -> str:
        """That of the optimizer which the schedule is handed to."""
        return "learning_rate"

    def measured(self, moves: Sequence[Any]) -> Measured:
        """What it means that one update moved each group's parameter by that much."""
        return applied(-move for move in moves)

    def _optimizer(self, rate: Any) -> Any:
        factory, options = optax.sgd, {}
        if self.job.setup.optimizer == "adam":
            factory, options = optax.adam, _PLAIN_ADAM
        if self.injected:
            factory = optax.inject_hyperparams(factory)
        return factory(rate, **options)

    def _filled(self, value: int) -> Any:
        return [[np.full((), value, dtype) for dtype in group] for group in self.dtypes]

    def init(self) -> Any:
        return self.optimizer.init(self._filled(0))

    def __call__(self, state: Any, metric: Any) -> Any:
        self.ran_eagerly |= not isinstance(metric, jax.core.Tracer)
        parameters, extra = self._filled(0), {"value": metric} if self.job.metrics else {}
        updates, state = self.optimizer.update(self._filled(1), state, parameters, **extra)
        return state, [group[-1] for group in optax.apply_updates(parameters, updates)]


def _decaying_sgd(learning_rate: Any, weight_decay: Any) -> Any:
    return optax.chain(optax.add_decayed_weights(weight_decay), optax.sgd(learning_rate))


def _decay_takes_a_schedule() -> bool:
    return "Callable" in str(optax.add_decayed_weights.__annotations__["weight_decay"])


def _has_moments(state: Any) -> bool:
    return isinstance(state, (optax.TraceState, optax.ScaleByAdamState))


def _primed(state: Any) -> Any:
    """With a gradient of (1, 0), these moments give a step of (1, the momentum)."""

    def like(moments: Any, *values: float) -> Any:
        return jax.tree.map(lambda moment: np.array(values, moment.dtype), moments)

    if isinstance(state, optax.TraceState):
        return state._replace(trace=like(state.trace, 0, 1))
    if isinstance(state, optax.ScaleByAdamState):
        count = np.int32(_OLD_COUNT)
        return state._replace(count=count, mu=like(state.mu, 1, 1), nu=like(state.nu, 1, 2))
    return state


class DrivenUpdate(Update):
    """The schedule is the momentum or the weight decay, and the rate is constant.

    A parameter has two elements. The rate moves the first, and the scheduled value the second.
    """

    def __init__(self, job: Job, groups: Sequence[Group], built: Sequence[Any]) -> None:
        if job.metrics:
            raise Unsupported("a plateau scales the whole update, and is handed to no argument")
        self.drives_momentum = job.setup.drives == MOMENTUM
        if not (self.drives_momentum or job.setup.held == "injected" or _decay_takes_a_schedule()):
            raise Unsupported("in this release, only an injected weight decay takes a schedule")
        super().__init__(job, groups, built)

    @property
    def injected(self) -> bool:
        return self.drives_momentum or super().injected  # No optimizer calls its momentum.

    @property
    def argument(self) -> str:
        if not self.drives_momentum:
            return "weight_decay"
        return "b1" if self.job.setup.optimizer == "adam" else "momentum"

    def measured(self, moves: Sequence[Any]) -> Measured:
        (channel,) = self.job.channels
        return [{LR: -first, channel: second / (first or np.nan)} for first, second in moves]

    def _optimizer(self, schedule: Any) -> Any:
        adam = self.job.setup.optimizer == "adam"
        if self.drives_momentum:
            factory = optax.adam if adam else optax.sgd
        else:
            factory = optax.adamw if adam else _decaying_sgd
        options = {**(_PLAIN_ADAM if adam else {}), self.argument: schedule}
        if self.injected:
            factory = optax.inject_hyperparams(factory)
        return factory(self.job.lr, **options)

    def _filled(self, value: int) -> Any:
        pair = value, 0 if value or self.drives_momentum else 1
        return [[np.array(pair, dtype) for dtype in group] for group in self.dtypes]

    def __call__(self, state: Any, metric: Any) -> Any:
        if self.drives_momentum:
            state = jax.tree.map(_primed, state, is_leaf=_has_moments)
        state, after = super().__call__(state, metric)
        return state, [each - before[-1] for each, before in zip(after, self._filled(0))]


def compile_together(updates: Sequence[Run], scanned: bool) -> list[Run]:
    """One graph for updates whose states look alike. Each is a branch, so none affects another."""

    def once(branch: Any, state: Any, metric: Any) -> Any:
        return jax.lax.switch(branch, updates, state, metric)

    def many(branch: Any, state: Any, metrics: Any) -> Any:
        def body(state: Any, metric: Any) -> Any:
            state, parameters = once(branch, state, metric)
            return state, (state, parameters)

        return jax.lax.scan(body, state, metrics)[1]

    graph = jax.jit(many if scanned else once)
    return [jax.tree_util.Partial(graph, np.int32(branch)) for branch in range(len(updates))]
