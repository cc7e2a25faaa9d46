"""DeepSpeed's known faults."""

from dataclasses import replace

from lrparity_adapters.kit.finding import Finding, Situation, Witness
from lrparity_adapters.kit.occasion import Way
from lrparity_adapters.kit.prediction import ByStep, Fails, Switch
from lrparity_adapters.libraries.deepspeed.bindings import growing
from lrparity_adapters.worker.trace import BASES, BETA1, LR, MOMENTUM
from lrparity_reference import Constant, Schedule, Shift, Sum, scaled

_COSINE = "WarmupCosineLR"
_WARMUPS = "WarmupLR", "WarmupDecayLR", _COSINE
_ALL = "LRRangeTest", "OneCycle", *_WARMUPS


def _has_lists(s: Situation) -> bool:
    return any(isinstance(value, list | tuple) for value in vars(s.args).values())


def _peak_left_out(s: Situation) -> bool:
    return s.call.name == "WarmupLR" and "warmup_max_lr" not in s.call.arguments


def _reads_its_peak(s: Situation) -> bool:
    return s.call.name == _COSINE or s.call.arguments.get("warmup_max_lr") is None


def _with_two_steps(s: Situation) -> Schedule:
    return s.instead(warmup_num_steps=2, **({"warmup_max_lr": None} if _peak_left_out(s) else {}))


def _late(s: Situation) -> Schedule:
    rise, late = max(2, s.args.warmup_num_steps), Shift(s.schedule, -1)
    falls_late = s.call.name == "WarmupDecayLR" and s.args.total_num_steps > rise
    warmup = late if s.args.warmup_type == "linear" else s.schedule
    return Switch(warmup, rise + 1, late if falls_late else s.schedule)


def _peaks_at_the_rate_found(s: Situation) -> Schedule:
    low = 0.0 if s.call.name == _COSINE else s.optimizer.pick(s.args.warmup_min_lr)
    if s.lr == low:
        return s.schedule
    found = s.schedule.rate(s.past[-1].left if s.way is Way.RESTART_UNRESET else s.at)
    height = scaled(Sum((s.schedule, Constant(-low))), (found - low) / (s.lr - low))
    kept = s.at + 1 if s.way is Way.REBUILD else 0
    return Switch(s.schedule, kept, Sum((Constant(low), height)))


def _goes_on_as_built(s: Situation) -> Schedule:
    return Switch(Shift(s.schedule, -s.at), s.at + 1, s.schedule)


def _momentum_grows(s: Situation) -> bool:
    grows = s.args.cycle_momentum and s.args.decay_step_size and s.args.decay_mom_rate
    return bool(s.valid and grows and s.setup.optimizer == "adam")


def _without_a_limit(s: Situation) -> Schedule:
    args, most = s.args, s.optimizer.pick(s.args.cycle_max_mom)
    up, down = args.cycle_first_step_size, args.cycle_second_step_size
    end = up + (up if down is None else down)
    growth = Shift(growing(most, args.decay_mom_rate / args.decay_step_size), -end)
    values = s.schedule if s.channel == LR else Switch(s.schedule, end, growth)
    failure = Fails("nan" if s.setup.held == "tensor" else "ZeroDivisionError")

    def is_one(step: int) -> bool:
        return bool(most * (1 + args.decay_mom_rate * ((step - end) / args.decay_step_size)) == 1)

    return ByStep(lambda step: failure if is_one(step) else values)


FINDINGS = (
    Finding(
        "groups-share-one-tensor",
        "Groups that inherit a tensor rate all get the last rate of a list",
        "Groups without a rate of their own hold the optimizer's one tensor, and the schedule "
        "fills it for each in turn. A list is documented to give each group its own rate.",
        apis=_ALL,
        applies=lambda s: s.shares_rate and s.setup.held == "tensor" and _has_lists(s),
        predicts=lambda s: s.means(s.call, replace(s.optimizer, group=len(s.groups) - 1)),
        witnesses=(Witness("LRRangeTest([0.5, 0.25], 2)", 0, 0.25, "groups", "tensor"),),
    ),
    Finding(
        "second-stair-count-default",
        "By default, OneCycle's second half has the stairs of the first",
        "The default of cycle_second_stair_count is documented as 0, which is no stairs. It is "
        "None, which copies cycle_first_stair_count.",
        apis=("OneCycle",),
        applies=lambda s: (
            s.args.cycle_first_stair_count and "cycle_second_stair_count" not in s.call.arguments
        ),
        predicts=lambda s: s.instead(cycle_second_stair_count=None),
        channels=(LR, BETA1),
        misdocumented=True,
        witnesses=(Witness("OneCycle(0.0, 1.0, 0.0, 4, 4, 2, cycle_momentum=False)", 5, 0.5),),
    ),
    Finding(
        "momentum-passes-one",
        "After the cycle, decay_mom_rate raises Adam's beta1 to 1 and beyond",
        "The momentum grows from cycle_max_mom in a line, without a limit. Adam refuses a beta1 "
        "of 1 or more when it is built, but cannot see one that is set later. At 1 it divides by "
        "zero, and above 1 its average of the gradients diverges.",
        apis=("OneCycle",),
        applies=_momentum_grows,
        predicts=_without_a_limit,
        channels=(LR, BETA1),
        witnesses=(Witness("growing-momentum", 4, 1.08, mode="eager"),),
    ),
    Finding(
        "first-momentum-is-off-the-cycle",
        "OneCycle starts at cycle_min_mom, but at cycle_max_mom after step(-1)",
        "The constructor sets the minimum, which is documented as the first momentum. The cycle "
        "runs against the rate, and so starts at the maximum. The momentum therefore leaps at the "
        "second update, and stepping back to the start does not restore it.",
        apis=("OneCycle",),
        applies=lambda s: s.valid and any(event.way is Way.JUMP for event in s.past),
        predicts=lambda s: Switch(Constant(s.optimizer.pick(s.args.cycle_max_mom)), 1, s.schedule),
        channels=(BETA1,),
        kind="pitfall",
        witnesses=(Witness("plain-cycle", 0, 0.9, "jump", "eager"),),
    ),
    Finding(
        "sgd-momentum-not-cycled",
        "OneCycle leaves the momentum of SGD alone",
        "It cycles only an optimizer's betas, and logs a warning where there are none. The "
        "example in its documentation is SGD with a momentum.",
        apis=("OneCycle",),
        applies=lambda s: s.valid,
        predicts=lambda s: Constant(BASES[MOMENTUM]),
        channels=(MOMENTUM,),
        kind="pitfall",
        witnesses=(Witness("OneCycle(0.1, 1.0, cycle_first_step_size=2)", 0, BASES[MOMENTUM]),),
    ),
    Finding(
        "beta2-overwritten",
        "OneCycle sets Adam's beta2 to 0.99",
        "It is documented to cycle the momentum, but it replaces both betas, the second with a "
        "constant. Adam's default of 0.999, or any other choice, is lost without a word.",
        apis=("OneCycle",),
        witnesses=(Witness("keeps-beta2", None, "AssertionError", "contract", saying="0.99"),),
    ),
    Finding(
        "default-peak-is-the-optimizers",
        "Without warmup_max_lr, WarmupLR rises to the optimizer's rate",
        "The default is documented as 0.001, which it is for WarmupDecayLR.",
        apis=("WarmupLR",),
        applies=_peak_left_out,
        predicts=lambda s: s.instead(warmup_max_lr=None),
        misdocumented=True,
        witnesses=(Witness("WarmupLR(warmup_num_steps=2)", 2, 1.0),),
    ),
    Finding(
        "one-step-warmup-takes-two",
        "warmup_num_steps=1 is read as 2",
        "The constructor raises it on purpose, since the logarithmic warm-up divides by its "
        "logarithm. It does so for a linear one too, and gives no warning.",
        apis=_WARMUPS,
        applies=lambda s: s.valid and s.args.warmup_num_steps == 1,
        predicts=_with_two_steps,
        kind="pitfall",
        witnesses=(Witness("WarmupLR(0.5, 1.0, 1)", 1, 0.5),),
    ),
    Finding(
        "lines-run-a-step-late",
        "The linear warm-up and the linear decay run one step late",
        "They take the index of the last batch for that of the next, where the logarithm and "
        "the cosine add 1. So two updates have the starting rate, the warm-up takes one step more "
        "than warmup_num_steps, and the decay one more than total_num_steps. The cosine starts on "
        "time, so after a linear warm-up it never has its peak.",
        apis=_WARMUPS,
        applies=lambda s: (
            s.valid and (s.args.warmup_type == "linear" or s.call.name == "WarmupDecayLR")
        ),
        predicts=_late,
        witnesses=(
            Witness("WarmupLR(0.0, 1.0, 4, 'linear')", 1, 0.0),
            Witness("WarmupDecayLR(6, 0.0, 1.0, 2)", 3, 1.0),
        ),
    ),
    Finding(
        "cosine-starts-at-zero",
        "WarmupCosineLR starts at a rate of 0, whatever warmup_min_ratio is",
        "That ratio is documented as the start of the warm-up. Only the second update has it.",
        apis=(_COSINE,),
        applies=lambda s: s.valid and s.args.warmup_min_ratio,
        predicts=lambda s: Switch(Constant(0.0), 1, s.schedule),
        witnesses=(Witness("WarmupCosineLR(8, 0.5, 4)", 0, 0.0),),
        upstream="https://github.com/deepspeedai/DeepSpeed/pull/5287",
    ),
    Finding(
        "min-ratio-list-fails",
        "A list for warmup_min_ratio fails at the first step",
        "It is documented as a float or a list, but is subtracted from 1 as it is.",
        apis=(_COSINE,),
        applies=lambda s: s.valid and _has_lists(s),
        predicts=lambda s: Switch(s.schedule, 1, Fails("TypeError")),
        witnesses=(Witness("WarmupCosineLR(8, [0.0], 4)", 1, "TypeError"),),
    ),
    Finding(
        "restored-rate-becomes-the-peak",
        "On a restored optimizer, a warm-up takes the current rate for its peak",
        "WarmupCosineLR, and WarmupLR without warmup_max_lr, read the peak from the optimizer, "
        "and save it neither there nor in their own state. So last_batch_iteration does not "
        "resume the schedule, and the rest of the run is too low.",
        apis=("WarmupLR", _COSINE),
        applies=lambda s: s.way in (Way.REBUILD, Way.LOAD_BEFORE_BUILD) and _reads_its_peak(s),
        predicts=_peaks_at_the_rate_found,
        witnesses=(Witness("WarmupCosineLR(6, 0.0, 2)", 2, 0.0, "rebuild"),),
    ),
    Finding(
        "second-scheduler-inherits-rate",
        "A second warm-up rises only to the rate that the first schedule has left",
        "WarmupCosineLR, and WarmupLR without warmup_max_lr, are meant to scale whatever rate the "
        "optimizer has. After another schedule, that is its last rate.",
        apis=("WarmupLR", _COSINE),
        applies=lambda s: s.way is Way.RESTART_UNRESET and _reads_its_peak(s),
        predicts=_peaks_at_the_rate_found,
        kind="pitfall",
        witnesses=(Witness("WarmupCosineLR(6, 0.0, 2, 0.25)", 2, 0.25, "reuse"),),
    ),
    Finding(
        "optimizer-loaded-before-building",
        "Building a schedule overwrites the rate that the optimizer has loaded",
        "The constructor sets the rate and the momentum of step 0, and loading the scheduler's "
        "state sets none, so the first update has them.",
        apis=_ALL,
        applies=lambda s: s.way is Way.LOAD_BEFORE_BUILD and s.at,
        predicts=_goes_on_as_built,
        channels=(LR, BETA1),
        kind="pitfall",
        witnesses=(Witness("LRRangeTest(0.5, 2)", 1, 0.5, "resume"),),
    ),
    Finding(
        "scheduler-state-alone",
        "Loading only the scheduler's state leaves the rate of step 0",
        "That state is only a count, so the first update has the rate and the momentum that the "
        "constructor set.",
        apis=_ALL,
        applies=lambda s: s.way is Way.LOAD_SCHEDULER_ONLY and s.at,
        predicts=_goes_on_as_built,
        channels=(LR, BETA1),
        kind="pitfall",
        witnesses=(Witness("LRRangeTest(0.25, 2)", 1, 0.25, "resume"),),
    ),
    Finding(
        "last-lr-is-overwritten",
        "With a tensor rate, what get_last_lr() gave changes at the next step",
        "It returns the optimizer's own tensors, which each step fills anew. A log that keeps "
        "them ends up holding the final rate throughout.",
        apis=_ALL,
        applies=lambda s: s.getter == "get_last_lr()" and s.kept and s.setup.held == "tensor",
        predicts=lambda s: ByStep(lambda step: Shift(s.schedule, s.steps[-1] - step)),
        witnesses=(Witness("LRRangeTest(0.5, 2)", 0, 1.25, "read", "tensor", steps=4),),
    ),
    Finding(
        "last-lr-needs-a-step",
        "OneCycle's get_last_lr() raises before the first step",
        "It asks for a step first, although the constructor has set a rate. The other schedules "
        "return that rate.",
        apis=("OneCycle",),
        applies=lambda s: s.getter == "get_last_lr()",
        predicts=lambda s: Switch(Fails("AssertionError", "call step() first"), 1, s.schedule),
        kind="pitfall",
        witnesses=(
            Witness(
                "OneCycle(0.1, 1.0, 0.0, 2, cycle_momentum=False)", 0, "AssertionError", "read"
            ),
        ),
    ),
)
