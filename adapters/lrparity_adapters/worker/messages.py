"""What the harness and a worker tell each other, as JSON lines."""

from __future__ import annotations

from dataclasses import dataclass, field


@dataclass
class Job:
    scenario: str
    mode: str
    place: str
    api: str
    call: str
    """Python source; for a contract, its code."""
    needs: list[tuple[str, list[str]]] = field(default_factory=list)
    """Each API in the call, with the names of the arguments that it is given."""
    rates: list[float] = field(default_factory=lambda: [1.0])
    """The optimizer's rate, and that of a second parameter group if the scenario has one."""
    optimizer: str = "sgd"
    stop: int = 0
    probes: list[int] = field(default_factory=list)
    """The steps whose rates are wanted, ascending."""
    metrics: list[float] | None = None
    """For a metric-driven schedule: metric t follows update t."""
    points: list[tuple[int, int]] = field(default_factory=list)
    """Where to resume or jump, ascending, each with the step at which to stop after it."""
    history: list[str] = field(default_factory=list)
    earlier_call: str = ""
    """For `reuse`: the call with other rates, which the optimizer has had before."""
    late_group: bool = False
    setup: str = ""
    requires: str = "True"

    def metric(self, step: int) -> float | None:
        return self.metrics[step] if self.metrics and step < len(self.metrics) else None


@dataclass
class Raised:
    kind: str
    message: str
    step: int | None
    """The update that it prevented; None if it was raised at construction."""


@dataclass
class Trace:
    """Rates that must follow the call's schedule, up to the exception that ended them, if any."""

    label: str
    lr: float
    group: int = 0
    at: int | None = None
    steps: list[int] = field(default_factory=list)
    rates: list[float] = field(default_factory=list)
    raised: Raised | None = None


@dataclass
class Answer:
    traces: list[Trace] = field(default_factory=list)
    proofs: list[tuple[str, bool]] = field(default_factory=list)
    """Where the parameters lived, and whether a graph ran; each combination that was seen."""
    warnings: list[str] = field(default_factory=list)
    unsupported: str | None = None
    unavailable: str | None = None
    died: str | None = None
    """Set by the harness: how the worker ended instead of answering."""
    hung: bool = False
    seconds: float = 0.0


@dataclass
class Hello:
    """What a worker really imported."""

    version: str
    python: str
    platform: str
    packages: dict[str, str]
    devices: dict[str, str]
    """A description of each place that exists here."""
    exported: list[str]
    seconds: float
