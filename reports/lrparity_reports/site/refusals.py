"""What each API does with invalid arguments."""

from collections import defaultdict

from lrparity_reports.runfile import PASSING, Result
from lrparity_reports.site.releases import Release

RECEPTIONS = {
    "refused": ("conforms", "Raises when built"),
    "fails": ("dialect", "Raises at the first update"),
    "trains": ("caveats", "Accepted"),
    "crash": ("wrong", "The process dies"),
    "unrecorded": ("plain", "Raises; the run does not say when"),
}
"""The style and the label of each."""


def reception(result: Result) -> str:
    """Earlier runs tell only a refusal that is meant, and a call that raises nothing at all."""
    if result.reception or result.verdict == "crash":
        return result.reception or "crash"
    if result.verdict in PASSING:
        return "refused"
    symptom = result.evidence.symptom if result.evidence else result.detail.rpartition("; ")[2]
    return "trains" if symptom == "accepted" else "unrecorded"


def by_defect(results: list[Result]) -> list[tuple[str, list[Result]]]:
    """By what is invalid, under the argument's own name. A case is named for its model and that."""
    groups: dict[str, list[Result]] = defaultdict(list)
    for result in results:
        change = result.case.partition(".")[2] or result.defect
        groups[change if "=" in change else change.replace("-", " ", 1)].append(result)
    return sorted(groups.items(), key=lambda group: group[0].casefold())


def refusals_of(release: Release) -> dict[str, dict[str, list[Result]]]:
    """The invalid calls by API, and then by their reception."""
    table: dict[str, dict[str, list[Result]]] = defaultdict(lambda: defaultdict(list))
    for result in release.run.results:
        if result.defect and result.verdict != "not_run":
            table[result.api][reception(result)].append(result)
    return {api: dict(calls) for api, calls in table.items()}
