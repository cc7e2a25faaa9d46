"""Who refuses which invalid input."""

from collections import defaultdict
from dataclasses import dataclass, field

from lrparity_reports.runfile import FAILING, PASSING, Result
from lrparity_reports.site.releases import Release


@dataclass
class Refusals:
    """The calls of one release that share a defect."""

    results: list[Result] = field(default_factory=list)

    @property
    def refused(self) -> int:
        return sum(result.verdict in PASSING for result in self.results)

    @property
    def faults(self) -> int:
        return sum(result.verdict in FAILING for result in self.results)

    @property
    def extent(self) -> str:
        return {0: "none", len(self.results): "all"}.get(self.refused, "some")


def refusals_of(releases: list[Release]) -> dict[str, dict[Release, Refusals]]:
    """By defect, those that more releases were tried with first."""
    table: dict[str, dict[Release, Refusals]] = defaultdict(dict)
    for release in releases:
        for result in release.run.results:
            if result.defect and result.verdict != "not_run":
                table[result.defect].setdefault(release, Refusals()).results.append(result)
    return dict(sorted(table.items(), key=lambda line: (-len(line[1]), line[0])))
