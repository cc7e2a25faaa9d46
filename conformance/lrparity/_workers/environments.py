"""Builds one isolated environment per framework and set of requirements, and caches it.

A library's environment lies upon its backend's. So the libraries share one copy of the backend,
and none of them sees another.
"""

import hashlib
import os
import platform
import shutil
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from lrparity._workers import builds, cache, index
from lrparity._workers.cache import Kept
from lrparity._workers.errors import NotOnThisMachine, SetupError
from lrparity._workers.index import Say, isolated_variables
from lrparity._workers.requirements import Wanted, wanted
from lrparity_adapters import registry
from lrparity_adapters.kit.adapter import Adapter


@dataclass(frozen=True)
class Interpreter:
    python: Path
    cure: str
    """What to do if the framework does not start in it."""
    pinned: bool = False
    wheels: dict[str, str] = field(default_factory=dict)
    kept: Kept | None = None
    """Its environment, if lrparity has built that."""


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
    python, needs, beneath = _recipe(adapter, say, install, gpu)
    kept = _place(adapter, python, needs, beneath)
    try:
        with kept.locked():
            if not kept.is_ready:
                _build(adapter, python, kept, needs, beneath, say)
            kept.note.touch()
    except OSError as error:
        raise SetupError(f"cannot build {kept.folder}: {error}; LRPARITY_CACHE moves it") from None
    again = f"`lrparity envs --remove {kept.folder.name}` has it built again"
    cure = f"choose releases that work together; {again}"
    return Interpreter(kept.python, cure, not install, needs.wheels, kept)


@contextmanager
def for_a_while(adapter: Adapter, say: Say, install: Sequence[str]) -> Iterator[Interpreter]:
    """An environment that had to be built for this is removed after use, unless it is pinned."""
    before = cache.kept()
    interpreter = built(adapter, say, install)
    try:
        yield interpreter
    finally:
        if install and interpreter.kept and interpreter.kept not in before:
            interpreter.kept.remove()


def base_python(adapter: Adapter) -> Path:
    """The harness's own, unless the framework has no build for that."""
    environment = adapter.environment
    if environment.upon:
        return base_python(registry.load(environment.upon))
    if not (oldest_to_newest := environment.pythons) or _own_version() in oldest_to_newest:
        return Path(sys.executable)
    from python_discovery import get_interpreter  # It is slow to import, and seldom needed.

    # The discovery sees only those of pyenv's versions that are active.
    pyenv = Path(os.environ.get("PYENV_ROOT") or Path.home() / ".pyenv")
    for version in reversed(oldest_to_newest):
        inactive = map(str, sorted(pyenv.glob(f"versions/{version}.*/bin/python"), reverse=True))
        if (found := get_interpreter(version, inactive)) and found.system_executable:
            return Path(found.system_executable)
    raise NotOnThisMachine(
        f"{adapter.name} needs Python {' or '.join(oldest_to_newest)}, and this machine has none; "
        f"get one with `pyenv install {version}` or `uv python install {version}`"
    )


def _own_version() -> str:
    return ".".join(platform.python_version_tuple()[:2])


def _recipe(
    adapter: Adapter, say: Say, install: Sequence[str], gpu: bool
) -> tuple[Path, Wanted, Path | None]:
    """The Python, the requirements, and the backend's packages if they can be used in place."""
    gpu = gpu and shutil.which("nvidia-smi") is not None
    needs, beneath = wanted(adapter, install, gpu), None
    if adapter.environment.upon:
        backend = registry.load(adapter.environment.upon)
        if set(wanted(backend, (), gpu).together) <= set(needs.together):
            beneath = Kept(built(backend, say, gpu=gpu).python.parents[1]).packages
    return base_python(adapter), needs, beneath


def _place(adapter: Adapter, python: Path, needs: Wanted, beneath: Path | None) -> Kept:
    digest = hashlib.sha256(f"{beneath or python.resolve()} {needs.identity}".encode())
    return Kept(cache.root() / f"{adapter.name}-{digest.hexdigest()[:12]}")


def _build(
    adapter: Adapter, python: Path, kept: Kept, needs: Wanted, beneath: Path | None, say: Say
) -> None:
    import virtualenv  # It is slow to import, and seldom needed.

    try:
        seed = "--no-seed" if beneath else "--no-periodic-update"
        options = ["--clear", seed, "--activators=", f"--python={python}", str(kept.folder)]
        virtualenv.cli_run(options, setup_logging=False)
        together = needs.together
        if beneath:
            link = f"import site; site.addsitedir({str(beneath)!a})\n"
            (kept.packages / "backend.pth").write_text(link, encoding="ascii")
            shared = wanted(registry.load(adapter.environment.upon), (), needs.gpu).together
            together = [each for each in together if each not in shared]
        own = list(builds.chosen([*together, *needs.alone], kept.python, needs.gpu))
        for line in builds.announcement(own):
            say(line)
        names = [build.requirement for build in own]
        if together:
            # The backend's pins hold pip back from replacing what lies beneath.
            held = [each for each in needs.together if each not in together]
            index.install(kept.python, ["--", *names[: len(together)], *held], say)
        if needs.alone:
            alone = [
                "--no-deps",
                "--target",
                str(kept.packages),
                *(adapter.environment.alone or ()),
            ]
            index.install(kept.python, [*alone, "--", *names[len(together) :]], say)
    except BaseException as error:
        shutil.rmtree(kept.folder, ignore_errors=True)
        if isinstance(error, NotOnThisMachine):
            raise NotOnThisMachine(_no_build(str(error), python)) from None
        raise
    kept.note.write_text(needs.identity, encoding="utf-8")
    if adapter.environment.notice:
        say(adapter.environment.notice)


def _no_build(requirement: str, python: Path) -> str:
    which = f"Python {_own_version()}" if python == Path(sys.executable) else python
    return (
        f"pip's index has no {requirement} for {which} on {platform.system()} "
        f"{platform.machine()}; name another release with --install, or install the framework "
        "yourself and pass that interpreter with --python"
    )


def variables_for(adapter: Adapter, python: Path) -> dict[str, str]:
    """The process environment in which the framework runs."""
    path = os.pathsep.join([str(python.parent), *os.get_exec_path()])
    return {**isolated_variables(), **adapter.environment.variables, "PATH": path}
