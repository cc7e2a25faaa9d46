"""The compatibility site: static pages, drawn from saved runs alone."""

from collections.abc import Iterable
from pathlib import Path

from lrparity_reports.runfile import Run
from lrparity_reports.site import folder, pages
from lrparity_reports.site.releases import frameworks_of


def build(runs: Iterable[Run], where: Path) -> Path:
    """Write the site, and give the path of its front page. Raises `ReportError`."""
    folder.publish(dict(pages.render(frameworks_of(runs))), where)
    return where / "index.html"
