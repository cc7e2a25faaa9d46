"""Parametrizes over the plan, and executes each framework's selected items in one go."""

import os
from collections.abc import Callable
from functools import cache
from pathlib import Path

import msgspec
import pytest
from filelock import FileLock

from lrparity._suite.execute import execute
from lrparity._suite.plan import Plan, plan, plan_of
from lrparity._trials.item import Item
from lrparity._workers import environments
from lrparity._workers.errors import SetupError
from lrparity.harness import WRITTEN
from lrparity_adapters import registry
from lrparity_adapters.kit.call import InputError
from lrparity_reports import storage
from lrparity_reports.errors import ReportError
from lrparity_reports.runfile import Run, Selection


def pytest_addoption(pluginmanager: pytest.PytestPluginManager) -> None:
    pluginmanager.import_plugin("lrparity.harness")


@cache
def _plan(framework: str, full: bool) -> Plan:
    return plan(registry.load(framework), Selection(full))


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    option = metafunc.config.getoption
    frameworks = option("framework", None) or registry.NAMES
    if "item" in metafunc.fixturenames:
        try:
            plans = [_plan(name, option("full", False)) for name in frameworks]
        except InputError as error:
            pytest.exit(str(error), returncode=pytest.ExitCode.USAGE_ERROR)
        items = [item for each in plans for item in each.items]
        ids = [f"{item.adapter.name}:{item.id}" for item in items]
        metafunc.parametrize("item", items, ids=ids)


@pytest.fixture(scope="session")
def run_of(
    request: pytest.FixtureRequest, tmp_path_factory: pytest.TempPathFactory
) -> Callable[[str], Run]:
    tests = (getattr(test, "callspec", None) for test in request.session.items)
    selected = [
        item for test in tests if test and isinstance(item := test.params.get("item"), Item)
    ]
    # Under pytest-xdist, the first process to need a framework runs it, and the others read that.
    own = tmp_path_factory.getbasetemp()
    shared = own.parent if hasattr(request.config, "workerinput") else own

    @cache
    def run(framework: str) -> Run:
        note = shared / f"lrparity-{framework}"
        try:
            with FileLock(f"{note}.lock"):
                if not note.exists():
                    note.write_bytes(
                        bytes(_execute(request.config, framework, selected).absolute())
                    )
            done = storage.read(Path(os.fsdecode(note.read_bytes())))
        except (InputError, SetupError, ReportError) as error:
            pytest.exit(str(error), returncode=pytest.ExitCode.INTERRUPTED)
        if not done.complete:
            raise KeyboardInterrupt
        return done

    return run


def _execute(config: pytest.Config, framework: str, selected: list[Item]) -> Path:
    """Runs the framework's share of the selected items, and says where its run file is."""
    option = config.getoption
    whole, out = _plan(framework, option("full", False)), option("out", Path("build/runs"))
    items = [item for item in selected if item.adapter is whole.adapter]
    picked = len(items) if len(items) < len(whole.items) else 0
    selection = msgspec.structs.replace(whole.selection, keyword=option("keyword"), picked=picked)
    storage.prepare(out)
    if python := option("python", None):
        interpreter = environments.users_own(whole.adapter, python)
    else:
        interpreter = environments.built(whole.adapter, print)
    path = storage.write(execute(plan_of(whole.adapter, selection, items), interpreter), out)
    written = config.stash.setdefault(WRITTEN, [])
    written.append(storage.wrote(path))
    getattr(config, "workeroutput", {})["lrparity"] = written
    return path
