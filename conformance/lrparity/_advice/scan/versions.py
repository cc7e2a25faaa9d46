"""Which release of a library a repository uses."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import NamedTuple

from lrparity._advice.scan.walk import upwards
from lrparity._reading.files import content
from lrparity_adapters.kit.adapter import Adapter
from lrparity_adapters.kit.call import InputError
from lrparity_adapters.kit.finding import Finding
from lrparity_adapters.kit.history import ordinal

_INSTALLED = (".", "*/lib/python*/site-packages")
_PINNING = (
    *("uv.lock", "poetry.lock", "pdm.lock", "pylock.toml", "requirements*.txt"),
    *("requirements/*.txt", "pyproject.toml", "setup.cfg", "setup.py", "environment.y*ml"),
)
_VERSION = r"(\d+(?:\.\d+)*+[\w.+]*+)(?!\*)"


class Release(NamedTuple):
    version: str
    source: str
    """How it is known, as in "pinned in requirements.txt". Empty if it is only assumed."""
    adapter: Adapter

    def doubt(self, finding: Finding) -> str:
        """What else must hold for the finding to be in this release."""
        history, id_ = self.adapter.history, finding.id
        # A release that lacks the API leaves no doubt, since the repository cannot be using it.
        if not self.source and "free" in history.tried(id_).values():
            return f"in releases {history.specifier(id_)}"
        having = [v for v, standing in history.tried(id_).items() if standing == "affected"]
        latest = having[-1] if having else self.adapter.environment.version
        if ordinal(self.version) > ordinal(latest):
            return f"if it was not fixed after {latest}"
        if history.presumed(id_, self.version) != "affected":
            return f"if it was already in {self.version}"
        return ""


def release(adapter: Adapter, folder: Path) -> Release:
    """The nearest that is installed or pinned, or else the one beside lrparity."""
    name = adapter.environment.distribution
    for each in upwards(folder.resolve()):
        if found := _in(name, each):
            return Release(*found, adapter)
    with suppress(metadata.PackageNotFoundError):
        return Release(metadata.version(name), "installed beside lrparity", adapter)
    return Release(adapter.environment.version, "", adapter)


@cache
def _in(distribution: str, folder: Path) -> tuple[str, str] | None:
    # Beside a folder that is no repository, an environment is as likely another project's.
    places = _INSTALLED if (folder / ".git").exists() or folder == Path.cwd() else _INSTALLED[:1]
    stem = distribution.replace("-", "_")
    for place in places:
        for info in sorted(folder.glob(f"{place}/{stem}-[0-9]*.dist-info")):
            where = info.relative_to(folder).parts[0] if place != "." else folder.name
            return info.stem.partition("-")[2], f"installed in {where}"
    for file in (each for pattern in _PINNING for each in sorted(folder.glob(pattern))):
        with suppress(InputError):
            for version in _pins(distribution, content(file) if file.is_file() else ""):
                return version, f"pinned in {file.relative_to(folder)}"
    return None


def _pins(distribution: str, text: str) -> Iterator[str]:
    """As pip, conda, Poetry and the lock files write an exact one."""
    name = distribution.replace("-", "[-_]")
    forms = (
        rf"(?<![\w.-]){name}(?:\[[\w, -]*\])? *={{1,3}} *\"?{_VERSION}",
        rf'^name = "{name}"\nversion = "{_VERSION}',
    )
    code = re.sub(r"(?m)#.*", "", text)
    for match in re.finditer("|".join(forms), code, re.MULTILINE | re.IGNORECASE):
        yield match[1] or match[2]
