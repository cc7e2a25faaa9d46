import json
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import pytest
import xmlschema
from markdown_it import MarkdownIt

from lrparity_reports.comparison import compare
from lrparity_reports.gate import json as gate_json
from lrparity_reports.gate import junit, markdown, terminal

MARKUP = "<img src=x> ]]> ``` | [a](b) @all \x1b[2J\0\ufffe\n```\n::error::</details>\n# title"


@pytest.fixture
def comparison(make):
    shared = make.result("b", "diverges", finding="old")
    baseline = make.run(make.result("a"), shared, make.result("c", "crash", finding="segv"))
    regressed = make.result("a", "diverges", lr=0.1)
    return compare(baseline, make.run(regressed, shared, make.result("c"), version="1.1"))


@pytest.fixture
def marked_up(make):
    fault = make.fault(diagnosis=MARKUP)
    after = make.result(MARKUP, "diverges", evidence=fault, call=MARKUP, warnings=[MARKUP])
    return compare(make.run(make.result(MARKUP)), make.run(after, version=MARKUP))


def test_the_terminal_ends_with_what_blocks(comparison):
    assert terminal.render([comparison]).splitlines() == [
        "toy 1.0 -> 1.1",
        "    toy: 1.0 -> 1.1",
        "",
        "Fixed (1)",
        "  segv: Step decays late [1]",
        "      toy.Step/c/step/eager/cpu",
        "      toy.Step(3)",
        "      was crash: killed by SIGSEGV",
        "      now conforms",
        "",
        "Faults that both have (1)",
        "  old: Step decays late [1]",
        "",
        "Regressed (1): BLOCKS",
        "  late-step: Step decays late [1]",
        "      toy.Step/a/step/eager/cpu",
        "      toy.Step(3) with lr=0.1",
        "      was conforms",
        "      now diverges: a wrong rate; at step 4 observed 1, expected 0.5",
        "",
        "BLOCKED: 3 results, 1 regressed, 1 fixed",
    ]


def test_a_changed_fault_says_what_changed(make):
    runs = (
        make.run(make.result(verdict="diverges", evidence=make.fault(observed=observed)))
        for observed in (1.0, 2.0)
    )
    assert "the rate at step 4 was 1 and is 2" in terminal.render([compare(*runs)])


@pytest.mark.parametrize("output", [terminal, markdown, junit, gate_json])
def test_every_output_names_what_was_not_compared(make, output):
    both = make.result(), make.result(verdict="not_run", place="gpu", detail="no GPU here")
    runs = make.run(*both), make.run(*both, make.result("added"), digest="other")
    text = output.render([compare(*runs)])
    assert "on the gpu, in both runs" in text
    assert "only the candidate has them" in text
    count = '"compared":1,' if output is gate_json else "PASSED: 1 result; 1 not run, 1 not shared"
    assert count in text


@pytest.mark.parametrize("output", [terminal, markdown, junit, gate_json])
def test_one_run_on_both_sides_gets_a_remark(make, output):
    run, rerun = make.run(make.result()), make.run(make.result(), date="2026-02-02")
    assert "the very same run" in output.render([compare(run, run)])
    assert "the very same run" not in output.render([compare(run, rerun)])


def test_a_pitfall_is_called_one(make):
    right, hit = make.run(make.result()), make.run(make.result(pitfalls=[make.pitfall()]))
    assert terminal.render([compare(right, hit)]).splitlines()[2:9] == [
        "Regressed (1): BLOCKS",
        "  load-order (a pitfall): Loading first loses the rate [1]",
        "      toy.Step/plain/step/eager/cpu",
        "      toy.Step(3)",
        "      was conforms",
        "      now conforms",
        "      a trace that was right is wrong (loading first at step 2); "
        "at step 0 observed 0.12, expected 0.6",
    ]
    assert "Pitfalls that both have (1)" in terminal.render([compare(hit, hit)])


def test_junit_fails_exactly_what_blocks(comparison):
    root = ElementTree.fromstring(junit.render([comparison]))
    assert [root[0].get(count) for count in ("tests", "failures", "skipped")] == ["4", "1", "1"]
    (failed,) = root.findall(".//testcase[failure]")
    assert failed.attrib == {"classname": "toy.regressed", "name": "late-step"}
    assert "observed 1, expected 0.5" in failed.findtext("failure")


def test_junit_follows_the_schema_of_jenkins(make, comparison, marked_up):
    """The schema is Gregory Boissinot's, for Jenkins' xUnit plug-in, as pytest ships it."""
    schema = xmlschema.XMLSchema(Path(__file__).parent / "data/junit-10.xsd")
    run = make.run(make.result(), make.result(verdict="not_run", place="gpu"))
    answer = junit.render([comparison, marked_up, compare(run, run)])
    schema.validate(answer)
    schema.validate(junit.refuse("a run is damaged"))
    assert not schema.is_valid(answer.replace("<testsuites ", '<testsuites skipped="1" '))


def test_json_lists_every_result(comparison):
    answer = json.loads(gate_json.render([comparison]))
    (only,) = answer["comparisons"]
    assert (answer["blocks"], only["candidate"]["version"]) == (True, "1.1")
    assert [change["change"] for change in only["changes"]] == ["regressed", "fixed", "shared"]
    assert only["changes"][0]["results"] == [
        {
            "id": "toy.Step/a/step/eager/cpu",
            "before": {"verdict": "conforms", "detail": ""},
            "after": {"verdict": "diverges", "detail": "a wrong rate"},
            "how": None,
        }
    ]


def test_an_accepted_change_passes_everywhere_and_shows_its_reason(comparison):
    regressed, *others = comparison.changes
    passed = [replace(comparison, changes=[replace(regressed, accepted="Intended."), *others])]
    for output in terminal, markdown, junit, gate_json:
        assert "Intended." in output.render(passed)
    for output in terminal, markdown:
        assert "PASSED: 3 results, 1 accepted, 1 fixed" in output.render(passed)
    assert ElementTree.fromstring(junit.render(passed)).get("failures") == "0"
    assert json.loads(gate_json.render(passed))["blocks"] is False


def test_markup_stays_text_in_xml(marked_up):
    root = ElementTree.fromstring(junit.render([marked_up]).encode())
    assert r"<img src=x> ]]> ``` | [a](b) @all \x1b[2J\x00\ufffe" in root.findtext(".//failure")


def test_markup_stays_text_in_markdown(marked_up):
    blocks = MarkdownIt().parse(markdown.render([marked_up]))
    leaves = [leaf for block in blocks for leaf in block.children or [block]]
    holders = {leaf.type for leaf in leaves if "<img" in leaf.content or "# title" in leaf.content}
    assert holders == {"fence", "code_inline"}


def test_control_characters_never_reach_the_terminal(marked_up):
    lines = terminal.render([marked_up]).split("\n")
    assert all(line.isprintable() and not line.lstrip().startswith("::") for line in lines)


def test_a_flood_of_changes_still_fits_a_job_summary(make):
    cases = [str(number) for number in range(2000)]
    noisy = (make.result(case, warnings=[f"{case} {'long ' * 500}"]) for case in cases)
    summary = markdown.render([compare(make.run(*map(make.result, cases)), make.run(*noisy))])
    assert len(summary.encode()) < 2**20
    assert "and 1,950 more" in summary
