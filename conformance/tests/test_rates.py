import json
import re

import pytest

STEP = "torch.optim.lr_scheduler.StepLR(optimizer, step_size=2, gamma=0.5)"


def test_lines_and_json_give_the_same_rates(cli):
    arguments = "rates", STEP, "--lr", 0.1, "--steps", "1:4"
    assert cli(*arguments).output == "1\t0.1\n2\t0.05\n3\t0.05\n"
    assert json.loads(cli(*arguments, "--json").output) == {
        "steps": [1, 2, 3],
        "rates": [0.1, 0.05, 0.05],
    }


def test_a_long_listing_has_every_step(cli):
    lines = cli("rates", STEP, "--steps", "0:2500").output.splitlines()
    assert [int(line.split()[0]) for line in lines] == list(range(2500))


def test_steps_without_a_promise_are_marked(cli):
    arguments = "rates", "torch.OneCycleLR(1, total_steps=10)", "--steps", "10:11"
    assert cli(*arguments).stdout == "10\tunspecified\n"
    assert json.loads(cli(*arguments, "--json").stdout)["rates"] == [None]


@pytest.mark.parametrize(
    ("name", "mark"), [("a.png", b"PNG"), ("a.SVG", b"<svg"), ("a.pdf", b"PDF")]
)
def test_plot_has_the_format_of_its_name(cli, tmp_path, name, mark):
    result = cli("rates", "torch.CosineAnnealingLR(2_000_000)", "--plot", name)
    assert result.output == f"Wrote {name}\n"
    assert mark in (tmp_path / name).read_bytes()[:400]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((STEP, "--plot", "rates.txt"), "must end in .png"),
        ((STEP, "--plot", "missing/rates.png"), "cannot write missing/rates.png"),
        ((STEP, "--steps", "5:2"), "0 <= A < B"),
        ((STEP, "--steps", "0:9000000"), "narrow it with --steps"),
        (("torch.StepLR(step_size=-1)",), "is negative"),
        ((STEP, "--channel", "momentum"), "does not schedule the momentum"),
        ((STEP, "--channel", "speed"), "is not one of"),
    ],
)
def test_bad_input_names_its_cause(cli, tmp_path, arguments, cause):
    result = cli("rates", *arguments)
    assert result.exit_code == 2
    assert cause in result.stderr
    assert not list(tmp_path.iterdir())


CYCLIC = "torch.CyclicLR(0.1, 0.5, 2)"


def test_a_momentum_is_noted_beside_the_rates_and_printed_on_request(cli):
    plain = cli("rates", CYCLIC, "--steps", "0:3")
    assert plain.stdout == "0\t0.1\n1\t0.3\n2\t0.5\n"
    assert "--channel momentum" in plain.stderr
    for name in ("momentum", "beta1"):
        result = cli("rates", CYCLIC, "--steps", "0:3", "--channel", name)
        assert result.output == "0\t0.9\n1\t0.85\n2\t0.8\n"


def test_json_holds_the_other_channels(cli):
    assert json.loads(cli("rates", CYCLIC, "--steps", "1:3", "--json").output) == {
        "steps": [1, 2],
        "rates": pytest.approx([0.3, 0.5]),
        "channels": {"momentum": pytest.approx([0.85, 0.8])},
    }


@pytest.mark.parametrize(
    ("arguments", "panels"),
    [
        ((STEP,), ["learning rate"]),
        ((CYCLIC,), ["learning rate", "momentum"]),
        ((CYCLIC, "--channel", "momentum"), ["momentum"]),
    ],
)
def test_plot_has_a_panel_for_each_channel(cli, tmp_path, arguments, panels):
    cli("rates", *arguments, "--plot", "a.svg")
    picture = (tmp_path / "a.svg").read_text()
    assert re.findall("<!-- (learning rate|momentum) -->", picture) == panels


@pytest.mark.parametrize(
    ("call", "step", "rate"),
    [
        ("mindspore.CosineDecayLR(0.0, 1.0, 4)", 8, 0),
        ("mindspore.PolynomialDecayLR(1.0, 0.0, 4, 1.0, True)", 5, 0.375),
        ("optax.linear_onecycle_schedule(20, 1.0)", 20, 4e-6),
        ("keras.CosineDecayRestarts(1.0, 4, 1.0, m_mul=0.5, alpha=0.2)", 4, 0.6),
    ],
)
def test_the_rates_are_the_codes_where_only_the_documentation_is_wrong(cli, call, step, rate):
    result = cli("rates", call, "--steps", f"{step}:{step + 1}", "--json")
    assert json.loads(result.stdout)["rates"] == [pytest.approx(rate)]
    assert "not by its documentation" in result.stderr
    assert not cli("rates", call, "--steps", "0:3").stderr


def test_it_says_that_the_rate_is_assumed_also_under_a_high_floor(cli):
    call = "transformers.get_polynomial_decay_schedule_with_warmup(optimizer, 1, 4, lr_end=0.7)"
    assert (
        "does not give the optimizer's rate"
        in cli("rates", f"def f(optimizer): return {call}").stderr
    )
