"""What to install for a framework: its pins, with the user's requirements in their place."""

import hashlib
import time
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from lrparity_adapters.kit.adapter import Adapter
from lrparity_adapters.kit.call import InputError

_ARCHIVES = (".whl", ".tar.gz", ".zip")


@dataclass(frozen=True)
class Wanted:
    together: list[str]
    alone: list[str]
    """To be installed without their dependencies."""
    identity: str
    """Changes whenever installing again could give something else."""
    wheels: dict[str, str]
    gpu: bool


@dataclass(frozen=True)
class _Source:
    text: str
    name: str | None
    state: str = ""


def wanted(adapter: Adapter, install: Sequence[str], gpu: bool) -> Wanted:
    """A requirement replaces the pin of its name. One with another name replaces the framework."""
    environment = adapter.environment
    main = canonicalize_name(environment.distribution)
    own = [_Source(pin, canonicalize_name(Requirement(pin).name)) for pin in environment.pins]
    given = [_source(text, main) for text in install]
    replaced = {each.name if each.name in {pin.name for pin in own} else main for each in given}
    # A bound such as numpy<2 is a constraint of the framework's, and stays.
    kept = [pin for pin in own if pin.name not in replaced or "==" not in pin.text]
    sources = [*kept, *given, *(_Source(text, "") for text in environment.gpu if gpu)]
    alone = [s.text for s in sources if environment.alone is not None and s.name in (main, None)]
    return Wanted(
        together=[source.text for source in sources if source.text not in alone],
        alone=alone,
        identity=" ".join(sorted(f"{source.text}{source.state}" for source in sources))
        + " (GPU)" * gpu,
        wheels={Path(s.text).name: s.state for s in given if s.text.endswith(".whl")},
        gpu=gpu,
    )


def _source(text: str, framework: str) -> _Source:
    if "://" in text:  # What a URL serves can change at any time.
        return _Source(text, None, str(time.time()))
    path = Path(text).expanduser().absolute()
    if text.endswith(_ARCHIVES) or "/" in text or text.startswith("."):
        if path.is_dir():
            return _Source(str(path), None, _folder_state(path))
        if not path.is_file():
            raise InputError(f"cannot install {text}: there is no such file or folder")
        name = canonicalize_name(path.name.split("-")[0])
        with path.open("rb") as file:
            return _Source(str(path), name, hashlib.file_digest(file, "sha256").hexdigest())
    if text and any((path / name).is_file() for name in ("pyproject.toml", "setup.py")):
        if canonicalize_name(text) == framework:
            raise InputError(
                f"{text} is both a release and a folder here; write '{text}>0' or ./{text}"
            )
        return _source(str(path), framework)
    try:
        requirement = Requirement(text)
    except InvalidRequirement:
        raise InputError(f"cannot install {text!r}: not a requirement, wheel or folder") from None
    exact = any(each.operator == "==" and "*" not in each.version for each in requirement.specifier)
    # An open requirement means the newest release, so it is looked up again each day.
    return _Source(text, canonicalize_name(requirement.name), "" if exact else str(date.today()))


def _folder_state(folder: Path) -> str:
    digest = hashlib.sha256()
    for path in sorted(folder.rglob("*")):
        parts = path.relative_to(folder).parts
        generated = parts[0] in ("build", "dist") or any(
            part.startswith(".") or part.endswith(("__pycache__", ".egg-info")) for part in parts
        )
        if path.is_file() and not generated:
            with path.open("rb") as file:
                digest.update(f"{parts}".encode() + hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()
