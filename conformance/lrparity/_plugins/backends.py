"""What a plug-in gets by naming a backend: a driver, and a share of the built-in adapter."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from lrparity_adapters import plugins, registry
from lrparity_adapters.kit.adapter import Environment, Mode
from lrparity_adapters.kit.call import InputError
from lrparity_adapters.kit.spelling import choose
from lrparity_adapters.plugins.library import DISTRIBUTION, MODULE

_DRIVERS = Path(plugins.__file__).parent


@dataclass(frozen=True)
class Backend:
    name: str
    """That of the built-in adapter."""
    modes: tuple[str, ...]
    """Those in which a scheduler's own code runs differently."""
    scenarios: tuple[str, ...]
    """What every scheduler that follows the backend's protocol offers."""
    features: tuple[str, ...] = ()
    stateful: bool = False
    """Whether a scheduler may work from its last rate, and is rebuilt with `last_epoch`."""

    @property
    def folder(self) -> Path:
        return _DRIVERS / self.name

    def chosen_modes(self, names: Sequence[str] | None) -> tuple[Mode, ...]:
        wanted = {choose(name, self.modes, f"{self.name} mode") for name in names or self.modes}
        return tuple(mode for mode in registry.load(self.name).modes if mode.name in wanted)

    def environment(self, module: str, requirements: Sequence[str]) -> Environment:
        """The backend's, in which each requirement replaces the pin of its name."""
        own, names = registry.load(self.name).environment, list(map(_name, requirements))
        if not names:
            raise InputError("the requirements must start with the library's own")
        return replace(
            own,
            distribution=names[0],
            module="",
            pins=(*requirements, *(pin for pin in own.pins if _name(pin) not in names)),
            variables={**own.variables, MODULE: module, DISTRIBUTION: names[0]},
        )


def _name(requirement: str) -> str:
    try:
        return canonicalize_name(Requirement(requirement).name)
    except InvalidRequirement:
        raise InputError(f"{requirement!r} is no requirement, such as 'acme==1.0'") from None


_OWN = ("own schedules",)
BACKENDS = {
    backend.name: backend
    for backend in (
        Backend("torch", ("eager", "tensor"), ("resume", "groups", "read", "reuse"), stateful=True),
        Backend("jax", ("eager", "jit", "scan"), ("resume", "jump", "groups", "read"), _OWN),
        Backend("keras", ("apply", "jit"), ("resume", "jump", "read")),
        Backend("paddle", ("dygraph", "pir"), ("resume", "groups", "read"), stateful=True),
        Backend("mindspore", ("PYNATIVE", "GRAPH"), ("resume", "jump", "groups", "read"), _OWN),
    )
}
