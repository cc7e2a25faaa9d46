"""The findings command, and what every built-in finding must bring."""

import ast
import json
import sys

import pytest

from lrparity._suite.described import described
from lrparity_adapters import registry
from lrparity_adapters.kit.advice import Advice, advice_in
from lrparity_reports import findings as wording
from lrparity_reports.runfile import Finding


@pytest.mark.parametrize("name", registry.NAMES)
def test_each_finding_is_graded_and_has_a_workaround_that_changes_its_script(name):
    adapter = registry.load(name)
    for finding in adapter.findings:
        advice, record = adapter.advice(finding), described(adapter, finding)
        assert all([advice.trigger, advice.promise, advice.workaround, advice.edits]), finding.id
        assert all(old in record.script for old, _ in advice.edits), finding.id
        assert ast.dump(ast.parse(record.repaired)) != ast.dump(ast.parse(record.script))
        assert "observed" in record.prints, finding.id
        assert "expected" in record.prints, finding.id


@pytest.mark.parametrize("name", registry.NAMES)
def test_no_advice_is_left_over(name):
    folder = registry.load(name).folder
    backends = [each for each in map(registry.load, registry.NAMES) if each.folder == folder]
    ids = {finding.id for each in backends for finding in each.findings}
    assert set(advice_in(folder / "advice.toml")) == ids


@pytest.mark.parametrize(
    ("harm", "severities"),
    [
        ("silent", ["high", "medium", "low"]),
        ("slight", ["medium", "low", "low"]),
        ("misleading", ["medium", "low", "low"]),
        ("loud", ["medium", "low", "low"]),
    ],
)
def test_the_severity_follows_from_the_harm_and_the_trigger(harm, severities):
    rarities = "ordinary", "special", "odd"
    assert [Advice(harm, rarity=each).severity for each in rarities] == severities


def listed(cli, *options):
    done = cli("findings", *options, "--json")
    assert done.exit_code == 0, done.output
    return json.loads(done.stdout)


def test_the_list_is_worst_first_and_the_filters_narrow_it(cli):
    every = listed(cli, "-f", "torch")
    severities = [each["severity"] for each in every]
    assert severities == sorted(severities, key=["high", "medium", "low"].index)
    assert listed(cli, "-f", "torch", "--severity", "Medium") == every[: severities.index("low")]
    assert {each["kind"] for each in listed(cli, "-f", "torch", "--kind", "pitfall")} == {"pitfall"}
    about = listed(cli, "-f", "torch", "--api", "steplr")
    assert 0 < len(about) < len(every)
    assert about == listed(cli, "-f", "torch", "--api", "torch.optim.lr_scheduler.StepLR")


def test_a_release_has_its_own_findings_and_an_untried_one_says_so(cli):
    def ids(version):
        return {each["id"] for each in listed(cli, "-f", "torch", "--version", version)}

    assert "restarts-rebuild-loses-cycle" in ids("2.13.0+cpu") - ids("v2.7.1")
    assert ids("2.7.1") - ids("2.13")
    assert "untried" in cli("findings", "-f", "torch", "--version", "9.9").stdout
    assert "untried" not in cli("findings", "-f", "torch", "--version", "2.7.1").stdout


def test_all_frameworks_together_fit_a_screen_and_name_a_library_once(cli):
    lines = cli("findings").stdout.splitlines()
    assert len(lines) < 33
    assert sum("integer-rate-truncates" in line for line in lines) == 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["rebuild-decays-thrice"], "did you mean rebuild-decays-twice"),
        (["plateau-negative-metric"], "torch/plateau-negative-metric"),
        (["--version", "2.7.1"], "needs -f"),
        (["-f", "torch", "--version", "latest"], "such as 2.7.1"),
        (["-f", "torch", "--api", "StepLRR"], "did you mean StepLR"),
        (["--script"], "need an ID"),
        (["--run", "nowhere"], "cannot read nowhere"),
    ],
)
def test_bad_input_is_refused_with_its_cause(cli, arguments, message):
    done = cli("findings", *arguments)
    assert (done.exit_code, message in done.stderr) == (2, True), done.output


def test_a_report_has_all_that_a_maintainer_asks_for(cli):
    report = cli("findings", "torch/sequential-ignores-last-epoch", "--report").stdout
    script = cli("findings", "torch/sequential-ignores-last-epoch", "--script").stdout
    assert report.startswith("# SequentialLR with last_epoch")
    assert f"```python\n{script}```" in report
    assert "torch.__version__" in script
    assert all(word in report for word in ("2.13.0", "\nobserved 1.0", "\nexpected 0.1"))


def test_a_new_finding_is_taken_from_its_run(cli):
    cli("run", "-f", "fake", "--python", sys.executable, "-k", "three/step", fault="late")
    (new,) = listed(cli, "--run", "build/runs")
    assert new["status"] == "new"
    report = cli("findings", "--run", "build/runs", new["id"], "--report").stdout
    assert "fake 1.0" in report
    assert "## Expected and got" in report


def test_a_frameworks_text_stays_text_in_a_report():
    hostile = Finding("x", "<img> [a](b)", "# `x`", "new", [], "```\n# @all", [])
    report = wording.report(hostile, "toy", "1.0")
    assert report.startswith("# \\<img> \\[a](b)\n\n\\# \\`x\\`")
    assert "````python\n```\n# @all\n````" in report


def test_a_span_of_releases_names_the_untried_ones_in_it():
    standings = {"1.0": "affected", "1.1": "untried", "1.2": "affected", "1.3": "free"}
    finding = Finding("x", "", "", "known", [], "", [], releases=standings)
    assert wording.releases(finding) == (
        "Seen in 1.0 to 1.2. Not in 1.3. Untried: older releases, 1.1, and newer ones."
    )
    assert "Untried: older releases, 1.1" in wording.report(finding, "toy", "1.2")
