"""What the site concludes from runs, and what it does to its folder."""

import ast
import json
import re
import runpy
from contextlib import nullcontext
from html import unescape
from pathlib import Path
from xml.etree import ElementTree

import jsonschema
import msgspec
import pytest
from msgspec.structs import replace

from lrparity_reports import runfile, site
from lrparity_reports.errors import ReportError
from lrparity_reports.runfile import CatalogueEntry, Check, Curve, Expression, Selection
from lrparity_reports.site import folder
from lrparity_reports.site.calls import laid_out, snippet
from lrparity_reports.site.findings import stories_of
from lrparity_reports.site.links import slug
from lrparity_reports.site.mathml import typeset
from lrparity_reports.site.matrix import Matrix
from lrparity_reports.site.plots import fault_plot, variants_of
from lrparity_reports.site.refusals import by_defect, refusals_of
from lrparity_reports.site.releases import frameworks_of
from lrparity_reports.site.timeline import timeline
from lrparity_reports.site.ways import ways_of

STAIRS = Curve([0, 1, 2], [1.0, 0.5, 0.25])


def catalogue(curve=STAIRS):
    expression = Expression("toy.Step(3)", 0.1, curve, "") if curve else None
    return [
        CatalogueEntry("step", "Step", r"\gamma^t", "Halves.", "", STAIRS, expression=expression)
    ]


def graded(run, **fields):
    return replace(run, findings=[replace(each, **fields) for each in run.findings])


@pytest.fixture
def cell(make):
    """The cell of these results, each given as its fields, with that grade on their findings."""

    def build(*results, curve=STAIRS, **grade):
        results = [make.result(schedule="step", **fields) for fields in results]
        run = graded(make.run(*results, catalogue=catalogue(curve)), **grade)
        modes = [*run.target.modes, runfile.Mode("jit", "static", "")]
        [row] = Matrix(frameworks_of([replace(run, target=replace(run.target, modes=modes))])).rows
        [only] = row.cells.values()
        return only

    return build


GOOD, BAD = {"case": "good"}, {"verdict": "diverges"}
JIT = {"mode": "jit", "kind": "static"}


@pytest.mark.parametrize(
    ("rarity", "fields", "state"),
    [
        ("ordinary", {"origin": "example"}, "wrong"),
        ("ordinary", {"origin": "witness", "case": "late-step.1"}, "wrong"),
        ("ordinary", {"origin": "witness", "case": "late-step.2"}, "conforms"),
        ("ordinary", {"scenario": "rebuild"}, "caveats"),
        ("ordinary", {"origin": "composition"}, "conforms"),
        ("ordinary", {"origin": "edge"}, "conforms"),
        ("special", {"origin": "example"}, "conforms"),
        ("odd", {"scenario": "rebuild"}, "conforms"),
        ("special", {"origin": "catalogue", **JIT}, "conforms"),
        ("special", {"origin": "catalogue"}, "wrong"),
    ],
)
def test_a_cell_says_what_happens_in_ordinary_use(cell, rarity, fields, state):
    it = cell(GOOD, BAD | fields, rarity=rarity, trigger="its trigger").standing
    told = ((), "1 rare bug") if state == "conforms" else (("its trigger",), "")
    assert (it.state, it.tally, (it.where, it.asides)) == (state, "1/2", told)


@pytest.mark.parametrize(
    ("status", "fields", "state", "where"),
    [
        ("new", {}, "wrong", "a new fault"),
        ("new", {"origin": "edge"}, "caveats", "a new fault"),
        ("new", {"origin": "composition"}, "caveats", "a new fault"),
        ("known", {"scenario": "rebuild"}, "caveats", "an ungraded fault after a resume"),
    ],
)
def test_a_fault_without_a_grade_stays_visible(cell, status, fields, state, where):
    it = cell(GOOD, BAD | fields, status=status).standing
    assert (it.state, it.where) == (state, (where,))


def test_a_fault_where_no_rate_is_promised_is_a_caveat(cell, make):
    late = BAD | {"origin": "catalogue", "evidence": make.fault(symptom="negative", expected=None)}
    assert cell(GOOD, late, rarity="ordinary", trigger="going on").standing.state == "caveats"
    assert cell(GOOD, late, rarity="special", trigger="going on").standing.state == "conforms"


def test_an_ordinary_bug_of_an_api_colours_each_of_its_rows(make):
    edge = make.result("zero", "diverges", origin="edge", schedule="step")
    witness = make.result("late-step.1", "diverges", origin="witness")
    run = make.run(make.result(schedule="step"), edge, witness)
    run = graded(replace(run, catalogue=catalogue()), rarity="ordinary", trigger="a warm-up")
    [row] = Matrix(frameworks_of([run])).rows
    assert [cell.standing.state for cell in row.cells.values()] == ["wrong"]


def test_a_rare_bug_colours_the_mode_that_it_takes(cell):
    offered = {"origin": "catalogue"}
    views = cell(offered, GOOD | JIT, offered | BAD | JIT, rarity="special", trigger="jit").views
    states = [views[mode, ""].state for mode in ("", "dynamic", "jit")]
    assert states == ["conforms", "conforms", "wrong"]


def test_a_cell_in_which_nothing_passes_is_never_green(cell):
    assert cell(BAD, rarity="odd", trigger="a rate of 0").standing.state == "wrong"


def test_a_cell_counts_the_failures_of_a_finding_that_names_only_a_child(cell):
    outer = {"api": "toy.Warmup"}
    warmup = cell(outer | GOOD, outer | BAD, apis=["toy.Child"], rarity="ordinary", trigger="any")
    assert (warmup.standing.state, warmup.standing.tally) == ("wrong", "1/2")
    assert warmup.findings == ["late-step"]


@pytest.mark.parametrize(
    ("failing", "score"),
    [(1, ("caveats", "Some fail", "6/7")), (6, ("wrong", "Most fail", "1/7"))],
)
def test_the_grid_tells_a_few_failures_from_most(cell, failing, score):
    results = [{"case": str(n), **(BAD if n < failing else {})} for n in range(7)]
    assert cell(*results).grid["step"]["eager", "cpu"] == score


def test_what_did_not_run_is_never_a_pass(cell):
    gpu = cell({}, {"verdict": "not_run", "place": "gpu"}, {"verdict": "not_run", "mode": "jit"})
    assert (gpu.standing.passed, gpu.standing.checks) == (1, 2)
    assert gpu.views["", "gpu"].state == "not_run"
    assert cell().standing.state == "not_run"
    assert cell(curve=None).standing.state == "unsupported"
    assert cell({"verdict": "inconclusive"}).standing.state == "inconclusive"


def test_a_cell_names_the_dialects_of_the_call_that_it_offers(cell):
    other = {"case": "other", "verdict": "dialect", "dialects": ["late"]}
    assert cell({"origin": "catalogue"}, other).standing.state == "conforms"
    own = cell(other, curve=None)
    assert (own.standing.state, own.standing.dialects, own.is_variant) == (
        "dialect",
        ("late",),
        True,
    )


def test_calls_with_the_same_rates_share_a_curve(cell):
    rates = [[1.0, 0.5, "NaN"], [1.0, 1.0, 0.5], [1.0, 1.0, 0.5], [1.0, 0.5, 0.5]]
    cells = [cell(curve=Curve(STAIRS.steps, each)) for each in rates]
    assert [each.cells for each in variants_of(STAIRS, cells)] == [cells[:1], cells[1:3], cells[3:]]


def test_a_call_that_ends_is_not_credited_with_the_rest_of_the_curve(make, tmp_path):
    site.build([make.run(catalogue=catalogue(Curve([0, 1, 2], [1.0, 0.5, "NaN"])))], tmp_path)
    assert "Toy (up to step 1)" in text_of(tmp_path / "schedules/step.html")


def text_of(path):
    return " ".join(re.sub("<[^>]+>", "", path.read_text(encoding="utf-8")).split())


def test_findings_are_ranked_by_their_own_grade_whatever_their_symptom(make):
    fault = make.fault(symptom="AssertionError")
    grades = {"a": "low", "b": "high", "c": None, "d": "medium"}
    run = make.run(*(make.result(id_, "diverges", evidence=fault, finding=id_) for id_ in grades))
    run = replace(run, findings=[replace(each, severity=grades[each.id]) for each in run.findings])
    sections = [story.section for story in stories_of(frameworks_of([run]))]
    assert sections == ["ungraded", "high", "medium", "low"]


@pytest.mark.parametrize(
    ("prints", "shown"),
    [
        ("observed 3.0 at step 4\nexpected 0.5", "other"),
        ("observed 1.0\nexpected 0.5", "plain"),
        ("observed 1.0 at step 9\nexpected 0.5", None),
        ("observed 1.0\nexpected 0.25", None),
        ("", None),
    ],
)
def test_the_example_beside_a_script_has_the_numbers_of_the_script(make, prints, shown):
    other = make.result("other", "diverges", evidence=make.fault(observed=3.0))
    run = graded(make.run(make.result(verdict="diverges"), other), prints=prints)
    [story] = stories_of(frameworks_of([run]))
    best = story.failures[0]
    assert (best.case if story.is_scripted(best) else None) == shown


def test_a_finding_is_fixed_only_where_its_checks_pass(make):
    verdicts = {"1.2": "conforms", "1.9": "diverges", "1.10": "not_run", "2.0": "conforms"}
    runs = [make.run(make.result(verdict=v), version=version) for version, v in verdicts.items()]
    [story] = stories_of(frameworks_of(reversed(runs)))
    assert list(story.strip.values()) == ["free", "affected", "untried", "free"]
    assert story.events == [("appeared", "1.9", ""), ("fixed", "2.0", "1.9")]
    assert (story.suspects, story.is_current) == ([1, 2], False)


def test_the_strip_and_the_timeline_join_the_history_and_the_runs(make):
    history = {"0.7": "absent", "0.8": "untried", "0.9": "affected", "1.0": "free", "1.1": "free"}
    run = graded(make.run(make.result(verdict="diverges"), version="1.0+cpu"), releases=history)
    [framework] = frameworks_of([run])
    [story] = stories_of([framework])
    assert story.is_current
    assert [
        (*stop[::2], stop.is_tried, [e for e, _ in stop.changes])
        for stop in timeline(framework, [story])
    ] == [
        ("0.7", 0, True, []),
        ("0.8", 0, False, []),
        ("0.9", 1, True, [("appeared", "0.9", "0.7")]),
        ("1.0+cpu", 1, True, []),
        ("1.1", 0, True, [("fixed", "1.1", "")]),
    ]


def test_a_fixed_finding_is_not_counted(make, tmp_path):
    fixed = make.finding(status="fixed", severity="high", releases={"0.9": "affected"})
    site.build([make.run(make.result(), findings=[fixed])], tmp_path)
    for name in "index", "frameworks", "findings", "frameworks/toy":
        assert " 0 findings" in text_of(tmp_path / f"{name}.html")
    assert "Fixed Step decays late" in text_of(tmp_path / "frameworks/toy.html")


@pytest.mark.parametrize("version", ["0.0.0", "0.0.0+g1a2b", "nightly"])
def test_a_development_build_is_newest_as_for_the_gate(make, version):
    runs = [make.run(make.result(verdict="diverges"), version=version), make.run(make.result())]
    [framework] = frameworks_of(runs)
    [story], [(_, _, comparison)] = stories_of([framework]), framework.upgrades
    assert (story.events, story.is_current) == ([("appeared", version, "")], True)
    assert [change.kind for change in comparison.changes] == ["regressed"]


def test_a_narrowed_rerun_leaves_the_card_and_the_badge_to_the_whole_run(make, tmp_path):
    whole = make.run(make.result(), make.result("bad", "diverges"))
    rerun = make.run(make.result(), selection=Selection(keyword="plain"), date="2026-02-02")
    site.build([whole, rerun], tmp_path)
    for name in "frameworks.html", "badges/toy.svg":
        assert "1 of 2 checks pass" in text_of(tmp_path / name)
    assert "of 2 results" in text_of(tmp_path / "frameworks/toy/1.0.html")
    assert frameworks_of([whole, rerun])[0].upgrades == []


def test_frameworks_come_in_the_order_of_their_ranks_and_then_of_the_alphabet(make):
    runs = [make.run(framework=name) for name in "dcba"]
    runs[:2] = [replace(r, target=replace(r.target, rank=n)) for n, r in enumerate(runs[:2], 1)]
    assert [each.slug for each in frameworks_of(runs)] == list("dcab")


def test_a_finding_under_another_name_is_not_fixed(make):
    old = make.run(*(make.result(case, "diverges", finding="old") for case in "ab"))
    new = make.run(make.result("a", "diverges", finding="new"), make.result("b"), version="2.0")
    stories = stories_of(frameworks_of([old, new]))
    assert [(each.events, each.is_current) for each in stories] == [([], True), ([], False)]


def test_two_runs_of_one_version_keep_their_own_pages(make):
    first, later = make.run(make.result()), make.run(make.result(), date="2026-02-02")
    [framework] = frameworks_of([later, first, first])
    assert [each.run for each in framework.releases] == [first, later]
    assert len({each.page for each in framework.releases}) == 2


def test_runs_that_the_gate_cannot_compare_get_its_reason(make, tmp_path):
    runs = [make.run(make.result()), make.run(make.result(), version="2.0", complete=False)]
    site.build(runs, tmp_path)
    assert "the candidate is a partial run" in (tmp_path / "frameworks/toy.html").read_text(
        encoding="utf-8"
    )


@pytest.mark.parametrize(
    ("fields", "reception"),
    [
        ({"verdict": "unsupported", "reception": "refused"}, "refused"),
        ({"verdict": "unsupported", "reception": "trains"}, "trains"),
        ({"verdict": "crash"}, "crash"),
        ({"verdict": "conforms"}, "refused"),
        ({"verdict": "unsupported", "detail": "no check is promised; accepted"}, "trains"),
        ({"verdict": "unsupported", "detail": "fails by accident with KeyError"}, "unrecorded"),
    ],
)
def test_an_invalid_call_is_listed_by_its_fate_and_its_argument(make, fields, reception):
    result = make.result("half.gamma=-0.5", scenario="reject", defect="negative factor", **fields)
    [framework] = frameworks_of([make.run(result)])
    assert refusals_of(framework.newest) == {"toy.Step": {reception: [result]}}
    assert by_defect([result]) == [("gamma=-0.5", [result])]


@pytest.mark.parametrize("rate", ["NaN", "-Infinity", 1.7e308, -1.7e308, 5e-324, 0.0])
def test_any_rate_can_be_plotted(make, rate):
    rates = {"observed_rates": [rate, rate], "expected_rates": [0.0, "NaN", 0.0]}
    plot = fault_plot(make.fault(step=10**12, steps=[3, 10**12, 10**12 + 1], **rates))
    assert f"first bad step: {10**12}" in plot
    assert not re.search(r"\b(nan|inf)\b", plot)


def test_formulas_are_typeset_and_carry_no_markup():
    assert "<mfrac>" in typeset(r"\frac{\eta}{1 + k t}")
    assert "&lt;b&gt;" in typeset(r"\text{<b>}")
    assert "href" not in typeset(r"\href{page.html}{x}")
    assert typeset("<^") != typeset("x_1_2 <") == "<code>x_1_2 &lt;</code>"


def test_a_long_call_is_broken_into_lines_and_means_the_same():
    child = (
        "toy.schedules.Exponential(optimizer, gamma=0.9, scale=lambda t: 1 / (t + 1), mode='a, b')"
    )
    call = f"toy.Sequence(optimizer, [{child}, toy.Step(3)], milestones=[4], **more)"
    assert max(map(len, laid_out(call).splitlines())) <= 88
    assert ast.dump(ast.parse(laid_out(call))) == ast.dump(ast.parse(call))
    assert laid_out(f"assert {call}") == f"assert {call}"


def test_a_snippet_builds_its_optimizer_or_says_that_it_lacks_one():
    old = Expression("toy.Step(optimizer, 3)", 0.1, STAIRS, "")
    new = replace(old, setup="import toy\n\noptimizer = toy.SGD(lr=0.1)")
    call = "\n\nscheduler = toy.Step(optimizer, 3)"
    assert snippet("import toy", new) == new.setup + call
    assert snippet("import toy", old).endswith(f"needs an optimizer whose rate is 0.1.{call}")


@pytest.mark.parametrize("last", [0.25, 0.26])
def test_the_snippet_for_the_vectors_runs_and_tells_a_wrong_rate(make, tmp_path, monkeypatch, last):
    curve, parameters = Curve([0, 1, 2], [1.0, 0.5, last]), {r"\eta": 1.0, r"\gamma": 0.5}
    row = CatalogueEntry("exponential", "", "t", "", "", curve, parameters=parameters)
    site.build([make.run(catalogue=[row])], tmp_path)
    page = (tmp_path / "data.html").read_text(encoding="utf-8")
    monkeypatch.chdir(tmp_path / "data")
    Path("check.py").write_text(unescape(re.findall("(?s)<pre.*?<code>(.*?)</code>", page)[0]))
    with nullcontext() if last == 0.25 else pytest.raises(AssertionError, match="exponential"):
        runpy.run_path("check.py")


def test_slugs_are_distinct_file_names():
    texts = ["a-b", "a b", "A-b", "a_b", "a+b", "../a-b", "..", "", "é", "a" * 300, "a" * 301]
    assert len(set(map(slug, texts))) == len(texts)
    assert all(re.fullmatch(r"\w[\w.-]{0,99}", slug(text), re.ASCII) for text in texts)


def test_exports_agree_with_the_run_and_their_schemas(make, tmp_path):
    results = make.result(schedule="step"), make.result("bad", "diverges", schedule="step")
    run = make.run(*results, catalogue=catalogue(Curve([0, 1], [1.0, "NaN"])), version="1|<b>")
    site.build([run], tmp_path)
    data = {path.name: json.loads(path.read_bytes()) for path in tmp_path.glob("data/*.json")}

    jsonschema.validate(json.loads(msgspec.json.encode(run)), data["run.schema.json"])
    jsonschema.validate(data["vectors.json"], data["vectors.schema.json"])
    [vector] = data["vectors.json"]["schedules"]
    assert (vector["rates"], vector["calls"][0]["rates"]) == (STAIRS.rates, [1.0, None])
    vector["rates"] = ["fast"]
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(data["vectors.json"], data["vectors.schema.json"])

    [only] = data["matrix.json"]["schedules"][0]["cells"]
    assert (only["verdict"], only["passed"], only["checks"]) == ("wrong", 1, 2)
    assert (tmp_path / only["page"]).is_file()
    markdown = (tmp_path / "data/matrix.md").read_text(encoding="utf-8")
    assert "| Step | Wrong 1/2; an ungraded fault |" in markdown
    assert "1|<b>" not in markdown
    badge = ElementTree.parse(tmp_path / "badges/toy.svg").getroot()
    assert badge[0].text == "lrparity: Toy 1|<b>: 1 of 2 checks pass"


def test_a_narrowed_or_partial_run_says_so(make, tmp_path):
    run = make.run(make.result(), complete=False, selection=runfile.Selection(keyword="Step"))
    front = site.build([run], tmp_path).read_text(encoding="utf-8")
    assert "<strong>interrupted</strong>" in front
    assert "<strong>only Step</strong>" in front


@pytest.mark.parametrize(
    ("fields", "is_whole"),
    [
        ({}, True),
        ({"selection": Selection(picked=1)}, False),
        ({"selection": Selection(places=["cpu"])}, False),
        ({"selection": Selection(keyword="Step")}, False),
        ({"planned": 2}, False),
    ],
)
def test_only_a_whole_run_earns_a_green_badge(make, tmp_path, fields, is_whole):
    site.build([make.run(make.result(), **fields)], tmp_path)
    badge = (tmp_path / "badges/toy.svg").read_text(encoding="utf-8")
    assert ("#237a45" in badge, "limited run" in badge) == (is_whole, not is_whole)


def test_a_check_that_the_site_never_heard_of_is_worded_by_its_run(make, tmp_path):
    result = make.result(verdict="diverges", scenario="skip", schedule="step")
    checks = [Check("skip", "skips an update", "after an overflow")]
    site.build([make.run(result, checks=checks, catalogue=catalogue())], tmp_path)
    page = (tmp_path / "frameworks/toy/1.0/step.html").read_text(encoding="utf-8")
    assert "an ungraded fault after an overflow" in page
    assert "skips an update" in page


def test_a_pitfall_has_its_own_page_and_makes_no_cell_wrong(make, tmp_path):
    result = make.result(scenario="resume", schedule="step", pitfalls=[make.pitfall()])
    site.build([make.run(result, catalogue=catalogue())], tmp_path)
    [cell] = json.loads((tmp_path / "data/matrix.json").read_bytes())["schedules"][0]["cells"]
    assert (cell["verdict"], cell["findings"], cell["pitfalls"]) == ("conforms", [], ["load-order"])
    page = (tmp_path / "findings/toy/load-order.html").read_text(encoding="utf-8")
    assert "a wrong rate (loading first at step 2)" in page
    assert not re.search(r"(?i)\bbug|contradicts|failing", page)


def test_each_way_of_resuming_is_safe_or_names_what_it_hits(make):
    resumed, rebuilt = (make.fault(trace=f"after a {way}") for way in ("resume", "rebuild"))
    run = make.run(
        make.result("odd", "diverges"),
        make.result("odd", "diverges", scenario="resume", evidence=resumed),
        make.result(scenario="resume", pitfalls=[make.pitfall()]),
        make.result(verdict="diverges", scenario="rebuild", evidence=rebuilt, finding="twice"),
    )
    [(occasion, ways)] = ways_of(frameworks_of([run])[0].newest).items()
    assert occasion == "after a resume"
    assert [(way.label, way.state, way.hits) for way in ways] == [
        ("after a resume", "safe", {}),
        ("after a rebuild", "bug", {"twice": {"Step"}}),
        ("loading first", "pitfall", {"load-order": {"Step"}}),
    ]


@pytest.mark.parametrize(("origin", "state"), [("edge", "safe"), ("example", "mostly")])
def test_one_odd_call_does_not_condemn_a_way(make, origin, state):
    fault = make.fault(trace="after a resume")
    results = [make.result(case, scenario="resume") for case in "abc"]
    results.append(make.result("d", "diverges", scenario="resume", evidence=fault, origin=origin))
    [[way, _]] = ways_of(frameworks_of([make.run(*results)])[0].newest).values()
    assert (way.state, {*way.hits, *way.rarer}) == (state, {"late-step"})


def test_a_cell_calls_no_way_safe_that_its_calls_may_not_offer(make):
    [framework] = frameworks_of([make.run(result := make.result(scenario="resume"))])
    [ways] = ways_of(framework.newest, [result]).values()
    assert [way.label for way in ways] == ["after a resume"]


def test_a_way_that_did_not_run_is_not_called_safe(make):
    run = make.run(make.result(), make.result(verdict="unsupported", scenario="resume"))
    assert not ways_of(frameworks_of([run])[0].newest)


@pytest.mark.parametrize(("format_", "before"), [(1, "untried"), (2, "free")])
def test_a_pitfall_is_absent_only_where_its_order_was_tried(make, format_, before):
    hit = make.run(make.result(pitfalls=[make.pitfall()]), version="2.0")
    [story] = stories_of(frameworks_of([make.run(make.result(), format=format_), hit]))
    assert list(story.strip.values()) == [before, "affected"]


def contents(root):
    return {str(p.relative_to(root)): p.read_bytes() for p in root.rglob("*") if p.is_file()}


def test_a_rebuild_removes_its_own_stale_pages_and_nothing_else(make, tmp_path):
    kept = make.run(make.result(verdict="diverges", schedule="step"), catalogue=catalogue())
    dropped = make.run(make.result(verdict="diverges"), framework="gone")
    used, fresh = tmp_path / "used", tmp_path / "fresh"
    site.build([kept, dropped], used)
    theirs = {"CNAME": b"mine", "findings/gone/notes.html": b"mine too"}
    for name, content in theirs.items():
        (used / name).write_bytes(content)
    site.build([kept], used)
    site.build([kept], fresh)
    assert contents(used) == contents(fresh) | theirs
    assert not (used / "frameworks/gone").exists()


def test_a_file_from_no_earlier_build_is_not_overwritten(make, tmp_path):
    (tmp_path / "index.html").write_bytes(b"mine")
    with pytest.raises(ReportError, match=r"index\.html is not from an earlier build"):
        site.build([make.run(make.result())], tmp_path)
    assert contents(tmp_path) == {"index.html": b"mine"}


def test_a_manifest_reaches_nothing_outside_its_folder(tmp_path):
    inside, outside = tmp_path / "site", tmp_path / "outside"
    folder.publish({}, inside)
    outside.mkdir()
    (outside / "kept").write_bytes(b"mine")
    (inside / "link").symlink_to(outside)
    (inside / folder.MANIFEST).write_text(f"../outside/kept\n{outside}/kept\nlink/kept\n\n")
    folder.publish({}, inside)
    with pytest.raises(ReportError, match="not from an earlier build"):
        folder.publish({"link/new": ""}, inside)
    assert contents(outside) == {"kept": b"mine"}
