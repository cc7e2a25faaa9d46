"""Asks the user's package index, through pip and its settings, which releases there are."""

import re
import subprocess
from pathlib import Path

from lrparity._workers.environments import SetupError, isolated_variables
from lrparity_adapters.kit.history import ordinal


def releases(distribution: str, python: Path) -> list[str]:
    """Those that suit this interpreter, oldest first. Builds of one release count once."""
    command: list[Path | str] = [python, "-m", "pip", "index", "versions", distribution]
    done = subprocess.run(command, capture_output=True, text=True, env=isolated_variables())
    if not (listed := re.search(r"Available versions: (.+)", done.stdout)):
        cause = (done.stderr.strip().splitlines() or ["pip gave no answer"])[-1]
        raise SetupError(f"cannot list the releases of {distribution}: {cause}")
    return sorted({each.partition("+")[0] for each in listed[1].split(", ")}, key=ordinal)
