"""How people write for one framework, from the `porting.toml` in its folder."""

from functools import cache

import msgspec
from msgspec.structs import replace

from lrparity._curves.curve import Curve
from lrparity_adapters import registry
from lrparity_adapters.kit.adapter import Adapter


class FunctionIdiom(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """How it takes a function of the step. The texts are Jinja templates."""

    code: str
    """Gets the `body`, a `name`, a class's `kind`, its `constants`, the `advice` as comments, and
    the optimizer's `lr`, whose constant is `base`."""
    imports: tuple[str, ...]
    call: str
    """The same as one expression. Gets the `rate` at `step`, the same `traced`, and `lr`."""
    call_imports: str
    ops: str = ""
    """If the function is traced: the module with `where`, `cos` and the like."""
    loop: str = ""
    """If it can trace one: a loop from `low` to `high` that takes `first` through `body`."""
    loop_imports: str = ""
    like_numpy: bool = False
    """Whether `ops` has a `pi`, and can add up comparisons."""
    holds_constants: bool = False
    """Whether the body reads them from `self`."""
    backend: str = ""
    """Where `port --verify` runs it."""
    prelude: str = ""
    """What that runs first."""


class Idiom(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    advice: dict[str, str] = {}
    """When to step a scheduler. The longest key that is a part of the API's name counts."""
    per_epoch: dict[str, str] = {}
    """The same, for what to do if the source was stepped once an epoch."""
    counts_updates: tuple[str, ...] = ()
    """Parts of the names of the APIs whose step is always an update."""
    counts_epochs_by: str = ""
    """The flag with which a call says that."""
    function: FunctionIdiom | None = None
    handover: dict[str, str] = {}
    """For each channel: the code that gives the optimizer a value with the channel's name."""
    by_hand: str = ""
    """What to mind when setting the optimizer's momentum before each update."""
    passed_over: tuple[str, ...] = ()
    """Parts of the names of the built-ins that are worse than a function."""
    takes_first_reading: tuple[str, ...] = ()
    """The APIs whose documentation allows several, and whose code is known to take the first."""

    def advice_on(self, api: str, source: Curve) -> str:
        """Where to step a port of that source."""
        its, call = idiom_of(source.adapter), source.case.call
        per_update = any(part in call.api for part in its.counts_updates) or any(
            each.arguments.get(its.counts_epochs_by) is False for each in call.walk()
        )
        tables = (self.advice,) if per_update or source.metrics else (self.advice, self.per_epoch)
        keys = (max((key for key in each if key in api), key=len, default="") for each in tables)
        return " ".join(each.get(key, "") for each, key in zip(tables, keys, strict=True)).strip()


@cache
def idiom_of(adapter: Adapter) -> Idiom:
    """A library that has no way of its own to take a function uses that of its backend."""
    path = adapter.folder / "porting.toml"
    idiom = msgspec.toml.decode(path.read_bytes(), type=Idiom) if path.exists() else Idiom()
    if idiom.function or not adapter.environment.upon:
        return idiom
    backend = idiom_of(registry.load(adapter.environment.upon))
    advised = idiom if idiom.advice else backend
    return replace(
        idiom, advice=advised.advice, per_epoch=advised.per_epoch, function=backend.function
    )
