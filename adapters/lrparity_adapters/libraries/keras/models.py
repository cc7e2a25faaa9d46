"""What Keras really computes, where a fault is more than another argument."""

import math
from dataclasses import dataclass
from functools import cached_property
from types import SimpleNamespace

from lrparity_adapters.backends.jax import xla
from lrparity_adapters.kit.prediction import Computed, Fails, Switch
from lrparity_reference import FLOAT32, Arithmetic, Schedule, Time, warmup
from lrparity_reference.schedule import UNSPECIFIED, Rate

_WHOLE_PI = 3
_NEAR_A_RESTART = 8 * FLOAT32.roundoff


def _whole_cosine(share: float, alpha: float, height: float = 1.0) -> float:
    return (1 - alpha) * height * (1 + math.cos(_WHOLE_PI * share)) / 2 + alpha


def cosine_in_integers(args: SimpleNamespace) -> Schedule:
    """`CosineDecay`, with its target and pi cut down to whole numbers."""
    start, length = args.initial_learning_rate, args.decay_steps
    peak, rise = start, 0
    if args.warmup_target is not None:
        peak, rise = int(args.warmup_target), args.warmup_steps
    fall = Computed(lambda step: peak * _whole_cosine(min(1, step / length), args.alpha), peak)
    return warmup(start, peak, rise, then=fall)


def restarts_in_integers(args: SimpleNamespace) -> Schedule:
    """`CosineDecayRestarts`, with its factors and pi cut down to whole numbers."""
    growth, by, alpha = int(args.t_mul), int(args.m_mul), int(args.alpha)
    start, period = args.initial_learning_rate, args.first_decay_steps

    def rate(step: int) -> float:
        index, length = (step // period if growth == 1 else 0), period
        step -= index * period
        while step >= length:
            index, step, length = index + 1, step - length, length * growth
        return float(start * _whole_cosine(step / length, alpha, by**index))

    rates = Computed(rate, 2 * start)
    # With no growth, the share of the period that is left is cut to 0 before its logarithm.
    return rates if growth else Switch(rates, 1, Fails("nan"))


def may_miss_restart(step: int, period: int, growth: float) -> bool:
    """Whether a restart is due at the step, and float32 logarithms may place it later."""
    grown = 1 + step / period * (growth - 1)
    if step < period or grown <= 0:
        return False
    cycles = math.log(grown, growth)
    doubt = _NEAR_A_RESTART * (cycles + (1 + 1 / grown) / abs(math.log(growth)))
    if not -1e-9 < cycles - round(cycles) < doubt:
        return False
    if growth != 2:
        return True
    # Machines differ in their logarithms, but not in those of the powers of two.
    shares = (step / period, *xla.quotients(step, period))
    logs = {FLOAT32.round(math.log(FLOAT32.round(1 + share))) for share in shares}
    divisor = FLOAT32.round(math.log(2))
    counts = (each for log in logs for each in (log / divisor, xla.quotients(log, divisor)[1]))
    return any(FLOAT32.round(count) < round(cycles) for count in counts)


@dataclass(frozen=True, eq=False)
class Reducer(Schedule):
    """`ReduceLROnPlateau`, on an optimizer with the rate `lr`. Each fault is a switch."""

    args: SimpleNamespace
    lr: float
    metrics: tuple[float, ...]
    keeps_nan: bool = False
    cools_less: bool = False
    forgets_at: frozenset[int] = frozenset()
    inherited: int = 0
    """How many epochs an earlier run has had to reduce the rate."""
    recalls: tuple[int, int] = (0, 0)
    """At which epoch it takes over an earlier run's best metric, and that run's epochs."""

    def _best_of(self, values: list[float]) -> float:
        best = math.inf if math.isnan(values[0]) and not self.keeps_nan else values[0]
        for value in values:
            best = value if value + self.args.min_delta < best else best
        return best

    def _run(self, rate: float, recalling: bool) -> list[float]:
        args, sign = self.args, -1 if self.args.mode == "max" else 1
        best: float | None = None
        bad, cooling, rates = 0, 0, [rate]
        for epoch, value in enumerate(sign * metric for metric in self.metrics):
            if epoch in self.forgets_at:
                best, bad, cooling = None, 0, 0
            if recalling and epoch == self.recalls[0] and self.recalls[1]:
                best = self._best_of([sign * each for each in self.metrics[: self.recalls[1]]])
            if best is None:
                best = self._best_of([value])
            elif value + args.min_delta < best:
                best, bad = value, 0
            elif not cooling:
                bad += 1
            cooling = max(0, cooling - 1)
            if bad >= max(1, args.patience) and rate > FLOAT32.round(args.min_lr):
                rate = FLOAT32.round(max(rate * args.factor, args.min_lr))
                bad, cooling = 0, max(0, args.cooldown - self.cools_less)
            rates.append(rate)
        return rates

    @cached_property
    def _rates(self) -> list[float]:
        first = self._run(FLOAT32.round(self.lr), recalling=False)
        return self._run(first[self.inherited], recalling=True)

    def at(self, t: Time, blur: float, arithmetic: Arithmetic) -> Rate:
        if t >= len(self._rates):
            return UNSPECIFIED
        return Rate(self._rates[int(t)], arithmetic.unit * self._rates[int(t)])

    @property
    def length(self) -> Time:
        return len(self.metrics)
