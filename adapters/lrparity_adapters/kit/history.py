"""Which releases have which finding, as `lrparity history` has measured it."""

import json
from bisect import bisect_left
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Literal, TypeAlias

import msgspec
from packaging.version import InvalidVersion, Version

Standing: TypeAlias = Literal["affected", "unclear", "absent", "free"]
"""unclear: its witnesses go wrong in another way. absent: the release lacks what they call."""
_WORST_FIRST: tuple[Standing, ...] = ("affected", "unclear", "absent", "free")
_NEWEST = Version("9999")


@cache
def ordinal(version: str) -> Version:
    """A development build without a number of its own is newer than every release."""
    try:
        public = Version(Version(version).public)
    except InvalidVersion:
        return _NEWEST
    return public if any(public.release) else _NEWEST


def is_numbered(version: str) -> bool:
    return ordinal(version) != _NEWEST


class History(msgspec.Struct, forbid_unknown_fields=True):
    releases: list[str] = []
    """All that the index had in the span that was looked at, tried or not, oldest first."""
    findings: dict[str, dict[Standing, list[str]]] = {}

    def tried(self, id_: str) -> dict[str, Standing]:
        found = {v: s for s, versions in self.findings.get(id_, {}).items() for v in versions}
        return {version: found[version] for version in sorted(found, key=ordinal)}

    def measured(self, id_: str, version: str) -> Standing | None:
        return next((s for v, s in self.tried(id_).items() if ordinal(v) == ordinal(version)), None)

    def presumed(self, id_: str, version: str) -> Standing:
        """An untried release is taken for the worse of its tried neighbours."""
        tried = self.tried(id_)
        index = bisect_left(list(tried), ordinal(version), key=ordinal)
        neighbours = list(tried.values())[max(0, index - 1) : index + 1] or ["affected"]
        return self.measured(id_, version) or min(neighbours, key=_WORST_FIRST.index)

    def specifier(self, id_: str) -> str:
        """The releases that may have it, by PEP 440. Empty if none is known to be without it."""
        tried = self.tried(id_)
        having = [ordinal(version) for version in tried if tried[version] == "affected"]
        spared = [ordinal(version) for version in tried if tried[version] in ("free", "absent")]
        if not having:
            return ""
        clauses = []
        if earlier := [each for each in spared if each < having[0]]:
            clauses.append(f">={min(r for r in map(ordinal, self.releases) if r > earlier[-1])}")
        clauses += [f"!={each}" for each in spared if having[0] < each < having[-1]]
        return ",".join(clauses + [f"<{each}" for each in spared if each > having[-1]][:1])

    def record(self, version: str, standings: Mapping[str, Standing]) -> None:
        self.releases = sorted({*self.releases, version}, key=ordinal)
        for id_, standing in standings.items():
            tried = self.tried(id_) | {version: standing}
            self.findings[id_] = {
                each: sorted((v for v in tried if tried[v] == each), key=ordinal)
                for each in _WORST_FIRST
                if each in tried.values()
            }

    def as_json(self) -> str:
        """One finding a line, so that a change reads well in a diff."""
        lines = (f'  "{id_}": {json.dumps(self.findings[id_])}' for id_ in sorted(self.findings))
        findings = ",\n".join(lines)
        return f'{{"releases": {json.dumps(self.releases)},\n "findings": {{\n{findings}\n}}}}\n'


def history_in(path: Path) -> History:
    return msgspec.json.decode(path.read_bytes(), type=History) if path.exists() else History()
