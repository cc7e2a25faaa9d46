"""The folder in which environments are kept."""

import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import platformdirs
from filelock import FileLock


def root() -> Path:
    chosen = os.environ.get("LRPARITY_CACHE") or platformdirs.user_cache_dir("lrparity")
    return Path(chosen).absolute()


@dataclass(frozen=True)
class Kept:
    """One environment, whose folder is named after its adapter and a digest of what it holds."""

    folder: Path

    @property
    def framework(self) -> str:
        return self.folder.name.rpartition("-")[0]

    @property
    def python(self) -> Path:
        return self.folder / "bin/python"

    @property
    def note(self) -> Path:
        """Lists its requirements. It is written last, and touched at each use."""
        return self.folder / "ready"

    @property
    def is_ready(self) -> bool:
        return self.note.exists() and self.python.exists()

    @property
    def packages(self) -> Path:
        (site,) = self.folder.glob("lib/python*/site-packages")
        return site

    def size(self) -> int:
        files = (Path(top, name) for top, _, names in os.walk(self.folder) for name in names)
        return sum(file.lstat().st_size for file in files)

    @contextmanager
    def locked(self) -> Iterator[None]:
        self.folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{self.folder}.lock"):
            yield

    def remove(self) -> None:
        with self.locked():
            self.note.unlink(missing_ok=True)
            shutil.rmtree(self.folder)


def kept() -> list[Kept]:
    """Only what lrparity has built, since LRPARITY_CACHE may name a folder that holds more."""
    ours = (each for each in root().glob("*/") if re.fullmatch(r".+-[0-9a-f]{12}", each.name))
    return [Kept(folder) for folder in sorted(ours) if (folder / "pyvenv.cfg").exists()]
