"""The Python examples in the docs run, the links resolve, and the generated parts are current."""

import doctest
import re
import runpy
from importlib import import_module
from pathlib import Path

import pytest

from lrparity_adapters import registry

ROOT = Path(__file__).parents[2]
PAGES = [*sorted(ROOT.glob("*.md")), *sorted((ROOT / "docs").rglob("*.md"))]
GENERATOR = runpy.run_path(str(ROOT / "docs/generate.py"))


def blocks(language):
    return [
        pytest.param(block, id=f"{page.stem}-{index}")
        for page in PAGES
        for index, block in enumerate(
            re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)
        )
    ]


@pytest.mark.parametrize("block", blocks("python"))
def test_python_examples_run(block):
    exec(block, {"__file__": __file__})


@pytest.mark.parametrize(
    "page", [page for page in PAGES if "```pycon" in page.read_text()], ids=lambda page: page.stem
)
def test_python_sessions_print_what_the_docs_show(page):
    sessions = re.findall(r"^```pycon\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)
    test = doctest.DocTestParser().get_doctest("\n".join(sessions), {}, page.stem, str(page), 0)
    failed, attempted = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(test)
    assert attempted
    assert not failed


@pytest.mark.parametrize("name", ["lrparity", "lrparity._api.schedules", "lrparity._api.own"])
def test_the_examples_in_the_public_docstrings(name):
    failed, attempted = doctest.testmod(import_module(name))
    assert attempted
    assert not failed


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_resolve(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w-]", "", h.lower().replace(" ", "-")) for h in headings]


@pytest.mark.parametrize("name", registry.NAMES)
def test_the_framework_pages_are_current(name):
    page = ROOT / f"docs/frameworks/{name}.md"
    assert page.read_text() == GENERATOR["page"](name), "run `tox -e docs`"


def test_the_readme_has_the_worst_findings():
    assert (ROOT / "README.md").read_text() == GENERATOR["readme"](), "run `tox -e docs`"


def test_the_schema_is_current():
    assert (ROOT / "docs/run.schema.json").read_text() == GENERATOR["run_schema"]()
