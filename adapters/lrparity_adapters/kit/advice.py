"""What people need to act on a finding: how bad it is, who promised what, and a way around it."""

from functools import cache
from pathlib import Path
from typing import Literal, TypeAlias

import msgspec

from lrparity_adapters.kit.finding import Finding

Harm: TypeAlias = Literal["silent", "slight", "misleading", "loud"]
Rarity: TypeAlias = Literal["ordinary", "special", "odd"]
Severity: TypeAlias = Literal["high", "medium", "low"]


class Advice(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """One table of a library's `advice.toml`, named by its finding's id."""

    harm: Harm = "silent"
    """silent: the training goes on with wrong values. slight: those are only a step off.
    misleading: the training is right, but a getter or a log is not.
    loud: an exception, a crash, a hang or a warning tells of it."""
    trigger: str = ""
    """The simplest use that shows it, as in "resuming with last_epoch"."""
    rarity: Rarity = "special"
    """ordinary: most users of the API do this. special: it takes a feature or a set-up that a
    minority has. odd: it takes arguments or inputs that hardly anyone means."""
    promise: str = ""
    """Where the framework's documentation promises otherwise or, for a pitfall, warns of it."""
    prints: str = ""
    """The lines of its script's output that begin with "observed" or "expected"."""
    workaround: str = ""
    edits: tuple[tuple[str, str], ...] = ()
    """The workaround, as replacements in its script. With them the script exits 0."""

    @property
    def severity(self) -> Severity:
        marks = (self.harm == "silent") + (self.rarity == "ordinary")
        return "low" if self.rarity == "odd" or not marks else "high" if marks == 2 else "medium"

    def repaired(self, script: str) -> str:
        for old, new in self.edits:
            script = script.replace(old, new)
        return script


@cache
def advice_in(path: Path) -> dict[str, Advice]:
    return msgspec.toml.decode(path.read_bytes(), type=dict[str, Advice]) if path.exists() else {}


def by_its_witnesses(finding: Finding) -> Advice:
    """All that can be said of a finding that nobody has graded, such as a plug-in's."""
    wrong = [w for w in finding.witnesses if not isinstance(w.observed, str) or w.is_not_finite]
    trains = any(witness.scenario != "read" for witness in wrong)
    return Advice("silent" if trains else "misleading" if wrong else "loud")
