"""Builds a user's scheduler afresh, whatever they gave, and tells which backend it is for."""

from __future__ import annotations

import copy
import inspect
import math
import re
from collections.abc import Callable
from functools import partial
from importlib import import_module
from types import ModuleType, SimpleNamespace
from typing import Any

from lrparity_adapters.own.attributes import numbers_in, roots_of
from lrparity_adapters.own.traits import GROUP_KEY, Target, Traits, Unusable
from lrparity_adapters.own.watch import described
from lrparity_adapters.worker.messages import Job
from lrparity_adapters.worker.training import Driver

_STEP = re.compile(r"count|it|t|((cur(r|rent)?|global)_)?(step|epoch|iter|iteration)(_num|_idx)?")
_HOLDERS = ("keras", "paddle", "mindspore")
"""Their optimizers hold an object of the framework's own class."""


def is_optimizer(name: str) -> bool:
    return bool(re.search(r"optimi[sz]er|^opt(im)?$|^o$", name))


def is_step(name: str) -> bool:
    return bool(_STEP.fullmatch(name))


def is_a_share(name: str) -> bool:
    """Whether it is how far the training is, from 0 to 1."""
    return bool(re.search(r"progress|(^|_)(frac(tion)?|percent|pct|ratio|where)($|_)", name))


def required(function: Callable[..., Any]) -> list[str]:
    parameters = inspect.signature(function).parameters.values()
    variadic = inspect.Parameter.VAR_POSITIONAL, inspect.Parameter.VAR_KEYWORD
    return [p.name for p in parameters if p.default is p.empty and p.kind not in variadic]


def require_a_step(name: str, schedule: Callable[..., Any]) -> None:
    """Calling it with what it does not expect would blame it for the exception."""
    try:
        needs = required(schedule)
    except ValueError:  # A built-in, such as a list's __getitem__, may have no signature.
        return
    if not inspect.signature(schedule).parameters:
        raise Unusable(f"{name} takes no step; if calling it builds the scheduler, add () to it")
    if needs[1:] or any(is_optimizer(each) or is_a_share(each) for each in needs):
        wrap = "wrap it in a function of the step, or in a class that has a step method"
        raise Unusable(f"{name} is called with {' and '.join(needs)}, and not the step; {wrap}")


def is_a_rate(value: Any) -> bool:
    is_a_table = math.prod(getattr(value, "shape", ())) > 1
    return isinstance(value, complex) or (hasattr(value, "__float__") and not is_a_table)


def a_kind_of(value: Any) -> str:
    return "None" if value is None else f"an object of type {type(value).__name__}"


class Factory:
    def __init__(
        self,
        given: Any,
        name: str,
        prelude: str,
        module: ModuleType | None,
        target: Target,
        origin: Any = None,
    ) -> None:
        """`origin` is the class or function that the `given` factory calls, if that is known."""
        self.given, self.name, self.prelude, self.target = given, name, prelude, target
        self._module, self._origin = module, origin
        self.expression = self._expression()
        self.takes_optimizer = "optimizer" in self.expression
        self._code = compile(self.expression, "<factory>", "eval")

    def __call__(self, optimizer: Any = None, **more: Any) -> Any:
        factory = partial(self.given, **more) if more else self.given
        names = {"factory": factory, "optimizer": optimizer, "copy": copy, "partial": partial}
        return eval(self._code, names)

    def _expression(self) -> str:
        """How to get a fresh scheduler from what was given, which it calls `factory`."""
        given = self.given
        if not (inspect.isclass(given) or inspect.isroutine(given) or isinstance(given, partial)):
            if hasattr(given, "optimizer"):
                raise Unusable(f"{self.name} is built already; give a function of the optimizer")
            if not callable(given) or roots_of(given) & set(_HOLDERS):
                return "copy.deepcopy(factory)"
        needs = required(given)
        if needs and is_optimizer(needs[0]):
            if len(needs) == 1:
                return "factory(optimizer)"
            if len(needs) == 2 and not inspect.isclass(given) and _counts(needs[1]):
                return "partial(factory, optimizer)"
        elif len(needs) < 2 and not (needs and inspect.isclass(given)):
            return self._tried(needs)
        if len(needs) == 2 and _counts(needs[0]) and needs[1] in ("lr", "learning_rate"):
            callback = f"keras.callbacks.LearningRateScheduler({self.name})"
            raise Unusable(f"{self.name} needs {needs[1]}; give it, or for Keras write {callback}")
        arguments = ", ".join(name if is_optimizer(name) else f"{name}=..." for name in needs)
        raise Unusable(f"{self.name} needs arguments, as in {self.name}({arguments})")

    def _tried(self, needs: list[str]) -> str:
        """Only a call tells a function of the step from a factory."""
        try:
            result = self.given(*[1] * len(needs))
        except Exception as error:
            if not needs:
                raise Unusable(f"{self.name} cannot be built: {described(error)}") from None
            gives_a_rate = _counts(needs[0]) or isinstance(error, ArithmeticError)
        else:
            gives_a_rate = is_a_rate(result)
            if needs and not gives_a_rate and not hasattr(result, "step"):
                raise Unusable(
                    f"{self.name}(1) gives {a_kind_of(result)}, which is no rate; if {needs[0]} "
                    f"is not the step, write its value, as in {self.name}({needs[0]}=...)"
                )
        if gives_a_rate and not inspect.signature(self.given).parameters:
            raise Unusable(f"that call gives one rate; write {self.name}(step), or {self.name}")
        return "factory" if gives_a_rate else "factory(optimizer)" if needs else "factory()"

    @property
    def rebuilds(self) -> bool:
        """Whether it can be built at a later step."""
        if not self.expression.startswith("factory("):
            return False
        last_epoch = inspect.signature(self.given).parameters.get("last_epoch")
        return bool(last_epoch and last_epoch.default == -1)

    def traits(self, backend: str, scheduler: Any, **more: Any) -> Traits:
        numbers = sorted(numbers_in([self.given, self._origin, scheduler]))
        more = {"idioms": "function", "numbers": numbers, **more}
        return Traits("", self.name, backend, self.prelude, self.expression, **more)

    def driver(self) -> Driver:
        """Raises `Unusable`."""
        backend = self.target.framework or self._backend()
        try:
            module = import_module(f"lrparity_adapters.own.on_{backend}")
        except ModuleNotFoundError as error:
            cure = "install it, or name another interpreter with --python"
            raise Unusable(f"this needs {error.name}, which is not installed; {cure}") from None
        try:
            driver: Driver = module.DRIVER(self)
        except Unusable:
            raise
        except Exception as error:
            cure = GROUP_KEY * (self.takes_optimizer and isinstance(error, KeyError))
            raise Unusable(f"{self.name} cannot be built: {described(error)}{cure}") from None
        return driver

    def _backend(self) -> str:
        imported = {
            root
            for value in vars(self._module or object).values()
            if inspect.ismodule(value) or inspect.isclass(value) or inspect.isfunction(value)
            for root in roots_of(value)
        }
        if self.takes_optimizer:
            own = roots_of(self._origin or self.given) & {"torch", "mindspore"} or imported
            return "mindspore" if "mindspore" in own and "torch" not in own else "torch"
        built = self()
        for name in _HOLDERS:
            if name in roots_of(built):
                return name
        if isinstance(built, list) and "mindspore" in imported:
            return "mindspore"
        used = roots_of(built) | (set() if "torch" in imported else imported)
        return "jax" if callable(built) and used & {"jax", "optax"} else "python"


def _counts(name: str) -> bool:
    return is_step(name) or bool(re.search(r"^[in]$|(step|epoch|iter\w*)$", name))


class Own(Driver):
    """Comes before a backend's driver, and makes it build the user's scheduler for every call."""

    def __init__(self, factory: Factory) -> None:
        super().__init__()
        self.factory = factory
        self.namespace = {**self.namespace, "own": SimpleNamespace(scheduler=factory)}

    def version(self) -> str:
        return ""

    def exported(self) -> list[str]:
        return []

    def build(self, job: Job, optimizer: Any = None, **more: Any) -> Any:
        return self.factory(optimizer, **more)

    def describe(self, error: BaseException) -> str:
        return described(error, with_kind=False)
