"""Finds the adapters: each folder here with an `adapter.py`, and other packages' entry points.

A library that runs on another backend too has an `adapter_BACKEND.py`, called LIBRARY-BACKEND.
A built-in name is answered without a look at any other package, so none can slow or break it.
"""

import re
from contextlib import suppress
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from lrparity_adapters.kit.adapter import Adapter
from lrparity_adapters.kit.call import InputError
from lrparity_adapters.kit.plugin import Plugin, described
from lrparity_adapters.kit.spelling import suggestion

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint

GROUP = "lrparity.adapters"
_MODULES = {
    path.parent.name + path.stem.removeprefix("adapter").replace("_", "-"): (
        f"lrparity_adapters.libraries.{path.parent.name}.{path.stem}"
    )
    for path in Path(__file__).parent.glob("libraries/*/adapter*.py")
}
NAMES = sorted(_MODULES)
"""Those of the built-in adapters."""
MAIN = ["torch", "jax", "paddle", "mindspore"]
"""Those that a run takes if it is told no name."""
HELP = f"{', '.join(NAMES)}, or the name of a plug-in"
_UNDER_WAY: set[str] = set()
"""The plug-ins that are being built. A meaning may read a call, which must not lead back to it."""


def load(name: str) -> Adapter:
    """Raises `InputError`."""
    key = name.strip().lower()
    if key in NAMES:
        adapter: Adapter = import_module(_MODULES[key]).ADAPTER
        return adapter
    if key in _entries():
        return _plugged_in(key)
    known = sorted({*NAMES, *_entries()})
    meant = next((each for each in NAMES if key in load(each).roots), key)
    meant = next((each.name for each in _every_entry() if key == _package(each).lower()), meant)
    if meant.lower() in NAMES and (clash := shadowed(meant.lower())):
        raise InputError(clash)
    hint = suggestion(meant, known) or f"; there are {', '.join(known)}"
    raise InputError(f"no framework is called {name!r}{hint}")


def libraries() -> list[Adapter]:
    """The built-in adapters that have schedules of their own."""
    return [each for each in map(load, NAMES) if not each.borrows]


def plugin_of(root: str) -> Adapter | None:
    """The plug-in whose calls start with this name, if any. Raises `InputError`."""
    if root.lower() in _entries():
        return load(root)
    owners = []
    for entry in _every_entry():
        with suppress(InputError):
            owners += [entry] if root in _imported(entry)._roots() else []
    if len(names := sorted({each.name.lower() for each in owners})) > 1:
        raise InputError(f"several plug-ins adapt {root}; start the call with {' or '.join(names)}")
    return _plugged_in(names[0]) if names else None


def plugins() -> tuple[list[Adapter], list[str]]:
    """Those that work, and what is wrong with each of the others."""
    working, problems = [], []
    for name in (each for each in _entries() if each not in _UNDER_WAY):
        try:
            working.append(_plugged_in(name))
        except InputError as error:
            problems.append(str(error))
    return working, problems


def shadowed(name: str) -> str | None:
    """The message for a plug-in that has taken the name of this built-in adapter."""
    if name not in NAMES or name not in _entries():
        return None
    return f"{_origin(_entries()[name][0])} cannot be used: a built-in adapter has that name"


@cache
def _entries() -> "dict[str, list[EntryPoint]]":
    from importlib.metadata import entry_points  # It is slow to import.

    found: dict[str, list[EntryPoint]] = {}
    for entry in sorted(entry_points(group=GROUP), key=lambda each: (each.name, _package(each))):
        found.setdefault(entry.name.lower(), []).append(entry)
    return found


def _every_entry() -> "list[EntryPoint]":
    return [entry for entries in _entries().values() for entry in entries]


@cache
def _plugged_in(name: str) -> Adapter:
    entry, *rivals = _entries()[name]
    if clash := shadowed(name):
        raise InputError(clash)
    if rivals:
        packages = " and ".join(map(_package, [entry, *rivals]))
        raise InputError(f"the packages {packages} each have an adapter called {name}; keep one")
    if name in _UNDER_WAY:
        raise InputError(f"a meaning cannot be a call of {name} itself; call its function instead")
    plugin = _imported(entry)
    _UNDER_WAY.add(name)
    try:
        if not re.fullmatch(r"[a-z][a-z0-9_-]*", name):
            raise InputError("its name must be a letter, and then letters, digits, - or _")
        return plugin._built(name, _origin(entry))
    except Exception as error:
        raise _broken(entry, described(error)) from None
    finally:
        _UNDER_WAY.remove(name)


def _imported(entry: "EntryPoint") -> Plugin:
    try:
        found = entry.load()
    except (Exception, SystemExit) as error:
        raise _broken(entry, described(error)) from None
    if not isinstance(found, Plugin):
        kind = type(found).__name__
        raise _broken(entry, f"{entry.value} is a {kind}, not an lrparity.adapters.Adapter")
    return found


def _broken(entry: "EntryPoint", cause: str) -> InputError:
    return InputError(
        f"{_origin(entry)} cannot be used: {cause.removeprefix(_origin(entry) + ': ')}"
    )


def _origin(entry: "EntryPoint") -> str:
    return f"the adapter {entry.name} of the package {_package(entry)}"


def _package(entry: "EntryPoint") -> str:
    return str(entry.dist.name if entry.dist else entry.module)
