"""Short scripts, without a real framework."""

import ast
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from lrparity._cases.subject import Subject
from lrparity._checks import CHECKS
from lrparity._reading.calls import parse
from lrparity._replays.actions import leading_to
from lrparity._replays.printer import NoShortForm, Printer
from lrparity._replays.short import short_script, shows
from lrparity._suite import scripts
from lrparity._suite.execute import execute
from lrparity._suite.plan import plan
from lrparity._trials.item import Item
from lrparity._trials.trial import Trial
from lrparity._workers.environments import Interpreter
from lrparity_adapters.kit.case import Case
from lrparity_reports.runfile import Evidence, Selection

IDIOMS = """
before_imports = "sys.path.append({folder!r})"
start = '''
optimizer = types.SimpleNamespace(rates={{{{ groups | map(attribute="lr") | list }}}}, used=False)
scheduler = {{{{ call }}}}
'''
rebuild = '{{{{ use("start", groups=[{{"lr": lr}}], call=call.changed(start=step)) }}}}'
update = ""
advance = "scheduler.step += 1; scheduler.write()"
measure = "{{{{ name }}}} = optimizer.rates[{{{{ group }}}}]"
save = "saved = scheduler.step"
load = "scheduler.step = saved; scheduler.write()"
"""


@pytest.fixture
def script_for(fake, monkeypatch, tmp_path):
    """The script of the new finding, where the fake framework has idioms and can be imported."""
    driver = Path(shutil.copytree(fake.folder, tmp_path / "library"), "driver.py")
    source = driver.read_text()
    stairs = source[source.index("class Stairs") : source.index("class FakeTraining")]
    (tmp_path / "fake.py").write_text(f"import math, os\nFAULT = os.getenv('FAKE_FAULT')\n{stairs}")
    driver.with_name("idioms.toml").write_text(IDIOMS.format(folder=str(tmp_path)))

    def run(fault, scenario, call="fake.Stairs(3)"):
        monkeypatch.setenv("FAKE_FAULT", fault)
        adapter = replace(fake, folder=driver.parent)
        case = Case("call", parse(call, adapter)[1], steps=range(9), origin="user")
        planned = plan(adapter, Selection(modes=["eager"], scenarios=[scenario]), [case])
        (finding,) = execute(planned, Interpreter(Path(sys.executable), "")).findings
        return finding.script

    return run


def ran(script):
    done = subprocess.run([sys.executable, "-S", "-c", script], capture_output=True, text=True)
    return done.returncode, done.stdout.splitlines()[1:]


@pytest.mark.parametrize(
    ("fault", "scenario", "call", "observed", "expected"),
    [
        ("late", "step", "fake.Stairs(3)", "1.0 at step 3", "0.5"),
        ("nan", "step", "fake.Stairs(3)", "nan at step 5", "0.5"),
        ("raises", "step", "fake.Stairs(3)", "ValueError: late <b>", "no exception"),
        ("refuses", "step", "fake.Stairs(3)", "ValueError: bad <b>", "no exception"),
        ("accepts", "reject", "fake.Stairs(0)", "no exception", "ValueError"),
        ("one-group", "groups", "fake.Stairs(3)", "1.0 at step 0", "0."),
        ("rebuild-early", "rebuild", "fake.Stairs(3)", "0.5 at step 2", "1.0"),
    ],
)
def test_a_new_finding_has_a_short_script_that_fails_only_while_the_fault_is_there(
    script_for, monkeypatch, fault, scenario, call, observed, expected
):
    script = script_for(fault, scenario, call)
    assert len(script.splitlines()) < 30
    status, (first, second) = ran(script)
    assert status == 1
    assert first.startswith(f"observed {observed}")
    assert second.startswith(f"expected {expected}")
    monkeypatch.setenv("FAKE_FAULT", "")
    assert ran(script)[0] == 0


def test_a_short_script_that_misses_the_fault_gives_way_to_the_whole_worker(script_for):
    script = script_for("forgets", "resume")  # The fault is in code that the idioms do not call.
    assert "class Player" in script
    assert ran(script)[0] == 1


def test_a_short_script_that_was_not_tried_is_not_used(script_for, monkeypatch):
    monkeypatch.setattr(scripts, "MOST_TRIED", 0)
    assert "class Player" in script_for("late", "step")


@pytest.mark.parametrize(
    ("fault", "output", "seen"),
    [
        (Evidence("value", "", step=3, observed=0.5, band=1e-9), "observed 0.5 at step 3", True),
        (Evidence("value", "", step=3, observed=0.5, band=1e-9), "observed 0.4 at step 3", False),
        (Evidence("value", "", step=3, observed=0.5, band=1e-9), "Traceback", False),
        (Evidence("nan", "", step=3, observed="nan"), "observed nan at step 3", True),
        (Evidence("nan", "", step=3, observed="nan"), "observed 0.5 at step 3", False),
        (Evidence("KeyError", ""), "observed KeyError: 'lr'", True),
        (Evidence("KeyError", ""), "observed NameError: name 'lr'", False),
        (
            Evidence("refused", "refuses: ValueError: no"),
            "observed ValueError: no",
            True,
        ),
        (
            Evidence("refused", "refuses: ValueError: no"),
            "observed NameError: x",
            False,
        ),
        (Evidence("accepted", ""), "observed no exception", True),
        (Evidence("accepted", ""), "observed NameError: name 'lr'", False),
    ],
)
def test_a_script_shows_a_fault_only_if_it_observes_what_the_worker_did(fault, output, seen):
    assert shows(fault, f"fake 1.0\n{output}\n") is seen


def trial_of(call, scenario, adapter=None):
    adapter, parsed = parse(call, adapter)
    subject = Subject(adapter, Case("call", parsed, steps=range(9), origin="user"))
    return Trial(Item(adapter, subject, CHECKS[scenario], adapter.modes[0], "cpu"))


@pytest.mark.parametrize(
    ("scenario", "label", "told"),
    [
        ("read", "training while reading", "start train"),
        ("resume", "after a resume", "start train save start load train"),
        ("resume", "after rolling back to an earlier state", "start train save train load train"),
        ("rebuild", "after a rebuild", "start train save rebuild train"),
        ("jump", "after a jump back", "start jump train jump train"),
        ("reuse", "after a resume", "start train save start load train"),
        (
            "reuse",
            "after loading the same state again",
            "start train save start load train start load train",
        ),
    ],
)
def test_only_what_a_step_depends_on_is_printed(fake, scenario, label, told):
    script = trial_of("fake.Stairs(3)", scenario, fake).script
    takes = [(i, take) for i, take in enumerate(script.takes) if take.label == label]
    index, take = [(i, take) for i, take in takes if take.steps[1:]][-1]
    actions = leading_to(script, index, take.steps[1])
    assert " ".join(action.verb for action in actions) == told
    assert actions[-1].given == {"start": take.steps[0], "stop": take.steps[1]}


def test_a_library_replaces_only_the_idioms_that_differ():
    fault = Evidence("value", "", "after a resume", at=4, step=5, observed=1.0, expected=0.5)
    script = short_script(trial_of("timm.scheduler.StepLRScheduler(3)", "resume"), fault)
    assert "    scheduler.step(step + 1)\n" in script
    assert 'scheduler.load_state_dict(state["scheduler"])' in script


def test_a_crash_has_no_short_form():
    with pytest.raises(NoShortForm):
        short_script(trial_of("torch.optim.lr_scheduler.StepLR(3)", "step"), Evidence("crash", ""))


def test_a_long_line_is_broken_between_arguments_and_never_in_a_text():
    body = f"call = dict(rules={'1, 2, ' * 12!r}, rates={[0.123456789] * 20})"
    script = Printer("", [], {}).script("Long.", body)
    assert max(map(len, script.splitlines())) <= 100
    assert ast.dump(ast.parse(script).body[1]) == ast.dump(ast.parse(body).body[0])
