"""Adapters in other packages: how they are found, refused, run, gated and shown."""

import doctest
import importlib
import os
import subprocess
import sys
import tomllib
from itertools import product
from pathlib import Path

import pytest

import lrparity
import lrparity.harness
from lrparity import adapters
from lrparity._plugins import backends
from lrparity._workers.environments import built
from lrparity._workers.index import isolated_variables
from lrparity_adapters import registry
from lrparity_reports import storage

EXAMPLE = Path(__file__).parents[2] / "examples/lrparity-example"
FAKE_DRIVER = Path(__file__).with_name("fake") / "driver.py"
HARNESS = Path(lrparity.harness.__file__).parent
ONE_CYCLE = "OneCycleLr(optimizer, 2, 0, 2, 0, 0.5, 0.1, 0.1, 0.0, 'linear')"

PLUGIN = """
from pathlib import Path
import lrparity
from lrparity.adapters import *

ADAPTER = Adapter(
    api_version=1,
    title="Acme",
    backend="torch",
    module="acme",
    requirements=["acme==1.0"],
    cases=Path(__file__).with_suffix(".toml"),
    docs="https://example.org/{name}",
)

@ADAPTER.scheduler("Stairs", row="step")
def stairs(optimizer: Optimizer, width: Steps, gamma: Factor = 0.5):
    require(width > 0, "width is 0")
    return lrparity.exponential(optimizer.lr, gamma, every=width)
"""
LATE = """
ADAPTER.fault(
    "a-step-late",
    "Each rate comes a step late",
    "The documentation has the first drop at step width.",
    applies=lambda s: s.args.width,
    predicts=lambda s: s.schedule.shifted(-1),
    witnesses=[Witness("Stairs(2)", 2, 1.0)],
)
"""
CASES = '[[case]]\nname = "three"\ncall = "Stairs(optimizer, 3, 0.25)"\nmodel = true\n'
LIBRARY = """
from fake_framework import Stairs as _Stairs

class Stairs(_Stairs): ...
class Spiral(_Stairs): ...
class _Hidden(_Stairs): ...
Imported = _Stairs
"""
DRIVER = """
import sys
sys.path.insert(0, {site!r})
from fake_framework import FakeDriver
from lrparity_adapters.plugins.library import Library

class DRIVER(Library, FakeDriver):
    def is_scheduler(self, member):
        return hasattr(member, "write")
"""


def distribution(site, name, version="1.0", **entries):
    folder = site / f"{name.replace('-', '_')}.dist-info"
    folder.mkdir(exist_ok=True)
    (folder / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n")
    lines = [f"[{registry.GROUP}]", *(f"{key} = {value}" for key, value in entries.items())]
    (folder / "entry_points.txt").write_text("\n".join(lines))


def forget_plugins():
    registry._entries.cache_clear()
    registry._plugged_in.cache_clear()
    for name in [each for each in sys.modules if each.startswith(("plugin_", "lrparity_example"))]:
        del sys.modules[name]


@pytest.fixture
def site(tmp_path, monkeypatch):
    """A folder of installed packages."""
    (folder := tmp_path / "site-packages").mkdir()
    monkeypatch.syspath_prepend(folder)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    forget_plugins()
    yield folder
    forget_plugins()


@pytest.fixture
def install(site):
    def install(source=PLUGIN, cases=CASES, name="acme", package="lrparity-acme"):
        module = f"plugin_{package.replace('-', '_')}"
        (site / f"{module}.py").write_text(source)
        (site / f"{module}.toml").write_text(cases)
        distribution(site, package, **{name: f"{module}:ADAPTER"})
        forget_plugins()

    return install


@pytest.fixture
def example(site, monkeypatch):
    """The example as pip would register it, which takes no index."""
    project = tomllib.loads((EXAMPLE / "pyproject.toml").read_text())["project"]
    distribution(site, project["name"], **project["entry-points"][registry.GROUP])
    monkeypatch.syspath_prepend(EXAMPLE)


@pytest.fixture
def run_acme(site, install, cli, monkeypatch):
    """Runs a command on a plug-in whose library is built on the fake framework."""
    (site / "fake").mkdir()
    (site / "fake/driver.py").write_text(DRIVER.format(site=str(site)))
    (site / "fake_framework.py").write_text(FAKE_DRIVER.read_text())
    (site / "acme.py").write_text(LIBRARY)
    monkeypatch.setattr(backends, "_DRIVERS", site)
    backend = backends.Backend("fake", ("eager",), ("resume", "groups"))
    monkeypatch.setitem(backends.BACKENDS, "fake", backend)

    def run(*arguments, source=PLUGIN, version="1.0", fault=""):
        install(source.replace('"torch"', '"fake"'))
        distribution(site, "acme", version)
        return cli(*arguments, "--python", sys.executable, fault=fault)

    return run


def command(site, *arguments):
    variables = {**os.environ, "PYTHONPATH": str(site)}
    return subprocess.run(
        [sys.executable, *map(str, arguments)],
        cwd=site.parent,
        env=variables,
        capture_output=True,
        text=True,
    )


def test_the_public_names_are_frozen():
    roles = {"Count", "Factor", "Milestones", "Power", "Rate", "Share", "Steps"}
    classes = {"Adapter", "Optimizer", "Situation", "Witness"}
    assert {*adapters.__all__} == {"API_VERSION", "fails", "formula", "require", *roles, *classes}
    assert [name for name in dir(adapters.Adapter) if name[0] != "_"] == ["fault", "scheduler"]
    page = (EXAMPLE.parents[1] / "docs/plugins.md").read_text()
    assert [name for name in adapters.__all__ if f"`{name}" not in page] == []
    assert doctest.testmod(adapters) == (0, 1)


@pytest.mark.parametrize("start", ["onecycle.", "custom_onecyclelr.scheduler.", ""])
def test_a_call_is_found_by_the_entry_the_module_or_its_own_name(example, cli, start):
    done = cli("rates", start + ONE_CYCLE, "--steps", "0:5")
    assert done.exit_code == 0, done.output
    rates = [float(line.split()[1]) for line in done.stdout.splitlines()]
    assert rates == pytest.approx([0, 0.25, 0.5, 0.3, 0.1])


def test_a_plugin_has_its_own_pins_and_the_rest_of_the_backends(example, install):
    install(PLUGIN.replace('"acme==1.0"', '"acme==1.0", "Torch==2.1.0"'))
    assert registry.load("acme").environment.pins == ("acme==1.0", "Torch==2.1.0", "numpy")
    environment = registry.load("OneCycle").environment
    assert environment.distribution == "custom-onecyclelr"
    assert environment.pins == ("custom-onecyclelr==0.2.0", "torch==2.13.0", "numpy")


def test_compare_and_port_from_a_plugin(example, cli):
    twin = "optax.warmup_cosine_decay_schedule(0.0, 0.5, 2, {}, 0.1)"
    assert cli("compare", ONE_CYCLE, twin.format(4), "--documented").exit_code == 0
    assert cli("compare", ONE_CYCLE, twin.format(5), "--documented").exit_code == 1
    assert "first-step-skips-warmup" in cli("compare", ONE_CYCLE, twin.format(4)).stdout
    done = cli("port", ONE_CYCLE, "--to", "jax", "--documented")
    assert done.exit_code == 0
    assert "warmup_cosine_decay_schedule" in done.stdout


@pytest.mark.parametrize(
    ("source", "target", "expected"),
    [
        (
            "optax.warmup_cosine_decay_schedule(0.0, 3e-4, 1000, 100000, 1e-5)",
            "onecycle",
            ["warmup_iters=WARMUP_STEPS,", "=TOTAL_STEPS - WARMUP_STEPS,", "first-step-skips"],
        ),
        (
            "optax.exponential_decay(0.02, 30, 0.1, staircase=True)",
            "acme",
            ["acme.Stairs(optimizer, width=30, gamma=0.1)", "learning rate of 0.02."],
        ),
    ],
)
def test_port_solves_for_a_plugins_arguments(example, install, cli, source, target, expected):
    install()
    done = cli("port", source, "--to", target)
    assert done.exit_code == 0, done.output
    assert [part for part in expected if part not in done.stdout] == [], done.stdout


def test_port_offers_a_plugins_line_as_the_nearest_to_a_cosine(install, cli):
    stairs = "exponential(optimizer.lr, gamma, every=width)"
    install(PLUGIN.replace(stairs, "linear(optimizer.lr, gamma * optimizer.lr, width)"))
    printed = cli("port", "optax.cosine_decay_schedule(0.1, 20, 0.2)", "--to", "acme").stdout
    assert "acme.Stairs(optimizer, width=TOTAL_STEPS, gamma=0.2)" in printed
    assert "Not exact" in printed


def test_a_formula_promises_nothing_where_it_fails():
    schedule = adapters.formula(lambda step: 1 / step, 10)
    assert str(schedule.rates(3)) == "[nan, 1.0, 0.5]"
    lrparity.assert_follows([7.0, 1.0, 0.5], schedule)
    with pytest.raises(AssertionError):
        lrparity.assert_follows([7.0, 1.0, 0.5 + 1e-12], schedule)


def changed(old, new):
    assert old in PLUGIN + LATE
    return {"source": (PLUGIN + LATE).replace(old, new)}


BROKEN = {
    "No module named 'absent' (": {"source": "import absent"},
    "SyntaxError": {"source": "def"},
    "SystemExit": {"source": "raise SystemExit(0)"},
    "has no attribute 'ADAPTER'": {"source": ""},
    "is a dict, not an lrparity.adapters.Adapter": {"source": "ADAPTER = {}"},
    "version 2 of the adapter API, and this lrparity offers version 1": changed(
        "api_version=1", "api_version=2, novelty=True"
    ),
    "argument: 'api_version'": changed("api_version=1,", ""),
    "no backend 'pytorch'; did you mean torch?": changed('"torch"', '"pytorch"'),
    "no row 'steps'; did you mean step?": changed('"step"', '"steps"'),
    "no torch mode 'lazy'": changed("title=", 'modes=["lazy"], title='),
    "no scenario 'resum'": changed("row=", 'scenarios=["resum"], row='),
    "requirements must be a list": changed('["acme==1.0"]', '"acme==1.0"'),
    "'acme=1' is no requirement": changed("acme==1.0", "acme=1"),
    "an annotation for width": changed("width: Steps", "width"),
    "in stairs: NameError: name 'gama'": changed("lr, gamma", "lr, gama"),
    "expected an lrparity.Schedule, not a NoneType": changed("return ", ""),
    "the model three has no schedule": changed("lr, gamma", "lr, -gamma"),
    "did you mean torch?\n": changed("exponential(", 'from_call("troch.StepLR(3)") or print('),
    "cannot be a call of acme itself": changed(
        "exponential(", 'from_call("acme.Stairs(3)") or print('
    ),
    "a-step-late needs a witness": changed('Witness("Stairs(2)", 2, 1.0)', ""),
    "witness of a-step-late: acme has no scheduler Stair": changed('"Stairs(2)"', '"Stair(2)"'),
    "does not run the scenario jump": changed("2, 1.0", '2, 1.0, scenario="jump"'),
    "has no argument widht": {"cases": CASES.replace("3, 0.25", "widht=3")},
    "has model = true": {"cases": CASES.replace("true", "false")},
    "cannot read": changed('".toml"', '".absent"'),
}


@pytest.mark.parametrize("cause", BROKEN)
def test_a_broken_plugin_is_named_and_harms_no_other(example, install, cli, cause):
    install(**BROKEN[cause])
    for done in cli("run", "-f", "acme"), cli("rates", "acme.Stairs(3)"), cli("rates", "Spiral(3)"):
        assert done.exit_code == 2
        assert "the adapter acme of the package lrparity-acme cannot be used: " in done.stderr
        assert done.stderr.count(cause) == 1
    for call in "torch.StepLR(step_size=3)", "custom_onecyclelr." + ONE_CYCLE, ONE_CYCLE:
        done = cli("rates", call)
        assert done.exit_code == 0
        assert "acme" not in done.stderr


def test_two_packages_cannot_share_a_name(install, cli):
    install()
    install(package="rival")
    done = cli("run", "-f", "acme")
    assert done.exit_code == 2
    assert "the packages lrparity-acme and rival each have an adapter called acme" in done.stderr


def test_two_plugins_of_one_module_are_told_apart_by_name(install, cli):
    install(name="old")
    install(name="new", package="rival")
    assert "start the call with new or old" in cli("rates", "acme.Stairs(3)").stderr
    assert cli("rates", "new.Stairs(3)").exit_code == 0


def test_a_built_in_adapter_keeps_its_name(install, cli):
    install(name="fake")
    clash = "the adapter fake of the package lrparity-acme cannot be used: a built-in adapter has"
    for done in cli("rates", "acme.Stairs(3)"), cli("run", "-f", "lrparity-acme"):
        assert (done.exit_code, clash in done.stderr) == (2, True)
    done = cli("check", "fake.Stairs(3)", "--python", sys.executable)
    assert (done.exit_code, clash in done.stderr) == (0, True)


def test_a_misspelt_name_is_matched_with_the_plugins(example, cli):
    assert "did you mean onecycle?" in cli("run", "-f", "one-cycle").stderr
    assert "did you mean onecycle?" in cli("run", "-f", "lrparity-example").stderr


@pytest.mark.parametrize(
    "arguments",
    [
        ["--help"],
        ["run", "--help"],
        ["rates", "torch.StepLR(step_size=3)"],
        ["rates", "optax.constant_schedule(1)"],
        ["rates", "cosine_decay_schedule(1, 4)"],
    ],
)
def test_built_in_commands_import_no_plugin(site, install, arguments):
    install("import os; os._exit(7)")
    assert command(site, "-m", "lrparity", *arguments).returncode == 0
    assert command(site, "-m", "lrparity", "rates", "acme.Stairs(3)").returncode == 7


def test_the_pytest_harness_collects_a_plugin_and_names_a_broken_one(site, install):
    install()
    arguments = "-m", "pytest", HARNESS, "--framework", "acme", "--collect-only", "-q"
    assert "[acme:acme.Stairs/three/resume/eager/cpu]" in command(site, *arguments).stdout
    install("import absent")
    done = command(site, *arguments)
    assert done.returncode
    assert "lrparity-acme cannot be used" in done.stdout + done.stderr
    assert "Traceback" not in done.stdout + done.stderr


def test_a_plugin_is_run_gated_and_shown(run_acme, cli):
    assert run_acme("run", "-f", "acme", "--out", "old").exit_code == 0
    run = storage.read(Path("old/acme-1.0.json"))
    assert run.uncovered == ["acme.Spiral"]
    passed = {result.scenario for result in run.results if result.verdict == "conforms"}
    assert passed == {"step", "resume", "groups", "reject"}
    assert "step" in [entry.name for entry in run.catalogue if entry.expression]

    assert run_acme("run", "-f", "acme", "--out", "new", version="2.0", fault="late").exit_code == 1
    assert cli("gate", "old", "old").exit_code == 0
    assert cli("gate", "old", "new").exit_code == 1
    assert cli("report", "old", "--html", "site").exit_code == 0
    assert "Acme" in Path("site/index.html").read_text()


def test_check_and_explore_find_a_plugins_fault(run_acme):
    for arguments in ["check", "acme.Stairs(2)"], ["explore", "-f", "acme", "--examples", 5]:
        seeded = [*arguments, *["--seed", 1] * ("explore" in arguments)]
        assert run_acme(*seeded).exit_code == 0
        assert run_acme(*seeded, fault="late").exit_code == 1


def test_a_known_fault_excuses_only_what_it_predicts(run_acme):
    arguments = "run", "-f", "acme", "--scenario", "step"
    assert run_acme(*arguments, source=PLUGIN + LATE, fault="late").exit_code == 0
    (finding,) = storage.read(Path("build/runs/acme-1.0.json")).findings
    assert (finding.id, finding.status) == ("a-step-late", "known")
    assert "acme.Stairs(optimizer, width=" in finding.script
    assert run_acme(*arguments, source=PLUGIN + LATE, fault="scaled").exit_code == 1


def test_a_pitfall_fails_no_check(run_acme):
    pitfall = PLUGIN + LATE.replace("witnesses=", "pitfall=True, witnesses=")
    assert run_acme("check", "acme.Stairs(2)", source=PLUGIN + LATE, fault="late").exit_code == 1
    done = run_acme("check", "acme.Stairs(2)", source=pitfall, fault="late")
    assert (done.exit_code, "a-step-late" in done.output) == (0, True)


def test_a_broken_promise_of_refusal_can_be_declared(run_acme):
    accepts = (
        LATE.replace("s.args.width", "s.args.width == 0")
        .replace("lambda s: s.schedule.shifted(-1)", '"accepted"')
        .replace('"Stairs(2)", 2, 1.0', '"Stairs(0)", None, "accepted", scenario="reject"')
    )
    arguments = "run", "-f", "acme", "-k", "width=0"
    assert run_acme(*arguments, fault="accepts").exit_code == 1
    assert run_acme(*arguments, source=PLUGIN + accepts, fault="accepts").exit_code == 0


def test_a_mistake_in_a_fault_is_a_message(run_acme):
    source = PLUGIN + LATE.replace("s.args.width", "s.args.widht")
    done = run_acme("check", "acme.Stairs(2)", source=source, fault="late")
    assert done.exit_code == 2
    assert "lrparity-acme: AttributeError" in done.stderr
    assert "plugin_lrparity_acme.py, line " in done.stderr


STAIRS_ON = {
    "jax": """
def Stairs(rate, width, gamma=0.5):
    return lambda step: rate * gamma ** (step // width)

def Spiral(): ...
""",
    "keras": """
import keras

@keras.saving.register_keras_serializable()
class Stairs(keras.optimizers.schedules.LearningRateSchedule):
    def __init__(self, rate, width, gamma=0.5):
        self.rate, self.width, self.gamma = rate, width, gamma

    def __call__(self, step):
        return self.rate * self.gamma ** keras.ops.cast(step // self.width, "float32")

    def get_config(self):
        return {"rate": self.rate, "width": self.width, "gamma": self.gamma}

class Spiral(Stairs): ...
""",
    "paddle": """
from paddle.optimizer.lr import LRScheduler

class Stairs(LRScheduler):
    def __init__(self, rate, width, gamma=0.5):
        self.width, self.gamma = width, gamma
        super().__init__(rate)

    def get_lr(self):
        return self.base_lr * self.gamma ** (self.last_epoch // self.width)

class Spiral(Stairs): ...
""",
    "mindspore": """
from mindspore.nn.learning_rate_schedule import LearningRateSchedule

class Stairs(LearningRateSchedule):
    def __init__(self, rate, width, gamma=0.5):
        super().__init__()
        self.rate, self.width, self.gamma = rate, width, gamma

    def construct(self, step):
        return self.rate * self.gamma ** (step // self.width).astype("float32")

class Spiral(Stairs): ...
""",
}


@pytest.mark.framework
@pytest.mark.parametrize("backend", STAIRS_ON)
def test_a_library_on_each_other_backend_needs_no_driver(site, install, cli, backend):
    source = PLUGIN.replace("optimizer: Optimizer", "rate: Rate").replace("optimizer.lr", "rate")
    cases = CASES.replace("Stairs(optimizer", "acme.Stairs(0.1")
    install(source.replace('"torch"', repr(backend)), cases)
    (site / "acme.py").write_text(STAIRS_ON[backend])
    distribution(site, "acme")
    # An interpreter with the library, which borrows the rest from the backend's environment.
    python = built(registry.load(backend), print).python
    subprocess.run([python, "-m", "venv", "--without-pip", "venv"], check=True)
    (theirs,), (ours,) = (p.glob("lib/*/site-packages") for p in (python.parents[1], Path("venv")))
    (ours / "borrowed.pth").write_text(f"{site}\nimport site; site.addsitedir({str(theirs)!r})\n")

    file = site / "plugin_lrparity_acme.toml"
    done = cli("run", "-f", "acme", "--cases", file, "--python", "venv/bin/python")
    assert done.exit_code == 0, done.output
    (run,) = map(storage.read, Path("build/runs").rglob("*.json"))
    on_cpu = [result for result in run.results if result.place == "cpu"]
    assert {result.verdict for result in on_cpu} == {"conforms"}
    offered = backends.BACKENDS[backend]
    wanted = set(product(offered.modes, ["step", *offered.scenarios]))
    assert {(result.mode, result.scenario) for result in on_cpu} == wanted
    assert run.uncovered == ["acme.Spiral"]


@pytest.mark.framework
def test_the_example_is_installed_run_gated_and_shown(site, cli):
    installed = command(site, "-m", "pip", "install", "--no-deps", "--target", site, EXAMPLE)
    assert installed.returncode == 0, installed.stderr
    importlib.invalidate_caches()

    done = cli("run", "-f", "onecycle", "--out", "runs")
    assert done.exit_code == 0, done.output
    run = storage.read(Path("runs/onecycle-0.2.0.json"))
    assert (run.target.packages["custom-onecyclelr"], run.uncovered) == ("0.2.0", [])
    assert {each.scenario for each in run.results if each.verdict == "conforms"} >= {"resume"}
    assert {finding.id: finding.status for finding in run.findings} == {
        "exp-warmup-from-zero": "known",
        "first-step-skips-warmup": "known",
        "last-epoch-raises": "known",
    }
    assert cli("gate", "runs", "runs").exit_code == 0
    assert cli("report", "runs", "--html", "site").exit_code == 0
    assert "Custom OneCycleLR" in Path("site/index.html").read_text()

    (script,) = Path("site/findings").glob("*/first*.py")
    python = built(registry.load("onecycle"), print).python
    shown = subprocess.run([python, script], env=isolated_variables(), capture_output=True)
    assert shown.returncode == 1
    assert b"observed 1.0 at step 0" in shown.stdout, shown.stdout + shown.stderr
