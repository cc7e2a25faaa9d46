"""A user's scheduler on PyTorch's optimizers. It need not inherit from anything."""

from __future__ import annotations

import copy
import inspect
import io
import pickle
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Any

import torch

from lrparity_adapters.backends.torch.driver import TorchBackend, TorchTraining
from lrparity_adapters.backends.torch.probes import Probe
from lrparity_adapters.own.attributes import attributes, inherited, is_the_frameworks, walk
from lrparity_adapters.own.factory import Factory, Own, a_kind_of, is_a_share, required
from lrparity_adapters.own.traits import SAVED, Traits, Unusable
from lrparity_adapters.worker.messages import Group, Job
from lrparity_adapters.worker.setup import Setup
from lrparity_adapters.worker.trace import MOMENTUM
from lrparity_adapters.worker.training import OPTIMIZER, SCHEDULER, Driver

_METRIC = re.compile("metric|loss|acc|score|err|val")
_INCREMENT = re.compile("incr|delta")
_GETTERS = ("get_last_lr", "get_lr")


class OwnTraining(TorchTraining):
    def __init__(self, driver: Driver, job: Job, probe: Probe, **more: Any) -> None:
        super().__init__(driver, job, probe, **more)
        self.traits, self.keeps_state = driver.traits, job.setup.keeps_state
        self.code = compile(self.traits.advance, "<advance>", "exec")
        self.next = more.get("last_epoch", -1) + 1
        if self.traits.counted:
            self.jump(self.next)

    def advance(self, metric: float | None) -> None:
        self.next += 1
        exec(self.code, {"scheduler": self.scheduler, "step": self.next, "metric": metric})

    def jump(self, step: int) -> None:
        if self.traits.counted:
            self.next = step - 1
            self.advance(None)
        else:
            super().jump(step)

    def save(self) -> Any:
        state = {part: keeper.state_dict() for part, keeper in self._keepers().items()}
        if not self.keeps_state:
            _require_safe(state)
        try:
            saved = {**copy.deepcopy(state), "step": self.next}
        except Exception:
            _require_safe(state)  # It names the part.
            raise
        if self.keeps_state == "memory" and not is_the_frameworks(self.scheduler.state_dict):
            saved[SCHEDULER] = state[SCHEDULER]
        return saved

    def load(self, state: Any, parts: Sequence[str]) -> None:
        super().load(state, parts)
        if SCHEDULER in parts:
            self.next = state["step"]

    def _keepers(self) -> dict[str, Any]:
        return {OPTIMIZER: self.optimizer} if "resume" in self.traits.lacks else super()._keepers()

    def getters(self) -> dict[str, Callable[[], Any]]:
        return {f"{name}()": getattr(self.scheduler, name) for name in _getters(self.scheduler)}

    def number(self, reading: Any) -> float:
        rates = list(reading.values()) if isinstance(reading, dict) else reading
        return float(torch.as_tensor(rates, dtype=torch.float64).flatten()[0])

    def attributes(self) -> dict[str, str]:
        saved = {}
        with suppress(Exception):  # Whether it can be saved is for `resume` to say.
            saved[SAVED] = " ".join(map(str, self.scheduler.state_dict().keys()))
        return {**attributes(self.scheduler, self.optimizer), **saved}


def _getters(scheduler: Any) -> list[str]:
    methods = {name: getattr(scheduler, name, None) for name in _GETTERS}
    return [
        name
        for name, method in methods.items()
        if inspect.ismethod(method) and _offers(scheduler, name) and not required(method)
    ]


def _offers(scheduler: Any, name: str) -> bool:
    """Whether it has the method, and not just to say that it is not implemented."""
    code = getattr(getattr(scheduler, name, None), "__code__", None)
    return hasattr(scheduler, name) and not (code and code.co_names == ("NotImplementedError",))


def _require_safe(state: dict[str, Any]) -> None:
    """Raises, with the innermost part that is to blame, unless a checkpoint can hold the state."""
    if _refusal(state):
        parts = ((path, part) for each in state.values() for path, part in walk(each))
        refused = [(path, part) for path, part in parts if _refusal(part)]
        path, part = next(each for each in refused if not isinstance(each[1], (dict, list, tuple)))
        kind = f"{type(part).__module__}.{type(part).__name__}".removeprefix("builtins.")
        raise pickle.PickleError(f"{_refusal(part)} the state, since state{path} is a {kind}")


def _refusal(value: Any) -> str:
    file = io.BytesIO()
    try:
        torch.save(value, file)
    except Exception:
        return "torch.save cannot write"
    try:
        torch.load(io.BytesIO(file.getvalue()), weights_only=True)
    except pickle.UnpicklingError:
        return "torch.load refuses to read"
    return ""


class OwnTorch(Own, TorchBackend):
    training = OwnTraining

    def __init__(self, factory: Factory) -> None:
        threads = torch.get_num_threads()
        super().__init__(factory)
        torch.set_num_threads(threads)  # This may be the user's own process.
        if not factory.takes_optimizer:
            raise Unusable(f"{factory.name} takes no optimizer; leave out the framework")
        try:
            self._look_at("sgd")
        except (KeyError, AssertionError, TypeError, ValueError):  # It may want an Adam.
            self._look_at("adam")

    def probe(self, job: Job, groups: Sequence[Group]) -> Probe:
        probe = Probe(job, groups)
        for options in probe.optimizer.defaults, *probe.optimizer.param_groups:
            if "betas" in options:  # Some warm-ups take their length from them.
                options["betas"] = 0.9, 0.999
        return probe

    def _look_at(self, optimizer: str) -> None:
        setup, target = Setup("torch", dtype="float64", optimizer=optimizer), self.factory.target
        job = Job(setup, [], "", lr=target.lr, channels=(MOMENTUM,) * (optimizer == "sgd"))
        scheduler = self.factory(self.probe(job, [Group(job.lr)]).optimizer)
        advance = _advance(self.factory.name, scheduler, target.has_metrics)
        self.traits: Traits = self.factory.traits(
            "torch",
            scheduler,
            idioms="torch",
            advance=advance,
            counted="(step" in advance,
            optimizer=optimizer,
            lacks=dict(self._lacks(scheduler, advance)),
            takes_metrics="metric" in advance,
            inherits=inherited(scheduler),
            loads_itself=not is_the_frameworks(getattr(scheduler, "load_state_dict", None)),
        )

    def _lacks(self, scheduler: Any, advance: str) -> Iterator[tuple[str, str]]:
        for method in ("load_state_dict", "state_dict"):
            if not _offers(scheduler, method):
                laws = "resume", "serialisation", "reload"
                yield from ((law, f"it has no {method}") for law in laws)
        if not self.factory.rebuilds or "metric" in advance:
            yield "rebuild", "it takes no last_epoch"
        if "metric" in advance:
            yield "replay", "it follows a metric"
        if not _getters(scheduler):
            yield "getters", "it has no get_last_lr"
        step = getattr(scheduler, "step", None)
        takes_epoch = step and "epoch" in inspect.signature(step).parameters
        if advance != "scheduler.step()" or not takes_epoch or is_the_frameworks(step):
            yield "jump", "it has no step(epoch) of its own"


def _advance(name: str, scheduler: Any, has_metrics: bool) -> str:
    """The statement with which a training loop moves this scheduler on."""
    if not callable(getattr(scheduler, "step", None)):
        if callable(scheduler) and len(required(scheduler)) == 1:
            return "scheduler(step)"
        if isinstance(scheduler, (dict, list, tuple)):
            raise Unusable(f"{name} gives {a_kind_of(scheduler)}; give only the scheduler in it")
        subject = name if type(scheduler).__name__ == name else f"what {name} gives"
        raise Unusable(f"{subject} has no step method; wrap it in a class that has one")
    needs = required(scheduler.step)
    metrics = list(filter(_METRIC.search, inspect.signature(scheduler.step).parameters))
    metric = [f"{each}=metric" for each in metrics[:1] if has_metrics or each in needs]
    counts = [each for each in needs if each not in metrics]
    if counts[1:] or any(map(is_a_share, counts)):
        wrap = "wrap it in a class whose step method needs nothing"
        raise Unusable(f"the step method of {name} needs {' and '.join(counts)}; {wrap}")
    told = ["1" if _INCREMENT.search(each) else "step" for each in counts]
    statement = f"scheduler.step({', '.join(told + metric)})"
    also_updates = counts and hasattr(scheduler, "step_update")
    return f"{statement}; scheduler.step_update(step)" if also_updates else statement


DRIVER = OwnTorch
