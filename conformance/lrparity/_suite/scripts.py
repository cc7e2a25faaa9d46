"""Gives a finding a short script if that is seen to show its fault, or else the whole worker."""

import subprocess
import tempfile
from pathlib import Path

from jinja2 import TemplateError

from lrparity._replays.printer import NoShortForm
from lrparity._replays.short import short_script, shows
from lrparity._replays.whole import whole_script
from lrparity._suite.described import telling_its_version
from lrparity._trials.item import Item
from lrparity._trials.trial import Trial
from lrparity._workers.environments import Interpreter, variables_for
from lrparity_adapters.kit.adapter import Adapter
from lrparity_reports.runfile import Evidence

MOST_TRIED = 8
"""In one run. Each costs a start of the framework."""
_PATIENCE = 120


class Scripts:
    def __init__(self, interpreter: Interpreter | None) -> None:
        self._interpreter, self._tried = interpreter, 0

    def showing(self, item: Item, fault: Evidence) -> str:
        adapter = item.adapter
        if self._interpreter and self._tried < MOST_TRIED:
            try:
                script = telling_its_version(short_script(Trial(item), fault), adapter)
                self._tried += 1
                done = _run(script, adapter, self._interpreter.python)
                if done.returncode == 1 and shows(fault, done.stdout):
                    return script
            except (NoShortForm, SyntaxError, TemplateError, subprocess.TimeoutExpired):
                pass  # A contract need not even parse.
            except KeyboardInterrupt:  # The run's results are still to be saved.
                self._tried = MOST_TRIED
        return telling_its_version(whole_script(item, fault), adapter)


def _run(script: str, adapter: Adapter, python: Path) -> subprocess.CompletedProcess[str]:
    with tempfile.TemporaryDirectory(prefix="lrparity-", ignore_cleanup_errors=True) as folder:
        Path(folder, "script.py").write_text(script, encoding="utf-8")
        return subprocess.run(
            [python, "script.py"],
            cwd=folder,
            env=variables_for(adapter, python),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            errors="replace",
            timeout=_PATIENCE,
        )
