import ast
import json
import math
import subprocess
import sys
from dataclasses import replace
from fractions import Fraction
from functools import reduce
from itertools import accumulate
from operator import mul

import pytest
from hypothesis import HealthCheck, Phase, assume, given, settings
from hypothesis import strategies as st

import lrparity_reference as r
from lrparity._cases.catalogue import CATALOGUE
from lrparity._curves.conventions import decay
from lrparity._curves.curve import Curve
from lrparity._curves.goal import Promise, parts
from lrparity._explore.strategies import cases
from lrparity._porting.code import module_for, write
from lrparity._porting.formula import NoFormula
from lrparity._porting.functions import PLAIN, StepFunction
from lrparity._porting.module import Module
from lrparity._porting.port import port
from lrparity._reading.calls import parse
from lrparity._workers.environments import built
from lrparity_adapters import registry
from lrparity_adapters.kit.call import InputError

WARMUP_COSINE = "optax.warmup_cosine_decay_schedule(0.005, 0.5, 5, 600, end_value=0.05)"
ONE_CYCLE = "torch.OneCycleLR(0.1, 20)"


@pytest.fixture
def ported(cli):
    def invoke(call, target, *options):
        result = cli("port", call, "--to", target, "--json", *options)
        assert result.exit_code == 0, result.output
        return json.loads(result.stdout)

    return invoke


def rates_of(cli, call, lr, steps):
    return json.loads(cli("rates", call, "--lr", lr, "--steps", steps, "--json").stdout)["rates"]


@pytest.mark.parametrize("source", [each.name for each in registry.libraries()])
@settings(max_examples=3, phases=[Phase.generate], suppress_health_check=list(HealthCheck))
@given(data=st.data())
def test_a_port_that_claims_to_be_exact_is_and_only_a_plateau_may_not_be(source, data):
    adapter = registry.load(source)
    case = replace(data.draw(cases(adapter)), steps=range(data.draw(st.integers(20, 60))))
    subject = Curve(adapter, case)
    assume(not subject.undefined and subject.steps)
    wanted = Promise.of(subject).rates(subject.steps)
    peak = max((rate for rate in wanted if math.isfinite(rate)), default=0)
    assume(0 < peak < 1e30)
    for target in registry.libraries():
        try:
            found = port(subject, target)
        except InputError:
            assert target is not adapter
            assert (
                subject.metrics
                or not target.express
                or any(map(is_recursive, parts(subject.schedule)))
            )
            continue
        assert subject.metrics or found.difference is None
        if found.subject:
            # Read back from its text, as a user would get it.
            _, call = parse(found.subject.case.call.source)
            pasted = Curve(target, replace(case, call=call, lr=found.subject.case.lr))
            given = Promise.of(pasted).rates(subject.steps)
        else:
            function = function_of(found.schedule)
            given = [math.isnan(rate) or function(t) for t, rate in enumerate(wanted)]
        write(found, module := module_for(subject))
        ast.parse("\n".join(module.blocks))
        if found.difference is None:
            for one, other in zip(wanted, given, strict=True):
                assert math.isnan(one) or math.isclose(
                    one, other, rel_tol=1e-7, abs_tol=1e-8 * peak
                )
        else:
            assert given[found.difference.first.step] != wanted[found.difference.first.step]


def is_recursive(schedule):
    return isinstance(schedule, r.Multiplicative | r.Recurrence)


def function_of(schedule):
    StepFunction(schedule, PLAIN, module := Module(), 1000).write("function")
    constants = (f"{name} = {text}" for name, text in module.constants.items())
    exec("\n".join([*constants, *module.blocks]), names := {"math": math, "reduce": reduce})
    return names["function"]


def test_the_text_is_the_code_with_named_constants_and_phases(cli, ported):
    call = "optax.warmup_cosine_decay_schedule(0.0, 3e-4, 500, 10_000, end_value=3e-5)"
    code = cli("port", call, "--to", "Torch").stdout
    assert code == ported(call, "torch")["code"]
    lines = code.splitlines()
    assert "TOTAL_STEPS = 10_000" in lines
    assert "# Build the optimizer with a learning rate of 0.0003." in lines
    assert (
        "decay = CosineAnnealingLR(optimizer, T_max=TOTAL_STEPS - WARMUP_STEPS, eta_min=FINAL_LR)"
        in lines
    )
    assert "1e-12" not in code


@pytest.mark.parametrize(
    ("call", "target", "words"),
    [
        ("optax.cosine_decay_schedule(0.1, 100)", "torch", "CosineAnnealingLR(optimizer, T_max=T"),
        ("transformers.get_inverse_sqrt_schedule(4000)", "torch", "math.sqrt(WARMUP_STEPS / step)"),
        ("transformers.get_inverse_sqrt_schedule(4000)", "jax", "jnp.where(step < WARMUP_STEPS"),
        ("transformers.get_wsd_schedule(10, 20, 100, decay_type='1-sqrt')", "jax", "1 - jnp.sqrt("),
        ("transformers.get_linear_schedule_with_warmup(5, 100)", "keras", "def get_config(self)"),
        ("torch.CosineAnnealingWarmRestarts(1000, 2)", "jax", "for restart in restarts"),
        ("torch.OneCycleLR(0.1, 10000)", "jax", "TOTAL_STEPS = 10_000 - 1"),
        ("torch.OneCycleLR(0.1, 10000, pct_start=0.1)", "jax", "pct_start=0.1"),
        ("torch.PolynomialLR(10, 0.5)", "jax", "schedules=[decay, hold], boundaries=[TOTAL_STEPS]"),
        ("keras.ExponentialDecay(0.1, 100000, 0.96)", "torch", "gamma=0.96 ** (1 / 100_000)"),
        (WARMUP_COSINE, "timm", "--warmup-epochs 5"),
        (WARMUP_COSINE, "mmengine", 'type="CosineAnnealingLR"'),
        ("optax.warmup_cosine_decay_schedule(0, 0.1, 5, 60)", "transformers", 'type="cosine"'),
        ("optax.constant_schedule(0.1)", "deepspeed", '"type": "LRRangeTest"'),
    ],
)
def test_a_port_is_exact_and_in_the_targets_idiom(ported, call, target, words):
    found = ported(call, target, "--lr", 0.01)
    assert found["exact"]
    assert words in found["code"]


def test_a_constant_names_only_an_argument_that_decides_it(ported):
    code = ported("paddle.LinearWarmup(paddle.StepDecay(0.1, 30), 30, 0.01, 0.1)", "torch")["code"]
    assert "total_iters=WARMUP_STEPS" in code
    assert "StepLR(optimizer, step_size=30, gamma=0.1)" in code


def test_an_assumed_rate_is_said_first_and_only_where_it_matters(ported):
    call = "torch.CosineAnnealingLR(T_max=200, eta_min=1e-6)"
    assert ported(call, "jax")["code"].startswith("# No optimizer's rate was given")
    assert "--lr" not in ported(call, "jax", "--lr", 1)["code"]
    assert "--lr" not in ported(ONE_CYCLE, "jax")["code"]


@pytest.mark.parametrize(
    ("call", "applied", "documented"),
    [
        ("mindspore.StepLR(1)", 0.1, 0.5),
        ("mindspore.NaturalExpDecayLR(1.0, 0.5, 4)", 0.6065, 0.8825),
    ],
)
def test_the_source_is_what_its_framework_really_applies(cli, ported, call, applied, documented):
    for rate, flags in ((applied, ()), (documented, ("--documented",))):
        found = ported(call, "torch", "--lr", 1, *flags)
        assert rates_of(cli, found["call"], found["lr"], 2)[1] == pytest.approx(rate, abs=1e-4)
        assert ("really applies" in found["code"].splitlines()[0]) == (not flags)
        assert cli("compare", call, found["call"], *flags).exit_code == 0
    assert cli("compare", call, found["call"]).exit_code == 1


def test_a_source_that_fails_is_not_worth_porting(cli, ported):
    call, steps = "torch.CyclicLR(0.01, 0.1, 1, mode='triangular2')", ("--steps", 3000)
    result = cli("port", call, "--to", "jax", *steps)
    assert result.exit_code == 2
    assert "raises OverflowError at step 2,048" in result.stderr
    assert ported(call, "jax", "--documented", *steps)["exact"]
    assert ported(call, "jax")["exact"]


def test_a_call_with_a_known_bug_is_avoided(ported):
    found = ported("optax.cosine_decay_schedule(0.1, 100)", "deepspeed")
    assert (found["exact"], found["config"]) == (True, None)
    assert "scheduler = LambdaLR(" in found["code"]


def test_the_translated_conventions_are_named(ported):
    conventions = "\n".join(ported(WARMUP_COSINE, "keras")["conventions"])
    assert "decay_steps=595 is the decay alone" in conventions
    assert "decay_steps=600 includes the warm-up" in conventions
    assert "alpha=0.1 is the floor as a ratio" in conventions
    restarts = "torch.CosineAnnealingWarmRestarts(T_0=1000, T_mult=2, eta_min=1e-6)"
    assert ported(restarts, "keras", "--lr", 1e-3)["conventions"][0].startswith("alpha=0.001 is")
    (boundaries, *_) = ported("torch.MultiStepLR([30, 60])", "keras")["conventions"]
    assert boundaries.startswith("boundaries=[29, 59] names the last step of the old rate")
    assert (
        "end_lr=0.0 replaces the default of 0.0001."
        in (ported("torch.PolynomialLR(100)", "paddle")["conventions"])
    )


def test_a_port_that_climbs_back_is_exact_for_the_training_only(ported):
    found = ported(WARMUP_COSINE, "torch")
    assert (found["exact"], found["steps"], found["differs_from"]) == (True, [0, 600], 601)
    assert "climbs back" in " ".join(found["summary"])
    longer = ported(WARMUP_COSINE, "torch", "--steps", "0:700")
    assert (longer["exact"], longer["differs_from"]) == (True, None)


@pytest.mark.parametrize(
    ("call", "target"),
    [
        ("mindspore.nn.InverseDecayLR(0.1, 0.5, 4, True)", "paddle"),
        ("optax.exponential_decay(1.0, 1000, 0.5, end_value=1e-3)", "torch"),
    ],
)
def test_a_built_in_is_exact_for_an_endless_schedule_only_if_it_is_for_good(ported, call, target):
    found = ported(call, target, "--nearest")
    assert not found["exact"]
    assert "--steps" in found["summary"][-1]
    assert ported(call, target, "--nearest", "--steps", f"0:{found['differs_from']}")["exact"]
    assert "def learning_rate(step):" in ported(call, target)["code"]


@pytest.mark.parametrize("comparison", ["<", "<="])
def test_a_hand_written_schedule_is_recognised(ported, comparison):
    call = f"""torch.LambdaLR(lambda t: t / 2000 if t {comparison} 2000
        else 0.1 + 0.45 * (1 + math.cos(math.pi * (t - 2000) / 598_000)))"""
    found = ported(call, "timm", "--lr", 6e-4, "--steps", "0:600000")
    assert found["exact"]
    assert "t_initial=598000, lr_min=6e-05" in found["call"]


def test_a_lambda_that_is_a_step_off_after_a_long_run_stays_a_function(ported):
    call = "torch.LambdaLR(lambda t: 1 - t / 2e6 if t < 1_500_000 else 1 - (t + 1) / 2e6)"
    assert "LambdaLR" in ported(call, "transformers", "--steps", "0:1900000")["call"]


def test_the_nearest_built_in_says_where_it_differs_and_offers_a_function(cli, ported):
    call = "transformers.get_linear_schedule_with_warmup(10, 90)"
    found = ported(call, "keras", "--steps", "0:90", "--nearest")
    assert not found["exact"]
    steps = f"0:{found['differs_from'] + 1}"
    *agreed, wanted = rates_of(cli, call, 1, steps)
    *before, given = rates_of(cli, found["call"], found["lr"], steps)
    assert (before, given != wanted) == (pytest.approx(agreed), True)
    module = {}
    exec(found["function"], module)
    rates = [module["learning_rate"](step) for step in range(90)]
    assert rates == pytest.approx(rates_of(cli, call, 1, "0:90"))


def test_plateaus_are_tried_under_metrics_that_tell_them_apart(ported):
    assert ported("torch.ReduceLROnPlateau(patience=30)", "paddle")["exact"]
    early = ported("torch.ReduceLROnPlateau(patience=30)", "jax")
    assert (early["exact"], early["function"]) == (False, None)


@pytest.mark.parametrize(
    ("call", "target", "findings"),
    [
        ("torch.PolynomialLR(10, power=0.5)", "jax", set()),
        ("torch.PolynomialLR(10, power=2)", "jax", set()),
        ("torch.CosineAnnealingLR(100)", "jax", set()),
        ("paddle.StepDecay(0.1, 3)", "torch", {"rebuild-decays-twice"}),
        ("paddle.ExponentialDecay(0.1, 0.9)", "torch", set()),
        ("paddle.OneCycleLR(0.1, 100)", "torch", set()),
        ("optax.cosine_onecycle_schedule(100, 0.1)", "paddle", set()),
        ("paddle.CosineAnnealingWarmRestarts(1.0, 5)", "torch", set()),
        (
            "paddle.CyclicLR(0.01, 0.1, 4)",
            "torch",
            {"cyclic-load-consumes-state", "cyclic-starts-from-earlier-base"},
        ),
    ],
)
def test_it_warns_of_the_findings_that_apply_and_no_others(ported, call, target, findings):
    warnings = ported(call, target)["warnings"]
    assert {each.rpartition("known as ")[2].partition(")")[0] for each in warnings} == findings


@pytest.mark.parametrize(
    ("call", "target", "words"),
    [
        ("keras.PolynomialDecay(0.1, 20, 0.01, cycle=True)", "mindspore", "update_decay_steps"),
        ("mindspore.PolynomialDecayLR(0.1, 0.01, 20, 1.0, True)", "paddle", "cycle=True"),
        ("optax.cosine_decay_schedule(0.1, 100)", "mindspore", "CosineDecayLR"),
        ("keras.CosineDecayRestarts(0.1, 10, 1.0, 0.5, 0.1)", "keras", "m_mul=0.5"),
        ("optax.linear_onecycle_schedule(100, 0.1)", "torch", "end_factor=4e-06"),
        (
            "paddle.OneCycleLR(0.1, 100, 25.0, 4e-5, anneal_strategy='linear', three_phase=True)",
            "jax",
            "final_div_factor=100.0",
        ),
    ],
)
def test_a_port_goes_by_the_code_where_only_the_documentation_is_wrong(ported, call, target, words):
    found = ported(call, target)
    assert (found["exact"], found["differs_from"]) == (True, None)
    assert words in found["call"]


def momentum_of(cli, call, steps):
    result = cli("rates", call, "--steps", steps, "--json")
    return json.loads(result.stdout)["channels"]["momentum"]


@pytest.mark.parametrize(
    "call",
    [
        ONE_CYCLE,
        "torch.OneCycleLR(0.1, 20, anneal_strategy='linear', three_phase=True)",
        "torch.CyclicLR(0.01, 0.1, 3, 4, mode='triangular2')",
    ],
)
def test_optax_gets_the_momentum_as_a_second_schedule(cli, ported, call):
    found = ported(call, "jax", "--steps", "0:20")
    momentum = found["channels"]["momentum"]
    assert (found["exact"], momentum["exact"], momentum["lost"]) == (True, True, False)
    if momentum["call"]:
        given = rates_of(cli, momentum["call"], 1, 20)
    else:
        exec(momentum["function"], module := {})
        given = list(map(module["momentum"], range(20)))
    assert given == pytest.approx(momentum_of(cli, call, 20))
    assert "learning_rate=schedule, momentum=momentum" in found["code"]


@pytest.mark.parametrize(
    ("call", "target"), [(ONE_CYCLE, "paddle"), ("torch.CyclicLR(0.01, 0.1, 4)", "mindspore")]
)
def test_a_lost_momentum_is_said_first_and_offered_as_a_function(cli, ported, call, target):
    code = cli("port", call, "--to", target).stdout
    assert code.startswith("# The momentum is lost")
    assert "Exact" not in code
    assert "def momentum(step):" in ast.unparse(ast.parse(code))
    found, module = ported(call, target), {}
    assert (found["exact"], found["channels"]["momentum"]["lost"]) == (False, True)
    exec(found["channels"]["momentum"]["function"], module)
    assert list(map(module["momentum"], range(20))) == pytest.approx(momentum_of(cli, call, 20))


def test_a_port_to_torch_keeps_a_momentum_and_adds_none(cli, ported):
    kept = ported("torch.OneCycleLR(0.1, 20, base_momentum=0.5)", "torch")
    assert kept["exact"]
    assert min(momentum_of(cli, kept["call"], 20)) == 0.5
    for call in ("optax.cosine_onecycle_schedule(20, 0.1)", "paddle.CyclicLR(0.01, 0.1, 4)"):
        found = ported(call, "torch")
        assert "cycle_momentum=False" in found["call"]
        assert "channels" not in found


def test_it_says_where_the_decay_of_adamw_follows_the_rate_on_one_side_only(fake):
    torch = registry.load("torch")
    for follows in (True, False, None):
        rule = replace(fake.optimizers[0], api="fake.AdamW", decay_follows=follows)
        other = replace(torch, name="other", optimizers=(rule,))
        line = "AdamW's weight decay follows the rate in torch, but not in other."
        assert decay(torch, other) == decay(other, torch) == [line] * (follows is False)


TRAININGS = {
    "jax": """
import jax.numpy as jnp
{code}
weight = jnp.zeros(1)
state = optimizer.init(weight)
for step in range(20):
    update, state = optimizer.update(jnp.ones(1), state, weight)
    weight += update
    print(float(weight[0]))
""",
    "mmengine": """
import torch
weight = torch.zeros(1, requires_grad=True)
optimizer = torch.optim.SGD([weight], {lr}, momentum=0.5)
{code}
for step in range(20):
    weight.grad = torch.ones(1)
    optimizer.step()
    scheduler.step()
    momentum_scheduler.step()
    print(weight.item())
""",
    "timm": """
import importlib.util, sys, torch
sys.modules["timm"] = importlib.util.module_from_spec(importlib.util.find_spec("timm"))
weight = torch.zeros(1, requires_grad=True)
optimizer = torch.optim.SGD([weight], {lr}, momentum=0.5)
{code}
for step in range(20):
    weight.grad = torch.ones(1)
    optimizer.step()
    scheduler.step(step + 1)
    momentum_scheduler.step(step + 1)
    print(weight.item())
""",
}


@pytest.mark.framework
@pytest.mark.parametrize("target", TRAININGS)
def test_the_printed_port_trains_with_the_sources_momentum(cli, ported, target):
    call = "torch.OneCycleLR(0.1, 20, anneal_strategy='linear')"
    code = cli("port", call, "--to", target).stdout
    script = TRAININGS[target].format(code=code, lr=ported(call, target)["lr"])
    python = built(registry.load(target), print).python
    done = subprocess.run([python, "-c", script], capture_output=True, text=True, check=True)
    velocities = accumulate(momentum_of(cli, call, 20), lambda v, m: m * v + 1, initial=0)
    moves = map(mul, rates_of(cli, call, 1, 20), list(velocities)[1:])
    weights = [-float(line) for line in done.stdout.split()]
    assert weights == pytest.approx(list(accumulate(moves)), rel=1e-5)


@pytest.mark.framework
def test_verify_trains_with_the_second_schedule_too(ported):
    found = ported(ONE_CYCLE, "jax", "--verify")
    assert found["verified"]
    assert "these rates" in found["verification"][0]
    assert "this momentum" in found["verification"][-1]


@pytest.mark.framework
def test_verify_confirms_a_port_that_goes_by_the_code(ported):
    found = ported("torch.MultiStepLR([30, 60])", "diffusers", "--verify")
    assert "1:30,0.1:60,0.01" in found["call"]
    assert found["verified"]


@pytest.mark.framework
@pytest.mark.parametrize("target", ["jax", "timm", "mmengine", "transformers"])
def test_verify_trains_with_the_printed_function(ported, target):
    call = "torch.LambdaLR(lambda t: 1 / (1 + t * t) if t % 5 else 0.5)"
    found = ported(call, target, "--lr", 0.1, "--verify")
    assert found["verified"]
    assert "also after a resume" in found["verification"][0]


def test_noise_is_left_out_and_said_to_be(ported):
    found = ported("timm.CosineLRScheduler(t_initial=50, noise_range_t=[10, 20])", "jax")
    assert "decay_steps=50" in found["call"]
    assert "noise" in found["warnings"][-1]


@pytest.mark.parametrize(("fault", "status"), [("", 0), ("late", 1)])
def test_verify_runs_the_port(cli, fault, status):
    options = "--to", "fake", "--verify", "--python", sys.executable
    result = cli("port", "fake.Stairs(3)", *options, "--json", fault=fault)
    assert (result.exit_code, json.loads(result.stdout)["verified"]) == (status, not fault)
    text = cli("port", "fake.Stairs(3)", *options, fault=fault).stdout
    assert ("# NOT confirmed" if fault else "# Confirmed") in text


def test_a_refused_port_is_not_confirmed(cli):
    options = "--to", "fake", "--verify", "--python", sys.executable
    result = cli("port", "fake.Stairs(3, gamma=1.0)", *options, fault="refuses")
    assert result.exit_code == 1
    assert "# NOT confirmed" in result.stdout


def test_a_port_counts_steps_in_integers(cli):
    call = "torch.SequentialLR([torch.LinearLR(total_iters=1e1), torch.StepLR(1e2)], [1e1])"
    ported = json.loads(cli("port", call, "--to", "torch", "--json").stdout)["call"]
    assert all(words in ported for words in ("total_iters=10)", "step_size=100)", "[10]"))


@pytest.mark.parametrize("growth", [1, 2])
def test_endless_restarts_port_to_a_scheduler_that_counts_its_cycles(cli, growth):
    call = f"torch.CosineAnnealingWarmRestarts(10, {growth})"
    assert json.loads(cli("port", call, "--to", "timm", "--json").stdout)["exact"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("torch.StepLR(3)", "--to", "troch"), "did you mean torch"),
        (("torch.StepLR(3)", "--to", "optax"), "did you mean jax"),
        (("torch.StepLR(0)", "--to", "jax"), "has no schedule"),
        (("torch.LambdaLR(lambda t: 1 / t)", "--to", "jax"), "fails at 0"),
        (("torch.ReduceLROnPlateau()", "--to", "caffe2"), "no scheduler that follows a metric"),
        (("torch.StepLR(3)", "--to", "jax", "--python", "python"), "without --verify"),
        (("fake.Stairs(3)", "--to", "fake", "--verify", "--python", "/no/such"), "not a program"),
    ],
)
def test_bad_input_names_its_cause(cli, arguments, cause):
    result = cli("port", *arguments)
    assert result.exit_code == 2
    assert cause in result.stderr


FALL = r.Cosine(0.5, 0.1, 7)
KINDS = [
    *(entry.schedule for entry in CATALOGUE if not entry.metrics),
    r.Cosine(1.0, 0.0, 5, power=0.5, climbs=True),
    r.Shift(FALL, 2),
    r.Shift(FALL, -2),
    r.Staircase(r.Polynomial(1.0, 0.2, 4, 2.0), Fraction(5, 2)),
    r.Staircase(r.warmup(0.0, 0.5, 2, FALL), 3),
    r.Clamp(r.Exponential(0.1, 1.5, 2), 0.15, 0.9),
    r.Sum((FALL, r.NaturalExp(1.0, 0.1), r.Tanh(1.0, 0.1, 9, -7.0, 3.0))),
    r.Product((FALL, r.InverseTime(1.0, 0.5))),
    r.Repeat(r.linear(1.0, 0.0, 3), 3, 1.1, r.Exponential(1.0, 0.9)),
    r.Repeat(r.Piecewise((1,), (1.0, 0.5)), Fraction(7, 2), 2),
    r.WarmRestarts(1.0, 0.1, 10, 0.5, 0.8),
    r.one_cycle(0.1, 1.0, 0.01, Fraction(29, 10), 12),
    r.Cyclic(0.1, 1.0, 2, 3, r.Shift(r.Formula(1.0, r.Function("lambda x: 1 / x")), 1)),
    r.Recurrence(0.1, r.Function("lambda t, lr: lr if t < 3 else lr * math.exp(-0.1)")),
    r.Warp(r.Cosine(1.0, 0.1, 1), 12, 1.5),
    r.Noisy(FALL, 0.1, 3),
    r.until(FALL, 9),
    r.Sequence((FALL, r.Unspecified(), FALL), (3, 6)),
]


@pytest.mark.parametrize("schedule", KINDS, ids=lambda schedule: type(schedule).__name__)
def test_the_plain_function_gives_the_oracles_rates(schedule):
    function = function_of(schedule)
    for step in range(70):
        rate, expected = function(step), schedule.rate(step)
        assert math.isnan(expected) or rate == pytest.approx(expected, rel=1e-9, abs=1e-15), step


def test_every_kind_that_needs_no_metric_has_a_plain_function():
    exported = (getattr(r, name) for name in r.__all__)
    kinds = {kind for kind in exported if isinstance(kind, type) and issubclass(kind, r.Schedule)}
    tried = {type(part) for schedule in KINDS for part in parts(schedule)}
    assert kinds - tried == {r.Schedule, r.Plateau, r.Greedy}
    with pytest.raises(NoFormula):
        function_of(r.Plateau(1.0, (1.0,), 0.5, 0))


@pytest.mark.parametrize(
    ("source", "target", "wanted"),
    [
        ("torch.CosineAnnealingWarmRestarts(10, T_mult=2)", "keras", "t_mul=2.0"),
        ("mmengine.PolyLR(eta_min=1e-4, power=0.9, end=900)", "paddle", "end_lr=FINAL_LR"),
        ("torch.ReduceLROnPlateau(patience=3)", "keras", "patience=4 counts the bad metric"),
        ("torch.ReduceLROnPlateau(patience=3)", "keras", "threshold is an amount"),
        ("torch.OneCycleLR(0.1, epochs=30, steps_per_epoch=391)", "jax", "= 11_730 - 1"),
        ("def noam(step): return (step + 1) * 4000**-1.5 / (step + 2)", "jax", "4000 **"),
        ("def noam(step): return 1 / (step + 2) ** 0.3", "jax", "Ported from noam."),
        ("deepspeed.WarmupDecayLR(900, 0, 0.1, 9, 'linear')", "torch", "DECAY_START = 9 + 1"),
        ("deepspeed.WarmupDecayLR(900, 0, 0.1, 9)", "torch", "math.log(WARMUP_STEPS)"),
        ("paddle.NoamDecay(512, 4000, 2.0)", "torch", "= 2.0 * (512 * 4000) ** -0.5"),
        ("mindspore.cosine_decay_lr(0.01, 0.1, 600, 6, 100)", "torch", "epoch / DECAY_EPOCHS"),
    ],
)
def test_what_a_reviewer_needs_is_written_out(cli, source, target, wanted):
    assert wanted in cli("port", source, "--to", target).stdout


@pytest.mark.parametrize(
    ("source", "may_count_epochs"),
    [
        ("torch.StepLR(30)", True),
        ("mmengine.StepLR(step_size=30)", True),
        ("mmengine.StepLR(step_size=30, by_epoch=False)", False),
        ("keras.ExponentialDecay(0.1, 30, 0.5)", False),
    ],
)
def test_a_source_that_may_count_epochs_is_told_what_to_do(cli, source, may_count_epochs):
    assert ("steps_per_epoch" in cli("port", source, "--to", "jax").stdout) == may_count_epochs
