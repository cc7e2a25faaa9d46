"""What runs hand to the site is true: its formulas, its snippets and its order of versions."""

import json
import math
import re
import subprocess

import pytest

from lrparity._cases.catalogue import CATALOGUE
from lrparity._checks.reject import _received
from lrparity._porting.idiom import idiom_of
from lrparity._suite.catalogue import catalogue_of
from lrparity._workers.environments import built
from lrparity._workers.index import isolated_variables
from lrparity_adapters import registry
from lrparity_adapters.kit import history
from lrparity_adapters.worker.trace import Raised, Trace
from lrparity_reports import versions
from lrparity_reports.site.calls import snippet

WORDED = r"\\Lambda|\\lambda|\\leftarrow|\\rightarrow|\\#|mod|_i\b|\b[rfgi]\b"
"""A formula with one of these leaves a part to its description."""
AS_PYTHON = [
    (r"\\left|\\right|\\,|\\ ", " "),
    (r"\\eta_\{?(\w+)\}?", r" eta_\1 "),
    (r"\\l(floor|ceil)(.*?)\\r\1", r" \1(\2)"),
    (r"\\frac", " fraction"),
    (r"\^", "**"),
    (r"\\", " "),
    (r"\}\{", ","),
    (r"\{", "("),
    (r"\}", ")"),
    (r"(?<=[\w)])\s+(?=[\w(])|(?<=\))(?=[\w(])|(?<=\b[a-z])(?=\()", "*"),
]
FUNCTIONS = {**vars(math), "fraction": lambda a, b: a / b}


def by_the_text(entry, t):
    values = {re.sub(r"[\\{}]", "", name): value for name, value in entry.parameters.items()}

    def value(latex):
        for pattern, python in AS_PYTHON:
            latex = re.sub(pattern, python, latex)
        return eval(latex.strip(), {**FUNCTIONS, **values, "t": t})

    for piece in entry.formula.split(r", \ \mathrm{then}\ "):
        rate, _, condition = piece.partition(r"\ \mathrm{for}\ ")
        if not condition or value(condition):
            return value(rate)
    raise AssertionError("no piece applies")


@pytest.mark.parametrize(
    "entry", [e for e in CATALOGUE if not re.search(WORDED, e.formula)], ids=lambda e: e.name
)
def test_a_printed_formula_gives_the_drawn_curve(entry):
    drawn = list(entry.schedule.rates(entry.drawn))
    assert [by_the_text(entry, t) for t in entry.drawn] == pytest.approx(drawn)


def test_one_cycle_is_drawn_only_to_its_end():
    [row] = [each for each in catalogue_of(registry.load("torch")) if each.name == "one-cycle"]
    assert row.curve.steps[-1] == row.parameters["t"][-1]


def test_the_site_orders_versions_as_the_histories_do():
    texts = ["0.0.0", "0.0.0+g1a", "nightly", "0.0.1", "2.10.0", "2.9.1+cpu", "3.0rc1", "3.0.dev1"]
    assert list(map(versions.ordinal, texts)) == list(map(history.ordinal, texts))


@pytest.mark.parametrize(
    ("rates", "step", "told"),
    [
        ([], None, ("refused", "raises KeyError when it is built")),
        ([], 0, ("fails", "raises KeyError at its first update")),
        ([-0.05, 0.1], 2, ("trains", "accepted, and trains at -0.05; KeyError at step 2")),
    ],
)
def test_an_invalid_call_is_told_by_when_it_raises(rates, step, told):
    trace = Trace(raised=Raised("KeyError", "", step))
    for at, rate in enumerate(rates):
        trace.add(at, {"lr": rate})
    assert _received(trace) == told


@pytest.mark.framework
@pytest.mark.parametrize("adapter", registry.libraries(), ids=lambda adapter: adapter.name)
def test_every_snippet_runs_as_it_is_copied(adapter, tmp_path):
    given = [each for row in catalogue_of(adapter) for each in (row.expression, *row.channels)]
    snippets = [snippet(adapter.imports, each) for each in given if each]
    assert snippets
    function = idiom_of(adapter).function
    script = [function.prelude if function else "", *(f"exec({each!r}, {{}})" for each in snippets)]
    sources = [str(adapter.folder.parents[2])]  # Only a prelude needs them.
    (tmp_path / "snippets.py").write_text(
        "\n".join([f"import sys; sys.path += {json.dumps(sources)}", *script]), encoding="utf-8"
    )
    subprocess.run(
        [built(adapter, print, []).python, "snippets.py"],
        cwd=tmp_path,
        env={**isolated_variables(), **adapter.environment.variables},
        check=True,
    )
