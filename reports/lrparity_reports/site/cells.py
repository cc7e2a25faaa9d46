"""The results of one schedule in one release."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from lrparity_reports import faults
from lrparity_reports.runfile import FAILING, CatalogueEntry, Result
from lrparity_reports.site.links import slug
from lrparity_reports.site.releases import Release
from lrparity_reports.site.standing import STATES, Standing, counts, standing


class Score(NamedTuple):
    """What was measured, however rare its causes are."""

    state: str
    label: str
    tally: str


def score(results: Sequence[Result], release: Release) -> Score:
    passed, checks = counts(results, release)
    tally = f"{passed}/{checks}" if checks else ""
    if failed := sum(result.verdict in FAILING for result in results):
        label = "Fails" if not passed else "Most fail" if failed > passed else "Some fail"
        return Score("wrong" if failed > passed else "caveats", label, tally)
    if hits := sum(bool(result.pitfalls) for result in results):
        return Score("pitfall", "Pitfall", f"in {hits} of {checks}")
    state = standing(results, release).state
    return Score(state, STATES[state][0], tally)


class Cell:
    def __init__(self, schedule: CatalogueEntry, release: Release) -> None:
        self.schedule, self.release = schedule, release
        self._known = release.schedules.get(schedule.name)
        self.expression = self._known.expression if self._known else None
        self.channels = self._known.channels if self._known else []
        self.results = release.rows[schedule.name]

    @property
    def page(self) -> str:
        return f"{self.release.page.removesuffix('.html')}/{slug(self.schedule.name)}.html"

    @property
    def has_page(self) -> bool:
        return bool(self.results)

    @property
    def dialects(self) -> list[str]:
        """Of all its calls. The matrix names only those of the catalogue's call."""
        return sorted({name for result in self.results for name in result.dialects})

    @property
    def findings(self) -> list[str]:
        ids = {f.finding or r.finding for r in self.results for f in faults.of(r)}
        return sorted(set(filter(None, ids)) - set(self.pitfalls))

    @property
    def pitfalls(self) -> list[str]:
        return sorted({f.finding for r in self.results for f in r.pitfalls if f.finding})

    @property
    def is_variant(self) -> bool:
        """Whether its results are of a related schedule, since no call gives the row's own."""
        return self.expression is None and bool(self.results)

    @property
    def standing(self) -> Standing:
        return self.views["", ""]

    @cached_property
    def views(self) -> dict[tuple[str, str], Standing]:
        """Its standing in each mode or kind of mode, and each place. An empty name means any."""
        modes = [word for mode in self.release.target.modes for word in (mode.name, mode.kind)]
        places = ["", *self.release.places]
        return {(m, p): self._narrowed(m, p) for m in dict.fromkeys(["", *modes]) for p in places}

    @property
    def distinct_views(self) -> dict[Standing, list[tuple[str, str]]]:
        """The whole cell's comes first. "other" stands for any that the run does not have."""
        distinct: dict[Standing, list[tuple[str, str]]] = defaultdict(list)
        for view, its in self.views.items():
            distinct[its].append(view)
        distinct[Standing("not_run")].append(("other", "other"))
        return distinct

    def _narrowed(self, mode: str, place: str) -> Standing:
        if self._known and not self.expression and not self.results:
            return Standing("unsupported")
        kept = [r for r in self.results if mode in ("", r.mode, r.kind) and place in ("", r.place)]
        return standing(kept, self.release, [r for r in kept if r.origin == "catalogue"])

    @cached_property
    def apis(self) -> dict[str, Standing]:
        return {
            api: standing([result for result in self.results if result.api == api], self.release)
            for api in sorted({result.api for result in self.results})
        }

    @cached_property
    def grid(self) -> dict[str, dict[tuple[str, str], Score]]:
        """By scenario, then by mode and place."""
        grid: dict[str, dict[tuple[str, str], list[Result]]] = defaultdict(
            lambda: defaultdict(list)
        )
        for result in self.results:
            grid[result.scenario][result.mode, result.place].append(result)
        return {
            scenario: {key: score(results, self.release) for key, results in grid[scenario].items()}
            for scenario in [*self.release.checks, *grid]
            if scenario in grid
        }


def by_case(results: Sequence[Result], release: Release) -> list[tuple[Score, list[Result]]]:
    """The results of each call, those that fail first."""
    cases: dict[tuple[str, str], list[Result]] = defaultdict(list)
    for result in results:
        cases[result.api, result.case].append(result)
    judged = [(score(each, release), each) for each in cases.values()]
    return sorted(judged, key=lambda case: (case[0].state != "wrong", case[0].state != "caveats"))
