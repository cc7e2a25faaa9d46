"""What the harness is told about a scheduler that no binding describes."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal

TARGET = "LRPARITY_TARGET"
"""The environment variable that hands a `Target` to the worker, as JSON."""
SAVED, RANDOM = "state_dict()", "random numbers"
"""Among the attributes: the keys of the saved state, and where the global generators stand."""
THE_OPTIMIZER, ITS_COPY = "the optimizer", "a copy of the optimizer"
ITS_GROUP, STALE_GROUP = "a group of the optimizer", "a group that the optimizer no longer has"
GROUP_KEY = "; if the groups need that key, give a function of the optimizer that sets it first"


class Unusable(Exception):
    """The scheduler cannot be loaded or built. The message says why."""


@dataclass
class Target:
    module: str
    """A file, or the name of a module."""
    expression: str
    framework: str = ""
    lr: float = 1.0
    has_metrics: bool = False
    path: list[str] = field(default_factory=list)
    """The folder to work in, and any others to import from."""


@dataclass
class Traits:
    problem: str = ""
    """Why it cannot be checked. Then nothing else is set."""
    name: str = ""
    backend: str = ""
    prelude: str = ""
    """Python that defines `factory`, for scripts."""
    build: str = ""
    """An expression that gets the scheduler from `factory`."""
    idioms: str = ""
    """The table of `idioms.toml` with which its scripts are written, if one fits."""
    advance: str = ""
    """Where the loop moves the scheduler on: the statement, in terms of `step` and `metric`."""
    counted: bool = False
    """Whether that statement is told the step, and so also runs before the first update."""
    optimizer: Literal["sgd", "adam"] = "sgd"
    lacks: dict[str, str] = field(default_factory=dict)
    """The laws that cannot apply to it, each with the reason."""
    takes_metrics: bool = False
    numbers: list[int] = field(default_factory=list)
    """The whole numbers that it was built with. Its bends are likely to be there."""
    ends: int | None = None
    """The length of a list of rates."""
    inherits: list[str] = field(default_factory=list)
    """The framework's classes that it is made of."""
    loads_itself: bool = False
    """Whether the method that loads its state is its own."""
