"""MindElec's meanings against its documentation, and its ports."""

import pytest

from lrparity._cases.subject import Subject
from lrparity._curves.hazards import in_training
from lrparity._reading.calls import parse
from lrparity_adapters.kit.case import Case
from lrparity_adapters.kit.meaning import Optimizer
from lrparity_adapters.libraries.mindelec.adapter import ADAPTER
from lrparity_reference import linear, warmup


def meaning(text):
    return ADAPTER.bindings.meaning(parse(text, ADAPTER)[1], Optimizer(1.0))


def test_documented_examples():
    assert meaning("LearningRate(0.1, 0.001, 0, 10, 0.5)").schedule.rate(1000) == 0.001
    assert meaning("get_poly_lr(100, 0.001, 0.1, 0.0001, 1000, 10000, 0.5)").ends == 9900


def test_the_cell_decays_from_step_0():
    meant = meaning("LearningRate(0.1, 0.0, 4, 10, 1.0)")
    assert meant.schedule.rates([0, 3, 4, 10]) == pytest.approx([0, 0.075, 0.06, 0])
    assert [(each.name, each.start) for each in meant.dialects] == [("decay counts from step 0", 4)]


@pytest.mark.parametrize(
    ("rise", "found"), [(4, [("warmup-rate-is-no-scalar", ("GRAPH",))]), (0, [])]
)
def test_only_a_warmup_has_the_wrong_shape(rise, found):
    _, call = parse(f"LearningRate(0.1, 0.0, {rise}, 10, 1.0)", ADAPTER)
    hazards = in_training(Subject(ADAPTER, Case("case", call)), range(10))
    assert [(each.finding.id, each.modes) for each in hazards] == found


def test_the_list_starts_at_its_global_step():
    rates = meaning("get_poly_lr(1, 0.5, 0.0, 1.0, 2, 6, 1.0)").schedule.rates(range(5))
    assert rates == pytest.approx([0.75, 1, 0.75, 0.5, 0.25])


@pytest.mark.parametrize(
    ("schedule", "api"),
    [
        (warmup(0.0, 5e-5, 10, linear(4.5e-5, 0.0, 90)), "LearningRate"),
        (warmup(1e-5, 5e-5, 10, linear(5e-5, 0.0, 90)), "get_poly_lr"),
    ],
)
def test_exact_ports(schedule, api):
    (call,) = [call for call, _ in ADAPTER.express(schedule, 100) if call.name == api]
    ported = meaning(call.source).schedule
    assert ported.rates(range(100)) == pytest.approx(schedule.rates(range(100)))
