"""Picks the CPU or the GPU builds of some requirements, and says how much they will fetch."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from lrparity._workers import index
from lrparity._workers.errors import SetupError
from lrparity_adapters.downloads import DOWNLOADS, Download

_SMALL = Download(20)


class Build(NamedTuple):
    requirement: str
    megabytes: int
    hint: str = ""


def chosen(requirements: list[str], python: Path, gpu: bool) -> Iterator[Build]:
    for requirement in requirements:
        name, _, version = requirement.lower().partition("==")
        download = DOWNLOADS.get(requirement) or DOWNLOADS.get(name, _SMALL)
        cpu_build = download.cpu_build.format(version)
        if not (cpu_build and version.replace(".", "").isdigit()):
            yield Build(requirement, download.megabytes)
        elif gpu:
            # Where an index has both, pip takes 2.13.0+cpu for the better 2.13.0.
            yield Build(f"{requirement},!={version}+cpu", download.megabytes)
        elif _is_offered(cpu_build, python):
            yield Build(cpu_build, download.cpu_megabytes)
        else:
            yield Build(requirement, download.megabytes, download.hint)


def announcement(builds: list[Build]) -> Iterator[str]:
    megabytes = sum(build.megabytes for build in builds)
    size = f"{megabytes / 1000:.1f} GB" if megabytes >= 1000 else f"{megabytes} MB"
    names = " ".join(build.requirement for build in builds)
    yield f"Building the environment for {names}, which fetches up to about {size}"
    for build in (each for each in builds if each.hint):
        yield f"  On Linux, {build.requirement} brings CUDA's libraries. {build.hint}"


def _is_offered(requirement: str, python: Path) -> bool:
    name, _, version = requirement.partition("==")
    with suppress(SetupError):
        return version in index.builds(name, python)
    return False
