"""Writes a call of built-ins into a module, with named constants and a name for each phase."""

import ast
import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import combinations, permutations
from typing import Any, NamedTuple

from lrparity._curves.curve import Curve
from lrparity._curves.goal import Goal
from lrparity._curves.numbers import is_short, written
from lrparity._curves.places import Place, rounded
from lrparity._curves.stages import stages
from lrparity._porting.landmarks import Landmarks
from lrparity._porting.module import Module
from lrparity_adapters.kit.call import Call, TheOptimizer, literal
from lrparity_adapters.worker.trace import LR
from lrparity_reference import Function, Time

_MOST_NAMED_ITEMS = 4
_NEGLIGIBLE = 1e-7


class _Sum(NamedTuple):
    """One landmark, or the difference or the ratio of two."""

    value: float
    decides: Time | float
    name: Callable[[Any], str | None]
    parts: tuple[Time | float, ...]
    operator: str = ""

    def __str__(self) -> str:
        return f" {self.operator} ".join(str(self.name(part)) for part in self.parts)


def spelt_out(port: Curve) -> Curve:
    """With the defaults that shape the rates, since a reader cannot see or change those."""

    def spelt(value: Any) -> Any:
        if not isinstance(value, Call):
            return [*map(spelt, value)] if isinstance(value, list) else value
        binding = port.adapter.bindings.of(value)
        defaults = {
            name: default
            for name, default in binding.values(value).items()
            if name not in value.arguments and _shapes(Place(port, value, name), default)
        }
        given = {name: spelt(each) for name, each in value.arguments.items()}
        return binding.call(given | defaults) if defaults else value.changed(**given)

    return port.with_case(replace(port.case, call=spelt(port.case.call)))


def _shapes(place: Place, default: Any) -> bool:
    if place.name == "monitor":
        return True
    if type(default) not in (int, float) or abs(default) in (0, 1) or abs(default) < _NEGLIGIBLE:
        return False
    other = place.holding(default + 1 if isinstance(default, int) else default / 2)
    return bool(other.undefined) or other.schedule != place.curve.schedule


class CallWriter:
    def __init__(self, goal: Goal, port: Curve, module: Module) -> None:
        self._goal, self._port, self._module = goal, port, module
        self._channel = goal.subject.channel
        self._marks = Landmarks(port.schedule, module, self._channel)
        self._statements: list[str] = []
        kinds = Counter(map(self._kind, list(port.case.call.walk())[1:]))
        self._numbers = {kind: 0 for kind, count in kinds.items() if count > 1}

    def write(self, name: str, remarks: str) -> None:
        call = self._call(self._port.case.call)
        lines = [remarks, *self._statements, f"{name} = {call}"]
        self._module.blocks.append("\n".join(filter(None, lines)))

    def _call(self, call: Call) -> str:
        arguments = [
            "optimizer"
            if value == TheOptimizer(leads=True)
            else f"{name}={self._value(value, Place(self._port, call, name))}"
            for name, value in call.arguments.items()
        ]
        return f"{self._imported(call.api)}({', '.join(arguments)})"

    def _imported(self, api: str) -> str:
        imports, (package, _, name) = self._port.adapter.imports, api.rpartition(".")
        if "." in package and re.fullmatch(r"import \S+", imports):
            self._module.imports.add(f"from {package} import {name}")
            return name
        self._module.imports.add(imports)
        return api

    def _value(self, value: Any, place: Place) -> str:
        match value:
            case Call():
                text, kind = self._call(value), self._kind(value)
                if kind in self._numbers:
                    self._numbers[kind] += 1
                    kind += f"_{self._numbers[kind]}"
                name = kind if self._channel == LR else f"{self._channel}_{kind}"
                self._statements.append(f"{name} = {text}")
                return name
            case list() if Call("", {"": value}).children or len(value) <= _MOST_NAMED_ITEMS:
                items = (self._value(v, place._replace(item=i)) for i, v in enumerate(value))
                return f"[{', '.join(items)}]"
            case dict():
                hints = self._module.hints
                pairs = (f"{written(k)}: {written(v, hints)}" for k, v in value.items())
                return f"{{{', '.join(pairs)}}}"
            case Function():
                return ast.unparse(self._marks.named_in(value))
            case int() | float() if value and not isinstance(value, bool):
                return self._named(value, place) or written(value, self._module.hints)
        return written(value) if isinstance(value, list) else literal(value)

    def _kind(self, call: Call) -> str:
        alone = self._port.with_case(replace(self._port.case, call=call))
        return (
            "phase"
            if alone.undefined
            else stages(alone.schedule, self._channel)[0].name.split("_")[0]
        )

    def _named(self, value: float, place: Place) -> str | None:
        """In terms of a landmark that it really decides, and does not merely equal."""
        sums = self._counts() if isinstance(value, int) else self._rates(is_short(value))
        for each in (each for each in sums if rounded(each.value) == rounded(value)):
            stays_exact = each.value == value or self._goal.met_by(place.holding(each.value))
            is_a_boundary = place.item is not None and each.parts == (value,)
            if stays_exact and (is_a_boundary or rounded(each.decides) in place.decides(value)):
                return str(each)
        return self._after_a_phase(value) if place.item is not None else None

    def _after_a_phase(self, milestone: float) -> str | None:
        """The source counts its milestones from step 0, and the port from the phase before."""
        hints = self._module.hints
        for start in () if milestone in hints else self._marks.steps:
            if milestone + start in hints:
                return f"{written(milestone + start)} - {self._marks.step(start)}"
        return None

    def _counts(self) -> Iterator[_Sum]:
        name, steps = self._marks.step, sorted(int(s) for s in self._marks.steps if s % 1 == 0)
        yield from (_Sum(step, step, name, (step,)) for step in steps)
        yield from (_Sum(b - a, b, name, (b, a), "-") for a, b in combinations(steps, 2))

    def _rates(self, is_readable: bool) -> Iterator[_Sum]:
        """A ratio is spelt out if it is a long decimal, or if the source has the lower rate."""
        marks, given = self._marks, {rounded(each) for each in self._module.hints}
        rates, steps = sorted(rate for rate, _ in marks.levels.values()), sorted(marks.steps)
        yield from (_Sum(rate, rate, marks.level, (rate,)) for rate in rates)
        for a, b in permutations(rates, 2):
            if rounded(min(a, b)) in given or not is_readable:
                yield _Sum(a / b, min(a, b), marks.level, (a, b), "/")
        for c, d in combinations(() if is_readable else steps, 2):
            yield _Sum(float(c / d), c, marks.step, (c, d), "/")
