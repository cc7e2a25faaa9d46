"""Builds one isolated environment per framework and set of requirements, and caches it.

A library's environment lies upon its backend's. So the libraries share one copy of the backend,
and none of them sees another.
"""

import hashlib
import os
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import platformdirs
from filelock import FileLock

from lrparity._workers.requirements import Wanted, wanted
from lrparity_adapters import registry
from lrparity_adapters.kit.adapter import Adapter

Say = Callable[[str], None]


class SetupError(Exception):
    """A framework is missing or broken. The message gives the cause and the cure."""


@dataclass(frozen=True)
class Interpreter:
    python: Path
    cure: str
    """What to do if the framework does not start in it."""
    pinned: bool = False
    wheels: dict[str, str] = field(default_factory=dict)


def users_own(adapter: Adapter, python: str) -> Interpreter:
    found = shutil.which(str(Path(python).expanduser()))
    if found is None:
        raise SetupError(f"--python {python} is not a program; give the path of an interpreter")
    cure = f"install {adapter.environment.distribution} there, or leave out --python"
    return Interpreter(Path(found).absolute(), cure)


def built(
    adapter: Adapter, say: Say, install: Sequence[str] = (), gpu: bool = False
) -> Interpreter:
    """The environment with the pinned framework or, with `install`, with those requirements."""
    python = base_python(adapter)
    gpu = gpu and shutil.which("nvidia-smi") is not None
    needs = wanted(adapter, install, gpu)
    beneath = _backends_packages(adapter, needs, say, gpu)
    key = hashlib.sha256(f"{beneath or python.resolve()} {needs.identity}".encode()).hexdigest()[
        :12
    ]
    cache = Path(os.environ.get("LRPARITY_CACHE") or platformdirs.user_cache_dir("lrparity"))
    folder = cache.absolute() / f"{adapter.name}-{key}"
    try:
        cache.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{folder}.lock"):
            if not ((folder / "ready").exists() and (folder / "bin/python").exists()):
                _build(adapter, python, folder, needs, beneath, say)
    except OSError as error:
        raise SetupError(f"cannot build {folder}: {error}; LRPARITY_CACHE moves it") from None
    cure = f"choose releases that work together, or delete {folder} to have it built again"
    return Interpreter(folder / "bin/python", cure, not install, needs.wheels)


@contextmanager
def for_a_while(adapter: Adapter, say: Say, install: Sequence[str]) -> Iterator[Interpreter]:
    """Any but the pinned environment is removed after use."""
    interpreter = built(adapter, say, install)
    try:
        yield interpreter
    finally:
        if install:
            shutil.rmtree(interpreter.python.parents[1], ignore_errors=True)


def isolated_variables() -> dict[str, str]:
    """The process environment, less the harness's own Python settings."""
    leaking = ("PYTHONPATH", "PYTHONHOME", "PYTHONSTARTUP", "PYTHONWARNINGS", "PYTHONOPTIMIZE")
    # Many container images set this. A framework would be compiled afresh at every start.
    slowing = ("PYTHONDONTWRITEBYTECODE",)
    return {name: value for name, value in os.environ.items() if name not in leaking + slowing}


def _backends_packages(adapter: Adapter, needs: Wanted, say: Say, gpu: bool) -> Path | None:
    if not adapter.environment.upon:
        return None
    backend = registry.load(adapter.environment.upon)
    if not set(wanted(backend, (), gpu).together) <= set(needs.together):
        return None
    return _packages(built(backend, say, gpu=gpu).python.parents[1])


def _packages(folder: Path) -> Path:
    (site,) = folder.glob("lib/python*/site-packages")
    return site


def _build(
    adapter: Adapter, python: Path, folder: Path, needs: Wanted, beneath: Path | None, say: Say
) -> None:
    say(f"Building the environment for {' '.join((*needs.alone, *needs.together))}")
    pip: list[Path | str] = [
        folder / "bin/python",
        "-m",
        "pip",
        "install",
        "--no-compile",
        "--no-input",
    ]
    try:
        _run([python, "-m", "venv", "--clear", *["--without-pip"] * bool(beneath), folder], say)
        if beneath:
            link = f"import site; site.addsitedir({str(beneath)!a})\n"
            (_packages(folder) / "backend.pth").write_text(link, encoding="ascii")
        if needs.together:
            _run([*pip, "--", *needs.together], say)
        if needs.alone:
            site, options = _packages(folder), adapter.environment.alone or ()
            _run([*pip, "--no-deps", "--target", site, *options, "--", *needs.alone], say)
    except BaseException:
        shutil.rmtree(folder, ignore_errors=True)
        raise
    (folder / "ready").write_text(needs.identity, encoding="utf-8")
    if adapter.environment.notice:
        say(adapter.environment.notice)


def _run(command: list[Path | str], say: Say) -> None:
    lines = []
    with subprocess.Popen(
        command,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        env=isolated_variables(),
        text=True,
        errors="replace",
    ) as process:
        try:
            for line in process.stdout or ():
                lines.append(line.rstrip())
                if line.startswith(("Collecting", "Processing", "Installing", "Building wheel ")):
                    say(f"  {line.strip()[:100]}")
        except BaseException:
            process.kill()
            raise
    if process.returncode:
        cause = "\n".join([line for line in lines if line.startswith("ERROR")][-4:] or lines[-8:])
        cure = "Check the requirements and the network, or use --python with an existing install."
        raise SetupError(f"the environment could not be built:\n{cause}\n{cure}")


def base_python(adapter: Adapter) -> Path:
    version = adapter.environment.python
    if version in (None, sysconfig.get_python_version()):
        return Path(sys.executable)
    for candidate in _candidates(str(version)):
        # A pyenv shim is on the path whether or not its version is active.
        probe = subprocess.run([candidate, "-c", "import ensurepip"], capture_output=True)
        if probe.returncode == 0:
            return candidate
    raise SetupError(
        f"{adapter.name} needs Python {version}, and there is no python{version} on the PATH or "
        f"under pyenv; get one with `pyenv install {version}` or `uv python install {version}`"
    )


def _candidates(version: str) -> Iterator[Path]:
    pyenv = Path(os.environ.get("PYENV_ROOT") or Path.home() / ".pyenv")
    yield from sorted(pyenv.glob(f"versions/{version}.*/bin/python"), reverse=True)
    if on_path := shutil.which(f"python{version}"):
        yield Path(on_path)
