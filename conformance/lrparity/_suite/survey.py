"""Adds to a history file release by release, and saves it after each."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

import msgspec

from lrparity._suite.history import measure
from lrparity._workers import environments
from lrparity._workers.environments import Interpreter
from lrparity._workers.errors import SetupError
from lrparity._workers.index import Say
from lrparity_adapters.kit.adapter import Adapter
from lrparity_adapters.kit.call import InputError
from lrparity_adapters.kit.finding import Finding
from lrparity_adapters.kit.history import Standing, history_in, is_numbered, ordinal
from lrparity_reports.storage import write_atomically


class Survey:
    def __init__(self, adapter: Adapter, path: Path, again: bool, tell: Say, say: Say) -> None:
        """`tell` gets what each release comes to, and `say` the progress and the troubles."""
        self.adapter, self.path, self._again = adapter, path, again
        self._tell, self._say = tell, say
        try:
            self.history = history_in(path)
        except (OSError, msgspec.DecodeError) as error:
            raise InputError(f"{path} is not a history that can be added to: {error}") from None
        self.broken: set[str] = set()
        self._heard: set[str] = set()

    def list_between(self, looked_at: Sequence[str], offered: Sequence[str]) -> None:
        oldest, newest = min(map(ordinal, looked_at)), max(map(ordinal, looked_at))
        for release in (each for each in offered if oldest <= ordinal(each) <= newest):
            self.history.record(release, {})

    def install_and_hear(self, release: str, beside: Sequence[str]) -> None:
        if not self._unheard(release):
            self._sum_up(release, {})
            return
        environment = self.adapter.environment
        is_pinned = release == environment.version
        install = [] if is_pinned else [f"{environment.distribution}=={release}", *beside]
        try:
            with environments.for_a_while(self.adapter, self._say, install) as interpreter:
                self.hear(interpreter)
        except SetupError as error:
            self.broken.add(release)
            self._say(f"{self.adapter.name} {release} cannot be tried: {error}")

    def hear(self, interpreter: Interpreter) -> None:
        release, standings = measure(self.adapter, interpreter, self._unheard, self._say)
        self._heard.add(release)
        self.history.record(release, standings)
        self.save()
        self._sum_up(release, standings)

    def save(self) -> None:
        ids = {finding.id for finding in self.adapter.findings}
        self.history.findings = {k: v for k, v in self.history.findings.items() if k in ids}
        write_atomically(self.path, self.history.as_json().encode())

    def _sum_up(self, release: str, standings: Mapping[str, Standing]) -> None:
        counts = ", ".join(f"{n} {word}" for word, n in Counter(standings.values()).most_common())
        self._tell(f"{self.adapter.name} {release}: {counts or 'all are on record'}")

    def _unheard(self, release: str) -> list[Finding]:
        if not is_numbered(release):
            raise InputError(f"version {release} names no release, so no history can hold it")
        again = self._again and release not in self._heard
        findings = self.adapter.findings
        return [each for each in findings if again or not self.history.measured(each.id, release)]
