"""Pairs the baseline's runs with the candidate's, by framework."""

from pathlib import Path

from lrparity_reports import merging
from lrparity_reports.errors import ReportError
from lrparity_reports.runfile import Run
from lrparity_reports.text import name, one_line


def paired(baseline: Path, candidate: Path) -> list[tuple[Run, Run]]:
    """Each path is a run file or a folder. No run in either goes uncompared."""
    old, new = _by_framework(baseline), _by_framework(candidate)
    for path, own, other in (candidate, new, old), (baseline, old, new):
        if missing := sorted(other.keys() - own.keys()):
            raise ReportError(
                one_line(
                    f"{path} has no run of {', '.join(missing)}, only of {', '.join(own)}; "
                    "run the same frameworks on both sides"
                )
            )
    return [(old[framework], new[framework]) for framework in sorted(old)]


def _by_framework(path: Path) -> dict[str, Run]:
    runs: dict[str, Run] = {}
    for run in merging.load([path]):
        if not run.complete:
            raise ReportError(f"{path} holds a partial run of {name(run)}; rerun it to the end")
        if (other := runs.setdefault(run.target.framework, run)) is not run:
            raise ReportError(
                f"{path} holds both {name(other)} and {name(run)}; "
                "name one file, or give each side a folder of its own"
            )
    return runs
