"""The suite as pytest tests. This is also the plug-in that has their options and their summary.

pytest finds a conftest.py in time for those only by its path, so `--pyargs` needs `-p` as well.
"""

from pathlib import Path
from typing import Any

import pytest

from lrparity_adapters import registry

WRITTEN = pytest.StashKey[list[str]]()


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("lrparity")
    group.addoption(
        "--framework", action="append", help=f"{registry.HELP}. Default: all the built-in ones."
    )
    group.addoption("--python", help="Use this interpreter as it is.")
    group.addoption("--full", action="store_true", help="Add the sweeps and long runs.")
    group.addoption("--out", type=Path, default=Path("build/runs"), help="For the run files.")


@pytest.hookimpl(optionalhook=True)
def pytest_testnodedown(node: Any) -> None:
    """Under pytest-xdist, the process that prints the summary has run nothing itself."""
    written = getattr(node, "workeroutput", {}).get("lrparity", [])
    node.config.stash.setdefault(WRITTEN, []).extend(written)


def pytest_terminal_summary(terminalreporter: pytest.TerminalReporter) -> None:
    for line in terminalreporter.config.stash.get(WRITTEN, []):
        terminalreporter.write_line(line)
