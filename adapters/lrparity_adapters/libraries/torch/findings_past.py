"""The faults that older releases have, and the pinned one has not."""

import math
from functools import partial

from lrparity_adapters.kit.finding import Finding, Situation, Witness
from lrparity_adapters.kit.occasion import Way
from lrparity_adapters.kit.prediction import ByStep, Computed, Fails, Outcome, Switch
from lrparity_adapters.libraries.torch.findings_optimizers import SCHEDULERS, compiles
from lrparity_adapters.libraries.torch.findings_resuming import GET_LR
from lrparity_adapters.libraries.torch.findings_sequential import ISSUES
from lrparity_adapters.libraries.torch.model import CHANNELS, arguments, cuts
from lrparity_adapters.libraries.torch.quirks import Quirk
from lrparity_adapters.libraries.torch.reliving import as_left_in_its_tensor, matters, with_quirk
from lrparity_adapters.libraries.torch.replay import rests, stepped_again
from lrparity_adapters.libraries.torch.stretches import COMPOSITES
from lrparity_reference import Schedule

_LOADING_THE_SCHEDULER = (
    *(Way.LOAD, Way.LOAD_AGAIN, Way.ROLL_BACK),
    *(Way.LOAD_SCHEDULER_FIRST, Way.LOAD_SCHEDULER_ONLY, Way.LOAD_BEFORE_BUILD),
)
_WRITING_IN_PLACE = (
    *("StepLR", "MultiStepLR", "ConstantLR", "LinearLR", "ExponentialLR", "PolynomialLR"),
    *("MultiplicativeLR", "CosineAnnealingLR", "SWALR", "LambdaLR", "CyclicLR", "OneCycleLR"),
)


def _is_rebuilt_in_a_decay(s: Situation) -> bool:
    return s.way is Way.REBUILD and s.is_root and not rests(s, s.at)


def _is_rebuilt_in_a_third_cycle(s: Situation) -> bool:
    return s.way is Way.REBUILD and s.is_root and s.at >= s.args.T_0 * (1 + s.args.T_mult)


def _catching_up(s: Situation) -> Schedule:
    def rate_at(step: int) -> float:
        offset, period = s.at - 1, s.args.T_0
        for _ in range(s.at, step + 1):
            offset += 1
            if offset >= period:
                offset, period = offset - period, period * s.args.T_mult
        height = (1 + math.cos(math.pi * offset / period)) / 2
        return float(s.args.eta_min + (s.lr - s.args.eta_min) * height)

    return Computed(rate_at, max(s.lr, s.args.eta_min))


def _loads_an_swa(s: Situation) -> bool:
    return s.way in _LOADING_THE_SCHEDULER and any(c.name == "SWALR" for c in s.call.walk())


def _milestones(s: Situation) -> list[list[int]]:
    """Those of each SequentialLR in a whole, valid call."""
    calls = s.call.walk() if s.valid and s.is_root else ()
    return [arguments(call).milestones for call in calls if call.name == "SequentialLR"]


def _spoils_its_base(s: Situation) -> bool:
    is_exposed = s.setup.held == "tensor" and bool(_milestones(s))
    return is_exposed and matters(Quirk.TRAINS_ON_INITIAL_LR, s)


def _has_an_empty_first_phase(s: Situation) -> bool:
    is_exposed = any(0 in each for each in _milestones(s))
    return is_exposed and matters(Quirk.BEGINS_WITH_THE_FIRST, s)


def _keeps_a_tensor(s: Situation) -> bool:
    is_handed_out = s.getter in (GET_LR, "get_last_lr()") and s.setup.held == "tensor"
    return is_handed_out and s.kept and s.is_root


def _overwritten(s: Situation) -> Schedule:
    later = as_left_in_its_tensor(s)
    if s.getter != GET_LR:
        return later
    return ByStep(lambda step: later if rests(s, step) else s.schedule)


def _failing_at_the_first_cut(s: Situation) -> Schedule:
    return Switch(s.schedule, min(cuts(s.call, s.optimizer, s.metrics)), Fails("IndexError"))


_RESUMING = (
    Finding(
        "rebuild-repeats-a-step",
        "Resuming with last_epoch applies the latest step's factor twice",
        "An optimizer that is loaded first already holds the rate of the next step, and the "
        "constructor's own first step multiplies it once more. These schedulers have a factor at "
        "every step of their decay, so any such resume silently puts the rest of the training off.",
        apis=("ExponentialLR", "MultiplicativeLR", "LinearLR", "PolynomialLR"),
        applies=_is_rebuilt_in_a_decay,
        predicts=lambda s: stepped_again(s, s.at),
        witnesses=(
            Witness("ExponentialLR(0.5)", 1, 0.25, "rebuild"),
            Witness("LinearLR(0.25, total_iters=3)", 1, 1.0, "rebuild"),
        ),
        upstream=f"{ISSUES}/102261",
    ),
    Finding(
        "restarts-rebuild-lags-behind",
        "Resuming warm restarts with last_epoch takes steps to find its cycle",
        "The constructor takes last_epoch for the offset in the first cycle, and each step takes "
        "only one cycle off it. A run that is resumed in its third cycle or later has wrong rates "
        "until the offset is back inside a cycle.",
        apis=("CosineAnnealingWarmRestarts",),
        applies=_is_rebuilt_in_a_third_cycle,
        predicts=_catching_up,
        witnesses=(Witness("CosineAnnealingWarmRestarts(T_0=2)", 4, 0.0, "rebuild"),),
        upstream=f"{ISSUES}/88791",
    ),
    Finding(
        "swa-state-holds-a-function",
        "SWALR's saved state cannot be loaded with weights_only",
        "Its state_dict includes the annealing function. Saving works, but torch.load with "
        "weights_only=True, the default from 2.6 on, refuses the whole checkpoint.",
        apis=("SWALR", *COMPOSITES),
        applies=lambda s: s.is_root and _loads_an_swa(s),
        predicts=lambda s: Fails("UnpicklingError", "Weights only load failed"),
        witnesses=(Witness("SWALR(0.5, 4)", 0, "UnpicklingError", "resume"),),
        upstream=f"{ISSUES}/163105",
    ),
)

_SEQUENTIAL = (
    Finding(
        "sequential-rejects-chained",
        "SequentialLR raises AttributeError when it is given a ChainedScheduler",
        "The constructor sets back the last_epoch of each of its schedulers, and a "
        "ChainedScheduler has none.",
        apis=("SequentialLR",),
        applies=lambda s: any(each.name == "ChainedScheduler" for each in s.call.children),
        predicts=Outcome("AttributeError", "last_epoch"),
        witnesses=(
            Witness(
                "SequentialLR([ConstantLR(0.5), ChainedScheduler([ExponentialLR(0.9)])], [9])",
                None,
                "AttributeError",
                steps=4,
            ),
        ),
        upstream=f"{ISSUES}/132745",
    ),
    Finding(
        "sequential-starts-an-empty-phase",
        "With a milestone of 0, SequentialLR still starts its first scheduler",
        "The first phase has no steps, but the constructor applies its first rate. The second "
        "scheduler then starts a step late and, if it works from the current rate, silently keeps "
        "the first one's factor until the next milestone.",
        apis=COMPOSITES,
        applies=_has_an_empty_first_phase,
        predicts=partial(with_quirk, Quirk.BEGINS_WITH_THE_FIRST),
        channels=CHANNELS,
        witnesses=(Witness("SequentialLR([LinearLR(0.25), ExponentialLR(0.5)], [0])", 0, 0.25),),
        upstream=f"{ISSUES}/185872",
    ),
    Finding(
        "sequential-overwrites-base-tensor",
        "With a tensor rate, SequentialLR overwrites its schedulers' base rate",
        "The constructor makes the tensor that holds initial_lr the group's rate, and each step "
        "writes to it. A later phase silently starts from the rate that the one before has "
        "reached, and a LambdaLR multiplies all its factors together.",
        apis=COMPOSITES,
        applies=_spoils_its_base,
        predicts=partial(with_quirk, Quirk.TRAINS_ON_INITIAL_LR),
        witnesses=(
            Witness(
                "SequentialLR([ConstantLR(0.25), ExponentialLR(0.5)], [2])", 2, 0.25, mode="tensor"
            ),
        ),
        upstream=f"{ISSUES}/162359",
    ),
)

_OTHERS = (
    Finding(
        "last-lr-is-the-live-tensor",
        "With a tensor rate, get_last_lr() returns a tensor that later steps overwrite",
        "It hands out the optimizer's own tensor, as get_lr() does at a step that changes nothing. "
        "The training is right, but a list of such readings shows the latest rate throughout.",
        apis=(*_WRITING_IN_PLACE, *COMPOSITES),
        applies=_keeps_a_tensor,
        predicts=_overwritten,
        witnesses=(Witness("LambdaLR(lambda t: 0.5**t)", 0, 0.125, "read", "tensor", steps=4),),
        upstream=f"{ISSUES}/163103",
    ),
    Finding(
        "plateau-drops-the-tensor",
        "ReduceLROnPlateau replaces a tensor rate with a float",
        "The first reduction puts a float in the tensor's place. The rates stay right, but a "
        "compiled update is compiled anew, and whatever holds the tensor no longer sees the rate.",
        apis=("ReduceLROnPlateau",),
        witnesses=(
            Witness("keeps-a-tensor-rate", None, "AssertionError", "contract", saying="replaced"),
        ),
        upstream=f"{ISSUES}/163093",
    ),
    Finding(
        "plateau-fails-on-a-late-group",
        "ReduceLROnPlateau raises IndexError after add_param_group",
        "It notes a min_lr for each group when it is built. A group that is added later has none, "
        "and the training ends at the first reduction.",
        apis=("ReduceLROnPlateau",),
        applies=lambda s: s.added_group and cuts(s.call, s.optimizer, s.metrics),
        predicts=_failing_at_the_first_cut,
        witnesses=(
            Witness("ReduceLROnPlateau(patience=0)", 2, "IndexError", "groups", metrics=(1.0,) * 4),
        ),
        upstream=f"{ISSUES}/104361",
    ),
    Finding(
        "float-rate-recompiles-adam",
        "A compiled Adam update is compiled anew for each new float rate",
        "The rate is a constant of the graph. The rates stay right, but each costs a compilation, "
        "until torch.compile reaches its limit, warns, and runs eagerly.",
        apis=SCHEDULERS,
        applies=lambda s: compiles(s, "adam") and s.setup.held != "tensor",
        predicts=Outcome("recompiles"),
        witnesses=(Witness("compiled-adam", None, "recompiles", mode="compile-step"),),
        kind="pitfall",
    ),
)

PAST = (*_RESUMING, *_SEQUENTIAL, *_OTHERS)
