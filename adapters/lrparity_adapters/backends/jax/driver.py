"""Trains with optax's optimizers and schedules."""

from __future__ import annotations

import pickle
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cache
from typing import Any

import jax
import numpy as np
import optax

from lrparity_adapters.backends.gpus import proven
from lrparity_adapters.backends.jax.descent import OptaxDescent
from lrparity_adapters.backends.jax.updates import (
    SCAN_LENGTH,
    DrivenUpdate,
    Run,
    Update,
    compile_together,
)
from lrparity_adapters.worker.messages import Group, Job
from lrparity_adapters.worker.trace import LR
from lrparity_adapters.worker.training import Driver, Measured, PlainLoop, Training


class OptaxTraining(PlainLoop):
    def __init__(self, job: Job, update: Update, run: Run, driver: JaxBackend) -> None:
        self.job, self.updater, self.run, self.driver = job, update, run, driver
        self.parameters: Any = None
        self.state, self.step = update.init(), 0

    def _next(self, metric: float | None) -> Any:
        return self.run(self.state, self.updater.dtype(metric or 0))

    def train(self, job: Job, steps: range, probes: Sequence[int]) -> Iterator[Measured]:
        self.step = steps.start
        return super().train(job, steps, probes)

    def update(self, metric: float | None) -> Measured:
        state, self.parameters = self._next(metric)
        self.step += 1
        if self.step < self.job.stop:  # As in every loop, no schedule is stepped on to the end.
            self.state = state
        return self.updater.measured(np.asarray(self.parameters).tolist())

    def proof(self) -> tuple[str, bool]:
        (device,) = self.parameters[0].devices()
        return device.platform, not self.updater.ran_eagerly

    def save(self) -> Any:
        # optax has no format of its own: a state is a tree of arrays.
        return pickle.loads(pickle.dumps(jax.device_get(jax.tree.leaves(self.state))))

    def load(self, state: Any, parts: Sequence[str]) -> None:
        self.state = jax.tree.unflatten(jax.tree.structure(self.state), jax.device_put(state))

    def jump(self, step: int) -> None:
        count = jax.device_put(np.int32(step))
        self.state = optax.tree_utils.tree_set(self.state, _is_not_adams, count=count)
        self.step = step

    def getters(self) -> dict[str, Callable[[], Any]]:
        get, state = optax.tree_utils.tree_get, cache(self._state_after)
        if self.job.metrics:
            return {
                "state.scale": lambda: state()[-1].scale,
                "tree_get": lambda: get(state(), "scale"),
            }
        if self.updater.injected:
            name = self.updater.argument
            return {
                "state.hyperparams": lambda: state().hyperparams[name],
                "tree_get": lambda: get(state(), name, filtering=_is_an_array),
            }
        return {"schedule(step)": lambda: self.updater.built(self.step)}

    def _state_after(self) -> Any:
        """A state reports on the update that made it, so look at the next one without taking it."""
        return self._next(self.job.metric(self.step))[0]

    def number(self, reading: Any) -> float:
        return float(reading) * (self.job.lr if self.job.metrics else 1)

    def restart(self, job: Job, reset: bool) -> None:
        """A newly built optimizer goes on with the old state."""
        self.updater, self.run = self.driver.newly_built(job, [Group(job.lr)])
        if reset:
            self.jump(0)


def _is_not_adams(path: Any, value: Any) -> bool:
    """Adam's own count belongs to its moments. Moving it would change the size of the update."""
    return bool(path[-1].tuple_name != "ScaleByAdamState")


def _is_an_array(path: Any, value: Any) -> bool:
    """An injected schedule's state has the name of its rate too."""
    return not isinstance(value, tuple)


class ScannedTraining(OptaxTraining):
    def _scan(self, metrics: list[float], steps: int) -> Any:
        """The state after that many steps, and the parameters after each step."""
        padded = np.zeros(SCAN_LENGTH, self.updater.dtype)
        padded[: len(metrics)] = metrics
        states, parameters = self.run(self.state, padded)
        return jax.tree.map(lambda leaf: np.asarray(leaf)[steps - 1], states), parameters

    def _next(self, metric: float | None) -> Any:
        return self._scan([metric or 0], 1)

    def train(self, job: Job, steps: range, probes: Sequence[int]) -> Iterator[Measured]:
        wanted = np.asarray(probes, dtype=int)
        for start in steps[::SCAN_LENGTH]:
            stop = min(start + SCAN_LENGTH, steps.stop)
            self.state, self.parameters = self._scan((job.metrics or [])[start:stop], stop - start)
            self.step = stop
            here = wanted[slice(*wanted.searchsorted([start, stop]))] - start
            if here.size:
                moves = np.asarray(self.parameters).swapaxes(0, 1)[here]
                yield from map(self.updater.measured, moves.tolist())


class JaxBackend(Driver):
    def __init__(self) -> None:
        self.namespace = {"jax": jax, "jnp": jax.numpy, "optax": optax}
        self.batched: dict[tuple[Any, ...], tuple[Update, Run]] = {}
        self.alone: dict[tuple[Any, ...], tuple[Update, Run]] = {}

    def gpu(self) -> str | None:
        return proven("jax") if jax.default_backend() == "gpu" else None

    def start(self, job: Job, groups: Sequence[Group]) -> Training:
        key = _identity(job, groups)
        if not job.setup.is_graph or (key not in self.batched and key not in self.alone):
            self.alone[key] = self.newly_built(job, groups)
        training = ScannedTraining if job.setup.execution == "scan" else OptaxTraining
        return training(job, *(self.batched.get(key) or self.alone[key]), self)

    def descend(self, job: Job, by_hand: bool, gradient: float) -> OptaxDescent:
        return OptaxDescent(self, job, by_hand, gradient)

    def newly_built(self, job: Job, groups: Sequence[Group]) -> tuple[Update, Run]:
        update = self._update(job, groups)
        if not job.setup.is_graph:
            return update, update
        return update, compile_together([update], job.setup.execution == "scan")[0]

    def _update(self, job: Job, groups: Sequence[Group]) -> Update:
        built = [self.build(replace(job, call=group.call or job.call)) for group in groups]
        return (Update if job.setup.drives == LR else DrivenUpdate)(job, groups, built)

    def prepare(self, jobs: Sequence[Job]) -> None:
        self.batched.clear()
        if not jobs[0].setup.is_graph:
            return
        wanted = {_identity(job, groups): (job, groups) for job in jobs for groups in job.starts}
        alike: dict[str, list[Any]] = defaultdict(list)
        with self.within(jobs[0]), warnings.catch_warnings():
            # A call that fails or warns is left to its own job, which records that.
            warnings.simplefilter("error")
            for key, (job, groups) in wanted.items():
                with suppress(Exception):
                    update = self._update(job, groups)
                    traced, given = jax.jit(update), (update.init(), update.dtype(0))
                    shapes = jax.eval_shape(lambda *given: given, *given), traced.eval_shape(*given)
                    alike[str(shapes)].append((key, update, traced))
        for members in alike.values():
            keys, updates, branches = zip(*members)
            runs = compile_together(branches, jobs[0].setup.execution == "scan")
            self.batched.update(zip(keys, zip(updates, runs)))

    @contextmanager
    def within(self, job: Job) -> Iterator[None]:
        self.alone.clear()
        # JAX then compiles anew. Another worker may be writing the entry, or the disk may be full.
        warnings.filterwarnings("ignore", "Error (reading|writing) persistent compilation cache")
        jax.config.update("jax_enable_x64", job.setup.dtype == "float64")
        with jax.default_device(jax.devices(job.setup.place)[0]):
            if not job.setup.is_graph and job.metrics:
                with jax.disable_jit():  # Otherwise the plateau compiles its conditions every step.
                    yield
            else:
                yield


def _identity(job: Job, groups: Sequence[Group]) -> tuple[Any, ...]:
    return job.call, job.setup.optimizer, job.setup.drives, job.lr, *groups
