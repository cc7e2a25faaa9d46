"""Reaches the package index through pip, so that all the user's pip settings hold."""

import os
import re
import subprocess
from collections.abc import Callable
from pathlib import Path

from lrparity._workers.errors import NotOnThisMachine, SetupError
from lrparity_adapters.kit.history import ordinal

Say = Callable[[str], None]

_NO_BUILD = re.compile(r"No matching distribution found for (.+)|(\S+) is not a supported wheel")
_NO_NETWORK = re.compile(r"Retrying|Could not fetch URL|ConnectionError|ProxyError|SSLError")


def isolated_variables() -> dict[str, str]:
    """The process environment, less the harness's own Python settings."""
    leaking = ("PYTHONPATH", "PYTHONHOME", "PYTHONSTARTUP", "PYTHONWARNINGS", "PYTHONOPTIMIZE")
    # Many container images set this. A framework would be compiled afresh at every start.
    slowing = ("PYTHONDONTWRITEBYTECODE",)
    return {name: value for name, value in os.environ.items() if name not in leaking + slowing}


def builds(distribution: str, python: Path, *options: str) -> list[str]:
    """The versions that suit this interpreter, such as 2.13.0+cpu. Raises `SetupError`."""
    _, lines = _pip(python, "index", "versions", *options, distribution)
    if listed := re.search(r"Available versions: (.+)", "\n".join(lines)):
        return listed[1].split(", ")
    raise SetupError(f"cannot list the releases of {distribution}: {''.join(lines[-1:])}")


def releases(distribution: str, python: Path) -> list[str]:
    """Oldest first. The builds of one release count once."""
    return sorted({each.partition("+")[0] for each in builds(distribution, python)}, key=ordinal)


def install(python: Path, arguments: list[str], say: Say) -> None:
    status, lines = _pip(python, "install", "--no-compile", "--no-input", *arguments, say=say)
    if not status:
        return
    output = "\n".join(lines)
    if _NO_NETWORK.search(output):
        cause = [line for line in lines if _NO_NETWORK.search(line)][-1].strip()
        cure = "Check the network and pip's index settings"
    elif lacking := _NO_BUILD.search(output):
        raise NotOnThisMachine(lacking[1] or lacking[2])
    else:
        cause = "\n".join([line for line in lines if line.startswith("ERROR")][-4:] or lines[-8:])
        cure = "Check the requirements"
    cure += ", or use --python with an existing install."
    raise SetupError(f"the environment could not be built:\n{cause}\n{cure}")


def _pip(python: Path, *arguments: str, say: Say = lambda _: None) -> tuple[int, list[str]]:
    lines = []
    with subprocess.Popen(
        [python, "-m", "pip", "--disable-pip-version-check", *arguments],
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
                if re.match(r"\s*(Downloading .*\d+\.\d [MG]B|Installing c|Building wheel )", line):
                    say(f"  {line.strip()[:100]}")
        except BaseException:
            process.kill()
            raise
    return process.returncode, lines
