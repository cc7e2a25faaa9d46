"""The index of the search box. It is a script, since a page that is a file cannot fetch one."""

import json
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from lrparity_reports.site import optimizers, trainers
from lrparity_reports.site.findings import Story
from lrparity_reports.site.links import last_name
from lrparity_reports.site.matrix import Matrix
from lrparity_reports.site.releases import Release
from lrparity_reports.text import one_line


class Entry(NamedTuple):
    name: str
    remark: str
    page: str
    keywords: str
    """What finds it, besides its name and its remark."""


def index(matrix: Matrix, stories: list[Story]) -> str:
    entries = [list(map(one_line, entry)) for entry in _entries(matrix, stories)]
    return f"window.searchIndex = {json.dumps(entries, separators=(',', ':'))};\n"


def _entries(matrix: Matrix, stories: list[Story]) -> Iterator[Entry]:
    for row in matrix.rows:
        yield Entry(row.schedule.title, "Schedule", row.page, row.schedule.name)
    for framework in matrix.frameworks:
        yield Entry(framework.title, "Framework", framework.page, f"{framework.slug} resume")
        yield from _apis(matrix, framework.newest)
    for story in stories:
        finding, framework = story.finding, story.framework
        grade = f"{finding.severity or 'ungraded'} {finding.kind}"
        remark = f"{framework.title}, {grade if story.is_current else 'no longer seen'}"
        keywords = " ".join([framework.slug, finding.id, finding.trigger, *finding.apis])
        yield Entry(story.title, remark, story.page, keywords)


def _apis(matrix: Matrix, release: Release) -> Iterator[Entry]:
    def entry(api: str, what: str, page: str) -> Entry:
        module = api.rpartition(".")[0]
        remark = f"{release.target.title}, {what} · {module}"
        return Entry(last_name(api), remark, page, f"{release.framework} {api}")

    cells = matrix.column(release) if release.in_matrix else []
    homes = Counter((result.api, cell) for cell in cells for result in cell.results)
    for api, cell in {api: cell for (api, cell), _ in reversed(homes.most_common())}.items():
        yield entry(api, cell.schedule.title.lower(), cell.page)
    for line in optimizers.lines_of(release):
        yield entry(line.optimizer.api, "optimizer", f"{release.page}#{line.anchor}")
    for row in trainers.rows_of(release):
        yield entry(row.trainer.api, "trainer", f"{release.page}#{row.anchor}")
