"""One argument of a call, and the steps and rates that it decides."""

from dataclasses import replace
from itertools import zip_longest
from typing import Any, NamedTuple

from lrparity._curves.curve import Curve
from lrparity._curves.stages import Stage, stages
from lrparity_adapters.kit.call import Call
from lrparity_reference import Time

_NUDGE = 31 / 32


def rounded(value: float | Time) -> float:
    """Equal for two values that only a conversion tells apart."""
    return float(f"{float(value):.12g}")


class Place(NamedTuple):
    """An argument of a curve's call or of a call inside it, or one item of that argument."""

    curve: Curve
    call: Call
    name: str
    item: int | None = None

    def holding(self, new: float) -> Curve:
        def rebuilt(value: Any) -> Any:
            if value is self.call:
                old, at = value.arguments.get(self.name, ()), self.item
                changed = new if at is None else [*old[:at], new, *old[at + 1 :]]
                return value.changed(**{self.name: changed})
            if isinstance(value, Call):
                return value.changed(**{k: rebuilt(v) for k, v in value.arguments.items()})
            return [*map(rebuilt, value)] if isinstance(value, list) else value

        case = self.curve.case
        return self.curve.with_case(replace(case, call=rebuilt(case.call)))

    def decides(self, value: float) -> set[float]:
        """The steps and rates of the stages that move when the value here does."""
        before = {stage.name: _marks(stage) for stage in stages(self.curve.schedule)}
        nudged = self.holding(value + 1 if isinstance(value, int) else value * _NUDGE)
        after = {} if nudged.undefined else {s.name: _marks(s) for s in stages(nudged.schedule)}
        pairs = (zip_longest(marks, after.get(name, ())) for name, marks in before.items())
        return {old for each in pairs for old, new in each if old is not None and old != new}


def _marks(stage: Stage) -> tuple[float, ...]:
    return tuple(map(rounded, (stage.start, stage.stop or 0, stage.rests or 0, *stage.levels)))
