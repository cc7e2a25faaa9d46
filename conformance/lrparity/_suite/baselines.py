"""Keeps runs inside their environments, so that a gate need not run the same baseline twice."""

import hashlib
from contextlib import suppress
from functools import cache
from importlib import import_module
from pathlib import Path

import msgspec
import numpy as np

from lrparity._suite.plan import Plan
from lrparity._workers.environments import Interpreter
from lrparity_adapters import registry
from lrparity_reports import storage, summary
from lrparity_reports.errors import ReportError
from lrparity_reports.runfile import Run

_PACKAGES = ("lrparity", "lrparity_adapters", "lrparity_reference", "lrparity_reports")


def remember(run: Run, plan: Plan, interpreter: Interpreter) -> None:
    """What could not run may run next time, so only a whole run is kept."""
    if (path := _path(plan, interpreter)) and run.complete and not summary.untested(run):
        with suppress(ReportError):
            storage.write_atomically(path, msgspec.json.encode(run))


def recall(plan: Plan, interpreter: Interpreter, devices: dict[str, str]) -> Run | None:
    with suppress(ReportError):
        if (path := _path(plan, interpreter)) and (run := storage.read(path)):
            return run if run.target.devices == devices else None
    return None


def _path(plan: Plan, interpreter: Interpreter) -> Path | None:
    """A plug-in's code can change unseen, so its runs have no place."""
    if not interpreter.kept or plan.adapter.name not in registry.NAMES:
        return None
    # A framework rounds otherwise on a processor with other instructions.
    processor = np.show_config(mode="dicts")["SIMD Extensions"]
    key = f"{plan.digest} {plan.selection} {_own_code()} {processor}"
    return interpreter.kept.folder / "runs" / f"{hashlib.sha256(key.encode()).hexdigest()}.json"


@cache
def _own_code() -> str:
    """The version number would not tell two checkouts apart."""
    digest = hashlib.sha256()
    for package in _PACKAGES:
        for file in sorted(Path(*import_module(package).__path__).rglob("*")):
            if file.suffix in (".py", ".toml", ".json", ".jinja"):
                digest.update(file.read_bytes())
    return digest.hexdigest()
