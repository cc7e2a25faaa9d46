"""How a port keeps the momentum or the weight decay that its source schedules."""

from dataclasses import dataclass

from lrparity._curves.channels import beside, goal_of, mismatches
from lrparity._curves.curve import Curve
from lrparity._porting.idiom import idiom_of
from lrparity._porting.port import Port, port
from lrparity_adapters.kit.adapter import Adapter


@dataclass(frozen=True)
class Carried:
    """One channel of the source, in the target."""

    wanted: Curve
    own: bool = False
    """Whether the call that gives the rates gives this too."""
    handover: str = ""
    """If not: the code that hands it to the optimizer, as a value with the channel's name."""
    port: Port | None = None
    """That value, as a schedule of the target's. Otherwise it is a plain function."""

    @property
    def channel(self) -> str:
        return self.wanted.channel

    @property
    def lost(self) -> bool:
        return not (self.own or self.handover)

    @property
    def call(self) -> Curve | None:
        return self.port.subject if self.port else None


def carry(source: Curve, target: Adapter, rates: Curve | None) -> list[Carried]:
    """Each channel of the source, given the target's call for its rates, if it has one."""
    missed = {each.channel for each in mismatches(source, rates)} if rates else source.channels
    return [
        _separately(wanted, target, rates) if channel in missed else Carried(wanted, own=True)
        for channel, wanted in beside(source).items()
    ]


def _separately(wanted: Curve, target: Adapter, rates: Curve | None) -> Carried:
    handover = idiom_of(target).handover.get(wanted.channel, "").strip()
    if not (handover and goal_of(wanted)):
        return Carried(wanted)
    if wanted.channel not in target.drivable:
        return Carried(wanted, handover=handover)
    if rates and rates.takes_optimizer:  # The handover builds the optimizer from both schedules.
        return Carried(wanted)
    return Carried(wanted, handover=handover, port=port(wanted, target))
