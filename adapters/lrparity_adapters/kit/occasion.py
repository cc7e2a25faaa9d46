"""The circumstances of one trace, as data: all that a finding may ask about."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum, auto
from typing import NamedTuple

from lrparity_adapters.kit.call import Call
from lrparity_adapters.worker.messages import Group
from lrparity_adapters.worker.regimen import Regimen
from lrparity_adapters.worker.setup import Setup


class Way(StrEnum):
    """How a training got to a step without training there.

    The checks always try LOAD, LOAD_AGAIN, ROLL_BACK, REBUILD and JUMP. They try each of the
    others where a binding lists it among its features.
    """

    LOAD = auto()
    """Build everything, then load the optimizer's state and the scheduler's."""
    LOAD_AGAIN = auto()
    """As LOAD, with the very object that was loaded before."""
    ROLL_BACK = auto()
    """As LOAD, into the objects that have trained on since the state was saved."""
    LOAD_SCHEDULER_FIRST = auto()
    LOAD_SCHEDULER_ONLY = auto()
    LOAD_OPTIMIZER_ONLY = auto()
    """For an optimizer whose state includes the scheduler's."""
    LOAD_BEFORE_BUILD = auto()
    """Load the optimizer's state, build the scheduler, then load the scheduler's."""
    REBUILD = auto()
    """Load the optimizer's state, then build the scheduler with `last_epoch` or its like."""
    FAST_FORWARD_THEN_LOAD = auto()
    """Build everything, step the scheduler up to the step, then load the optimizer's state."""
    LOAD_THEN_FAST_FORWARD = auto()
    JUMP = auto()
    RESTART = auto()
    """Set the optimizer's rate back, and build a second scheduler on it."""
    RESTART_UNRESET = auto()
    """Build a second scheduler on the optimizer as the first has left it."""
    SUCCEED = auto()
    """As RESTART, after a scheduler with other rates that was never stepped."""
    CHECKPOINT = auto()
    """Let a trainer resume from its own checkpoint."""


class Event(NamedTuple):
    way: Way
    step: int
    """The update that comes next."""
    left: int
    """The update that would have come next, for the training that it interrupts."""


@dataclass(frozen=True, kw_only=True)
class Occasion:
    setup: Setup
    root: Call
    """The outermost call."""
    valid: bool
    """False where the call is meant to be refused."""
    default_lr: float
    """The rate that the optimizer was given, which a group may override."""
    metrics: tuple[float, ...]
    steps: Sequence[int]
    """The steps that the trace is to hold, ascending."""
    past: tuple[Event, ...]
    """All that interrupted this training, oldest first, also before the state that it loaded."""
    groups: tuple[Group, ...]
    group: int
    added_group: bool
    """Whether the last group was added after the scheduler was built."""
    earlier: Call | None
    """After `Way.SUCCEED`: the call that the optimizer had before."""
    channel: str
    """That of the trace. A call's own schedule counts as "lr", whatever it is handed to."""
    saves: tuple[int, ...]
    """The steps before which the training saves its state."""
    reads: bool
    """Whether every getter is called twice before each of the steps."""
    getter: str
    """The getter that the trace comes from. Without one, it holds the applied rates."""
    kept: bool
    """Whether the getter's results are looked at only after the training."""
    regimen: Regimen = field(default_factory=Regimen)
    """It counts only for the findings of a trainer, whose steps are batches."""
    rank: int = 0
    counted: str = ""
    """What a trainer is told, if it is to count the steps itself."""
    release: str = ""
    """That of the framework, for a fault whose form has changed. Empty means the pinned one."""

    @property
    def way(self) -> Way | None:
        """The latest interruption."""
        return self.past[-1].way if self.past else None

    @property
    def at(self) -> int:
        """The step at which the training went on after its latest interruption, or else 0."""
        return self.past[-1].step if self.past else 0

    @property
    def shares_rate(self) -> bool:
        """Whether there are several groups, and none has a rate of its own."""
        return len(self.groups) > 1 and self.groups[0].lr is None
