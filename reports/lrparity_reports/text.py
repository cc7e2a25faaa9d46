"""Keeps the frameworks' and users' text as text."""

import re

from lrparity_reports.runfile import Number

_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    """The text with its control characters spelt out, so that no terminal or parser obeys them."""
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text)


def one_line(text: str) -> str:
    return printable(" ".join(text.split()))


def rate(value: Number) -> str:
    return value if isinstance(value, str) else f"{value:.8g}"
