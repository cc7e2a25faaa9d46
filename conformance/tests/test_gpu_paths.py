"""As much of the `gpu` place as a machine without a GPU can show."""

import os
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest

from lrparity._suite.execute import execute
from lrparity._suite.plan import plan
from lrparity._workers.environments import built
from lrparity_adapters import registry
from lrparity_adapters.worker import serve
from lrparity_reports.runfile import Selection

ADAPTERS = Path(serve.__file__).parents[2]


def printed(name, source):
    """What the source prints in the framework's environment, with every GPU hidden."""
    python = built(registry.load(name), print).python
    variables = {**os.environ, "PYTHONPATH": str(ADAPTERS), "CUDA_VISIBLE_DEVICES": ""}
    return subprocess.check_output([python, "-c", source], env=variables, text=True).splitlines()


def stood_in(adapter, **selection):
    driver = str(Path(__file__).parent / f"stand_ins/for_{adapter.name}.py")
    planned = plan(replace(adapter, driver=driver), Selection(**selection))
    return execute(planned, built(adapter, print)).results


@pytest.mark.parametrize(
    ("before", "place", "after"),
    [("", "gpu", ""), ("2,3", "gpu", "2"), (None, "gpu", "0"), ("2", "cpu", ""), (None, "cpu", "")],
)
def test_a_worker_sees_one_gpu_or_none(monkeypatch, before, place, after):
    variables = {} if before is None else {"CUDA_VISIBLE_DEVICES": before}
    monkeypatch.setattr(os, "environ", variables)
    serve._show_gpus_for(place)
    assert variables["CUDA_VISIBLE_DEVICES"] == after


@pytest.mark.framework
@pytest.mark.parametrize(
    ("name", "backend"),
    [
        *((name, name) for name in ("torch", "jax", "paddle", "mindspore", "caffe2")),
        ("keras-tensorflow", "tensorflow"),
    ],
)
def test_only_a_device_that_computes_is_listed(name, backend):
    source = f"""
from lrparity_adapters.backends.gpus import proven
print(proven({backend!r}, "cpu"), proven({backend!r}), sep="\\n")
"""
    assert [line.lower() for line in printed(name, source)] == ["cpu", "none"]


@pytest.mark.framework
def test_a_tensor_rate_lives_where_the_parameters_do():
    source = """
from unittest import mock
from lrparity_adapters.backends.torch import probes
from lrparity_adapters.worker.messages import Group, Job
from lrparity_adapters.worker.setup import Setup

probes.DEVICES["gpu"] = "meta"
setup = Setup("torch", held="tensor", rate_dtype="float32", place="gpu")
with mock.patch("torch.optim.SGD") as sgd:  # It would compare the rate, which has no value.
    probes.Probe(Job(setup, [], ""), [Group(0.5)])
((group,),), options = sgd.call_args
print(group["params"][0].device, group["lr"].device, options["lr"].device)
"""
    assert printed("torch", source) == ["meta meta meta"]


@pytest.mark.framework
@pytest.mark.parametrize(("fault", "verdict"), [("", "conforms"), ("float-rate", "diverges")])
def test_a_captured_update_follows_a_rate_only_in_a_tensor(monkeypatch, fault, verdict):
    monkeypatch.setenv("FAKE_FAULT", fault)
    results = stood_in(registry.load("torch"), keyword="cuda-graph")
    assert len({result.api for result in results}) == 9
    # Rprop uses only its first rate.
    assert {result.verdict for result in results if "Rprop" not in result.api} == {verdict}
    assert all("unlike the default" in r.detail for r in results if r.verdict == "diverges")


@pytest.mark.framework
def test_paddles_loss_scaler_skips_an_overflow():
    adapter = registry.load("paddle")
    trainers = tuple(replace(each, needs_gpu={}) for each in adapter.trainers)
    results = stood_in(replace(adapter, trainers=trainers), scenarios=["overflow"])
    assert {(result.mode, result.verdict) for result in results} == {
        ("dygraph", "conforms"),
        ("legacy", "conforms"),
        ("pir", "unsupported"),
    }
