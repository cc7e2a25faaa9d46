"""Tests on the real, pinned frameworks: `tox -e tests -- -m framework`."""

import re
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

import lrparity.harness
from lrparity._suite.described import described
from lrparity._workers.environments import built
from lrparity._workers.index import isolated_variables
from lrparity_adapters import registry
from lrparity_reports import storage

pytestmark = pytest.mark.framework

FINDINGS = [
    pytest.param(adapter, finding, id=f"{adapter.name}-{finding.id}")
    for adapter in map(registry.load, registry.NAMES)
    for finding in adapter.findings
]


# These releases do not work beside the pinned JAX.
COMPANIONS = {
    "optax==0.2.2": ["jax==0.4.38"],
    "optax==0.2.6": ["jax==0.7.2"],
    "optax==0.2.7": ["jax==0.7.2"],
}


def told(adapter, finding, script, folder):
    """Its exit status and output, in the pinned release or else the last that has the fault."""
    install = []
    if finding not in adapter.current_findings:
        tried = adapter.history.tried(finding.id)
        release = [each for each in tried if tried[each] == "affected"][-1]
        old = f"{adapter.environment.distribution}=={release}"
        install = [old, *COMPANIONS.get(old, [])]
    (folder / "script.py").write_text(script, encoding="utf-8")
    done = subprocess.run(
        [built(adapter, print, install).python, "script.py"],
        cwd=folder,
        env={**isolated_variables(), **adapter.environment.variables},
        capture_output=True,
        text=True,
    )
    print(done.stdout, done.stderr)
    assert f"{adapter.environment.distribution} " in done.stdout
    return done.returncode, done.stdout


def lines(start, text):
    """With their numbers rounded, since the last digits differ between machines."""
    rounded = re.sub(r"\d+\.\d+(e[-+]?\d+)?", lambda number: f"{float(number[0]):.3g}", text)
    return [line.strip() for line in rounded.splitlines() if line.startswith(start)]


@pytest.mark.parametrize(("adapter", "finding"), FINDINGS)
def test_the_script_of_a_finding_shows_its_fault(adapter, finding, tmp_path):
    record = described(adapter, finding)
    status, output = told(adapter, finding, record.script, tmp_path)
    if finding.platform_dependent and status == 0:
        pytest.skip("this machine does not show it")
    assert status == 1
    assert lines("observed", output)
    assert lines("expected", output) == lines("expected", record.prints)
    if not finding.platform_dependent:
        assert lines("observed", output) == lines("observed", record.prints)


@pytest.mark.parametrize(("adapter", "finding"), FINDINGS)
def test_the_workaround_of_a_finding_gives_what_was_expected(adapter, finding, tmp_path):
    record = described(adapter, finding)
    status, output = told(adapter, finding, record.repaired, tmp_path)
    assert status == 0
    assert lines("expected", output) == lines("expected", record.prints) != []


def test_the_pytest_harness_reports_passes_xfails_and_skips(tmp_path):
    harness = Path(lrparity.harness.__file__).parent
    options = ["--framework", "torch", "-k", "ConstantLR and eager", "--junitxml", "junit.xml"]
    subprocess.run([sys.executable, "-m", "pytest", harness, *options], cwd=tmp_path, check=True)
    tests = list(ElementTree.parse(tmp_path / "junit.xml").iter("testcase"))
    kinds = {skip.get("type") for test in tests for skip in test.iter("skipped")}
    assert kinds == {"pytest.xfail", "pytest.skip"}
    (run_file,) = tmp_path.glob("build/runs/*.json")
    assert len(storage.read(run_file).results) == len(tests)
