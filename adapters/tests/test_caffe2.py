import math

import pytest

from lrparity._cases.catalogue import CATALOGUE
from lrparity._laws.agreement import first_difference
from lrparity._reading.calls import parse
from lrparity._suite import collection
from lrparity_adapters.kit.meaning import Invalid, Optimizer
from lrparity_adapters.libraries.caffe2.adapter import ADAPTER
from lrparity_reference import (
    Arithmetic,
    Constant,
    Cosine,
    Cyclic,
    Exponential,
    Piecewise,
    Polynomial,
    Sequence,
    Shift,
    linear,
    multi_step,
    noam,
    warmup,
    warmup_stable_decay,
)

COSINE_AFTER_A_STEP = (
    "1.0, 'compositeCosine', start_warmup_multiplier=0.5, "
    "constant_warmup_num_iter=1, linear_warmup_num_iter=0"
)


def meaning(arguments):
    return ADAPTER.bindings.meaning(parse(f"caffe2.LearningRate({arguments})")[1], Optimizer(1.0))


def exact_port(schedule, steps):
    for call, _ in ADAPTER.express(schedule, steps):
        meant = ADAPTER.bindings.meaning(call, Optimizer(1.0))
        if first_difference(schedule, meant.schedule, range(steps)) is None:
            return call
    return None


@pytest.mark.parametrize(
    ("arguments", "rates"),
    [
        ("-0.1, 'step', stepsize=20, gamma=0.9", {19: 0.1, 20: 0.09, 200: 0.1 * 0.9**10}),
        ("1.0, 'alter', active_period=1, inactive_period=2", {0: 1, 1: 0, 2: 0, 3: 1}),
        ("1.0, 'alter', active_period=1, inactive_period=2, active_first=False", {1: 0, 2: 1}),
        ("1.0, 'hill', num_iter=2, gamma=1.0, power=1.0, end_multiplier=0.3", {3: 0.5, 9: 0.3}),
        ("1.0, 'pieceWarmup', m1=0.1, n1=3, n2=2, m3=0.9", {2: 0.1, 3: 0.9}),
        ("0.5, 'cyclical', max_lr=2.5, stepsize=2, decay=0.5", {2: 2.5, 4: 0.5, 6: 1.5}),
        ("2.0, 'cosine', period=2, lr_shrink=0.5", {0: 1, 1: 0.6, 2: 0.5, 3: 0.3}),
        ("1.0, 'constantThenLinearWarmup'", {10**7: 0.1, 15 * 10**6: 0.55, 2 * 10**7: 1}),
        ("1.0, 'compositeCosine'", {2 * 10**7: 0.05, 2 * 10**7 + 25: 0.03}),
        (
            "1.0, 'composite', sub_policy_num_iters=[2, 2], sub_policy_0_policy='fixed', "
            "sub_policy_1_policy='exp', sub_policy_1_gamma=0.5, sub_policy_1_lr_scale=2.0",
            {2: 1, 3: 0.25, 5: 0.0625},
        ),
    ],
)
def test_meanings_follow_the_manual(arguments, rates):
    assert meaning(arguments).schedule.rates(rates) == pytest.approx(list(rates.values()))


def test_poly_refuses_or_holds_its_last_rate_past_its_end():
    schedule = meaning("1.0, 'poly', max_iter=4, power=0.5").schedule
    assert schedule.rate(4) == 0
    assert math.isnan(schedule.rate(5))
    assert schedule.band(5, Arithmetic(trains_on=True))[0] == 0


def test_an_integer_for_a_float_may_be_refused():
    assert meaning("1, 'exp', gamma=0.5").refusable
    assert not meaning("1.0, 'exp', gamma=0.5").refusable


@pytest.mark.parametrize(
    ("arguments", "reason", "promised"),
    [
        ("1.0", "needs the argument policy", "RuntimeError"),
        ("1.0, 'cyclic'", "did you mean cyclical", "RuntimeError"),
        ("1.0, 'composite'", "no sub-policy", "RuntimeError"),
        ("1.0, 'step', gamma=0.5", "stepsize is 0", None),
        (
            "1.0, 'composite', sub_policy_num_iters=[2], sub_policy_0_policy='exp', "
            "sub_policy_0_gama=0.5",
            "did you mean gamma",
            None,
        ),
        (
            "1.0, 'composite', sub_policy_num_iters=[2], sub_policy_0_policy='fixed', "
            "sub_policy_1_policy='fixed'",
            "sub_policy_1_policy belongs to no sub-policy",
            None,
        ),
    ],
)
def test_only_checks_that_releases_keep_are_promised(arguments, reason, promised):
    with pytest.raises(Invalid, match=reason) as invalid:
        meaning(arguments)
    assert invalid.value.raises == promised


@pytest.mark.parametrize(
    ("schedule", "steps", "policy"),
    [
        (warmup(0.005, 0.5, 5, Cosine(0.5, 0, 595)), 600, "compositeCosine"),
        (multi_step(0.1, (30, 60), 0.1), 90, "step"),
        (noam(7e-4, 4000), 100_000, "hill"),
        (Polynomial(0.01, 0, 80_000, 0.9), 80_000, "poly"),
        (warmup(0, 5e-5, 100, Shift(linear(5e-5, 0, 1000), 100)), 1000, "composite"),
        (warmup_stable_decay(3e-3, 0, 2000, 1_598_000, 400_000), 2_000_000, "composite"),
        (Cosine(1, 0, 10), 20, "composite"),
        (Piecewise((2, 4, 7, 9), (1, 3, 2, 5, 4)), 12, "composite"),
        (Sequence((Exponential(1, 0.5), Cyclic(0.1, 0.3, 2, 2)), (3,)), 20, "composite"),
        (Constant(1), 5, "fixed"),
    ],
)
def test_ports_are_exact_and_typed_as_the_operator_wants(schedule, steps, policy):
    call = exact_port(schedule, steps)
    assert call.arguments["policy"] == policy
    assert type(call.arguments["base_lr"]) is float


def test_every_row_that_is_expressed_is_exact():
    for entry in CATALOGUE:
        if subject := collection.expressed(ADAPTER, entry):
            step = first_difference(entry.schedule, subject.schedule, range(entry.steps))
            assert step is None, entry.name


@pytest.mark.parametrize(
    ("finding", "call", "mode", "rates", "more"),
    [
        (
            "poly-runs-past-its-end",
            "1.0, 'poly', max_iter=2, power=2.0",
            "net",
            {1: 0.25, 3: 0.25, 4: 1},
            {},
        ),
        (
            "poly-runs-past-its-end",
            "1.0, 'composite', sub_policy_num_iters=[1, 1], sub_policy_0_policy='fixed', "
            "sub_policy_1_policy='poly', sub_policy_1_max_iter=2, sub_policy_1_power=1.0",
            "net",
            {0: 1, 3: -0.5},
            {},
        ),
        (
            "zero-length-gives-nan",
            f"{COSINE_AFTER_A_STEP}, cosine_period=0",
            "net",
            {0: 0.5, 1: math.nan, 2: math.nan},
            {},
        ),
        (
            "composite-cosine-defaults",
            f"{COSINE_AFTER_A_STEP}, cosine_period=2",
            "net",
            {0: 0.5, 1: 0.5, 2: 0.3},
            {},
        ),
    ],
)
def test_a_finding_excuses_its_own_rates_and_no_others(causes, finding, call, mode, rates, more):
    call = f"LearningRate({call})"
    assert causes(call, mode, rates, **more) == [finding]
    for step in rates:
        assert causes(call, mode, {**rates, step: 77.0}, **more) == [None]
