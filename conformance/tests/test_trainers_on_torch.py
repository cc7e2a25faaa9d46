"""Lightning and Accelerate, which have no schedules and step PyTorch's."""

import subprocess
from pathlib import Path

import pytest

import lrparity_adapters
from lrparity._reading.calls import parse
from lrparity._suite.plan import plan
from lrparity._workers.environments import built
from lrparity._workers.index import isolated_variables
from lrparity_adapters import registry
from lrparity_adapters.kit.case import Case
from lrparity_reports.runfile import Selection

NAMES = ("lightning", "accelerate")


def regimens(text):
    adapter, call = parse(text, registry.load("lightning"))
    items = plan(adapter, Selection(), [Case("call", call, origin="user")]).items
    return [item.case.fitting.regimen for item in items]


@pytest.mark.parametrize("name", NAMES)
def test_no_plain_loop_is_repeated(name):
    items = plan(registry.load(name), Selection(full=True)).items
    assert all(item.scenario == "contract" or item.case.fitting for item in items)


@pytest.mark.parametrize(
    "text", ["torch.StepLR(3)", "optim.StepLR(3)", "lr_scheduler.StepLR(3)", "SWALR(0.1)"]
)
def test_a_call_of_torch_stays_with_torch_unless_the_trainer_is_named(text):
    assert parse(text)[0].name == "torch"
    assert parse(text, registry.load("accelerate")) == (registry.load("accelerate"), parse(text)[1])


def test_a_users_call_meets_only_the_trainings_that_it_lasts_for():
    assert max(each.length for each in regimens("ExponentialLR(0.5)") if each.per == "update") > 6
    short = regimens("OneCycleLR(1.0, total_steps=6)")
    assert max(each.length / each.accumulation for each in short if each.per == "update") == 6
    assert {each.per for each in regimens("ReduceLROnPlateau()")} == {"validation"}


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("port torch.StepLR(3) --to lightning", "lightning has no schedules of its own"),
        ("explore -f accelerate", "accelerate has no schedules of its own"),
        ("rates lightning.StepLR(3)", "lightning has no schedules of its own"),
        ("check torch.StepLR(3) --scenario overflow", "torch has no trainer"),
        ("check torch.StepLR(3) -f lightning --scenario resume", "a call has no resume scenario"),
        ("check torch.StepLR(3) -f lightning --scenario count", "a call has no count scenario"),
        ("check torch.StepLR(3) -f lightning --scenario validation", "fits none of these"),
        ("check torch.StepLR(3) -f lightning --steps 0:9", "--steps has no use under a trainer"),
        ("check torch.StepLR(-3) -f lightning", "step_size=-3 is negative"),
    ],
)
def test_what_makes_no_sense_under_a_trainer_is_refused(cli, command, message):
    done = cli(*command.split())
    assert done.exit_code == 2
    assert message in done.output


@pytest.mark.framework
@pytest.mark.parametrize(
    ("command", "status", "shown"),
    [
        (
            "run -f lightning -k halving.second-batch",
            0,
            "applies 1, 0.25, 0.125 where its documentation promises 1, 0.5, 0.25",
        ),
        (
            "run -f accelerate -k linear.two",
            0,
            "applies 1, 0.5, 0, 0 where one would expect 1, 0.75, 0.5, 0.25",
        ),
        ("check torch.ExponentialLR(0.5) -f lightning", 1, "known as skipped-update-is-a-step"),
        # It also cycles the momentum, which must not get into the measured rate.
        ("check torch.OneCycleLR(0.1,30) -f accelerate --scenario pace", 0, ": 4 conforms"),
        ("check torch.StepLR(30) -f accelerate --scenario pace", 0, ": 4 inconclusive"),
    ],
)
def test_on_the_real_trainers(cli, command, status, shown):
    done = cli(*command.split())
    assert (done.exit_code, shown in done.output) == (status, True), done.output


_LISTENING = """
import pathlib, psutil, torch
from lrparity_adapters.loops.torch import in_a_group
from lrparity_adapters.worker.regimen import Fitted

def fit():
    torch.distributed.barrier()
    sockets = psutil.Process().net_connections()
    return Fitted([each.laddr.ip for each in sockets if each.status == psutil.CONN_LISTEN])

print(*{address for each in in_a_group(2, pathlib.Path.cwd(), fit) for address in each.rates})
"""


@pytest.mark.framework
def test_two_processes_listen_on_loopback_only(tmp_path):
    python = built(registry.load("accelerate"), print).python
    ours = {"PYTHONPATH": str(Path(lrparity_adapters.__file__).parents[1])}
    printed = subprocess.check_output(
        [python, "-c", _LISTENING], cwd=tmp_path, env=isolated_variables() | ours, text=True
    )
    assert printed.split() in (["127.0.0.1"], ["::1"])
