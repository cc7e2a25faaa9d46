"""Renders every file of the site."""

from collections import Counter
from collections.abc import Iterator
from functools import cache
from importlib import resources
from itertools import zip_longest

import jinja2
from markupsafe import Markup

from lrparity_reports import comparison, findings, pitfalls, text
from lrparity_reports.gate import wording
from lrparity_reports.runfile import FAILING, VERDICTS
from lrparity_reports.site import exports, optimizers, plots, refusals, search, trainers, ways
from lrparity_reports.site.calls import laid_out, snippet
from lrparity_reports.site.cells import by_case
from lrparity_reports.site.findings import PRESENCES, SECTIONS, stories_of
from lrparity_reports.site.links import anchor, is_web_address, last_name, shortened, slug
from lrparity_reports.site.mathml import typeset
from lrparity_reports.site.matrix import Matrix, face
from lrparity_reports.site.releases import Framework
from lrparity_reports.site.standing import STATES, counts
from lrparity_reports.site.timeline import timeline


def render(frameworks: list[Framework]) -> Iterator[tuple[str, str]]:
    """Each file's path, and its text."""
    matrix, stories = Matrix(frameworks), stories_of(frameworks)
    shared = {
        "matrix": matrix,
        "stories": stories,
        "story_of": {(story.framework.slug, story.finding.id): story for story in stories},
        "releases": [release for framework in frameworks for release in framework.releases],
    }

    def page(path: str, template: str, **context: object) -> tuple[str, str]:
        context = {"root": "../" * path.count("/"), **shared, **context}
        return path, _environment().get_template(template).render(context)

    for name in ("index", "optimizers", "trainers", "findings", "refusals", "frameworks", "data"):
        yield page(f"{name}.html", f"{name}.html")
    for row in matrix.rows:
        variants = plots.variants_of(row.schedule.curve, matrix.newest(row))
        yield page(row.page, "schedule.html", row=row, variants=variants)
        for release, cell in row.cells.items():
            if cell.has_page:
                yield page(cell.page, "cell.html", row=row, cell=cell, releases=[release])
    for story in stories:
        yield page(story.page, "finding.html", story=story, releases=story.framework.releases)
        yield story.script, story.finding.script
    for framework in frameworks:
        yield page(
            framework.page, "framework.html", framework=framework, releases=framework.releases
        )
        yield page(f"badges/{framework.slug}.svg", "badge.svg", release=framework.newest)
        for release in framework.releases:
            yield page(
                release.page,
                "release.html",
                framework=framework,
                release=release,
                releases=[release],
            )
    yield from exports.files(matrix)
    yield "static/search-index.js", search.index(matrix, stories)
    for asset in (resources.files(__package__) / "static").iterdir():
        yield f"static/{asset.name}", asset.read_text(encoding="utf-8")


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=_printable,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    environment.tests["web_address"] = is_web_address
    environment.filters.update(
        anchor=anchor,
        by_defect=refusals.by_defect,
        refusals=refusals.refusals_of,
        face=face,
        laid_out=laid_out,
        last_name=last_name,
        number="{:,}".format,
        runner=text.runner,
        quantity=text.quantity,
        rate=text.rate,
        sentence=lambda words: words[:1].upper() + words[1:],
        shortened=shortened,
        slug=slug,
        tally=Counter,
        typeset=typeset,
    )
    environment.globals.update(
        STATES=STATES,
        SECTIONS=SECTIONS,
        PRESENCES=PRESENCES,
        VERDICTS=VERDICTS,
        FAILING=FAILING,
        MARKS=optimizers.STATES,
        lines_of=optimizers.lines_of,
        SITUATIONS=trainers.SITUATIONS,
        trainers_of=trainers.rows_of,
        RECEPTIONS=refusals.RECEPTIONS,
        WAYS=ways.STATES,
        ways_of=ways.ways_of,
        hits=pitfalls.hits,
        gap_listing=wording.gap_listing,
        CHANGES=comparison.HEADINGS,
        by_case=by_case,
        counts=counts,
        snippet=snippet,
        timeline=timeline,
        worded=findings,
        zip_longest=zip_longest,
        plots=plots,
    )
    return environment


def _printable(value: object) -> object:
    plain = isinstance(value, str) and not isinstance(value, Markup)
    return text.printable(str(value)) if plain else value
