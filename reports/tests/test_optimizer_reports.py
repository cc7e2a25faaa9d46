"""Whole optimizers, and the values beside the rate, in the site, the summary and the gate."""

import json
import re

import pytest
from msgspec.structs import replace

from lrparity_reports import causes, site, summary
from lrparity_reports.comparison import compare
from lrparity_reports.gate import terminal
from lrparity_reports.runfile import CatalogueEntry, Channel, Curve, Evidence, Optimizer
from lrparity_reports.site.optimizers import Mark, lines_of
from lrparity_reports.site.releases import frameworks_of
from lrparity_reports.site.ways import ways_of

SGD = Optimizer("toy.SGD", ["float32", "bfloat16"], ["fused", "traced"], decay_follows=True)
STEP = CatalogueEntry("step", "Step", "t", "Halves.", "", Curve([0, 1], [1.0, 0.5]))
IGNORED = Evidence("ignored", "another rate changes no update", law="twin")


def line(make, *results, optimizer=SGD):
    [only] = lines_of(frameworks_of([make.run(*results, optimizers=[optimizer])])[0].newest)
    return only


def page(folder, name):
    return (folder / name).read_text(encoding="utf-8")


def test_a_fault_of_one_kernel_in_one_dtype_is_placed_there(make):
    good = [make.crossing(), make.crossing(dtype="bfloat16"), make.crossing(kernel="fused")]
    sgd = line(make, *good, make.crossing("diverges", "bfloat16", "fused"))
    assert sgd.obeys == Mark("conforms")
    assert sgd.kernels == [Mark("caveats", "fused", "in bfloat16"), Mark("not_run", "traced")]
    assert sgd.dtypes == [Mark("conforms", "float32"), Mark("caveats", "bfloat16", "with fused")]
    assert sgd.findings == {"late-step"}


def test_a_kernel_that_is_as_wrong_as_the_default_one_does_not_speak_for_the_dtype(make):
    sgd = line(make, make.crossing("diverges"), make.crossing(kernel="fused"))
    assert (sgd.kernels[0], sgd.dtypes[0]) == (Mark("conforms", "fused"), Mark("wrong", "float32"))


@pytest.mark.parametrize("verdict", ["unsupported", "inconclusive", "not_run"])
def test_what_was_not_checked_neither_passes_nor_fails(make, verdict):
    sgd = line(make, make.crossing(), make.crossing(verdict, "bfloat16"))
    assert (sgd.obeys, sgd.dtypes[1]) == (Mark("conforms"), Mark(verdict, "bfloat16"))
    assert line(make, make.crossing(verdict)).obeys == Mark(verdict)
    failing = make.crossing("diverges")
    assert line(make, failing, make.crossing(verdict, "bfloat16")).obeys == Mark("wrong")


def test_an_optimizer_that_is_meant_to_ignore_the_rate_does_not_obey(make):
    sgd = line(make, make.crossing(pitfalls=[replace(IGNORED, finding="no-rate")]))
    assert (sgd.obeys, sgd.findings) == (Mark("pitfall"), {"no-rate"})


@pytest.mark.parametrize(
    ("documented", "symptom", "mark"),
    [
        (True, None, Mark("conforms", "Follows the schedule")),
        (False, None, Mark("conforms", "Constant")),
        (True, "undocumented", Mark("wrong", "Constant", "against its documentation")),
        (True, "irregular", Mark("wrong", "Fails")),
        (None, None, None),
    ],
)
def test_the_decay_is_shown_as_it_was_measured(make, documented, symptom, mark):
    failure = {"verdict": "diverges", "evidence": Evidence(symptom, "")} if symptom else {}
    result = make.crossing(scenario="decay", **failure)
    assert line(make, result, optimizer=replace(SGD, decay_follows=documented)).decay == mark


def test_a_documented_decay_that_was_not_measured_is_not_claimed(make):
    assert line(make, make.crossing()).decay == Mark("not_run")


def test_optimizers_have_their_own_table_and_no_part_in_the_matrix(make, tmp_path):
    results = make.result(schedule="step"), make.crossing("diverges", evidence=IGNORED)
    run = make.run(*results, catalogue=[STEP], optimizers=[SGD], uncovered=["toy.Lion"])
    site.build([run], tmp_path)
    [cell] = json.loads(page(tmp_path, "data/matrix.json"))["schedules"][0]["cells"]
    assert (cell["verdict"], cell["checks"], cell["findings"]) == ("conforms", 1, [])
    assert "Contracts" not in page(tmp_path, "frameworks/toy/1.0.html")
    table = page(tmp_path, "optimizers.html")
    assert 'href="findings/toy/late-step.html"' in table
    assert "No case runs <code>toy.Lion</code>" in table


def test_the_summary_and_the_gate_name_the_kernel_and_the_dtype(make):
    good, bad = (make.run(make.crossing(v, "bfloat16", "fused")) for v in ("conforms", "diverges"))
    for words in "\n".join(summary.example(bad.results[0])), terminal.render([compare(good, bad)]):
        assert "toy.SGD(decay=0.25) with the fused kernel in bfloat16, under toy.Step(3)" in words
        assert "a weight moved as at the rate 1, expected 0.5" in words


def test_new_faults_of_optimizers_are_joined_by_their_kernel(make):
    kernels = {"SGD": "fused", "Adam": "fused", "LBFGS": "traced"}
    run = make.run(
        *(make.crossing("diverges", kernel=k, api=api, finding=api) for api, k in kernels.items())
    )
    new = [replace(each, status="new", apis=[each.id]) for each in run.findings]
    assert {each.id: each.apis for each in causes.joined(replace(run, findings=new)).findings} == {
        "LBFGS": ["LBFGS"],
        "new-fused-kernels-wrong-rates": ["Adam", "SGD"],
    }


@pytest.fixture
def stale(make):
    """A momentum that is wrong after a resume."""
    rates = {"steps": [3, 4], "observed_rates": [0.9, 0.9], "expected_rates": [0.9, 0.8]}
    fault = make.fault(channel="momentum", trace="after a resume", observed=0.9, **rates)
    return make.result(verdict="diverges", scenario="resume", evidence=fault)


def labels(html):
    return re.findall(r">([a-z][a-z ]+)</text>", html)


def test_a_wrong_momentum_is_called_and_plotted_as_one(make, stale, tmp_path):
    site.build([make.run(stale)], tmp_path)
    assert labels(page(tmp_path, "findings/toy/late-step.html")) == ["step", "momentum"]
    assert "observed momentum 0.9" in "\n".join(summary.example(stale))


def test_a_way_that_spoils_the_momentum_is_not_safe(make, stale):
    [way, *_] = ways_of(frameworks_of([make.run(stale)])[0].newest)["after a resume"]
    assert (way.label, way.state) == ("after a resume", "bug")


def test_a_wrong_momentum_is_not_excused_by_an_equally_wrong_rate(make, stale):
    rate = replace(stale, evidence=replace(stale.evidence, channel="lr"))
    [change] = compare(make.run(rate), make.run(stale)).changes
    assert change.pairs[0].how == "a trace that was right is wrong (momentum, after a resume)"


def test_a_schedule_plots_the_other_values_that_its_calls_move(make, tmp_path):
    decay = Channel("weight_decay", "toy.Step(2)", None, Curve([0, 1], [0.4, 0.2]))
    site.build([make.run(make.result(), catalogue=[replace(STEP, channels=[decay])])], tmp_path)
    assert labels(page(tmp_path, "schedules/step.html")) == ["step", "rate", "step", "weight decay"]
