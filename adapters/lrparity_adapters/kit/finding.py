"""A known root cause: where it applies, and exactly what it does there."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from types import SimpleNamespace
from typing import Literal

from lrparity_adapters.kit.bindings import Bindings
from lrparity_adapters.kit.call import Call
from lrparity_adapters.kit.meaning import Optimizer
from lrparity_adapters.kit.occasion import Occasion
from lrparity_adapters.kit.prediction import Outcome, Prediction
from lrparity_adapters.worker.trace import LR
from lrparity_reference import Schedule


@dataclass(frozen=True, kw_only=True)
class Situation(Occasion):
    """One call to one of a finding's APIs, perhaps a nested one, on one occasion."""

    call: Call
    args: SimpleNamespace
    """Its arguments, defaults included."""
    optimizer: Optimizer
    """The parameter group that is looked at."""
    schedule: Schedule
    """What the call gives without this fault, on its own clock. The faults of the calls inside it
    are in there, and so are those of the findings that are declared before this one."""
    means: Callable[[Call, Optimizer], Schedule]
    """What another call promises, with the faults of the calls inside it."""

    @property
    def lr(self) -> float:
        return self.optimizer.lr

    @property
    def is_root(self) -> bool:
        return self.call is self.root

    def instead(self, /, **arguments: object) -> Schedule:
        """What the call would promise with these arguments."""
        return self.means(self.call.changed(**arguments), self.optimizer)


@dataclass(frozen=True)
class Witness:
    """A call that must keep showing its finding in the releases that have it."""

    call: str
    """A call as users write it; for a contract, an optimizer or a trainer, its case's name."""
    step: int | None
    observed: float | str
    """The wrong rate at that step or, where there is none, the symptom."""
    scenario: str = "step"
    mode: str | None = None
    """By default the first mode in which the call runs; for a contract, all of its modes."""
    lr: float = 1.0
    steps: int | None = None
    metrics: tuple[float, ...] | None = None
    saying: str = ""
    """For a contract: a part of the message. The witness is the whole prediction there."""

    @property
    def names_a_case(self) -> bool:
        return "(" not in self.call

    @property
    def is_not_finite(self) -> bool:
        return self.observed in ("nan", "infinite")


@dataclass(frozen=True)
class Finding:
    id: str
    """Also names its table in `advice.toml` and, with underscores for hyphens, its script."""
    title: str
    description: str
    """What goes wrong, and which promise that breaks or where the documentation warns of it."""
    apis: tuple[str, ...]
    """Last names. It is asked about each call to one of them, nested or not; if it names an
    optimizer, or a trainer by its full name, about the outermost call under that."""
    witnesses: tuple[Witness, ...]
    applies: Callable[[Situation], object] = lambda situation: False
    """Needs no run. A finding that only contracts show leaves this and `predicts` out."""
    predicts: Callable[[Situation], Prediction] | Outcome = lambda situation: situation.schedule
    """What the call really gives. A trace that departs from it at any step is a new finding.
    Under a trainer it is played on the declared clock, unless it is `Timed`."""
    channels: tuple[str, ...] = (LR,)
    """Those that it spoils. For any but the rate, `schedule` and `means` give that channel."""
    kind: Literal["bug", "pitfall"] = "bug"
    upstream: str | None = None
    platform_dependent: bool = False
    misdocumented: bool = False
    """Whether the code does what was meant, so that ports and comparisons go by the prediction."""

    def names_a_part_of(self, call: Call) -> bool:
        return any(part.name in self.apis for part in call.walk())

    def prediction(self, situation: Situation) -> Prediction:
        return self.predicts if isinstance(self.predicts, Outcome) else self.predicts(situation)

    def also_through(
        self, factory: str, direct_call: Callable[..., Call], bindings: Bindings
    ) -> "Finding":
        """The finding, also where an API that picks a scheduler by name reaches its APIs."""
        if factory in self.apis or all(each.scenario == "contract" for each in self.witnesses):
            return self

        def direct(s: Situation) -> Situation:
            if s.call.name != factory or not s.valid:
                return s
            call = direct_call(**vars(s.args))
            args = SimpleNamespace(**bindings.of(call).values(call))
            return replace(s, call=call, args=args, root=call if s.is_root else s.root)

        return replace(
            self,
            apis=(*self.apis, factory),
            applies=lambda s: (own := direct(s)).call.name in self.apis and self.applies(own),
            predicts=lambda s: self.prediction(direct(s)),
        )
