"""Diffusers' known faults. Most came with the code that it copied from Transformers."""

from dataclasses import replace
from itertools import accumulate
from typing import Any

from lrparity_adapters.kit.finding import Finding, Situation, Witness
from lrparity_adapters.libraries.diffusers.bindings import (
    BINDINGS,
    BY_NAME,
    direct_call,
    read_rules,
)
from lrparity_adapters.libraries.transformers import shared
from lrparity_reference import Piecewise, Schedule

_ALL = tuple(each.api.rpartition(".")[2] for each in BY_NAME.values())
_POLYNOMIAL = "get_polynomial_decay_schedule_with_warmup"
_ORIGINALS = {finding.id: finding for finding in shared.FINDINGS}


def _copied(name: str, **own: Any) -> Finding:
    return replace(_ORIGINALS[name], upstream=None, **own)


def _lengths_are_no_boundaries(s: Situation) -> bool:
    _, numbers = read_rules(s.args.step_rules)
    return numbers != list(accumulate(numbers))


def _by_boundaries(s: Situation) -> Schedule:
    factors, numbers = read_rules(s.args.step_rules)
    before = dict(sorted(dict(zip(numbers, factors, strict=False)).items()))
    return Piecewise(tuple(before), tuple(s.lr * each for each in (*before.values(), factors[-1])))


_DIRECT = (
    Finding(
        "step-rules-are-boundaries",
        "The numbers in step_rules are where rules end, not how long they last",
        'The docstring says that "1:10,0.1:20,0.01" applies 0.1 for the next 20 steps. It applies '
        "until step 20, which is for 10. The rules are also sorted by their numbers, and of two "
        "with the same number the first is lost.",
        apis=("get_piecewise_constant_schedule",),
        applies=lambda s: s.valid and _lengths_are_no_boundaries(s),
        predicts=_by_boundaries,
        misdocumented=True,
        witnesses=(
            Witness("get_piecewise_constant_schedule('1:10,0.1:20,0.01:30,0.005')", 20, 0.01),
        ),
    ),
    _copied("polynomial-no-decay-steps"),
    _copied("polynomial-tensor-rate"),
    _copied(
        "floor-from-optimizer-default",
        title="lr_end is scaled for a group that has its own rate",
        description="It is documented as the rate to reach, but is divided by the optimizer's "
        "default rate and multiplied by the group's.",
        apis=(_POLYNOMIAL,),
        witnesses=(Witness(f"{_POLYNOMIAL}(0, 1, lr_end=0.1)", 1, 0.025, "groups"),),
    ),
    _copied("hard-restart-rounding"),
    _copied(
        "float-rate-recompiles",
        description="The rate is a constant of the graph, so each new one costs a compilation. "
        "PyTorch's recipe for compiled optimizers says to wrap the rate in a tensor.",
        apis=_ALL,
    ),
    _copied("optimizer-loaded-before-building", apis=_ALL),
    _copied(
        "scheduler-state-alone",
        description="The current rate is part of the optimizer's state. Without that, the first "
        "update has the rate that the constructor set.",
        apis=_ALL,
    ),
)
FINDINGS = tuple(each.also_through("get_scheduler", direct_call, BINDINGS) for each in _DIRECT)
