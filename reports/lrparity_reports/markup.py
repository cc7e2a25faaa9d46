"""Puts text into Markdown so that it stays text."""

import re
from collections.abc import Iterable

from lrparity_reports.text import one_line


def code(lines: Iterable[str], language: str = "text") -> str:
    text = "\n".join(lines)
    return f"{_fence(text, 3)}{language}\n{text}\n{_fence(text, 3)}"


def span(text: str) -> str:
    return f"{_fence(text, 1)} {text} {_fence(text, 1)}"


def prose(text: str) -> str:
    return re.sub(r"([*|<\[`\\]|(?<![^\W_])_|^[#>+-])", r"\\\1", one_line(text))


def _fence(text: str, shortest: int) -> str:
    """More backticks than the text has in a row."""
    return "`" * max([shortest, *(len(run) + 1 for run in re.findall("`+", text))])
