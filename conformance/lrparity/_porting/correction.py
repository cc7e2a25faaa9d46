"""Mends a call, changing as little as it can."""

import ast
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice
from typing import Any, NamedTuple, cast

from lrparity._curves.curve import Curve
from lrparity._curves.difference import Difference, Gap, gap
from lrparity._curves.goal import Goal
from lrparity._curves.numbers import tidy
from lrparity._porting import candidates
from lrparity_adapters.kit.binding import Binding
from lrparity_adapters.kit.bindings import Bindings
from lrparity_adapters.kit.call import Call, literal
from lrparity_adapters.kit.roles import FLAG, MILESTONES, SCALES, STEPS, Role
from lrparity_adapters.worker.trace import LR
from lrparity_reference import Function

_MOST_EDITS = 600


class Change(NamedTuple):
    name: str
    old: Any
    new: Any
    defaulted: bool

    def __str__(self) -> str:
        was = f"its default of {literal(self.old)}" if self.defaulted else literal(self.old)
        return f"{self.name} should be {literal(self.new)}, not {was}"


def correct(goal: Goal, wrong: Curve, difference: Difference | None = None) -> Curve | None:
    """A call that meets the goal: one argument changed, else the same API, else any other."""
    gaps = [difference.first, difference.worst] if difference else []
    for edit in _edits(goal, wrong, gaps):
        # Nearly all edits fail where the call itself did, which is quick to see.
        steps = (range(at.step, at.step + 1) for at in reversed(gaps))
        if all(goal.difference(edit, each) is None for each in steps) and goal.met_by(edit):
            return edit
    target = wrong.adapter
    if wrong.channel != LR:
        return _closer(goal, goal.subject, wrong) if goal.subject.adapter is target else None
    offered = chain(candidates.direct(goal, target), candidates.sketched(goal, target))
    for candidate in sorted(offered, key=lambda each: _binding(each) is not _binding(wrong)):
        if goal.met_by(candidate):
            return _closer(goal, candidate, wrong)
    return None


def changes(wrong: Curve, right: Curve) -> list[Change]:
    """What the correction changes, as far as the two calls are built alike."""
    found = list(_changes(wrong.adapter.bindings, wrong.case.call, right.case.call))
    if wrong.takes_optimizer and right.takes_optimizer and wrong.case.lr != right.case.lr:
        found.append(Change("the optimizer's rate", wrong.case.lr, right.case.lr, False))
    return found


def _changes(bindings: Bindings, wrong: Call, right: Call) -> Iterator[Change]:
    if bindings.of(wrong) is not bindings.of(right) or len(wrong.children) != len(right.children):
        return
    old, new = (bindings.of(call).values(call) for call in (wrong, right))
    for name, value in new.items():
        was = old.get(name)
        if not Call("", {name: value}).children:
            pairs = [(was, value)]
        else:  # The calls among them follow below.
            listed = zip(was, value, strict=False) if isinstance(value, list) and was else ()
            pairs = [pair for pair in listed if isinstance(pair[1], Function)]
        yield from (Change(name, a, b, name not in wrong.arguments) for a, b in pairs if a != b)
    for pair in zip(wrong.children, right.children, strict=True):
        yield from _changes(bindings, *pair)


def _closer(goal: Goal, right: Curve, wrong: Curve) -> Curve:
    """The right call, less each change to the wrong one that it does not need."""
    old = wrong.case.call
    if (binding := _binding(right)) is not _binding(wrong):
        return right
    for name in {**old.arguments, **right.case.call.arguments}:
        arguments = {k: v for k, v in right.case.call.arguments.items() if k != name}
        if name in old.arguments:
            arguments[name] = old.arguments[name]
        if arguments != right.case.call.arguments:
            tried = _with(right, binding.call(arguments))
            right = tried if goal.met_by(tried) else right
    tried = _with(right, right.case.call, wrong.case.lr)
    return tried if goal.met_by(tried) else right


def _binding(subject: Curve) -> Binding:
    return subject.adapter.bindings.of(subject.case.call)


def _with(subject: Curve, call: Call, lr: float | None = None) -> Curve:
    return subject.with_case(replace(subject.case, call=call, lr=lr or subject.case.lr))


def _edits(goal: Goal, wrong: Curve, gaps: list[Gap]) -> Iterator[Curve]:
    calls = (*goal.subject.case.call.walk(), *wrong.case.call.walk())
    given = [value for call in calls for value in call.arguments.values()]
    lengths = {value for value in given if type(value) is int and value > 1}
    rates = {
        value for value in (*given, goal.subject.case.lr, wrong.case.lr) if type(value) is float
    }
    gaps = [*gaps, gap(goal, wrong, goal.shown[-1])]
    ratios = [each.wanted / each.given for each in gaps if each.size < 1 and each.given]
    hints = _Hints(sorted(lengths), sorted(rates - {0.0}), ratios)
    edited = _edited(wrong.adapter.bindings, wrong.case.call, hints)
    yield from (_with(wrong, call) for call in islice(edited, _MOST_EDITS))
    if wrong.takes_optimizer:
        yield from (_with(wrong, wrong.case.call, tidy(wrong.case.lr * k)) for k in ratios)


class _Hints(NamedTuple):
    lengths: list[int]
    rates: list[float]
    ratios: list[float]
    """Of the wanted rate to the given one, at some steps."""


def _edited(bindings: Bindings, call: Call, hints: _Hints) -> Iterator[Call]:
    """The call with one argument changed, in each way that people get it wrong."""
    binding = bindings.of(call)
    # The fault is likelier to be in what was written than in a default.
    for name, value in {**call.arguments, **binding.values(call)}.items():
        if name not in binding.parameters or name in ("optimizer", *binding.when):
            continue
        options = _options(bindings, binding.parameters[name].role(value), value, hints)
        yield from (call.changed(**{name: option}) for option in options if option != value)


def _options(bindings: Bindings, role: Role | None, value: Any, hints: _Hints) -> Iterator[Any]:
    match value:
        case Call():
            yield from _edited(bindings, value, hints)
        case Function(arity=1):
            yield from (_moved(value, by) for by in (1, -1, *hints.lengths))
        case [Call() | Function(), *_]:
            for index, child in enumerate(value):
                for edit in _options(bindings, None, child, hints):
                    yield [*value[:index], edit, *value[index + 1 :]]
        case _ if role:
            yield from _plain_options(role, value, hints)


def _moved(function: Function, by: int) -> Function:
    """The lambda with t + by in the place of t."""
    tree = cast(ast.Lambda, ast.parse(function.source, mode="eval").body)
    step = ast.unparse(tree.args)

    class Move(ast.NodeTransformer):
        def visit_Name(self, node: ast.Name) -> ast.expr:
            sign = ast.Add() if by > 0 else ast.Sub()
            return ast.BinOp(node, sign, ast.Constant(abs(by))) if node.id == step else node

    return Function(ast.unparse(Move().visit(tree)))


def _plain_options(role: Role, value: Any, hints: _Hints) -> Iterator[Any]:
    if role is STEPS:
        yield from (value + sign * by for by in (1, *hints.lengths) for sign in (1, -1))
        yield from hints.lengths
    elif role is MILESTONES:
        yield from ([step + by for step in value] for by in (1, -1))
    elif role is SCALES:
        yield from ({step + by: scale for step, scale in value.items()} for by in (1, -1))
    elif role is FLAG or isinstance(value, str):
        yield from role.edges
    elif role.fits(0.5):
        scales = [*hints.rates, *(1 / rate for rate in hints.rates), *hints.ratios]
        yield from (0.0, *hints.rates, *(tidy(value * scale) for scale in scales))
    elif type(value) is int:
        yield from (value + 1, value - 1)
