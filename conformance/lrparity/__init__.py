"""A cross-framework conformance suite for learning-rate schedules.

The names in `__all__` are the whole public API. They check a project's own schedule in its tests:

>>> import lrparity
>>> schedule = lrparity.linear(0.0, 1.0, 2).then(lrparity.cosine(1.0, 0.0, 2), at=2)
>>> lrparity.assert_follows([0.0, 0.5, 1.0, 0.5, 0.0], schedule)
"""

import typing as _typing

__all__ = [
    "Schedule",
    "assert_follows",
    "check_scheduler",
    "constant",
    "cosine",
    "exponential",
    "from_call",
    "linear",
    "parametrize_with_checks",
    "piecewise",
    "polynomial",
]

if _typing.TYPE_CHECKING:
    from lrparity._api.following import assert_follows
    from lrparity._api.own import check_scheduler, parametrize_with_checks
    from lrparity._api.schedules import (
        Schedule,
        constant,
        cosine,
        exponential,
        from_call,
        linear,
        piecewise,
        polynomial,
    )
else:
    # Every command runs this file first, so the API and its libraries load on first use.
    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from importlib import import_module

        module = "own" if "check" in name else "following" if "follows" in name else "schedules"
        return getattr(import_module(f"{__name__}._api.{module}"), name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
