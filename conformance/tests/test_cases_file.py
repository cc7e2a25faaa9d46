"""A user's own cases, with `run --cases`."""

import json
import sys

import pytest

CASES = """\
[[case]]
name = "my recipe"
framework = "fake"
call = \"\"\"fake.Stairs(
    optimizer, width=3)\"\"\"
lr = 0.1
steps = 8
scenarios = ["step"]
"""


@pytest.fixture
def run(cli, tmp_path):
    def invoke(content, fault=""):
        data = content if isinstance(content, bytes) else content.encode()
        (tmp_path / "mine.toml").write_bytes(data)
        options = "--python", sys.executable, "--mode", "eager", "--place", "cpu", "--out", "runs"
        return cli("run", "-f", "fake", "--cases", "mine.toml", *options, fault=fault)

    return invoke


@pytest.mark.parametrize(
    "content",
    [
        CASES,
        "\ufeff" + CASES,
        CASES.replace("\n", "\r\n"),
        CASES.replace('"step"', '"Step"').replace("fake.", "Fake."),
        CASES.replace("steps = 8", 'steps = 8e0\noptimizer = "SGD"\nmodes = ["Dynamic"]'),
        CASES + '[[case]]\nframework = "Torch"\ncall = "StepLR(3)"\n',
        CASES + '[[case]]\ncall = "TORCH.StepLR(3)"\n',
    ],
    ids=["plain", "bom", "crlf", "letter-case", "loose", "other-framework", "other-module"],
)
def test_a_file_runs_however_it_was_saved(run, tmp_path, content):
    assert run(content).exit_code == 0
    (file,) = (tmp_path / "runs").iterdir()
    (result,) = json.loads(file.read_text())["results"]
    assert (result["id"], result["lr"]) == ("fake.Stairs/my-recipe/step/eager/cpu", 0.1)
    assert result["verdict"] == "conforms"


def test_a_moved_rate_blocks(run):
    result = run(CASES, fault="late")
    assert result.exit_code == 1
    assert "first bad step 3" in result.output


@pytest.mark.parametrize("fault", ["refuses", "older"])
def test_a_recipe_that_no_longer_trains_does_not_pass(run, fault):
    odd = CASES.replace("width=3", "width=3, gamma=1.0")
    assert run(odd).exit_code == 0
    result = run(odd + CASES.replace("my recipe", "other") * (fault == "older"), fault=fault)
    assert result.exit_code == 2
    assert "my-recipe does not train" in result.stderr


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ('call = "torch.StepLr(3)"', "did you mean StepLR"),
        ('call = "torch.StepLR(3"', "not valid Python"),
        ('call = "torch.StepLR(3)"\nlr = "high"', "lr"),
        ('call = "torch.StepLR(3)"\nstep = 10', "step"),
        ('call = "StepLR(3)"\nframework = "troch"', "did you mean torch"),
        ("lr = 0.1", "call"),
        ('call = "torch.StepLR(3)"\nsteps = 2.5', "steps"),
        ('call = "torch.StepLR(3)"\nschedule = "cosin"', "did you mean cosine"),
    ],
)
def test_a_broken_entry_is_named_with_its_file_and_cause(run, entry, cause):
    result = run(f'{CASES}[[case]]\nname = "broken"\n{entry}\n')
    assert result.exit_code == 2
    _, named, reason = result.stderr.partition("mine.toml, case 2 (broken): ")
    assert named
    assert cause in reason


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "[[case]]"),
        (CASES.replace("lr = 0.1", "lr = 0,1"), "line 6"),
        (CASES.encode("utf-16"), "UTF-8"),
        ('[[case]]\ncall = "torch.StepLR(3)"', "no case is a call of fake"),
    ],
)
def test_a_broken_file_is_named_with_its_cause(run, content, cause):
    result = run(content)
    assert result.exit_code == 2
    assert "mine.toml" in result.stderr
    assert cause in result.stderr
