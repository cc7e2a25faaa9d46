"""Where the schedulers of other releases work otherwise than those of the pinned one.

The model takes these from the release, since they change the form of several faults. Whether a
release has a finding is never read from here: `lrparity history` measures that.
"""

from enum import Enum, auto
from functools import cache

from packaging.specifiers import SpecifierSet

from lrparity_adapters.kit.history import ordinal
from lrparity_adapters.kit.occasion import Occasion


class Quirk(Enum):
    REWINDS_ONE_LEVEL = auto()
    """SequentialLR sets back the clocks of its own schedulers, and not of those inside them."""
    RESTS_AT_EPOCH_ZERO = auto()
    """A decay leaves the rate alone at epoch 0, and not in the constructor's step."""
    ENTERS_BY_STEP = auto()
    """At a milestone, SequentialLR calls the next scheduler's step(0)."""
    TRAINS_ON_INITIAL_LR = auto()
    """SequentialLR makes the very object that holds initial_lr the group's rate."""
    REPLACES_THE_TENSOR = auto()
    """CosineAnnealingWarmRestarts gives the group a new tensor at each step."""
    BEGINS_WITH_THE_FIRST = auto()
    """SequentialLR starts its first scheduler even if the first milestone is 0."""
    REFUSES_TO_THAW = auto()
    """ConstantLR raises ValueError where it would divide by a factor of 0."""


_RELEASES = {
    Quirk.REWINDS_ONE_LEVEL: "<2.6",
    Quirk.RESTS_AT_EPOCH_ZERO: "<2.8",
    Quirk.ENTERS_BY_STEP: "<2.9",
    Quirk.TRAINS_ON_INITIAL_LR: "<2.10",
    Quirk.REPLACES_THE_TENSOR: "<2.10",
    Quirk.BEGINS_WITH_THE_FIRST: "<2.13",
    Quirk.REFUSES_TO_THAW: ">=2.16",
}


def quirks_of(occasion: Occasion) -> frozenset[Quirk]:
    return _in_release(occasion.release) if occasion.release else frozenset()


@cache
def _in_release(release: str) -> frozenset[Quirk]:
    number = ordinal(release).base_version
    return frozenset(quirk for quirk, where in _RELEASES.items() if number in SpecifierSet(where))
