"""Schedules as users build them: from a call, or from shapes."""

import math
import operator
from collections.abc import Iterable, Mapping, Sequence
from typing import Literal, final

import lrparity_reference as reference
from lrparity._curves.curve import CHANNELS, Curve, channel_named
from lrparity._reading.calls import parse
from lrparity_adapters.kit.call import InputError
from lrparity_adapters.kit.case import Case
from lrparity_adapters.kit.meaning import Meaning
from lrparity_adapters.worker.trace import LR


@final
class Schedule:
    """The rate of each update, counted from step 0. It is immutable.

    Get one from `from_call` or from a shape such as `cosine`. Multiplying it by a number or by
    another schedule multiplies the rates.

    >>> (0.5 * linear(0.0, 1.0, 2)).rates(4)
    [0.0, 0.25, 0.5, 0.5]
    """

    __slots__ = ("_oracle",)
    _oracle: reference.Schedule

    def __init__(self) -> None:
        raise TypeError("get a Schedule from lrparity.from_call, or from a shape such as cosine")

    def rate(self, step: int) -> float:
        """The rate of one update; NaN where the call that it came from promises none."""
        return self._oracle.rate(_whole(step, "a step"))

    def rates(self, steps: int | Iterable[int]) -> list[float]:
        """The rates of these steps, or of that many from step 0."""
        return self._oracle.rates(_steps(steps))

    def then(self, following: "Schedule", *, at: int) -> "Schedule":
        """This schedule before step `at`, and from there `following`, from its own step 0.

        >>> constant(0.1).then(exponential(1.0, 0.5), at=2).rates(4)
        [0.1, 0.1, 1.0, 0.5]
        """
        return _wrap(reference.Sequence((self._oracle, _unwrap(following)), (_whole(at, "at"),)))

    def shifted(self, steps: int) -> "Schedule":
        """The schedule as from `steps` in. Negative steps delay it, and repeat its first rate.

        >>> exponential(1.0, 0.5).shifted(1).rates(3)
        [0.5, 0.25, 0.125]
        """
        return _wrap(reference.Shift(self._oracle, operator.index(steps)))

    def __mul__(self, other: "Schedule | float") -> "Schedule":
        factor = other if isinstance(other, Schedule) else constant(other)
        return _wrap(reference.Product((self._oracle, factor._oracle)))

    def __rmul__(self, other: float) -> "Schedule":
        return self * other

    def __eq__(self, other: object) -> bool:
        """Whether both were built alike. Different formulas may still give the same rates."""
        return isinstance(other, Schedule) and self._oracle == other._oracle

    def __hash__(self) -> int:
        return hash(self._oracle)

    def __repr__(self) -> str:
        return f"<lrparity.Schedule {self._oracle}>"


def from_call(
    call: str,
    *,
    lr: float = 1.0,
    metrics: Iterable[float] | None = None,
    channel: Literal["lr", "momentum", "beta1", "weight_decay"] = "lr",
) -> Schedule:
    """What a framework's documentation promises for a call. The text is never executed.

    `lr` is the optimizer's rate. A plateau scheduler needs the `metrics`, one after each update.
    `channel` picks another value that the call schedules, in place of the rate.
    Raises `ValueError` if the text is no such call, or the call has no such schedule.

    >>> from_call("torch.StepLR(optimizer, step_size=2, gamma=0.5)", lr=0.1).rates(3)
    [0.1, 0.1, 0.05]
    >>> from_call("torch.CyclicLR(optimizer, 0.1, 1.0, 1)", channel="momentum").rates(3)
    [0.9, 0.8, 0.9]
    """
    if channel not in CHANNELS:
        raise ValueError(f"channel must be one of {', '.join(CHANNELS)}, not {channel!r}")
    try:
        adapter, parsed = parse(call)
    except InputError as error:
        raise ValueError(str(error)) from None
    stream = () if metrics is None else tuple(map(float, metrics))
    subject = Curve(adapter, Case("call", parsed, _amount(lr, "lr"), metrics=stream))
    if subject.undefined or not isinstance(subject.meaning, Meaning):
        raise ValueError(f"{parsed.name} has no schedule here: {subject.undefined}")
    if bool(subject.metrics) != bool(stream):
        raise ValueError(f"{parsed.name} {'takes no' if stream else 'needs'} metrics")
    if channel != LR:
        if channel_named(channel) not in subject.channels:
            raise ValueError(f"{parsed.name} does not schedule {channel} here")
        return _wrap(Curve.of(subject, channel_named(channel)).schedule)
    ends = subject.meaning.ends
    return _wrap(subject.schedule if ends is None else reference.until(subject.schedule, ends))


def constant(rate: float) -> Schedule:
    """The same rate at every step."""
    return _wrap(reference.Constant(_amount(rate, "a rate")))


def linear(start: float, end: float, steps: int) -> Schedule:
    """A line from `start` at step 0 to `end` at step `steps`. Then it holds `end`."""
    return polynomial(start, end, steps, power=1.0)


def polynomial(start: float, end: float, steps: int, *, power: float) -> Schedule:
    """end + (start - end) (1 - t / steps)^power. Then it holds `end`."""
    return _wrap(reference.Polynomial(*_ramp(start, end, steps), _amount(power, "power")))


def cosine(start: float, end: float, steps: int) -> Schedule:
    """Half a cosine from `start` at step 0 to `end` at step `steps`. Then it holds `end`."""
    return _wrap(reference.Cosine(*_ramp(start, end, steps)))


def exponential(start: float, gamma: float, *, every: int = 1) -> Schedule:
    """start gamma^floor(t / every): with `every`, a staircase.

    >>> exponential(1.0, 0.5, every=2).rates(5)
    [1.0, 1.0, 0.5, 0.5, 0.25]
    """
    start, gamma = _amount(start, "start"), _amount(gamma, "gamma")
    if _whole(every, "every") == 1:
        return _wrap(reference.Exponential(start, gamma))
    return _wrap(reference.step_decay(start, int(every), gamma))


def piecewise(rates: Mapping[int, float]) -> Schedule:
    """Each rate, from its step on. One must be given for step 0.

    >>> piecewise({0: 0.1, 2: 0.01}).rates(3)
    [0.1, 0.1, 0.01]
    """
    if 0 not in rates:
        raise ValueError("piecewise needs a rate for step 0")
    steps = sorted(_whole(step, "a step") for step in rates)
    values = tuple(_amount(rates[step], "a rate") for step in steps)
    return _wrap(reference.Piecewise(tuple(steps[1:]), values))


def _wrap(oracle: reference.Schedule) -> Schedule:
    schedule = object.__new__(Schedule)
    schedule._oracle = oracle
    return schedule


def _unwrap(schedule: Schedule) -> reference.Schedule:
    if not isinstance(schedule, Schedule):
        raise TypeError(f"expected an lrparity.Schedule, not a {type(schedule).__name__}")
    return schedule._oracle


def _ramp(start: float, end: float, steps: int) -> tuple[float, float, int]:
    return _amount(start, "start"), _amount(end, "end"), _whole(steps, "steps")


def _amount(value: float, what: str) -> float:
    if not 0 <= value < math.inf:
        raise ValueError(f"{what} must be finite and not negative, not {value}")
    return float(value)


def _whole(value: int, what: str) -> int:
    if value < 0 or value % 1:
        raise ValueError(f"{what} must be a whole number and not negative, not {value}")
    return int(value)


def _steps(steps: int | Iterable[int]) -> Sequence[int]:
    if isinstance(steps, Iterable):
        return [_whole(step, "a step") for step in steps]
    return range(_whole(steps, "steps"))
