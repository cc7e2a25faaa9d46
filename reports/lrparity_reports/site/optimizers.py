"""What the results of each whole optimizer in one release come to."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from lrparity_reports import faults
from lrparity_reports.runfile import CHECKED, Crossing, Optimizer, Result
from lrparity_reports.site.links import last_name, slug
from lrparity_reports.site.releases import Release

STATES = {
    "conforms": ("✓", "Yes", "every check passes"),
    "caveats": ("!", "Partly", "fails only where stated"),
    "wrong": ("✗", "No", "every check fails"),
    "pitfall": ("◇", "Pitfall", "no, as documented or intended"),
    "inconclusive": ("?", "Inconclusive", "the check cannot tell"),
    "unsupported": ("∅", "Unsupported", "the release lacks it"),
    "not_run": ("·", "Not run", "not in this run's tier or on its devices"),
}
"""The sign, the label and the meaning of each state."""


class Mark(NamedTuple):
    state: str
    name: str = ""
    where: str = ""
    """Where it goes wrong, if that is not everywhere."""


class Line:
    """One optimizer: a row of the table."""

    def __init__(self, optimizer: Optimizer, release: Release, results: list[Result]) -> None:
        self.optimizer, self.release, self.results = optimizer, release, results
        self.name = last_name(optimizer.api)
        self.anchor = f"optimizer-{slug(optimizer.api)}"

    @property
    def obeys(self) -> Mark:
        return _mark("", self._of("optimizer"), "dtype")

    @property
    def kernels(self) -> list[Mark]:
        tried = self._of("kernels")
        marks = (
            _mark(name, [r for r in tried if _crossing(r).kernel == name], "dtype")
            for name in self.optimizer.kernels
        )
        return sorted(marks, key=lambda mark: mark.state == "not_run")

    @property
    def dtypes(self) -> list[Mark]:
        """A kernel that agrees with a default one that goes wrong is no pass for its dtype."""
        default = self._of("optimizer")
        spoilt = {_crossing(result).dtype for result in default if faults.of(result)}
        tried = [*default, *(r for r in self._of("kernels") if _crossing(r).dtype not in spoilt)]
        return [
            _mark(name, [r for r in tried if _crossing(r).dtype == name], "kernel")
            for name in self.optimizer.dtypes
        ]

    @property
    def decay(self) -> Mark | None:
        """Named for what was measured. None if it has no decoupled weight decay."""
        if (documented := self.optimizer.decay_follows) is None:
            return None
        tried = self._of("decay")
        state = _mark("", tried, "dtype").state
        symptoms = {fault.symptom for result in tried for fault in faults.of(result)}
        words = {True: "Follows the schedule", False: "Constant"}
        if state == "conforms":
            return Mark(state, words[documented])
        if symptoms == {"undocumented"}:
            return Mark(state, words[not documented], "against its documentation")
        return Mark(state, "Fails" if symptoms else "")

    @property
    def findings(self) -> set[str | None]:
        return {f.finding or r.finding for r in self.results for f in faults.of(r)}

    def _of(self, scenario: str) -> list[Result]:
        return [result for result in self.results if result.scenario == scenario]


def lines_of(release: Release) -> list[Line]:
    results: dict[str, list[Result]] = defaultdict(list)
    for result in release.crossings:
        results[result.api].append(result)
    ordered = sorted(release.run.optimizers, key=lambda each: each.api.casefold())
    return [Line(optimizer, release, results[optimizer.api]) for optimizer in ordered]


def _mark(name: str, results: Sequence[Result], axis: str) -> Mark:
    """`axis` is the field of the crossing by which a failure in only some of them is placed."""
    checked = [result for result in results if result.verdict in CHECKED]
    failing = [result for result in checked if result.evidence]
    wrong = failing or [result for result in checked if result.pitfalls]
    if not wrong:
        verdicts = {"conforms"} if checked else {result.verdict for result in results}
        states = ("conforms", "inconclusive", "unsupported")
        return Mark(next((state for state in states if state in verdicts), "not_run"), name)
    state = "pitfall" if not failing else "wrong" if len(failing) == len(checked) else "caveats"
    return Mark(state, name, _where(wrong, checked, axis) if len(wrong) < len(checked) else "")


def _where(wrong: Sequence[Result], checked: Sequence[Result], axis: str) -> str:
    def values(results: Sequence[Result]) -> list[str]:
        return sorted({getattr(_crossing(each), axis) or "the default" for each in results})

    if values(wrong) != values(checked):
        return f"{'in' if axis == 'dtype' else 'with'} {', '.join(values(wrong))}"
    if (places := {each.place for each in wrong}) != {each.place for each in checked}:
        return f"on the {min(places).upper()}"
    return f"in {len(wrong)} of {len(checked)} checks"


def _crossing(result: Result) -> Crossing:
    assert result.crossing
    return result.crossing
