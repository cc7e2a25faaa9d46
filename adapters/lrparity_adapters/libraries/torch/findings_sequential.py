"""The faults of SequentialLR in plain training."""

import math
from collections.abc import Iterator

from lrparity_adapters.kit.finding import Finding, Situation, Witness
from lrparity_adapters.libraries.torch.model import CHANNELS
from lrparity_adapters.libraries.torch.stretches import ALWAYS, COMPOSITES, Part, Stretch, within
from lrparity_adapters.worker.trace import BETA1, MOMENTUM

ISSUES = "https://github.com/pytorch/pytorch/issues"


def _entered_later(sequence: Part, *names: str) -> list[Part]:
    phases = (each for each in sequence.children if sequence.start < each.start < each.stop)
    return [each for each in phases if each.call.name in names]


def _from_a_later_composite(sequence: Part, s: Situation) -> list[Stretch]:
    return [(each.start, math.inf) for each in _entered_later(sequence, *COMPOSITES)]


def _in_a_first_composite(sequence: Part, s: Situation) -> Iterator[Stretch]:
    first = [each for each in sequence.children if each.start == sequence.start][-1]
    if first.call.name in COMPOSITES:
        yield first.steps()
        # Its extra step is taken at construction, and may divide by a length of 0 there.
        if any(getattr(part.args, "total_iters", 1) == 0 for part in first.walk()):
            yield ALWAYS


def _in_phases_without_closed_form(sequence: Part, s: Situation) -> list[Stretch]:
    return [each.steps() for each in _entered_later(sequence, "MultiplicativeLR", "SWALR")]


def _beside_a_cycle(sequence: Part, s: Situation) -> Iterator[Stretch]:
    leaves = [part for part in sequence.walk() if not part.children]
    # CyclicLR sets initial_lr only if nothing was built before it.
    writers = [part for part in leaves[:1] if part.call.name == "CyclicLR"]
    writers += [part for part in leaves if part.call.name == "OneCycleLR"]
    for part in leaves:
        if part.call.name != "CyclicLR" and any(writer is not part for writer in writers):
            yield part.steps()


def _before_another_swa(sequence: Part, s: Situation) -> list[Stretch]:
    parts = [part for part in sequence.walk() if part.call.name == "SWALR"]
    return [part.steps() for part in parts if part.args.swa_lr != parts[-1].args.swa_lr]


def _before_another_momentum(sequence: Part, s: Situation) -> Iterator[Stretch]:
    cycles = [part for part in sequence.walk() if getattr(part.args, "cycle_momentum", False)]
    bounds = [(part.args.base_momentum, part.args.max_momentum) for part in cycles]
    for part, own in zip(cycles, bounds, strict=True):
        if part.call.name == "OneCycleLR" and own != bounds[-1]:
            yield part.steps()


SEQUENTIAL = (
    Finding(
        "sequential-cannot-enter-composite",
        "SequentialLR raises at the milestone of a nested composite scheduler",
        "At a milestone SequentialLR asks the next scheduler for get_lr(), which ChainedScheduler "
        "and SequentialLR lack. The call is accepted, and fails only when training gets there.",
        **within(_from_a_later_composite, "SequentialLR"),
        witnesses=(
            Witness(
                "SequentialLR([ConstantLR(), ChainedScheduler([ExponentialLR(0.9)])], [3])",
                3,
                "NotImplementedError",
            ),
            Witness(
                "SequentialLR([ConstantLR(), SequentialLR([ExponentialLR(0.9)], [])], [3])",
                3,
                "NotImplementedError",
            ),
        ),
        upstream=f"{ISSUES}/132745",
    ),
    Finding(
        "sequential-steps-nested-early",
        "SequentialLR steps a nested first scheduler once too often",
        "SequentialLR starts its first scheduler with an initial step, which a nested "
        "SequentialLR or ChainedScheduler takes for a real one. Inner milestones come a step "
        "early, and chained factors are applied at step 0.",
        **within(_in_a_first_composite, "SequentialLR"),
        channels=CHANNELS,
        witnesses=(
            Witness(
                "SequentialLR([SequentialLR([ConstantLR(0.5, 9), ConstantLR(0.25, 9)], [3]), "
                "ExponentialLR(0.9)], [6])",
                2,
                0.25,
            ),
        ),
        upstream=f"{ISSUES}/196243",
    ),
    Finding(
        "sequential-carries-rate-over",
        "In a SequentialLR, MultiplicativeLR and SWALR go on from the last rate",
        "Every other scheduler starts afresh from the base rate at its milestone. These two are "
        "meant to work from the current rate, so they go on from the previous scheduler's last "
        "one. MultiplicativeLR applies its factor already at the milestone.",
        **within(_in_phases_without_closed_form, "SequentialLR"),
        witnesses=(
            Witness(
                "SequentialLR([ConstantLR(0.5), MultiplicativeLR(lambda t: 0.9)], [2])", 2, 0.45
            ),
        ),
        kind="pitfall",
    ),
    Finding(
        "sequential-shares-initial-rate",
        "OneCycleLR or CyclicLR in a SequentialLR can rescale the other phases",
        "OneCycleLR overwrites the optimizer's initial_lr when it is built, and CyclicLR sets it "
        "if it is built first. A first phase that works from the current rate, and any phase that "
        "is built after the cycle, silently runs from the cycle's initial rate, not from the "
        "optimizer's.",
        **within(_beside_a_cycle, "SequentialLR"),
        witnesses=(Witness("SequentialLR([ConstantLR(0.5), OneCycleLR(1.0, 10)], [3])", 0, 0.02),),
    ),
    Finding(
        "sequential-shares-swa-rate",
        "Every SWALR in a SequentialLR anneals to the last one's swa_lr",
        "SWALR keeps its target in the optimizer's groups, where the next one overwrites it. An "
        "earlier phase silently anneals to a rate that it was not given.",
        **within(_before_another_swa, "SequentialLR"),
        witnesses=(
            Witness("SequentialLR([SWALR(0.5, 2, 'linear'), SWALR(0.1, 2)], [4])", 1, 0.55),
        ),
    ),
    Finding(
        "sequential-shares-momentum",
        "In a SequentialLR, a later cycle overwrites OneCycleLR's momentum bounds",
        "OneCycleLR keeps base_momentum and max_momentum in the optimizer's groups, where a later "
        "OneCycleLR or CyclicLR overwrites them. Its phase silently trains with a momentum, or a "
        "beta1, that it was not given.",
        **within(_before_another_momentum, "SequentialLR"),
        channels=(MOMENTUM, BETA1),
        witnesses=(
            Witness("SequentialLR([OneCycleLR(1.0, 10), CyclicLR(0.1, 1.0, 2)], [8])", 0, 0.9),
        ),
    ),
)
