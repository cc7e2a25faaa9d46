"""Checks a project's own schedulers from its tests."""

import inspect
import math
import operator
from collections.abc import Callable, Iterable, Mapping
from functools import cache, partial
from typing import Any, TypeVar
from unittest import SkipTest

from lrparity._cases.subject import MOST_STEPS
from lrparity._own import wording
from lrparity._own.examination import Examination
from lrparity._own.laws import FORMULA, LAWS
from lrparity._own.stages import backend_named, expectation, in_this_process, name_of
from lrparity_adapters.kit.call import InputError
from lrparity_adapters.kit.spelling import suggestion
from lrparity_adapters.own.traits import Target

_Test = TypeVar("_Test", bound=Callable[..., Any])
_Reasons = Mapping[str, str]


def check_scheduler(
    factory: Any,
    steps: int | None = None,
    *,
    lr: float = 1.0,
    metrics: Iterable[float] | None = None,
    expect: str | None = None,
    framework: str | None = None,
    expected_failed_checks: _Reasons | None = None,
) -> dict[str, str]:
    """Run a scheduler in this process, and raise `AssertionError` if it breaks a law.

    `factory` builds it: from an optimizer, or from nothing. A function of the step is given as it
    is. `expect` is a call, as for `from_call`, whose rates it must follow. `expected_failed_checks`
    gives a reason for each law that it is known to break; keeping such a law is a failure too.

    Returns the verdict for each law. Raises `ValueError` if the scheduler cannot be checked.

    >>> check_scheduler(lambda step: 1 / (1 + step), steps=10)
    {'finite': 'conforms', 'repeatable': 'conforms', 'resume': 'conforms'}
    """
    __tracebackhide__ = True
    known = _reasons(expected_failed_checks)
    examination = _examination(factory, steps, lr, metrics, expect, framework)
    outcomes = [examination.outcome(law) for law in dict.fromkeys([*examination.laws, *known])]
    news = [each for each in outcomes if each.law not in known]
    if any(each.breach for each in news):
        raise AssertionError(wording.report(examination, news))
    for each in outcomes:
        if each.law in known and not each.breach:
            raise AssertionError(
                f"{each.law} was expected to fail ({known[each.law]}), and did not"
            )
    if not known and any(each.verdict == "inconclusive" for each in outcomes):
        raise ValueError(wording.report(examination, outcomes))
    for remark in wording.pitfalls(examination, outcomes):
        print(remark)
    return {each.law: each.verdict for each in outcomes}


def parametrize_with_checks(
    factories: Iterable[Any],
    steps: int | None = None,
    *,
    lr: float = 1.0,
    metrics: Iterable[float] | None = None,
    expect: str | None = None,
    framework: str | None = None,
    expected_failed_checks: _Reasons | Callable[[Any], _Reasons | None] | None = None,
) -> Callable[[_Test], _Test]:
    """Make a pytest item of each law for each factory. The rest is as in `check_scheduler`.

    The test takes a factory and a check, and calls `check(factory)`. What a scheduler does not
    offer is skipped. `expected_failed_checks` may be a function of the factory.
    """
    import pytest

    stream = None if metrics is None else tuple(metrics)
    items = []
    for factory in factories:
        examination = cache(partial(_examination, factory, steps, lr, stream, expect, framework))
        given = expected_failed_checks
        known = _reasons(given(factory) if callable(given) else given)
        for law in (each for each in LAWS if expect or each != FORMULA.name):
            fails = pytest.mark.xfail(reason=known.get(law, ""), raises=AssertionError, strict=True)
            marks = [fails] if law in known else []
            check = partial(_check, examination, law)
            items.append(pytest.param(factory, check, id=f"{name_of(factory)}-{law}", marks=marks))

    def decorate(test: _Test) -> _Test:
        names = [name for name in inspect.signature(test).parameters if name != "self"][:2]
        if len(names) < 2:
            raise TypeError(f"{test.__name__} must take two arguments, as in (factory, check)")
        pytest.mark.parametrize(names, items)(test)
        return test

    return decorate


def _check(examined: Callable[[], Examination], law: str, factory: Any = None) -> None:
    __tracebackhide__ = True
    examination = examined()
    outcome = examination.outcome(law)
    if outcome.breach:
        raise AssertionError(wording.report(examination, [outcome]))
    if outcome.verdict != "conforms":
        raise SkipTest(f"{law} is {outcome.verdict}: {outcome.reason}")
    for remark in wording.pitfalls(examination, [outcome]):
        print(remark)


def _reasons(given: _Reasons | None) -> _Reasons:
    for law, reason in (given or {}).items():
        if law not in LAWS:
            raise ValueError(f"there is no law {law!r}{suggestion(law, LAWS)}")
        if not reason:
            raise ValueError(f"the expected failure of {law} needs a reason")
    return given or {}


def _examination(
    factory: Any,
    steps: int | None,
    lr: float,
    metrics: Iterable[float] | None,
    expect: str | None,
    framework: str | None,
) -> Examination:
    if steps is not None and not 2 <= operator.index(steps) <= MOST_STEPS:
        raise ValueError(f"steps must be from 2 to {MOST_STEPS:,}, not {steps}")
    if not 0 < lr < math.inf:
        raise ValueError(f"lr must be positive, not {lr}")
    stream = None if metrics is None else tuple(map(float, metrics))
    try:
        stage = in_this_process(factory, Target("", "", backend_named(framework), lr, bool(stream)))
        return Examination(stage, lr, steps, stream, expectation(expect, lr, stream))
    except InputError as error:
        raise ValueError(str(error)) from error.__cause__
