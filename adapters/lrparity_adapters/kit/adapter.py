"""All that the harness knows about one framework."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Literal, NamedTuple

from lrparity_adapters.kit.advice import Advice, advice_in, by_its_witnesses
from lrparity_adapters.kit.binding import Binding
from lrparity_adapters.kit.bindings import Bindings
from lrparity_adapters.kit.call import Call, InputError
from lrparity_adapters.kit.case import Case
from lrparity_adapters.kit.finding import Finding
from lrparity_adapters.kit.history import History, history_in
from lrparity_adapters.kit.trainer import Trainer
from lrparity_adapters.kit.update_rule import UpdateRule
from lrparity_adapters.worker.setup import Setup
from lrparity_reference import Arithmetic, Precision, Schedule


class Budget(NamedTuple):
    """The share of the cases by construction that a mode runs, from 0 to 1."""

    step: float
    others: float


@dataclass(frozen=True)
class Mode:
    """A name for one set-up, with what it costs and how precisely it computes."""

    name: str
    setup: Setup
    description: str
    working: Precision
    applied: Precision
    quick: Budget
    full: Budget
    longest: int = 20_000
    """The most steps that it really trains. Longer cases are reached by `jump` alone."""
    slow: bool = False
    """Whether to resume and jump only around a few boundaries."""
    points: tuple[int, int] = (32, 60)
    """The longest run that it interrupts at every step, and the most points in a longer one."""
    only: tuple[str, ...] = ()
    """The scenarios that it runs, if not all."""
    rate_only: bool = False
    """Whether it cannot afford to measure the other channels."""
    costly: bool = False
    """Whether the quick tier runs only the cases that name it."""
    without: tuple[str, ...] = ()
    """The scenarios that it cannot run."""
    on_request: bool = False
    """Whether a user's own call runs in it only when it is named, as it needs further tools."""

    @property
    def kind(self) -> Literal["dynamic", "static"]:
        return "static" if self.setup.is_graph else "dynamic"

    def runs(self, scenario: str) -> bool:
        return scenario in (self.only or [scenario]) and scenario not in self.without


@dataclass(frozen=True)
class Environment:
    """How to install a framework."""

    distribution: str
    """The distribution under test, whose version names the run."""
    pins: tuple[str, ...]
    """All that is installed, as requirements."""
    module: str = ""
    """The module whose `__version__` a script prints. By default it asks the distribution."""
    pythons: tuple[str, ...] = ()
    """The Pythons that it has builds for, oldest first, unless it has one for each."""
    gpu: tuple[str, ...] = ()
    """What to install as well when the `gpu` place is asked for."""
    alone: tuple[str, ...] | None = None
    """If set, the distribution is installed without its dependencies, with these pip options."""
    variables: Mapping[str, str] = field(default_factory=dict)
    compilations: str = ""
    """The variable that tells it where to keep what it has compiled, for the next run."""
    notice: str = ""
    """Shown before the first start of a new environment."""
    upon: str = ""
    """The adapter of its backend, whose packages it uses in place as long as the pins agree."""

    @property
    def version(self) -> str:
        """The pinned release of the distribution, if it is pinned to one."""
        pins = (pin.partition("==") for pin in self.pins)
        return next((version for name, _, version in pins if name == self.distribution), "")


class Expression(NamedTuple):
    """A call, and the rate that its optimizer needs."""

    call: Call
    lr: float = 1.0


@dataclass(frozen=True, eq=False)
class Adapter:
    name: str
    title: str
    folder: Path
    """Holds its driver, `cases.toml`, `advice.toml`, `history.json` and `scripts/`."""
    environment: Environment
    imports: str
    """The import statements that its calls need."""
    bindings: Bindings
    express: Callable[[Schedule, int], Iterable[Expression]]
    """Given a schedule and the steps to be trained: calls that may give it, the likeliest first."""
    modes: tuple[Mode, ...]
    refusals: tuple[str, ...]
    """The exceptions with which the framework refuses on purpose."""
    rank: int = 0
    """Its place among the frameworks that most people use, from 1. The rest have none."""
    cases: Path | None = None
    """Its cases file, if that is not in the folder."""
    config: Callable[[Call, float, int | None], str | None] | None = None
    """Given a call, its rate and the training's length: the same as the text of a config."""
    findings: tuple[Finding, ...] = ()
    optimizers: tuple[UpdateRule, ...] = ()
    trainers: tuple[Trainer, ...] = ()
    drivable: tuple[str, ...] = ()
    """The channels beside the rate that any of its schedules may be handed to."""
    aliases: tuple[str, ...] = ()
    """Other module names that users write in a call."""
    tolerates: tuple[str, ...] = ()
    """The aliases of the same library on another backend. They count once this one is chosen."""
    driver: str = "driver.py"
    yields_names: bool = False
    """Whether a bare name, or a module's, that it shares with another adapter means the other's.
    Every new library sets this, so that no call changes its meaning."""
    borrows: str = ""
    """If it has only a trainer and no schedules: the adapter whose calls and bindings it takes."""
    getters: tuple[str, ...] = ()
    """The getters that its findings ask about, by their names in the driver."""
    more_cases: Callable[[list[Case]], Iterable[Case]] = lambda models: ()
    """Given the models: the cases by construction that roles cannot describe."""
    batch: int = 64
    """How many jobs the driver is shown at once."""
    patience: float = 300.0
    """After how many silent seconds a worker counts as hung."""

    @property
    def roots(self) -> set[str]:
        """The module names that a call may start with."""
        if self.borrows:
            return set()
        return {self.name, *self.aliases, *(api.split(".")[0] for api in self.bindings.apis)}

    def require_schedules(self) -> None:
        if self.borrows:
            raise InputError(
                f"{self.name} has no schedules of its own, and steps those of {self.borrows}; "
                f"`lrparity check CALL -f {self.name}` runs one of them under its trainer"
            )

    def script(self, finding: Finding) -> Path:
        return self.folder / "scripts" / f"{finding.id.replace('-', '_')}.py"

    def advice(self, finding: Finding) -> Advice:
        return advice_in(self.folder / "advice.toml").get(finding.id) or by_its_witnesses(finding)

    @property
    def history_file(self) -> Path:
        """A library on another backend shares its folder, but not its history."""
        return self.folder / f"history{self.name.removeprefix(self.folder.name)}.json"

    @cached_property
    def history(self) -> History:
        return history_in(self.history_file)

    def findings_at(self, version: str) -> tuple[Finding, ...]:
        """All but those that this release is known, or presumed, to be free of."""
        return tuple(f for f in self.findings if self.history.presumed(f.id, version) != "free")

    @cached_property
    def current_findings(self) -> tuple[Finding, ...]:
        return self.findings_at(self.environment.version)

    def modes_of(self, call: Call) -> list[Mode]:
        limits = [binding.modes for binding in self._bindings_in(call) if binding.modes]
        return [mode for mode in self.modes if all(mode.name in limit for limit in limits)]

    def features_of(self, call: Call) -> frozenset[str]:
        return frozenset.intersection(*(binding.features for binding in self._bindings_in(call)))

    def arithmetic(self, call: Call, mode: Mode) -> Arithmetic:
        """The coarsest arithmetic among the APIs in a call."""
        bindings = self._bindings_in(call)
        declared = (binding.working for binding in bindings)
        working = (each.get(mode.name) if isinstance(each, Mapping) else each for each in declared)
        return Arithmetic(
            working=max(precision or mode.working for precision in working),
            applied=mode.applied,
            recursive=any(binding.recursive for binding in bindings),
        )

    def _bindings_in(self, call: Call) -> list[Binding]:
        return [self.bindings.of(part) for part in call.walk()]
