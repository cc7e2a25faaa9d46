"""Numbers as people write them."""

import ast
import math
import re
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import combinations, permutations
from typing import Any

from lrparity_adapters.kit.call import Call, literal
from lrparity_reference import Function

_MOST_HINTS = 20
_LARGEST_DIVISOR = 10**7
_LARGEST_ROOTED = 10**5


def tidy(value: Any) -> Any:
    """The value without the noise of a conversion: 0.1 for 0.10000000000000002."""
    match value:
        case float():
            short = float(f"{value:.9g}")
            return short if abs(short - value) <= 2e-15 * abs(value) else value
        case Call():
            return Call(value.api, tidy(dict(value.arguments)))
        case list() | tuple():
            return type(value)(map(tidy, value))
        case dict():
            return {key: tidy(item) for key, item in value.items()}
    return value


def numbers_in(value: Any) -> tuple[float, ...]:
    match value:
        case Call():
            return numbers_in(list(value.arguments.values()))
        case dict():
            return numbers_in([*value, *value.values()])
        case list() | tuple():
            return tuple(number for item in value for number in numbers_in(item))
        case Function():
            nodes = ast.walk(ast.parse(value.source))
            return numbers_in([node.value for node in nodes if isinstance(node, ast.Constant)])
    return (value,) if type(value) in (int, float) else ()


def is_short(value: float) -> bool:
    return bool(float(f"{value:.9g}") == tidy(value))


def written(value: Any, hints: tuple[float, ...] = ()) -> str:
    """A long decimal is given as the sum that it came from, if the hints show which.

    >>> written(600_000), written(6e-5), written(6e-4 / 2001, (6e-4,)), written(1 / 3)
    ('600_000', '6e-5', '0.0006 / 2001', '1 / 3')
    >>> written(0.96 ** (1 / 1000), (0.96, 1000))
    '0.96 ** (1 / 1000)'
    """
    match value:
        case Fraction():
            return written(int(value) if value.denominator == 1 else float(value), hints)
        case bool():
            return repr(value)
        case int():
            return f"{value:_}" if abs(value) >= 10_000 else repr(value)
        case float() if math.isfinite(value) and not is_short(value):
            sums = _sums(
                value,
                [
                    each
                    for each in list(dict.fromkeys(hints))[:_MOST_HINTS]
                    if each and is_short(each)
                ],
            )
            close = (text for text, result in sums if math.isclose(result, value, rel_tol=1e-15))
            return next(close, repr(value))
        case float():
            return re.sub(r"e-0", "e-", literal(tidy(value)))
        case list():
            return f"[{', '.join(written(each, hints) for each in value)}]"
    return literal(value)


def _sums(value: float, hints: list[float]) -> Iterator[tuple[str, float]]:
    ratio = Fraction(value).limit_denominator(1000)
    yield f"{ratio.numerator} / {ratio.denominator}", float(ratio)
    for a, b in permutations(hints, 2):
        yield f"{written(a)} / {written(b)}", a / b
        if a > 0 and b > 1:
            yield f"{written(a)} ** (1 / {written(b)})", a ** (1 / b)
    for a, b in combinations([each for each in hints if each > 1], 2):  # Noam's peak.
        root = f"({written(a)} * {written(b)}) ** -0.5"
        yield root, (a * b) ** -0.5
        yield from ((f"{written(k)} * {root}", k * (a * b) ** -0.5) for k in hints)
    for power in (-0.5, -1.5) if 1e-12 < value < 1 else ():
        if (base := round(value ** (1 / power))) < _LARGEST_ROOTED:
            yield f"{written(base)} ** {power}", base**power
    for a in (*hints, 1):
        with suppress(OverflowError):
            yield f"math.exp({written(-a)})", math.exp(-a)
        if 1 < abs(a / value) < _LARGEST_DIVISOR:
            yield f"{written(a)} / {written(divisor := round(a / value))}", a / divisor
