"""Several workers for one framework, and several frameworks in one command."""

import sys
from pathlib import Path

import msgspec
import pytest

from lrparity._workers import environments
from lrparity._workers.errors import NotOnThisMachine, SetupError
from lrparity_adapters import registry
from lrparity_reports import merging

STEP = "--scenario", "step"


@pytest.mark.parametrize("fault", ["late", "crash-in-batch"])
def test_any_number_of_jobs_gives_the_same_run(cli, fault):
    run = "run", "-f", "fake", "--python", sys.executable, "--record"
    for jobs in "13":
        assert cli(*run, "--out", jobs, "--jobs", jobs, fault=fault).exit_code == 0
    one, three = merging.load([Path("1"), Path("3")])
    assert any(result.evidence or result.warnings for result in one.results)
    assert msgspec.structs.replace(three, date=one.date, timing=one.timing) == one


@pytest.fixture
def machine(monkeypatch):
    """Two frameworks, of which the first cannot be installed for the reason given."""

    def lacking(error):
        def built(adapter, *_):
            if adapter.name == "timm":
                raise error
            return environments.Interpreter(Path(sys.executable), "install it")

        monkeypatch.setattr(registry, "MAIN", ["timm", "fake"])
        monkeypatch.setattr(environments, "built", built)

    return lacking


def test_a_framework_without_a_wheel_is_not_run_and_the_rest_goes_on(cli, machine):
    machine(NotOnThisMachine("get another Python"))
    done = cli("run", *STEP)
    assert done.exit_code == 0
    assert done.stdout.splitlines()[-2:] == [
        "  timm: not_run: get another Python",
        "  fake 1.0: no new finding, 0 known",
    ]
    assert cli("run", *STEP, fault="late").exit_code == 1
    assert cli("run", "-f", "timm").exit_code == 2
    assert cli("run", "-f", "timm", "-f", "fake", *STEP).exit_code == 2


def test_a_broken_install_is_no_pass_but_holds_nothing_up(cli, machine):
    machine(SetupError("no network"))
    done = cli("run", *STEP)
    assert (done.exit_code, "fake 1.0: no new finding" in done.stdout) == (2, True)


def test_a_missing_tool_fails_only_a_framework_that_was_named(cli, machine):
    machine(NotOnThisMachine("no wheel"))
    done = cli("run", *STEP, fault="no-compiler")
    assert (done.exit_code, "install a compiler" in done.stdout) == (0, True)
    assert cli("run", "-f", "fake", *STEP, fault="no-compiler").exit_code == 2
    assert cli("run", *STEP, fault="eager-fall-back").exit_code == 2


def test_a_run_of_nothing_is_no_pass(cli, machine):
    machine(NotOnThisMachine("no wheel"))
    assert cli("run", "-k", "matches nothing").exit_code == 2
