"""A native call as plain data: the same value is run, shown and printed in scripts."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

from lrparity_reference import Function


class InputError(Exception):
    """What the user gave cannot be used. The message names the cause."""


@dataclass(frozen=True)
class TheOptimizer:
    """Stands for the optimizer argument."""

    leads: bool
    """Whether it is the API's first argument, and so is written without its name."""


@dataclass(frozen=True, eq=False)
class Call:
    """An API and its arguments by name: literals, containers, lambdas and other calls."""

    api: str
    arguments: Mapping[str, Any]

    @cached_property
    def source(self) -> str:
        """The call as Python."""
        parts = [f"{name}={literal(value)}" for name, value in self.arguments.items()]
        if self.arguments.get("optimizer") == TheOptimizer(leads=True):
            parts[0] = "optimizer"
        return f"{self.api}({', '.join(parts)})"

    @property
    def name(self) -> str:
        return self.api.rpartition(".")[2]

    @property
    def children(self) -> list["Call"]:
        values = (v if isinstance(v, list | tuple) else [v] for v in self.arguments.values())
        return [item for items in values for item in items if isinstance(item, Call)]

    def walk(self) -> Iterator["Call"]:
        """This call and all that are nested in it."""
        yield self
        for child in self.children:
            yield from child.walk()

    def changed(self, /, **arguments: Any) -> Self:
        return type(self)(self.api, {**self.arguments, **arguments})

    def __str__(self) -> str:
        return self.source

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Call) and self.source == other.source

    def __hash__(self) -> int:
        return hash(self.source)


def literal(value: Any) -> str:
    """An argument as Python."""
    match value:
        case Call() | Function():
            return value.source
        case TheOptimizer():
            return "optimizer"
        case float() if not math.isfinite(value):
            return f"float('{value}')"
        case list():
            return f"[{', '.join(map(literal, value))}]"
        case tuple():
            return f"({', '.join(map(literal, value))}{',' if len(value) == 1 else ''})"
        case dict():
            return f"{{{', '.join(f'{literal(k)}: {literal(v)}' for k, v in value.items())}}}"
    return repr(value)
