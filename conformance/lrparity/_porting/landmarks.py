"""The steps and rates of a schedule that deserve a name, such as WARMUP_STEPS and PEAK_LR."""

import ast
import math
from collections.abc import Iterator
from itertools import combinations
from typing import cast

from lrparity._curves.numbers import is_short, written
from lrparity._curves.places import rounded
from lrparity._curves.stages import WARMUP, stages
from lrparity._porting.module import Module
from lrparity_adapters.worker.trace import LR
from lrparity_reference import Function, Schedule, Time

_FEW = 8
_EARLY = "The source ends each phase on its last step, and steps count from 0."


class Landmarks:
    """Each becomes a constant of the module when it is first used."""

    def __init__(self, schedule: Schedule, module: Module, channel: str = LR) -> None:
        self.module, self.stages, self._unit = module, stages(schedule, channel), channel.upper()
        module.steps = self.steps = {**dict(reversed(list(self._steps()))), **module.steps}
        self.levels = {
            rounded(level): (rounded(level) if is_short(rounded(level)) else level, name)
            for level, name in reversed(list(self._levels()))
            if level and math.isfinite(level)
        }
        total = self.stages[-1].rests
        lengths = {*module.hints, *(a * b for a, b in combinations(module.hints[:_FEW], 2))}
        self._early = bool(total and total + 1 in lengths and total not in lengths)

    def step(self, step: Time) -> str | None:
        if step not in self.steps:
            return None
        text = written(step)
        hints = self.module.hints
        if self._early or (step > 1 and step + 1 in hints and step not in hints):
            by = 2 if self.steps[step].endswith("_START") and (step + 2) % 5 == 0 else 1
            text, self.module.remark = f"{written(step + by)} - {by}", _EARLY
        elif step > 2 and step - 1 in hints and step not in hints:
            text = f"{written(step - 1)} + 1"
        return self.module.constant(self.steps[step], step, text)

    def named_in(self, function: Function) -> ast.Lambda:
        """With names for its steps, and its long decimals as the sums that they came from."""
        step = self.step

        class Name(ast.NodeTransformer):
            def visit_Constant(self, node: ast.Constant) -> ast.expr:
                name = type(node.value) is int and node.value > 1 and step(node.value)
                return ast.parse(name or written(node.value), mode="eval").body

        return cast(ast.Lambda, Name().visit(ast.parse(function.source, mode="eval")).body)

    def level(self, rate: float, wish: str = "") -> str:
        """Its name, or 0."""
        rate, name = self.levels.get(rounded(rate), (rate, wish))
        return self.module.constant(f"{name}_{self._unit}", float(rate)) if rate else "0.0"

    def _steps(self) -> Iterator[tuple[Time, str]]:
        first, *later = self.stages
        if first.name.startswith(WARMUP) and (end := first.stop or first.rests):
            yield end, "WARMUP_STEPS"
        for stage in later:
            yield stage.start, f"{stage.name.upper()}_START"
        last = self.stages[-1]
        if last.rests and last.rests > last.start:
            yield last.rests, "WARMUP_END" if last.name.startswith(WARMUP) else "TOTAL_STEPS"

    def _levels(self) -> Iterator[tuple[float, str]]:
        levels = [level for stage in self.stages for level in stage.levels if level >= 0]
        if not levels:
            return
        top = "PEAK" if max(levels) > levels[0] else "BASE"
        yield max(levels), top if self._unit == "LR" else "MAX"
        if self.stages[-1].repeats or min(levels) not in (levels[0], levels[-1]):
            yield min(levels), "MIN"
        yield levels[0], "START"
        if self.stages[-1].levels[1:]:
            yield levels[-1], "FINAL"
        for stage in self.stages:
            names = stage.name.upper(), f"{stage.name.upper()}_END"
            yield from zip(stage.levels, names, strict=False)
