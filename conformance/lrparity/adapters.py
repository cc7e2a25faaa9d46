"""The API for adapters in other packages. The names in `__all__` are all of it.

A package declares an `Adapter`, and names it in the entry point group `lrparity.adapters`.
Within one `API_VERSION`, names and arguments are only ever added.
"""

import functools
import inspect
import math
import re
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from types import SimpleNamespace
from typing import Any, Literal, Self, TypeVar, final

import lrparity_reference as reference
from lrparity._api.schedules import Schedule, _unwrap, _whole, _wrap
from lrparity._cases.catalogue import CATALOGUE
from lrparity._cases.subject import Subject
from lrparity._plugins.backends import BACKENDS
from lrparity._plugins.fitting import Fitter
from lrparity._plugins.formula import Formula
from lrparity._plugins.guard import guarded
from lrparity._reading.calls import parse
from lrparity._suite.files import read_cases
from lrparity_adapters import registry
from lrparity_adapters.kit import adapter as kit
from lrparity_adapters.kit import finding, meaning
from lrparity_adapters.kit.bindings import Bindings
from lrparity_adapters.kit.call import InputError
from lrparity_adapters.kit.case import Case
from lrparity_adapters.kit.plugin import Plugin
from lrparity_adapters.kit.prediction import Fails, Outcome
from lrparity_adapters.kit.roles import Count, Factor, Milestones, Power, Rate, Share, Steps
from lrparity_adapters.kit.spelling import choose

__all__ = [
    "API_VERSION",
    "Adapter",
    "Count",
    "Factor",
    "Milestones",
    "Optimizer",
    "Power",
    "Rate",
    "Share",
    "Situation",
    "Steps",
    "Witness",
    "fails",
    "formula",
    "require",
]

API_VERSION = 1

_Meaning = TypeVar("_Meaning", bound=Callable[..., Schedule])
_SCENARIOS = "step", "resume", "rebuild", "jump", "groups", "read", "reuse"


@final
@dataclass(frozen=True)
class Optimizer:
    """What a meaning receives for its `optimizer` argument: one parameter group."""

    lr: float


@final
@dataclass(frozen=True)
class Witness:
    """A call that must keep showing its fault, at the pinned versions."""

    call: str
    step: int | None
    """The first wrong step; None if the fault comes before any."""
    observed: float | str
    """The rate there, to three digits or more, or else the symptom."""
    scenario: str = field(default="step", kw_only=True)
    mode: str | None = field(default=None, kw_only=True)
    lr: float = field(default=1.0, kw_only=True)


@final
@dataclass(frozen=True, kw_only=True)
class Situation:
    """One call on one occasion, as a fault's `applies` and `predicts` receive it."""

    args: SimpleNamespace
    """The call's arguments, defaults included."""
    lr: float
    """The rate that this parameter group was given."""
    schedule: Schedule
    """What the call gives without this fault, but with those declared before it."""
    mode: str
    way: Literal["", "load", "load_again", "roll_back", "rebuild", "jump"]
    """How the training was last interrupted, if it was."""
    at: int
    """The step at which it then went on, or 0."""
    group: int
    getter: str
    """The getter that reports the rates, or "" for those that are applied."""


def require(condition: object, reason: str, raises: str = "ValueError") -> None:
    """In a meaning: the documentation promises this exception unless the condition holds."""
    meaning.require(condition, reason, raises)


def formula(rate_at: Callable[[int], float], steps: int) -> Schedule:
    """The rates of a function of the step, which has shown its pattern after `steps`.

    It promises no rate where the function gives NaN, or raises `ValueError` or `ArithmeticError`.

    >>> formula(lambda step: 1 / (1 + step), 10).rates(2)
    [1.0, 0.5]
    """
    return _wrap(Formula(rate_at, _whole(steps, "steps")))


def fails(symptom: str) -> Schedule:
    """In a prediction: each step gives "nan", is "infinite", or raises the exception so named."""
    return _wrap(Fails(symptom))


@final
class Adapter(Plugin):
    """One library's schedulers, on one of the backends.

    `module` holds the schedulers. The first of the `requirements` is the library's distribution.
    `docs` is a link, in which `{name}` stands for a scheduler's. `modes` narrows the backend's.
    """

    def __new__(cls, *given: object, api_version: int | None = None, **named: object) -> Self:
        # This comes first, since the other arguments may be those of another version.
        if api_version not in (API_VERSION, None):
            raise InputError(
                f"it was written for version {api_version!r} of the adapter API, and this lrparity "
                f"offers version {API_VERSION}; install releases of the two that agree"
            )
        return super().__new__(cls)

    def __init__(
        self,
        *,
        api_version: int,
        title: str,
        backend: Literal["torch", "jax", "keras", "paddle", "mindspore"],
        module: str,
        requirements: Sequence[str],
        cases: Path,
        docs: str,
        modes: Sequence[str] | None = None,
    ) -> None:
        if not all(map(str.isidentifier, module.split("."))):
            raise InputError(f"{module!r} is not the name of a module")
        self._title, self._module, self._cases, self._docs = title, module, Path(cases), docs
        self._backend = BACKENDS[choose(backend, list(BACKENDS), "backend")]
        self._modes = self._backend.chosen_modes(modes and _listed(modes, "modes"))
        self._environment = self._backend.environment(module, _listed(requirements, "requirements"))
        self._bindings, self._findings = Bindings(), dict[str, finding.Finding]()
        self._origin = f"the adapter of {module}"

    def scheduler(
        self, name: str, *, row: str, scenarios: Sequence[str] | None = None
    ) -> Callable[[_Meaning], _Meaning]:
        """Declares what the module's scheduler of this name means.

        The function has the scheduler's own signature, with a role for each argument that shapes
        the rates. `row` is its row of the matrix. `scenarios` replaces those of the backend.
        """
        backend, row = self._backend, choose(row, [entry.name for entry in CATALOGUE], "row")

        def declare(function: _Meaning) -> _Meaning:
            if f"{self._module}.{name}" in self._bindings.apis:
                raise InputError(f"{name} is declared twice")
            parameters = inspect.signature(function, eval_str=True).parameters
            for each in parameters.values():
                if each.annotation is each.empty or each.name != str(each).partition(":")[0]:
                    raise InputError(f"{name} needs a plain name and an annotation for {each}")
            rebuilds = ["rebuild"] * (backend.stateful and "last_epoch" in parameters)
            offered = [*backend.scenarios, *rebuilds] if scenarios is None else scenarios
            features = [choose(s, _SCENARIOS, "scenario") for s in _listed(offered, "scenarios")]
            api = self._bindings.family(self._module, self._docs, recursive=backend.stateful)
            api(name, row, features=[*features, *backend.features])(self._as_binding(function))
            return function

        return declare

    def fault(
        self,
        id: str,
        title: str,
        description: str,
        *,
        applies: Callable[[Situation], object],
        predicts: Callable[[Situation], Schedule] | str,
        witnesses: Sequence[Witness],
        pitfall: bool = False,
    ) -> None:
        """Declares a known fault of the schedulers that its witnesses call.

        It excuses only the very rates that it `predicts`, where it `applies`. For a fault before
        any step, `predicts` is the symptom. A `pitfall` is intended, or warned of.
        """
        if not re.fullmatch(r"[a-z0-9]+(-[a-z0-9]+)*", id) or id in self._findings:
            raise InputError(f"a fault needs an id of its own, such as first-step-late, not {id!r}")
        if not witnesses:
            raise InputError(f"the fault {id} needs a witness")
        scenarios = [choose(w.scenario, (*_SCENARIOS, "reject"), "scenario") for w in witnesses]
        validity = {scenario != "reject" for scenario in scenarios}

        def applies_in(situation: finding.Situation) -> bool:
            with guarded(self._origin):
                return situation.valid in validity and bool(applies(self._public(situation)))

        def predicts_in(situation: finding.Situation) -> reference.Schedule | Outcome:
            if isinstance(predicts, str):
                return Outcome(predicts)
            with guarded(self._origin):
                return _unwrap(predicts(self._public(situation)))

        self._findings[id] = finding.Finding(
            id,
            title,
            description,
            tuple(each.call.partition("(")[0].rpartition(".")[2].strip() for each in witnesses),
            tuple(finding.Witness(**asdict(each)) for each in witnesses),
            applies_in,
            predicts_in,
            kind="pitfall" if pitfall else "bug",
        )

    def _as_binding(self, function: Callable[..., Schedule]) -> Callable[..., reference.Schedule]:
        @functools.wraps(function)
        def means(**arguments: Any) -> reference.Schedule:
            if "optimizer" in arguments:
                arguments["optimizer"] = Optimizer(arguments["optimizer"].lr)
            with guarded(f"{self._origin}: in {function.__name__}"):
                return _unwrap(function(**arguments))

        return means

    def _public(self, situation: finding.Situation) -> Situation:
        setup = replace(situation.setup, optimizer="sgd", place="cpu")
        way: Any = str(situation.way or "")
        return Situation(
            args=situation.args,
            lr=situation.lr,
            schedule=_wrap(situation.schedule),
            mode=next(mode.name for mode in self._modes if mode.setup == setup),
            way=way,
            at=situation.at,
            group=situation.group,
            getter=situation.getter,
        )

    def _roots(self) -> set[str]:
        return {self._module.partition(".")[0]}

    def _built(self, name: str, origin: str) -> kit.Adapter:
        self._origin = origin
        adapter = kit.Adapter(
            name=name,
            title=self._title,
            folder=self._backend.folder,
            cases=self._cases,
            environment=self._environment,
            imports=f"import {self._module}",
            bindings=self._bindings,
            express=lambda schedule, steps: (),
            modes=self._modes,
            refusals=(*registry.load(self._backend.name).refusals, "AssertionError"),
            findings=tuple(self._findings.values()),
        )
        cases = [case for _, case in read_cases(self._cases, "example", adapter)]
        _vet(adapter, [Subject(adapter, case) for case in cases if case.model])
        return replace(adapter, express=Fitter(self._bindings, cases))


def _listed(names: Sequence[str], what: str) -> Sequence[str]:
    if isinstance(names, str):
        raise InputError(f"{what} must be a list, such as [{names!r}]")
    return names


def _vet(adapter: kit.Adapter, models: list[Subject]) -> None:
    """Refuses what would otherwise pass by checking nothing."""
    if not models:
        raise InputError(f"no case in {adapter.cases} has model = true")
    for model in models:
        if model.undefined or all(map(math.isnan, model.schedule.rates(model.steps[:100]))):
            reason = model.undefined or "it promises no rate"
            raise InputError(f"the model {model.case.name} has no schedule: {reason}")
    for fault in adapter.findings:
        for witness in fault.witnesses:
            try:
                subject = Subject(adapter, Case("", parse(witness.call, adapter)[1], witness.lr))
                if witness.mode not in (None, *(mode.name for mode in adapter.modes)):
                    raise InputError(f"the adapter has no mode {witness.mode!r}")
                if witness.scenario not in subject.features:
                    raise InputError(f"the call does not run the scenario {witness.scenario}")
            except InputError as error:
                raise InputError(f"in a witness of {fault.id}: {error}") from None
