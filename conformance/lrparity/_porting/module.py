"""A Python module in the making: its imports, its named constants and its blocks of code."""

import re
import subprocess
import sys
import textwrap
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from lrparity._curves.numbers import written
from lrparity_reference import Time
from lrparity_reports.text import one_line

WIDTH = 88
_UNBROKEN = "\N{NO-BREAK SPACE}"
_DOUBLY_BRACKETED = re.compile(r"sum\(\((.+? for \w+ in [\w.]+)\)\)")
_STANDARD = {"math.": "import math", "reduce(": "from functools import reduce"}


@dataclass
class Module:
    hints: tuple[float, ...] = ()
    """The numbers that the source was written with."""
    imports: set[str] = field(default_factory=set)
    constants: dict[str, str] = field(default_factory=dict)
    steps: dict[Time, str] = field(default_factory=dict)
    """The names wished for them, which the rate and the momentum share."""
    remark: str = ""
    """On the constants that count steps."""
    blocks: list[str] = field(default_factory=list)

    def constant(self, wish: str, value: Any, text: str = "") -> str:
        """A name for the value: the wish, with a number if that is taken by another."""
        text = text or written(value, self.hints)
        names = (wish, *(f"{wish}_{number}" for number in range(2, len(self.constants) + 3)))
        return next(name for name in names if self.constants.setdefault(name, text) == text)

    def used_in(self, code: str) -> list[str]:
        """The rates first, and the steps last."""
        used = (name for name in self.constants if re.search(rf"\b{name}\b", code))
        steps = {name: step for step, name in self.steps.items()}
        return sorted(used, key=lambda name: (steps.get(name, 0), "_LR" not in name))

    def text(self, before: Iterable[str] = (), after: Iterable[str] = ()) -> str:
        """Formatted, between two lists of comments."""
        code = _DOUBLY_BRACKETED.sub(r"sum(\1)", "\n\n".join(self.blocks))
        names = self.used_in(code)
        constants = [f"{name} = {self.constants[name]}" for name in names]
        if self.remark and (steps := [name for name in names if name in self.steps.values()]):
            constants.insert(names.index(steps[0]), comments([self.remark]))
        head = "\n".join(constants)
        standard = "\n".join(standard_imports(head + code))
        parts = comments(before), standard, self._imports(), head, code, comments(after)
        formatter = sys.executable, "-m", "ruff", "format", "--isolated", "--no-cache", "-"
        whole = "\n\n".join(filter(None, parts))
        done = subprocess.run(
            formatter, input=whole, capture_output=True, encoding="utf-8", check=True
        )
        return done.stdout

    def _imports(self) -> str:
        plain, names = list[str](), dict[str, list[str]]()
        for line in sorted(filter(None, self.imports)):
            if match := re.fullmatch(r"from (\S+) import (\w+)", line):
                names.setdefault(match[1], []).append(match[2])
            else:
                plain.append(line)
        return "\n".join([*plain, *(f"from {m} import {', '.join(n)}" for m, n in names.items())])


def standard_imports(code: str) -> list[str]:
    return [line for use, line in _STANDARD.items() if use in code]


def comments(lines: Iterable[str]) -> str:
    """Sentences are wrapped. A line that starts with a space is code, and is left as it is."""

    def wrapped(line: str) -> list[str]:
        if line.startswith(" "):
            return [line]
        indent = "  " * line.startswith("- ")
        whole = re.sub(r"`.*?`", lambda code: code[0].replace(" ", _UNBROKEN), one_line(line))
        parts = textwrap.wrap(whole, WIDTH - 2, subsequent_indent=indent, break_on_hyphens=False)
        return [part.replace(_UNBROKEN, " ") for part in parts]

    return "\n".join(f"# {each}" for line in lines for each in wrapped(line))
