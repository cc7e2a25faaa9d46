"""Schedules down, releases across."""

from dataclasses import dataclass

from lrparity_reports.runfile import CatalogueEntry
from lrparity_reports.site.cells import Cell
from lrparity_reports.site.links import slug
from lrparity_reports.site.releases import Framework, Release
from lrparity_reports.site.standing import Standing


@dataclass(frozen=True)
class Row:
    schedule: CatalogueEntry
    cells: dict[Release, Cell]

    @property
    def page(self) -> str:
        return f"schedules/{slug(self.schedule.name)}.html"


class Matrix:
    def __init__(self, frameworks: list[Framework]) -> None:
        self.frameworks = frameworks
        self.releases = [each for one in frameworks for each in one.releases if each.in_matrix]
        schedules: dict[str, CatalogueEntry] = {}
        for release in sorted(self.releases, key=lambda each: each.run.date, reverse=True):
            for schedule in release.run.catalogue:
                schedules.setdefault(schedule.name, schedule)
        self.rows = [
            Row(schedule, {release: Cell(schedule, release) for release in self.releases})
            for schedule in schedules.values()
        ]
        self.modes = sorted({mode for release in self.releases for mode in release.modes})
        self.places = sorted({place for release in self.releases for place in release.places})

    def column(self, release: Release) -> list[Cell]:
        return [row.cells[release] for row in self.rows]

    def newest(self, row: Row) -> list[Cell]:
        return [row.cells[each.newest] for each in self.frameworks if each.newest.in_matrix]

    def views(self) -> dict[str, object]:
        """Each cell under each choice of mode and place, so that the script judges nothing.

        `cells[row][column][mode][place]` is an index into `faces`.
        """
        places = ["", *self.places]
        modes = {
            release: ["", *sorted({w for m in release.target.modes for w in (m.name, m.kind)})]
            for release in self.releases
        }
        faces: dict[tuple[str, ...], int] = {}

        def index(cell: Cell, mode: str, place: str) -> int:
            elsewhere = Standing("not_run") if cell.results else cell.standing
            return faces.setdefault(face(cell.views.get((mode, place), elsewhere)), len(faces))

        cells = [
            [
                [[index(cell, mode, place) for place in places] for mode in modes[release]]
                for release, cell in row.cells.items()
            ]
            for row in self.rows
        ]
        columns = [{"framework": each.framework, "modes": modes[each]} for each in self.releases]
        return {"places": places, "columns": columns, "faces": list(faces), "cells": cells}


def face(it: Standing) -> tuple[str, str, str, str, str, str]:
    """What a tile shows: its state, label, count, where it is wrong, its dialects and the rest."""
    return it.state, it.label, it.tally, "; ".join(it.where), ", ".join(it.dialects), it.asides
