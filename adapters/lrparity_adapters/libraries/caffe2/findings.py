"""Caffe2's known faults."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any, TypeAlias

from lrparity_adapters.kit.finding import Finding, Situation, Witness
from lrparity_adapters.kit.prediction import ByStep, Computed, Fails, Outcome
from lrparity_adapters.kit.roles import MILESTONES
from lrparity_adapters.libraries.caffe2.parts import Part, parts_of
from lrparity_reference import (
    FLOAT32,
    Cosine,
    Exponential,
    Repeat,
    Schedule,
    Shift,
    Unspecified,
    scaled,
)

_APIS = ("LearningRate",)
_NAN = Fails("nan")

_Wrong: TypeAlias = Callable[[Part, int], Schedule | None]
"""Given a part and a step on its own clock: what it follows there, if the fault shows."""


@dataclass(frozen=True)
class _Fault:
    """A fault of some plain policies, wherever in a call they run."""

    by_policy: dict[str, _Wrong]

    def applies(self, s: Situation) -> bool:
        parts = parts_of(s.call) if s.valid else []
        return any(
            self.by_policy[part.args.policy](part, step - part.origin)
            for part in parts
            if part.args.policy in self.by_policy
            for step in filter(part.covers, s.steps)
        )

    def predicts(self, s: Situation) -> Schedule:
        parts = parts_of(s.call)

        def pick(step: int) -> Schedule:
            part = next(each for each in parts if each.covers(step))
            fault = self.by_policy.get(part.args.policy)
            own = fault(part, step - part.origin) if fault else None
            if own is None and not isinstance(s.schedule, Unspecified):
                return s.schedule
            # One part without a meaning costs the whole call its meaning, but not its rates.
            return scaled(Shift(own or s.means(part.call, s.optimizer), -part.origin), part.scale)

        return ByStep(pick)


def _empty_poly(part: Part, step: int) -> Schedule | None:
    a = part.args
    if a.max_iter or not a.power:
        return None
    return Fails("infinite") if step and a.base_lr and part.scale else _NAN


def _poly_past_its_end(part: Part, step: int) -> Schedule | None:
    a, size = part.args, abs(part.args.base_lr)
    if not (step > a.max_iter > 0 and a.power):
        return None
    if a.power % 1:
        return _NAN
    share = step / a.max_iter
    terms = size * a.power * share * (share - 1) ** (a.power - 1)
    return Computed(lambda step: size * (1 - share) ** a.power, terms)


@cache
def _cosines(part: Part) -> Schedule:
    """The cycles of a cosine, with the bounds that the operator really defaults to."""
    a, size = part.args, abs(part.args.base_lr)
    cycle = Cosine(size * a.max_lr, size * a.min_lr, a.period)
    return Repeat(cycle, a.period, FLOAT32.round(a.t_mult) or 1, Exponential(1.0, a.lr_shrink))


def _empty_cosine(part: Part, step: int) -> Schedule | None:
    if part.args.period and part.args.t_mult:
        return None
    return _cosines(part) if step < part.args.period else _NAN


def _grown(part: Part, step: int) -> float:
    """The number whose logarithm tells the cosine its cycle; NaN where it takes none."""
    growth = FLOAT32.round(part.args.t_mult)
    if growth in (0, 1) or not part.args.period:
        return math.nan
    return float(1 - step / part.args.period * (1 - growth))


def _missed_restart(part: Part, step: int) -> Schedule | None:
    a, grown = part.args, _grown(part, step)
    cycles = math.log(grown) / math.log(FLOAT32.round(a.t_mult)) if grown > 0 else 0.0
    if not (cycles < round(cycles) and math.isclose(cycles, round(cycles), rel_tol=1e-12)):
        return None
    size = abs(a.base_lr) * FLOAT32.round(a.lr_shrink) ** math.floor(cycles)
    return Computed(lambda step: size * a.min_lr, size * a.max_lr)


def _undocumented_bounds(part: Part, step: int) -> Schedule | None:
    defaults = part.within and not {"max_lr", "min_lr"} <= set(part.call.arguments)
    return _cosines(part) if defaults and part.args.period and part.args.t_mult else None


_ZERO_LENGTH = _Fault({"poly": _empty_poly, "cosine": _empty_cosine})
_PAST_THE_END = _Fault({"poly": _poly_past_its_end})
_MISSED_RESTART = _Fault({"cosine": _missed_restart})
_OUTLIVED = _Fault({"cosine": lambda part, step: _NAN if _grown(part, step) <= 0 else None})
_FROM_ZERO = _Fault({"cyclical": lambda part, step: None if part.args.base_lr else _NAN})
_BOUNDS = _Fault({"cosine": _undocumented_bounds})


def _starts_with_three_pieces(s: Situation) -> bool:
    lengths = vars(s.args).get("sub_policy_num_iters")
    return bool(MILESTONES.fits(lengths) and s.args.sub_policy_num_iters[2:] and 0 in s.steps[:1])


def _divides_by_zero(s: Situation) -> bool:
    def has_no_period(part: Part) -> bool:
        a = part.args
        if a.policy == "alter":
            periods = [a.active_period, a.inactive_period]
            return MILESTONES.fits(periods) and not sum(periods)
        return a.policy in ("step", "cyclical") and a.stepsize == 0

    return any(has_no_period(p) and any(map(p.covers, s.steps)) for p in parts_of(s.call))


def _lacks_a_period(s: Situation) -> bool:
    alters = (part.args for part in parts_of(s.call) if part.args.policy == "alter")
    return any(-1 in (each.active_period, each.inactive_period) for each in alters)


_THREE_PIECES = ", ".join(f"sub_policy_{index}_policy='fixed'" for index in range(3))
_NO_WARMUP = "constant_warmup_num_iter=0, linear_warmup_num_iter=0"


def _witness(arguments: str, step: int | None, observed: float | str, **more: Any) -> Witness:
    return Witness(f"LearningRate({arguments})", step, observed, **more)


def _contract(name: str, saying: str) -> Witness:
    return Witness(name, None, "AssertionError", "contract", saying=saying)


FINDINGS = (
    Finding(
        "composite-crashes-at-zero",
        "A composite of three or more pieces kills the process at iteration 0",
        "Its table of pieces starts at iteration 1, and the lookup for 0 steps back from the first "
        "entry. That is undefined for any composite; with three pieces it is a segmentation fault.",
        apis=_APIS,
        witnesses=(
            _witness(
                f"1.0, 'composite', sub_policy_num_iters=[2, 2, 2], {_THREE_PIECES}", None, "crash"
            ),
        ),
        applies=_starts_with_three_pieces,
        predicts=Outcome("crash", "SIGSEGV"),
    ),
    Finding(
        "zero-period-crashes",
        "A period of 0 kills the process",
        "The step, cyclical and alter policies divide the iteration by their period, and the "
        "checks on it exist only in debug builds. Omitting stepsize is enough: it defaults to 0.",
        apis=_APIS,
        witnesses=(
            _witness("1.0, 'step', gamma=0.5", None, "crash", scenario="reject"),
            _witness(
                "1.0, 'alter', active_period=0, inactive_period=0", None, "crash", scenario="reject"
            ),
        ),
        applies=_divides_by_zero,
        predicts=Outcome("crash", "SIGFPE"),
    ),
    Finding(
        "composite-cosine-defaults",
        "The default bounds of compositeCosine are ten times the documented ones",
        "The manual gives 0.05 for cosine_max_lr and 0.01 for cosine_min_lr, twice each. The "
        "operator uses 0.5 and 0.1.",
        apis=_APIS,
        witnesses=(_witness(f"1.0, 'compositeCosine', {_NO_WARMUP}", 0, 0.5),),
        applies=_BOUNDS.applies,
        predicts=_BOUNDS.predicts,
    ),
    Finding(
        "zero-length-gives-nan",
        "A poly or cosine of no length gives NaN",
        "A max_iter, period or t_mult of 0 is accepted, even in a debug build, and divided by.",
        apis=_APIS,
        witnesses=(
            _witness("1.0, 'poly', max_iter=0, power=1.0", 0, "nan"),
            _witness("1.0, 'cosine', period=0", 0, "nan"),
        ),
        applies=_ZERO_LENGTH.applies,
        predicts=_ZERO_LENGTH.predicts,
    ),
    Finding(
        "poly-runs-past-its-end",
        "Past max_iter, poly gives NaN, a negative rate or a rising one",
        "1 - iter / max_iter is not clamped at 0. A fractional power makes it NaN, an odd one "
        "makes the optimizer climb the loss, and an even one raises the rate without bound. No "
        "error is raised.",
        apis=_APIS,
        witnesses=(
            _witness("1.0, 'poly', max_iter=10, power=0.5", 11, "nan"),
            _witness("1.0, 'poly', max_iter=10, power=1.0", 11, -0.1),
            _witness("1.0, 'poly', max_iter=10, power=2.0", 11, 0.01),
        ),
        applies=_PAST_THE_END.applies,
        predicts=_PAST_THE_END.predicts,
        kind="pitfall",
    ),
    Finding(
        "cosine-misses-restart",
        "The cosine misses some restarts",
        "It finds its cycle by flooring a quotient of logarithms. Where that rounds down, the "
        "first step of a cycle gets the floor of the last one instead of the peak.",
        apis=_APIS,
        witnesses=(
            _witness(
                "1.0, 'cosine', max_lr=1.0, min_lr=0.0, period=1, t_mult=3.0, lr_shrink=1.0",
                121,
                0.0,
                steps=130,
            ),
        ),
        applies=_MISSED_RESTART.applies,
        predicts=_MISSED_RESTART.predicts,
    ),
    Finding(
        "cosine-outlives-its-cycles",
        "With t_mult below 1, the cosine turns to NaN",
        "Cycles that shrink add up to period / (1 - t_mult) iterations. From there on the policy "
        "takes the logarithm of 0 or of a negative number, and no error is raised.",
        apis=_APIS,
        witnesses=(_witness("1.0, 'cosine', period=4, t_mult=0.5", 8, "nan"),),
        applies=_OUTLIVED.applies,
        predicts=_OUTLIVED.predicts,
    ),
    Finding(
        "cyclical-from-zero-gives-nan",
        "A cyclical policy that starts from 0 is NaN throughout",
        "base_lr is described as the lower bound of the cycle, but the policy divides by it.",
        apis=_APIS,
        witnesses=(_witness("0.0, 'cyclical', max_lr=1.0, stepsize=2", 0, "nan"),),
        applies=_FROM_ZERO.applies,
        predicts=_FROM_ZERO.predicts,
    ),
    Finding(
        "alter-accepts-missing-period",
        "alter runs without its required periods",
        "The manual marks active_period and inactive_period as required. A missing one counts as "
        "-1, and without both the rate is 0 for good, so that nothing is trained.",
        apis=_APIS,
        witnesses=(_witness("1.0, 'alter'", None, "accepted", scenario="reject"),),
        applies=_lacks_a_period,
        predicts=Outcome("accepted"),
    ),
    Finding(
        "cyclic-is-unknown",
        "The policy that the manual calls cyclic does not exist",
        "The operator knows it only as cyclical, a name that the manual does not list.",
        apis=_APIS,
        witnesses=(_contract("knows-every-policy-in-its-manual", "refuses ['cyclic']"),),
    ),
    Finding(
        "argument-table-defaults",
        "Four defaults in the manual's table of arguments are not the operator's",
        "The table gives 1 for stepsize, gamma and power, and 0.999 for cyclical_decay. The "
        "operator uses 0, 0, 0 and 1, as the overview in the same manual says. An exp policy "
        "without gamma therefore trains for one step only.",
        apis=_APIS,
        witnesses=(
            _contract("has-the-defaults-in-its-table", "['gamma', 'power', 'cyclical_decay']"),
        ),
    ),
)
