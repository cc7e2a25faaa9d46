import itertools

import pytest

from lrparity_reports.comparison import compare
from lrparity_reports.runfile import VERDICTS, Evidence, Selection, Shard
from lrparity_reports.storage import ReportError

OUTCOMES = (*VERDICTS, "missing")


@pytest.fixture
def changes(make):
    """The changes between two results, beside one that passes in both runs."""

    def between(before, after):
        runs = (make.run(make.result("other"), *filter(None, [each])) for each in (before, after))
        return compare(*runs).changes

    return between


def by_the_rules(before, after):
    """The manual's rules, written independently of the table."""
    passing, failing = {"conforms", "dialect"}, {"diverges", "crash"}
    if before == after:
        return "shared" if after in failing else None
    if {before, after} in (passing, failing):
        return "changed"
    ran = before in {*passing, *failing, "inconclusive"}
    if after in failing:
        return "regressed" if ran else "new"
    if after in passing:
        return "fixed" if before in failing else "gained"
    return "lost" if ran else None


@pytest.mark.parametrize(("before", "after"), list(itertools.product(OUTCOMES, repeat=2)))
def test_every_pair_of_verdicts(make, changes, before, after):
    results = (None if each == "missing" else make.result(verdict=each) for each in (before, after))
    kind = by_the_rules(before, after)
    blocks = kind in ("regressed", "changed", "lost", "new")
    found = [(change.kind, change.blocks) for change in changes(*results)]
    assert found == ([(kind, blocks)] if kind else [])


@pytest.mark.parametrize(
    ("before", "kinds"),
    [
        ({}, ["changed"]),
        ({"verdict": "inconclusive"}, ["changed"]),
        ({"verdict": "diverges"}, ["fixed"]),
        ({"refused": True}, []),
    ],
)
def test_refusing_a_call_that_trained_blocks(make, changes, before, kinds):
    found = changes(make.result(**before), make.result(refused=True))
    assert [change.kind for change in found] == kinds


def window(*rates):
    return {"steps": list(range(4, 4 + len(rates))), "observed_rates": list(rates)}


@pytest.mark.parametrize(
    ("old", "new", "kind"),
    [
        ({}, {"diagnosis": "in other words"}, "shared"),
        ({"band": 1e-4}, {"band": 1e-4, "observed": 1.00015}, "shared"),
        ({"expected": 0.0, "band": 1e-38}, {"band": 1e-38, "observed": 1.0000001}, "shared"),
        ({"band": None, "observed": -0.01}, {"band": None, "observed": -0.0100001}, "shared"),
        ({"observed": "NaN"}, {"observed": "NaN"}, "shared"),
        (window(1.0, 0.5, 1e-9), window(1.0, 0.5000001, 3e-8), "shared"),
        ({}, {"observed": 1.00001}, "changed"),
        ({"band": 1e-4}, {"band": 1e-4, "observed": 1.0003}, "changed"),
        ({"band": "Infinity"}, {"band": "Infinity", "observed": 2.0}, "changed"),
        ({"observed": "Infinity"}, {"observed": "-Infinity"}, "changed"),
        ({}, {"observed": "NaN"}, "changed"),
        ({}, {"step": 3}, "changed"),
        ({}, {"symptom": "shift"}, "changed"),
        ({"symptom": "KeyError"}, {"symptom": "TypeError"}, "changed"),
        ({}, {"group": 1}, "changed"),
        ({"at": 2}, {"at": 1}, "changed"),
        (window(1.0, 0.5, 0.25), window(1.0, 0.5, 0.5), "changed"),
        (window(1.0, 0.5, 0.25), window(1.0, 0.5, "NaN"), "changed"),
        (window(1.0, 0.5, 0.25), window(1.0, 0.5), "changed"),
    ],
)
def test_a_fault_in_both_runs(make, changes, old, new, kind):
    results = (make.result(verdict="diverges", evidence=make.fault(**each)) for each in (old, new))
    assert [change.kind for change in changes(*results)] == [kind]


def test_a_crash_by_another_signal_is_the_same_fault_and_a_hang_is_not(make, changes):
    segv, abort, hang = (
        make.result(verdict="crash", evidence=Evidence(*fault))
        for fault in [("crash", "SIGSEGV"), ("crash", "SIGABRT"), ("hang", "no answer")]
    )
    assert [change.kind for change in changes(segv, abort)] == ["shared"]
    assert [change.kind for change in changes(segv, hang)] == ["changed"]


@pytest.mark.parametrize(
    ("old", "new", "kind"),
    [
        ([4], [4, 7], "changed"),
        ([4, 7], [4, 8], "changed"),
        ([4, 7], [7, 4], "shared"),
        ([4, 7], [7], "fixed"),
    ],
)
def test_every_failing_resume_counts_and_not_just_the_one_shown(make, changes, old, new, kind):
    def failing(resumes):
        shown, *others = (make.fault(trace="after a resume", at=at, step=at) for at in resumes)
        return make.result(verdict="diverges", evidence=shown, other_faults=others)

    assert [change.kind for change in changes(failing(old), failing(new))] == [kind]


def test_a_fault_that_is_only_described_differently_is_no_change(make, changes):
    before = make.result(verdict="diverges", finding="new-step-wrong-rate")
    (change,) = changes(before, make.result(verdict="diverges"))
    assert (change.kind, change.cause) == ("shared", "late-step")


def test_new_warnings_and_apis_are_listed_and_do_not_block(make):
    baseline = make.run(make.result(warnings=["old", "gone"]), uncovered=["toy.Old"])
    candidate = make.run(make.result(warnings=["old", "new"]), uncovered=["toy.Old", "toy.New"])
    comparison = compare(baseline, candidate)
    listed = [(change.kind, change.cause) for change in comparison.changes]
    assert listed == [("warning", "new"), ("uncovered", "toy.New")]
    assert not comparison.blocks


def test_changes_are_grouped_by_cause_with_the_best_example_first(make):
    baseline = make.run(
        *map(make.result, "abc"), make.result("d", "diverges"), make.result(api="toy.Gone")
    )
    candidate = make.run(
        make.result("a", "diverges"),
        make.result("b", "diverges", origin="witness"),
        make.result("c", "diverges", finding="another"),
        make.result("d"),
        make.result(verdict="unsupported", api="toy.Gone"),
    )
    assert [
        (change.kind, change.cause, change.title, [pair.latest.case for pair in change.pairs])
        for change in compare(baseline, candidate).changes
    ] == [
        ("regressed", "another", "Step decays late", ["c"]),
        ("regressed", "late-step", "Step decays late", ["b", "a"]),
        ("lost", "toy.Gone", "", ["plain"]),
        ("fixed", "late-step", "Step decays late", ["d"]),
    ]


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"framework": "other"}, "different frameworks"),
        ({"complete": False}, "partial run; rerun"),
        ({"digest": "f" * 16}, "cases differ.*rerun both"),
        ({"selection": Selection(full=True, keyword="Step")}, "`--full -k Step`.*rerun"),
        ({"shard": Shard(1, 2)}, "different shards"),
    ],
)
def test_runs_that_are_not_comparable(make, fields, message):
    runs = make.run(make.result()), make.run(make.result(), **fields)
    for pair in runs, runs[::-1]:
        with pytest.raises(ReportError, match=message):
            compare(*pair)


def test_runs_narrowed_alike_are_comparable(make):
    narrowed = make.run(make.result(), selection=Selection(keyword="Step"))
    assert compare(narrowed, narrowed).changes == []


def test_an_empty_run_or_a_repeated_id_is_refused(make):
    whole = make.run(make.result())
    with pytest.raises(ReportError, match="candidate has no results"):
        compare(whole, make.run())
    with pytest.raises(ReportError, match="two results with one id"):
        compare(whole, make.run(make.result(verdict="diverges"), make.result()))


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("not_run", "not_run"),
        ("not_run", "conforms"),
        ("unsupported", "unsupported"),
        ("inconclusive", "inconclusive"),
    ],
)
def test_it_never_passes_because_nothing_ran(make, before, after):
    with pytest.raises(ReportError, match="nothing was checked"):
        compare(make.run(make.result(verdict=before)), make.run(make.result(verdict=after)))


@pytest.mark.parametrize(("after", "blocks"), [("conforms", False), ("diverges", True)])
def test_a_selection_of_just_a_new_api_is_judged(make, after, blocks):
    baseline = make.run(make.result(verdict="unsupported"))
    assert compare(baseline, make.run(make.result(verdict=after))).blocks is blocks
