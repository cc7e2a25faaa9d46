"""How PyTorch's schedulers really move one parameter group's rate and momentum, faults included.

Most of them compute each rate from whatever the optimizer holds, so a fault in one place spreads
to every later step. Findings use this model to say how. No verdict on right rates rests on it.
"""

import math
from abc import ABC, abstractmethod
from bisect import bisect_right
from dataclasses import dataclass, replace
from types import SimpleNamespace

from lrparity_adapters.kit.call import Call
from lrparity_adapters.kit.meaning import Optimizer
from lrparity_adapters.kit.prediction import Foreseen
from lrparity_adapters.libraries.torch.bindings import BINDINGS
from lrparity_adapters.libraries.torch.quirks import Quirk
from lrparity_adapters.worker.trace import BASES, BETA1, LR, MOMENTUM
from lrparity_reference import Plateau, Time

CHANNELS = (LR, MOMENTUM, BETA1)
"""The model speaks for these. Under Adam, its momentum is beta1."""


def arguments(call: Call) -> SimpleNamespace:
    return SimpleNamespace(**BINDINGS.of(call).values(call))


def total_steps(cycle: SimpleNamespace) -> int:
    return int(cycle.total_steps or cycle.epochs * cycle.steps_per_epoch)


def turns(cycle: SimpleNamespace) -> list[float]:
    """Where the phases of a OneCycleLR end, but for the last."""
    rise = cycle.pct_start * total_steps(cycle) - 1
    return [rise, 2 * rise] if cycle.three_phase else [rise]


@dataclass(eq=False)
class Held:
    """The object that holds a rate. Whoever has the same tensor sees each new rate in it."""

    rate: float
    is_tensor: bool = False

    def handed_on(self) -> "Held":
        return self if self.is_tensor else replace(self)


@dataclass
class Group:
    """The optimizer's state. All schedulers on it share these fields."""

    optimizer: Optimizer
    metrics: tuple[float, ...]
    quirks: frozenset[Quirk]
    held: Held
    doubt: float
    """The rounding error of the rate, in units of one short formula's."""
    channel: str
    """The one that is watched."""
    holders: int = 1
    """How many groups hold this very rate."""
    initial: Held | None = None
    peak: float = 0.0
    floor: float = 0.0
    swa: float = 0.0
    momentum: tuple[float, float] = BASES[MOMENTUM], 0.0
    """With its rounding error."""
    momentum_bounds: tuple[float, float] = 0.0, 0.0

    @property
    def rate(self) -> float:
        return self.held.rate

    @property
    def watched(self) -> tuple[float, float]:
        """The channel's value, and its rounding error."""
        return (self.rate, self.doubt) if self.channel == LR else self.momentum

    def restore(self, value: float, doubt: float) -> None:
        """Neither channel depends on the other, so the watched one is enough."""
        if self.channel == LR:
            self.set(value, doubt)
        else:
            self.momentum = value, doubt

    @property
    def base(self) -> Held:
        """The first scheduler notes the rate that it finds, and later ones take its word."""
        if self.initial is None:
            self.initial = replace(self.held)
        return self.initial

    def set(self, rate: float, doubt: float = 0.0) -> None:
        if self.held is self.initial and self.rate:  # Even a closed form starts from it then.
            doubt = max(doubt, self.doubt * abs(rate / self.rate))
        self.held.rate, self.doubt = rate, abs(rate) + doubt

    def scale(self, factor: float, about: float = 0.0) -> None:
        self.set(about + factor * (self.rate - about), abs(factor) * (self.doubt + abs(about)))

    def reloaded(self) -> "Group":
        """Loading copies the tensors, so that no scheduler has them any more."""
        held = replace(self.held)
        initial = held if self.base is self.held else replace(self.base)
        return replace(self, held=held, initial=initial)


class Scheduler(ABC):
    """The scheduler's state. Constructing one acts on the group, as it does in PyTorch."""

    recursive = True

    def __init__(self, call: Call, group: Group) -> None:
        self.args, self.epoch = arguments(call), -1
        self.prepare(call, group)
        self.held_base = group.base
        self.begin(group)

    @property
    def base(self) -> float:
        return self.held_base.rate

    def prepare(self, call: Call, group: Group) -> None:  # noqa: B027
        """What the constructor does before its own first step."""

    def begin(self, group: Group) -> None:
        self.calls, self.epoch = 0, self.epoch + 1
        self.first(group)

    def step(self, group: Group) -> None:
        self.skip(1)
        self.move(group)

    def skip(self, steps: int) -> None:
        """Move the clocks alone."""
        self.epoch += steps
        self.calls += steps

    def rewind(self) -> None:
        self.epoch -= 1

    def seek(self, group: Group, epoch: int) -> None:
        self.epoch = epoch
        self.closed_form(group)

    def enter(self, group: Group) -> None:
        """Take over at a milestone of a SequentialLR."""
        self.calls += Quirk.ENTERS_BY_STEP in group.quirks
        self.seek(group, 0)

    @abstractmethod
    def move(self, group: Group) -> None:
        """Give the group this epoch's rate, supposing that it has the one before."""

    def first(self, group: Group) -> None:
        self.move(group)

    def closed_form(self, group: Group) -> None:
        self.move(group)


class _StartsAsFound(Scheduler):
    def first(self, group: Group) -> None:
        """Leave the rate alone."""

    def move(self, group: Group) -> None:
        if self.epoch or Quirk.RESTS_AT_EPOCH_ZERO not in group.quirks:
            self.decay(group)

    @abstractmethod
    def decay(self, group: Group) -> None: ...


class MultiplicativeLR(_StartsAsFound):
    def decay(self, group: Group) -> None:
        group.scale(group.optimizer.pick(self.args.lr_lambda)(self.epoch))


class StepLR(Scheduler):
    def move(self, group: Group) -> None:
        if self.epoch and not self.epoch % self.args.step_size:
            group.scale(self.args.gamma)

    def closed_form(self, group: Group) -> None:
        group.set(self.base * self.args.gamma ** (self.epoch // self.args.step_size))


class MultiStepLR(Scheduler):
    def move(self, group: Group) -> None:
        if count := self.args.milestones.count(self.epoch):
            group.scale(self.args.gamma**count)

    def closed_form(self, group: Group) -> None:
        passed = sum(milestone <= self.epoch for milestone in self.args.milestones)
        group.set(self.base * self.args.gamma**passed)


class ConstantLR(Scheduler):
    def move(self, group: Group) -> None:
        if self.epoch in (0, self.args.total_iters):
            if self.epoch and not self.args.factor and Quirk.REFUSES_TO_THAW in group.quirks:
                raise Foreseen("ValueError", "a factor of 0")
            group.scale(1 / self.args.factor if self.epoch else self.args.factor)

    def closed_form(self, group: Group) -> None:
        group.set(self.base * (self.args.factor if self.epoch < self.args.total_iters else 1))


class LinearLR(Scheduler):
    def move(self, group: Group) -> None:
        if not self.epoch:
            group.scale(self.args.start_factor)
        elif self.epoch <= self.args.total_iters:
            before = group.rate if self.epoch < self.args.total_iters else self.base
            group.scale(self._factor(self.epoch) / self._factor(self.epoch - 1))
            group.doubt += abs(before)  # A falling factor is a difference from 1, and may miss 0.

    def closed_form(self, group: Group) -> None:
        group.set(self.base * self._factor(min(self.epoch, self.args.total_iters)), abs(self.base))

    def _factor(self, epoch: int) -> float:
        share = epoch / self.args.total_iters
        return float(self.args.start_factor * (1 - share) + self.args.end_factor * share)


class ExponentialLR(_StartsAsFound):
    def decay(self, group: Group) -> None:
        group.scale(self.args.gamma)

    def closed_form(self, group: Group) -> None:
        group.set(self.base * self.args.gamma**self.epoch)


class PolynomialLR(_StartsAsFound):
    def decay(self, group: Group) -> None:
        if self.epoch <= self.args.total_iters:
            group.scale((self._left(self.epoch) / self._left(self.epoch - 1)) ** self.args.power)

    def closed_form(self, group: Group) -> None:
        group.set(self.base * self._left(self.epoch) ** self.args.power)

    def _left(self, epoch: int) -> float:
        return float(max(0, 1 - epoch / self.args.total_iters))


def _height(angle: float) -> float:
    return (1 + math.cos(angle)) / 2


class CosineAnnealingLR(_StartsAsFound):
    def decay(self, group: Group) -> None:
        length, low = self.args.T_max, self.args.eta_min
        if (self.epoch - 1) % (2 * length) == length:  # No factor gets it off the bottom.
            group.set(group.rate + (self.base - low) * (1 - self._level(1)), group.doubt)
        else:
            group.scale(self._level(self.epoch) / self._level(self.epoch - 1), about=low)

    def closed_form(self, group: Group) -> None:
        low = self.args.eta_min
        group.set(low + (self.base - low) * self._level(self.epoch), abs(low))

    def _level(self, epoch: int) -> float:
        return _height(math.pi * epoch / self.args.T_max)


class SWALR(Scheduler):
    def prepare(self, call: Call, group: Group) -> None:
        group.swa = group.optimizer.pick(self.args.swa_lr)

    def move(self, group: Group) -> None:
        steps = self.calls if self.args.anneal_epochs else max(1, self.calls)
        before = self._left(steps - 1)
        group.scale(before and self._left(steps) / before, about=group.swa)

    def _left(self, steps: int) -> float:
        share = min(1, max(0, steps) / max(1, self.args.anneal_epochs))
        return _height(math.pi * share) if self.args.anneal_strategy == "cos" else 1 - share


def cuts(plateau: Call, optimizer: Optimizer, metrics: tuple[float, ...]) -> set[Time]:
    """The steps at which it sets out to reduce the rates, however low they are."""
    rule = BINDINGS.meaning(plateau, optimizer, metrics).schedule
    assert isinstance(rule, Plateau)
    halving = replace(rule, start=1.0, factor=0.5, floor=0.0, least_change=0.0, by_size=False)
    return set(halving.boundaries(len(metrics)))


class ReduceLROnPlateau(Scheduler):
    def prepare(self, call: Call, group: Group) -> None:
        self.cuts = cuts(call, group.optimizer, group.metrics)

    def move(self, group: Group) -> None:
        for holder in range(group.holders) if self.epoch in self.cuts else ():
            own = replace(group.optimizer, group=holder) if group.holders > 1 else group.optimizer
            lower = max(group.rate * self.args.factor, own.pick(self.args.min_lr))
            if group.rate - lower > self.args.eps:
                group.set(lower, group.doubt * self.args.factor)


class _Absolute(Scheduler):
    recursive = False


class LambdaLR(_Absolute):
    def move(self, group: Group) -> None:
        group.set(self.base * group.optimizer.pick(self.args.lr_lambda)(self.epoch))


class CosineAnnealingWarmRestarts(_Absolute):
    def move(self, group: Group) -> None:
        if Quirk.REPLACES_THE_TENSOR in group.quirks:
            group.held = replace(self.held_base)
        self._write(group)

    def closed_form(self, group: Group) -> None:
        (self.move if Quirk.ENTERS_BY_STEP in group.quirks else self._write)(group)

    def _write(self, group: Group) -> None:
        offset, period, low = max(0, self.epoch), self.args.T_0, self.args.eta_min
        while self.args.T_mult > 1 and offset >= period:
            offset, period = offset - period, period * self.args.T_mult
        level = _height(math.pi * (offset % period) / period)
        group.set(low + (self.base - low) * level, max(abs(self.base), abs(low)))


class _Cycle(_Absolute):
    def prepare(self, call: Call, group: Group) -> None:
        if self.args.cycle_momentum:
            pick = group.optimizer.pick
            self.momentum_bounds = pick(self.args.max_momentum), pick(self.args.base_momentum)
            group.momentum_bounds = self.momentum_bounds


class CyclicLR(_Cycle):
    def __init__(self, call: Call, group: Group) -> None:
        group.set(low := group.optimizer.pick(arguments(call).base_lr))
        super().__init__(call, group)
        self.held_base = Held(low)  # Too late for the first step.

    def move(self, group: Group) -> None:
        up, down = self.args.step_size_up, self.args.step_size_down
        down = up if down is None else down
        cycle, offset = divmod(self.epoch, up + down)
        share = offset / up if offset <= up else (up + down - offset) / down
        blur = (abs(self.epoch) + up + down) / (min(up, down) or up)

        def between(start: float, turn: float) -> tuple[float, float]:
            height = (turn - start) * self._envelope(cycle)
            return start + height * share, abs(start) + abs(height) * blur

        group.set(*between(self.base, group.optimizer.pick(self.args.max_lr)))
        if self.args.cycle_momentum:
            group.momentum = between(*self.momentum_bounds)

    def _envelope(self, cycle: int) -> float:
        if self.args.scale_fn:
            x = cycle + 1 if self.args.scale_mode == "cycle" else self.epoch
            return float(self.args.scale_fn(x))
        if self.args.mode == "exp_range":
            return float(self.args.gamma**self.epoch)
        return 1 / 2.0**cycle if self.args.mode == "triangular2" else 1.0


class OneCycleLR(_Cycle):
    def prepare(self, call: Call, group: Group) -> None:
        super().prepare(call, group)
        group.peak = group.optimizer.pick(self.args.max_lr)
        group.initial = Held(group.peak / self.args.div_factor)
        group.floor = group.base.rate / self.args.final_div_factor
        self.total, self.turns = total_steps(self.args), turns(self.args)

    def move(self, group: Group) -> None:
        if self.epoch > self.total:
            raise Foreseen("ValueError", "Tried to step")
        group.set(*self._along(group.base.rate, group.peak, group.floor))
        if self.args.cycle_momentum:
            top, bottom = group.momentum_bounds  # Those of the cycle that was built last.
            group.momentum = self._along(top, bottom, top)

    def _along(self, first: float, turn: float, last: float) -> tuple[float, float]:
        steps = [0, *self.turns, self.total - 1]
        values = [first, turn, *[first] * self.args.three_phase, last]
        phase = next((n for n, ends in enumerate(self.turns) if self.epoch <= ends), len(steps) - 2)
        (begins, ends), (start, end) = steps[phase : phase + 2], values[phase : phase + 2]
        share = (self.epoch - begins) / (ends - begins)
        left = _height(math.pi * share) if self.args.anneal_strategy == "cos" else 1 - share
        return end + (start - end) * left, max(abs(start), abs(end)) * max(1, abs(left))


class _Composite(Scheduler):
    def __init__(self, call: Call, group: Group) -> None:
        self.args, self.epoch = arguments(call), 0
        self.parts = [build(part, group) for part in call.children]

    def begin(self, group: Group) -> None:
        self.step(group)  # It knows no first step but an ordinary one.

    def rewind(self) -> None:
        for part in self.parts:
            part.rewind()

    def enter(self, group: Group) -> None:
        if Quirk.ENTERS_BY_STEP in group.quirks:
            raise Foreseen("TypeError", "takes 1 positional argument")
        self.move(group)

    def move(self, group: Group) -> None:
        raise Foreseen("NotImplementedError")


class ChainedScheduler(_Composite):
    def step(self, group: Group) -> None:
        for part in self.parts:
            part.step(group)

    def skip(self, steps: int) -> None:
        for part in self.parts:
            part.skip(steps)


class SequentialLR(_Composite):
    def __init__(self, call: Call, group: Group) -> None:
        super().__init__(call, group)
        self.epoch = self.args.last_epoch + 1
        if Quirk.TRAINS_ON_INITIAL_LR in group.quirks:
            group.held = group.base.handed_on()
        group.set(group.base.rate)
        if Quirk.REWINDS_ONE_LEVEL in group.quirks:
            for part in self.parts:
                part.epoch -= 1
        else:
            self.rewind()
        begins_at = -math.inf if Quirk.BEGINS_WITH_THE_FIRST in group.quirks else 0
        self._phase(begins_at)[1].begin(group)

    def step(self, group: Group) -> None:
        self.epoch += 1
        start, part = self._phase(self.epoch)
        if start == self.epoch:
            part.enter(group)
        else:
            part.step(group)

    def skip(self, steps: int) -> None:
        self.epoch += steps
        start, part = self._phase(self.epoch)
        if self.epoch - start < steps:
            part.epoch, steps = 0, int(self.epoch - start)
        part.skip(steps)

    def _phase(self, epoch: float) -> tuple[float, Scheduler]:
        index = bisect_right(self.args.milestones, epoch)
        return self.args.milestones[index - 1] if index else -math.inf, self.parts[index]


_SCHEDULERS: dict[str, type[Scheduler]] = {
    each.__name__: each
    for each in (
        *(MultiplicativeLR, StepLR, MultiStepLR, ConstantLR, LinearLR, ExponentialLR, PolynomialLR),
        *(CosineAnnealingLR, SWALR, ReduceLROnPlateau, LambdaLR, CosineAnnealingWarmRestarts),
        *(CyclicLR, OneCycleLR, ChainedScheduler, SequentialLR),
    )
}


def build(call: Call, group: Group) -> Scheduler:
    return _SCHEDULERS[call.name](call, group)
