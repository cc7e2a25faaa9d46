"""Writes a function of the step into a module, in a framework's own idiom."""

import re
from collections.abc import Iterator

import jinja2

from lrparity._curves.numbers import tidy
from lrparity._porting.formula import Branch, NoFormula, branches
from lrparity._porting.idiom import FunctionIdiom
from lrparity._porting.landmarks import Landmarks
from lrparity._porting.module import Module, comments, standard_imports
from lrparity._porting.syntax import STEP, Tracer, mentions, substituted
from lrparity_adapters.worker.trace import LR
from lrparity_reference import Schedule

PLAIN = FunctionIdiom(
    "def {{ name }}(step):\n    {{ body | indent(4) }}", (), "lambda step: {{ rate }}", ""
)


class StepFunction:
    """Raises `NoFormula` if the idiom cannot give the schedule."""

    def __init__(
        self, schedule: Schedule, idiom: FunctionIdiom, module: Module, stop: int, channel: str = LR
    ) -> None:
        self._idiom, self._module = idiom, module
        self._marks = Landmarks(schedule, module, channel)
        self._branches = branches(self._marks, bool(idiom.ops), stop)
        self._peak = tidy(float(max(self._marks.levels.values(), default=(1.0,))[0]))
        self._loops = "reduce(" in self._inlined()
        if idiom.ops and self._loops and not idiom.loop:
            raise NoFormula

    def write(self, name: str, advice: str = "") -> None:
        lines = self._traced() if self._idiom.ops else self._plain()
        body = "\n".join(lines)
        constants = self._module.used_in(body)
        if self._idiom.holds_constants:
            body = re.sub(r"\b[A-Z][A-Z_\d]+\b", lambda match: f"self.{match[0].lower()}", body)
        stages = dict.fromkeys(each.name.split("_")[0].title() for each in self._marks.stages)
        self._module.imports |= {*self._idiom.imports, self._idiom.loop_imports * self._loops}
        self._module.blocks.append(
            jinja2.Template(self._idiom.code).render(
                name=name,
                kind=f"{''.join(stages)}{name.title().replace('_', '') * bool(self._idiom.ops)}",
                body=body,
                advice=comments([advice]),
                constants=constants,
                base=self._marks.level(self._peak, "BASE"),
                lr=self._peak,
            )
        )

    @property
    def call(self) -> str:
        """As one expression, with numbers for the constants."""
        constants = {name: f"({text})" for name, text in self._module.constants.items()}
        rate = substituted(self._inlined(), constants)
        traced = self._tracer({STEP}).value(rate) if self._idiom.ops else ""
        template: jinja2.Template = jinja2.Template(self._idiom.call)
        return template.render(rate=rate, traced=traced, lr=self._peak)

    @property
    def imports(self) -> str:
        """Those that `call` needs."""
        own = self._idiom.call_imports, self._idiom.loop_imports * self._loops
        return "\n".join(filter(None, [*standard_imports(self.call), *own]))

    @property
    def lr(self) -> float:
        return self._peak if "optimizer," in self._idiom.call else 1.0

    def _plain(self) -> Iterator[str]:
        for branch in self._branches:
            lines = [f"{name} = {_clean(value)}" for name, value in branch.variables.items()]
            lines.append(f"return {_clean(branch.rate)}")
            yield from [f"if {branch.test}:"] if branch.test else []
            yield from (f"{'    ' * bool(branch.test)}{line}" for line in lines)

    def _traced(self) -> Iterator[str]:
        tracer = self._tracer(tensors := {STEP})
        rates: list[str] = []
        for branch in self._branches:
            for name, value in branch.variables.items():
                yield f"{name} = {tracer.value(value)}"
                tensors |= {name} if mentions(value, tensors) else set()
            rate = tracer.value(branch.rate)
            if self._branches[1:] and mentions(rate, tensors):
                yield f"{branch.name} = {rate}"
                rate = branch.name
            rates.append(rate)
        rate = rates.pop()
        for branch, earlier in reversed(list(zip(self._branches, rates, strict=False))):
            if rate.startswith(f"{self._idiom.ops}.where"):
                yield f"rate = {rate}"
                rate = "rate"
            rate = f"{self._idiom.ops}.where({branch.test}, {earlier}, {rate})"
        yield (
            f"return {rate}" if rates or mentions(rate, tensors) else f"return {rate} + 0 * {STEP}"
        )

    def _inlined(self) -> str:
        return " ".join(
            f"({_without_variables(each)}) if {each.test} else"
            if each.test
            else _without_variables(each)
            for each in self._branches
        )

    def _tracer(self, tensors: set[str]) -> Tracer:
        return Tracer(self._idiom.ops, tensors, self._idiom.loop, self._idiom.like_numpy)


def _clean(code: str) -> str:
    return substituted(code, {})


def _without_variables(branch: Branch) -> str:
    values: dict[str, str] = {}
    for name, value in branch.variables.items():
        values[name] = substituted(value, values)
    return substituted(branch.rate, values)
