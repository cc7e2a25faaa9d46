"""The gate's answer as a job summary. Text from a run stands only in code, where it is inert."""

from collections.abc import Iterator

from lrparity_reports.comparison import Comparison
from lrparity_reports.gate import wording
from lrparity_reports.markup import code, span

_MOST_CAUSES = 50
"""GitHub drops a summary of more than 1 MiB."""


def render(comparisons: list[Comparison]) -> str:
    blocks = [f"## lrparity gate {wording.conclusion(comparisons)}"]
    for comparison in comparisons:
        blocks.append(f"### {span(wording.title(comparison))}")
        blocks += comparison.remarks
        for section in wording.sections(comparison):
            heading, body = f"{section.heading} ({len(section.changes)})", code(_lines(section))
            blocks.append(f"#### {heading}\n\n{body}" if section.blocks else _fold(heading, body))
        if gaps := comparison.gaps:
            lines = (line for gap in gaps[:_MOST_CAUSES] for line in wording.gap_listing(gap))
            blocks.append(f"#### {wording.GAPS} ({len(gaps)})\n\n{code(lines)}")
        if differences := wording.differences(comparison):
            blocks.append(_fold("What differs in the two set-ups", code(differences)))
    return "\n\n".join(blocks) + "\n"


def refuse(reason: str) -> str:
    return f"## lrparity gate could not tell\n\n{code([reason])}\n"


def _lines(section: wording.Section) -> Iterator[str]:
    for change in section.changes[:_MOST_CAUSES]:
        yield from wording.listing(change)
    if (more := len(section.changes) - _MOST_CAUSES) > 0:
        yield f"and {more:,} more, which the log lists"


def _fold(heading: str, body: str) -> str:
    return f"<details><summary>{heading}</summary>\n\n{body}\n\n</details>"
