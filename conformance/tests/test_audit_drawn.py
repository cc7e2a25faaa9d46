"""Drawn schedules, faults, logging intervals and roundings: the audit gets the cause back."""

import math
import random
from dataclasses import dataclass, replace

import pytest

from lrparity._audit.audit import against, unprompted
from lrparity._cli.calls import scheduled
from lrparity._logs.log import load
from lrparity._reading.found import Values
from lrparity._reading.targets import read

SHAPES = {
    "linear": ("get_linear_schedule_with_warmup({w}, {n})", lambda share: 1 - share),
    "cosine": (
        "get_cosine_with_min_lr_schedule_with_warmup({w}, {n}, min_lr_rate=0.1)",
        lambda share: 0.1 + 0.45 * (1 + math.cos(math.pi * share)),
    ),
    "square": (
        "get_polynomial_decay_schedule_with_warmup({w}, {n}, lr_end=0, power=2)",
        lambda share: (1 - share) ** 2,
    ),
}
ROUNDINGS = ("{!r}", "{!r}", "{:.6e}", "{:.3e}", "{:.2e}", "{:.8f}")


@dataclass(frozen=True)
class Run:
    """Its rates come from the formulas above, and not from the oracles."""

    shape: str
    peak: float
    warmup: int
    total: int
    every: int
    rounding: str
    lag: int

    @classmethod
    def drawn(cls, draw):
        total = draw.choice([1000, 2400, 5000, draw.randrange(1000, 30_000)])
        warmup = draw.choice([total // 10, total // 20, 100, draw.randrange(50, total // 5)])
        every = draw.choice([each for each in (1, 5, 10, 25, 50, 100) if 40 <= total / each < 3000])
        peak = draw.choice([1e-5, 2e-5, 3e-4, 1e-3, 6.25e-4, 0.1])
        shape, rounding = draw.choice(list(SHAPES)), draw.choice(ROUNDINGS)
        return cls(shape, peak, warmup, total, every, rounding, draw.choice([0, 1]))

    @property
    def call(self):
        return "transformers." + SHAPES[self.shape][0].format(w=self.warmup, n=self.total)

    def rate(self, tick):
        tick = max(0, tick)
        if tick < self.warmup:
            return self.peak * tick / self.warmup
        share = (tick - self.warmup) / (self.total - self.warmup)
        return self.peak * SHAPES[self.shape][1](share if self.shape == "cosine" else min(1, share))

    def log(self, path, rate):
        steps = range(self.every, self.total + 1, self.every)
        rows = (f"{step},{self.rounding.format(rate(step - self.lag))}\n" for step in steps)
        path.write_text("step,lr\n" + "".join(rows))
        return load(path)

    def audit(self, path, rate):
        curve = scheduled(read(self.call, Values(), lr=self.peak), None, None)
        return against(self.log(path, rate), curve, True, None)


def faults(run, draw):
    """For each cause, the rate of each update under it."""
    rate, total = run.rate, run.total
    at, by = draw.randrange(total // 4, total * 2 // 3), draw.randrange(total // 25, total // 8)
    factor, scale = draw.choice([2, 3, 4, 8]), draw.choice([0.1, 0.5, 2, 8])
    other = replace(run, total=int(total * draw.choice([0.5, 0.8, 1.25, 2, 3])))
    since = draw.choice([0, at])
    return {
        "late": lambda t: rate(t - by * (t >= since)),
        "early": lambda t: rate(t + by * (t >= since)),
        "too-fast": lambda t: rate(t * factor),
        "too-slow": lambda t: rate(t // factor),
        "restarted": lambda t: rate(t - at * (t >= at)),
        "frozen": lambda t: rate(min(t, at)),
        "wrong-length": other.rate,
        "scaled": lambda t: rate(t) * (scale if t >= since else 1),
        "unexplained": lambda t: rate(t) * (1 + 0.3 * math.sin(t) * (t >= at)),
    }


def skipping(run, draw):
    """A loss scaler skips a few updates at first, and then one now and then."""
    first = draw.randrange(1, 6)
    skips = draw.sample(range(run.total // 4, run.total * 2 // 3, run.total // 12), 3)
    return lambda t: run.rate(t - first - sum(t >= skip for skip in skips))


CAUSES = list(faults(Run.drawn(random.Random(0)), random.Random(0)))


@pytest.mark.parametrize("cause", CAUSES)
@pytest.mark.parametrize("seed", range(6))
def test_a_fault_gets_its_cause(tmp_path, cause, seed):
    run = Run.drawn(draw := random.Random(f"{cause} {seed}"))
    found = run.audit(tmp_path / "log.csv", faults(run, draw)[cause])
    assert found.follows is False, run
    assert [each.cause for each in found.account.departures] == [cause], run


@pytest.mark.parametrize("seed", range(30))
def test_a_healthy_log_follows(tmp_path, seed):
    run = Run.drawn(random.Random(seed))
    found = run.audit(tmp_path / "log.csv", run.rate)
    assert (found.follows, found.account.departures) == (True, []), run


@pytest.mark.parametrize("seed", range(15))
def test_skipped_updates_are_harmless(tmp_path, seed):
    run = Run.drawn(draw := random.Random(seed))
    found = run.audit(tmp_path / "log.csv", skipping(run, draw))
    assert found.follows, run
    if run.rounding in ("{!r}", "{:.6e}"):  # Fewer digits may hide a single step.
        assert [each.cause for each in found.account.departures] == ["skipped-updates"], run


@pytest.mark.parametrize("skips", [False, True])
@pytest.mark.parametrize("seed", [*range(6), 25, 34])  # The last two have only three digits.
@pytest.mark.slow
def test_the_schedule_is_recognised(tmp_path, seed, skips):
    run = Run.drawn(draw := random.Random(f"recognised {seed}"))
    rate = skipping(run, draw) if skips else run.rate
    found = unprompted(run.log(tmp_path / "log.csv", rate), None)
    assert found.follows, run
    steps = range(run.every, run.total, run.total // 50)
    assert found.curve.schedule.rates(steps) == pytest.approx(
        [run.rate(step) for step in steps], abs=run.peak * (0.02 if skips else 0.004)
    ), run
