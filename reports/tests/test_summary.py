import pytest
from msgspec.structs import replace

from lrparity_reports import summary

EXAMPLE = [
    "    resume, eager, cpu: a wrong rate (loading first at step 2)",
    "    first bad step 0: observed 0.12, expected 0.6",
]


@pytest.fixture
def run(make):
    hits = [make.pitfall(), make.pitfall(at=3, diagnosis="")]
    modes = "eager", "jit"
    return make.run(*(make.result(scenario="resume", mode=m, pitfalls=hits) for m in modes))


def test_a_pitfall_does_not_block_a_run(make, run):
    assert (summary.has_pitfalls(run), summary.blocks(run)) == (True, False)
    assert not summary.has_pitfalls(make.run(make.result(verdict="diverges")))


def test_a_known_finding_gets_one_line(run):
    assert summary.describe(run).splitlines() == [
        "toy 1.0: no new finding, 1 known",
        "2 results in 2 s: 2 conforms",
        "",
        "Known findings, worst first (1)",
        "       pitfall load-order: Loading first loses the rate",
    ]


def test_what_is_new_comes_first_in_full_and_the_rest_fits_a_screen(make):
    run = make.run(make.result(verdict="diverges"))
    (seen,) = run.findings
    known = [
        replace(seen, id=f"{severity}-{n}", status="known", severity=severity)
        for severity in ("low", "high", "medium")
        for n in range(14)
    ]
    text = summary.describe(replace(run, findings=[*known, replace(seen, status="new")]))
    lines = text.splitlines()
    assert lines[0] == "toy 1.0: 1 NEW finding, 42 known"
    assert text.index("observed 1, expected 0.5") < text.index("high-0") < text.index("medium-0")
    assert text.index("medium-9") < text.index("low-0")
    assert all(each.id in text for each in known)
    assert len(lines) < 30


def test_a_small_run_names_each_pitfall_once(run):
    assert summary.itemize(run).splitlines()[1:] == [
        "resume/eager/cpu conforms",
        "resume/jit/cpu conforms",
        "pitfall load-order: Loading first loses the rate",
        *EXAMPLE,
    ]
