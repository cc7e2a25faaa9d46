"""The published recipes in examples/recipes.toml, and their rates."""

from pathlib import Path

import pytest

from lrparity._curves.curve import Curve
from lrparity._porting.code import plain_function
from lrparity._suite.files import read_cases

FILE = Path(__file__).parents[2] / "examples" / "recipes.toml"
RECIPES = {case.name: Curve(adapter, case) for adapter, case in read_cases(FILE, "user")}

# Rates of the recipes' own schedulers or, for bert, noam, nanogpt and smollm2, of their formulas.
# fmt: off
SAMPLES = {
    "torchvision": {
        0: 0.005, 1: 0.104, 4: 0.401, 5: 0.5, 6: 0.4999965152, 100: 0.4692037305, 200: 0.3787909467,
        300: 0.2532998965, 400: 0.1269100668, 500: 0.03404574176, 598: 1.393900528e-05,
        599: 3.484775606e-06,
    },
    "resnet": {
        0: 0.1, 1: 0.1, 28: 0.1, 29: 0.1, 30: 0.01, 31: 0.01, 45: 0.01, 58: 0.01, 59: 0.01,
        60: 0.001, 61: 0.001, 89: 0.001,
    },
    "bert": {
        0: 0.0, 1: 4.999999526e-09, 5000: 2.499999755e-05, 9999: 4.999499652e-05,
        10000: 4.499999704e-05, 10001: 4.499949864e-05, 25000: 3.749999814e-05,
        50000: 2.499999937e-05, 75000: 1.25000015e-05, 90000: 5.000001238e-06,
        99998: 1.001263072e-09, 99999: 5.012630866e-10,
    },
    "noam": {
        0: 1.746928107e-07, 1: 1.746928107e-07, 2: 3.493856215e-07, 2000: 0.0003493856215,
        3999: 0.0006985965502, 4000: 0.000698771243, 4001: 0.0006986839129, 8000: 0.0004941058844,
        16000: 0.0003493856215, 50000: 0.0001976423538, 75000: 0.0001613743061,
        99999: 0.0001397549474,
    },
    "nanogpt": {
        0: 2.99850075e-07, 1: 5.997001499e-07, 1000: 0.000300149925, 1999: 0.0005997001499,
        2000: 0.0006, 2001: 0.0006, 60000: 0.0005875627491, 150000: 0.0005224173755,
        300000: 0.0003314184383, 450000: 0.0001395833231, 599999: 6e-05, 600000: 6e-05,
    },
    "smollm2": {
        0: 0.0, 1: 1.5e-06, 1000: 0.0015, 1999: 0.0029985, 2000: 0.003, 800000: 0.003,
        1599999: 0.003, 1600000: 0.003, 1600001: 0.0029999925, 1700000: 0.00225, 1900000: 0.00075,
        1999999: 7.5e-09,
    },
    "deeplab": {
        0: 0.01, 1: 0.0099998875, 2: 0.009999775, 400: 0.009954988729, 10000: 0.008867623543,
        20000: 0.007718895067, 40000: 0.005358867313, 60000: 0.002871745887, 72000: 0.001258925412,
        79600: 8.493232323e-05, 79998: 7.21349953e-07, 79999: 3.865618684e-07,
    },
    "fastai": {
        0: 0.0004, 1: 0.0004003789879, 125: 0.0052, 248: 0.009998484102, 249: 0.009999621011,
        250: 0.01, 251: 0.009999956137, 500: 0.007500024865, 750: 0.00250007473,
        900: 0.0004323687191, 998: 2.754549497e-07, 999: 1.43861969e-07,
    },
    "deit": {
        0: 1e-06, 1: 1e-06, 2: 0.0002008, 4: 0.0006004, 5: 0.0008002, 6: 0.0009993216197,
        7: 0.0009990232306, 75: 0.0008586639764, 150: 0.0005101835331, 225: 0.0001586666464,
        298: 1.024425262e-05, 299: 1.010856168e-05,
    },
}
# fmt: on


def assert_gives_samples(rate, name):
    samples = SAMPLES[name]
    # The samples of bert were computed in float32, and those of fastai at float32 positions.
    slack = 2e-7 * max(samples.values()) if name in ("bert", "fastai") else 1e-14
    rates = {step: rate(step) for step in samples}
    assert rates == pytest.approx(samples, rel=1e-9, abs=slack)


@pytest.mark.parametrize("name", SAMPLES)
def test_recipe_gives_its_sample_rates(name):
    assert_gives_samples(RECIPES[name].schedule.rate, name)


@pytest.mark.parametrize("name", SAMPLES)
def test_plain_function_gives_the_sample_rates(name):
    module = {}
    exec(plain_function(RECIPES[name], RECIPES[name].steps.stop), module)
    assert_gives_samples(module["learning_rate"], name)
