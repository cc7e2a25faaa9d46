"""The suite as pytest tests, on the fake framework."""

import os
import subprocess
import sys
from pathlib import Path

import lrparity.harness
from lrparity._workers.pool import cores
from lrparity_reports import storage

_TESTS = Path(lrparity.harness.__file__).with_name("test_parity.py")
_PLUGIN = f"""
import runpy
from lrparity_adapters import registry
fake = runpy.run_path({str(Path(__file__).with_name("conftest.py"))!r})["FAKE"]
registry.NAMES, registry.load = ["fake"], lambda name: fake
"""


def harness(folder, *arguments):
    (folder / "with_fake.py").write_text(_PLUGIN)
    command = [sys.executable, "-m", "pytest", "-p", "with_fake", f"--python={sys.executable}"]
    variables = {**os.environ, "FAKE_STARTS": str(folder / "starts")}
    done = subprocess.run([*command, *arguments], cwd=folder, env=variables, capture_output=True)
    assert done.returncode == 0, done.stdout.decode()
    assert done.stdout.decode().count("Wrote build/runs/fake-1.0.json") == 1
    return storage.read(folder / "build/runs/fake-1.0.json")


def test_one_node_id_is_no_whole_run(tmp_path):
    run = harness(tmp_path, f"{_TESTS}::test_parity[fake:fake.Stairs/three/step/eager/cpu]")
    assert (len(run.results), run.selection.picked) == (1, 1)


def test_several_processes_run_a_framework_once(tmp_path):
    run = harness(tmp_path, _TESTS, "-n", "2")
    assert (len(run.results), run.selection.picked) == (run.planned, 0)
    # The fake has items enough for two workers.
    assert (tmp_path / "starts").read_text() == "started\n" * min(cores(), 2)


def test_it_is_found_by_its_name_where_it_is_installed(tmp_path):
    by_name = "-p", "lrparity.harness", "--pyargs", "lrparity.harness"
    assert harness(tmp_path, *by_name, "-n", "2", "--framework", "fake", "-k", "three").results
