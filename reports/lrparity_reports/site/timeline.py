"""What each release of a framework changed."""

from typing import NamedTuple

from lrparity_reports.site.findings import Event, Story
from lrparity_reports.site.releases import Framework


class Stop(NamedTuple):
    version: str
    changes: list[tuple[Event, Story]]
    affected: int
    """How many findings were seen in it."""
    is_tried: bool


def timeline(framework: Framework, stories: list[Story]) -> list[Stop]:
    """Oldest first. `stories` are the framework's own."""
    return [
        Stop(
            version,
            [(e, story) for story in stories for e in story.events if e.version == version],
            sum(story.strip[version] == "affected" for story in stories),
            run is not None or any(story.strip[version] != "untried" for story in stories),
        )
        for version, run in framework.versions.items()
    ]
