import json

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
    assert cli(*arguments).output == "10\tunspecified\n"
    assert json.loads(cli(*arguments, "--json").output)["rates"] == [None]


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
    ],
)
def test_bad_input_names_its_cause(cli, tmp_path, arguments, cause):
    result = cli("rates", *arguments)
    assert result.exit_code == 2
    assert cause in result.stderr
    assert not list(tmp_path.iterdir())
