import re

import pytest

from lrparity._advice import hits
from lrparity._curves.curve import Curve
from lrparity._reading.calls import parse
from lrparity_adapters import registry
from lrparity_adapters.kit.case import Case

STUCK = "optax.warmup_constant_schedule(0.0, 1e-3, 0)"
ADVISED = ("torch", "jax", "transformers", "timm", "keras")


def phases(output):
    table = output.partition("  Steps ")[2].partition("\n\n")[0]
    return [tuple(re.split(r"\s{3,}", line.strip())) for line in table.splitlines()[1:]]


def named(output, section):
    body = output.partition(f"{section}:\n")[2].partition("\n\n")[0]
    return re.findall(r"^  ([a-z0-9-]+) \(", body, re.MULTILINE)


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (["torch.CosineAnnealingLR(100_000)"], [("0 to 99,999", "cosine decay", "1 to 2.467e-10")]),
        (
            ["transformers.get_wsd_schedule(10, 20, 100, decay_type='linear')", "--lr", 2],
            [
                ("0 to 9", "linear warm-up", "0 to 1.8"),
                ("10 to 79", "constant", "2"),
                ("80 to 99", "linear decay", "2 to 0.1"),
            ],
        ),
        (
            ["torch.StepLR(30)", "--steps", "20:61"],
            [
                ("20 to 29", "constant", "1"),
                ("30 to 59", "constant", "0.1"),
                ("60", "one step", "0.01"),
            ],
        ),
        (
            ["torch.LambdaLR(lambda t: t/10 if t < 10 else (1 + math.cos(math.pi*(t-10)/90)) / 2)"],
            [
                ("0 to 9", "linear warm-up", "0 to 0.9"),
                ("10 to 99", "cosine decay", "1 to 0.0003046"),
            ],
        ),
        (
            ["torch.LambdaLR(lambda t: 1 if t <= 30 else 0.1)", "--steps", 50],
            [("0 to 30", "constant", "1"), ("31 to 49", "constant", "0.1")],
        ),
        (
            ["transformers.get_cosine_with_hard_restarts_schedule_with_warmup(0, 20, 2)"],
            [("0 to 19", "cosine restarts every 10", "between 0.02447 and 1")],
        ),
    ],
)
def test_the_phases_end_where_the_training_ends(cli, arguments, expected):
    assert phases(cli("show", *arguments).output) == expected


def test_many_phases_stay_on_one_screen(cli):
    rows = phases(cli("show", "torch.MultiStepLR(range(10, 500, 10), 0.9)", "--steps", 500).output)
    assert len(rows) == 8
    assert rows[-2:] == [("...", "43 more phases"), ("490 to 499", "constant", "0.005726")]


def test_the_chart_keeps_a_short_peak(cli):
    output = cli("show", "torch.MultiStepLR([500, 502], 2)", "--steps", 100_000).output
    assert "4 │████" in output


def test_a_finding_is_named_with_its_effect_and_what_to_do(cli):
    result = cli("show", STUCK)
    assert result.exit_code == 0
    assert result.output.splitlines()[1].startswith("Warning")
    assert "empty-warmup-never-peaks (" in result.output
    assert "step 0 has the rate 0, not 0.001" in result.output
    assert "What to do: Use constant_schedule" in result.output


def test_rates_warns_beside_its_output(cli):
    result = cli("rates", STUCK, "--steps", 2)
    assert (result.exit_code, result.stdout) == (0, "0\t0.001\n1\t0.001\n")
    assert "empty-warmup-never-peaks" in result.stderr
    assert not cli("rates", "optax.warmup_constant_schedule(0.0, 1e-3, 1)").stderr
    assert "Warning" not in cli("rates", "torch.OneCycleLR(1.0, 10)").stderr


@pytest.mark.parametrize(("steps", "found"), [(10, []), (11, ["one-cycle-past-end"])])
def test_only_the_steps_of_the_training_count(cli, steps, found):
    output = cli("show", "torch.OneCycleLR(1.0, total_steps=10)", "--steps", steps).output
    assert named(output, "Findings in plain training") == found


@pytest.mark.parametrize(("width", "found"), [(32, []), (41, ["staircase-late-under-jit"])])
def test_a_finding_of_one_mode_says_so(cli, width, found):
    output = cli("show", f"optax.exponential_decay(1.0, {width}, 0.5, staircase=True)").output
    assert named(output, "Findings in plain training") == found
    assert ("only in mode jit" in " ".join(output.split())) == bool(found)


@pytest.mark.parametrize(("growth", "loses"), [(1, False), (2, True)])
def test_a_resume_is_judged_for_this_very_call(cli, growth, loses):
    output = cli("show", f"torch.CosineAnnealingWarmRestarts(10, {growth})").output
    assert ("restarts-rebuild-loses-cycle" in named(output, "If you resume")) == loses


def test_a_slight_effect_has_a_low_severity(cli):
    output = cli("show", "deepspeed.WarmupDecayLR(9000, warmup_max_lr=0.1)").output
    assert "lines-run-a-step-late (bug, low severity)" in output
    assert "Warning" not in output


def test_a_call_that_cannot_be_drawn_still_gets_its_finding(cli):
    result = cli("show", "torch.OneCycleLR(1, total_steps=10, pct_start=0.1)")
    assert result.exit_code == 2
    assert "one-cycle-empty-phase" in result.stderr


def test_the_plot_marks_the_end(cli, tmp_path):
    cli("show", "torch.CosineAnnealingLR(100_000)", "--plot", "a.svg")
    picture = (tmp_path / "a.svg").read_text()
    assert "the training ends after 100,000 steps" in picture
    assert "<!-- 200000 -->" not in picture


@pytest.mark.parametrize("name", ADVISED)
def test_each_witness_is_found_without_a_run_and_told_what_to_do(name):
    adapter = registry.load(name)
    for finding in (each for each in adapter.current_findings if not each.misdocumented):
        for witness in (each for each in finding.witnesses if not each.names_a_case):
            ways = [way for way, scenario in hits.RESUMES.items() if scenario == witness.scenario]
            if (witness.scenario != "step" and not ways) or witness.observed == "recompiles":
                continue
            call, steps = parse(witness.call, adapter)[1], witness.steps and range(witness.steps)
            curve = Curve(adapter, Case("call", call, witness.lr, steps, witness.metrics))
            asked = curve, curve.steps, [finding]
            found = [hit for way in ways for hit in hits.on_resuming(*asked, way)]
            assert found if ways else hits.in_training(*asked), witness
            assert adapter.advice(finding).workaround, finding.id


@pytest.mark.parametrize("steps", ["90", "91", "100"])
def test_a_fault_at_boundaries_is_never_said_to_be_at_every_step(cli, steps):
    output = " ".join(cli("show", "torch.StepLR(step_size=30)", "--steps", steps).output.split())
    assert "applies the factor twice (only at some steps)" in output
