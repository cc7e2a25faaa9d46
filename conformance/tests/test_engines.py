"""Transformers' Trainer, MMEngine's Runner and DeepSpeed's engine."""

import json
import subprocess
from pathlib import Path

import pytest

from lrparity._suite.plan import plan
from lrparity._trials import known
from lrparity._trials.trial import Trial
from lrparity._workers.environments import built
from lrparity._workers.index import isolated_variables
from lrparity_adapters import registry
from lrparity_adapters.worker.trace import Trace
from lrparity_reports import storage
from lrparity_reports.runfile import Selection


@pytest.mark.parametrize(
    ("name", "case", "at", "finding", "rates"),
    [
        ("transformers", "plateau.plateau", 4, "resume-skips-an-evaluation", [1] * 6),
        ("mmengine", "plateau.plateau-twice-an-epoch", 6, "resume-skips-a-validation", [1] * 4),
        ("mmengine", "by-epoch.per-epoch-mid", 3, "resume-repeats-the-epoch", [0.5, 0.5, 0.25]),
        ("deepspeed", "rising.after-short-group", 3, "resume-starts-a-new-group", [0, 0.25, 0]),
    ],
)
def test_what_is_predicted_after_a_resume(name, case, at, finding, rates):
    adapter = registry.load(name)
    trial = Trial(plan(adapter, Selection(scenarios=["checkpoint"], keyword=case)).items[0])
    takes = {take.at or 0: take for take in trial.script.takes}
    assert not known.forecast(trial, takes[0], Trace(), adapter.current_findings).applied
    found = known.forecast(trial, takes[at], Trace(), adapter.current_findings)
    assert list(found.applied) == [finding]
    assert found.schedule.rates(range(at, at + len(rates))) == rates


@pytest.mark.framework
def test_the_gate_blocks_a_trainer_that_drops_short_groups_and_a_script_shows_why(cli):
    releases = ["transformers==5.27.1", "transformers==4.43.4"]
    sides = "--baseline-with", "accelerate==1.16.0", "--candidate-with", "accelerate==0.33.0"
    narrowed = "--quick", "-k", "default.short-group/count"
    done = cli("gate", "-f", "transformers", *releases, *sides, *narrowed, "--json", "-")
    (comparison,) = json.loads(done.stdout)["comparisons"]
    (regressed,) = (each for each in comparison["changes"] if each["change"] == "regressed")
    assert done.exit_code == 1
    assert regressed["results"][0]["after"]["detail"] == (
        "applies 1, 0.5, then stops, where its documentation promises 1, 0.75, 0.5, 0.25"
    )
    (finding,) = storage.read(Path("build/gate/candidate/transformers-4.43.4.json")).findings
    Path("script.py").write_text(finding.script)
    adapter = registry.load("transformers")
    for install, status in (([releases[1], sides[3]], 1), ([], 0)):
        command = [built(adapter, print, install).python, "script.py"]
        replayed = subprocess.run(command, env=isolated_variables(), capture_output=True)
        assert (replayed.returncode, b"Traceback" in replayed.stderr) == (status, False)
