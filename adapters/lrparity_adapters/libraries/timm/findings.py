"""timm's known faults."""

from lrparity_adapters.kit.finding import Finding, Situation, Witness
from lrparity_adapters.kit.occasion import Way
from lrparity_adapters.kit.prediction import ByStep, Fails, Outcome, Switch
from lrparity_adapters.libraries.timm import cycles, plateau
from lrparity_adapters.libraries.timm.bindings import BINDINGS, noise_limits
from lrparity_adapters.libraries.timm.factory import direct_call
from lrparity_adapters.worker.trace import LR, MOMENTUM, WEIGHT_DECAY
from lrparity_reference import Constant, Noisy, Schedule, Shift

_FACTORY = "create_scheduler_v2"
_PLATEAU = "PlateauLRScheduler"
_OWN = "Scheduler"
_FIELDS = LR, MOMENTUM, WEIGHT_DECAY
_CYCLING = "CosineLRScheduler", "PolyLRScheduler", "TanhLRScheduler"
_CLASSES = *_CYCLING, "StepLRScheduler", "MultiStepLRScheduler", "WSDLRScheduler", _PLATEAU
_ISSUES = "https://github.com/huggingface/pytorch-image-models/issues"


def _misses_index_0(s: Situation) -> bool:
    if s.at or s.args.warmup_t:
        return False
    if cycles.was_told_index_0(s):
        return _is_all_floor(s)
    return abs(s.schedule.rate(0) - s.lr) > 1e-15 * s.lr


def _is_all_floor(s: Situation) -> bool:
    """Such a call promises nothing, but `step(0)` contradicts the constructor."""
    if s.call.name == "WSDLRScheduler":
        return bool(s.lr < s.args.lr_min)
    return 0 in (getattr(s.args, "cycle_limit", 1), getattr(s.args, "k_decay", 1))


def _at_index_0(s: Situation) -> Schedule:
    if not cycles.was_told_index_0(s):
        return Switch(Constant(s.lr), 1, s.schedule)
    floor = Noisy(Constant(s.args.lr_min), s.args.noise_pct, *noise_limits(s.args.noise_range_t))
    return Switch(floor, 1, s.schedule)


def _fails_after_the_warmup(s: Situation) -> Schedule:
    first = s.args.warmup_t or (0 if cycles.was_told_index_0(s) else 1)
    return Switch(s.schedule, first, Fails("ZeroDivisionError"))


def _draws_forever(s: Situation) -> bool:
    span = s.args.noise if s.call.name == _FACTORY else s.args.noise_range_t
    normal = getattr(s.args, "noise_type", "normal") == "normal"
    return span is not None and s.args.noise_pct == 0 and normal


def _goes_negative(s: Situation) -> bool:
    return s.args.threshold > 0 and any(metric < 0 for metric in s.metrics)


def _has_no_baseline(s: Situation) -> bool:
    return bool(s.args.mode == "min" and s.args.threshold >= 1)


def _goes_on_as_built(s: Situation) -> Schedule:
    if s.call.name == _PLATEAU:
        return plateau.with_fault(s, goes_on_as_built=True)
    if s.call.name == _OWN:
        built: Schedule = Shift(s.schedule, -s.at)
    else:
        built = Constant(s.args.warmup_lr_init if s.args.warmup_t else s.lr)
    return ByStep(lambda step: built if step == s.at else s.schedule)


def _compiles_a_float_in(s: Situation) -> bool:
    field = getattr(s.args, "param_group_field", LR)
    is_float = field == WEIGHT_DECAY or (field == LR and s.setup.held != "tensor")
    is_noisy = s.args.noise_range_t is not None
    return s.setup.compiles_scheduler and (is_noisy or (is_float and s.setup.optimizer == "sgd"))


_FINDINGS = (
    Finding(
        "restart-rounding",
        "With cycle_mul, some restarts apply lr_min in place of the peak",
        "The cycle is found with a rounded logarithm, so its first step can count as the last of "
        "the cycle before. Where the offset rounds below 0, a fractional power makes the rate a "
        "complex number, which the optimizer rejects.",
        apis=_CYCLING,
        applies=cycles.misplaced_restarts,
        predicts=cycles.with_misplaced_restarts,
        witnesses=(
            Witness("CosineLRScheduler(1, cycle_mul=3.0, cycle_limit=6)", 121, 0.0),
            Witness(
                "PolyLRScheduler(25, cycle_mul=1.2, cycle_limit=3, k_decay=1.5)", 55, "RuntimeError"
            ),
        ),
    ),
    Finding(
        "shrinking-cycles",
        "With cycle_mul below 1, a later step raises a math domain error",
        "The logarithm that finds the cycle is taken even after the last one, where lr_min should "
        "hold, and its argument reaches 0. Nothing refuses such a cycle_mul or warns of it.",
        apis=_CYCLING,
        applies=lambda s: 0 <= s.args.cycle_mul < 1,
        predicts=cycles.without_a_logarithm,
        witnesses=(Witness("CosineLRScheduler(4, cycle_mul=0.5, cycle_limit=2)", 8, "ValueError"),),
        upstream=f"{_ISSUES}/353",
    ),
    Finding(
        "cycle-length-rounding",
        "With a fractional cycle_mul, the training can be an epoch too short",
        "get_cycle_length() rounds a floating-point geometric sum down, so the number of epochs "
        "that the factory returns can be one less than the cycles last, even for a single cycle.",
        apis=(_FACTORY,),
        witnesses=(
            Witness(
                "counts-uneven-cycles", None, "AssertionError", "contract", saying="one cycle of"
            ),
        ),
    ),
    Finding(
        "first-epoch-unscheduled",
        "Without a warm-up, epoch 0 has the optimizer's rate, not the schedule's",
        "The constructor leaves the rate as it is, and the first call to step() comes after epoch "
        "0. So a milestone of 1 misses its documented index 0, and a tanh decay starts above the "
        "curve that step(0) gives: by a millionth with the default lb, and by 13% with lb=-1.",
        apis=(*_CYCLING, "MultiStepLRScheduler", "WSDLRScheduler"),
        applies=_misses_index_0,
        predicts=_at_index_0,
        witnesses=(
            Witness("MultiStepLRScheduler([1], decay_rate=0.5)", 0, 1.0),
            Witness("TanhLRScheduler(4, lb=-1.0)", 0, 1.0),
        ),
    ),
    Finding(
        "step-zero-interval",
        "StepLRScheduler accepts decay_t=0, and later divides by it",
        "Its siblings refuse a length of 0 when they are built.",
        apis=("StepLRScheduler",),
        applies=lambda s: s.args.decay_t == 0,
        predicts=_fails_after_the_warmup,
        witnesses=(Witness("StepLRScheduler(0, decay_rate=0.5)", 1, "ZeroDivisionError"),),
    ),
    Finding(
        "plateau-state-incomplete",
        "A resumed PlateauLRScheduler has lost its counters",
        "state_dict() leaves out the patience and cooldown counters, and the rate from before the "
        "noise, so a resumed run differs. The class's deprecation notice warns that the plateau "
        "logic restarts, and says that this will not change.",
        apis=(_PLATEAU,),
        applies=plateau.loads_after_the_warmup,
        predicts=lambda s: plateau.with_fault(s, saves_only_best=True),
        kind="pitfall",
        witnesses=(Witness("PlateauLRScheduler(0.5, 1)", 3, 1.0, "resume"),),
        upstream=f"{_ISSUES}/871",
    ),
    Finding(
        "plateau-step-zero",
        "Without a warm-up, PlateauLRScheduler.step(0) sets the rate to 0 for good",
        "Epoch 0 counts as warm-up even when warmup_t is 0, so the rate becomes warmup_lr_init, "
        "and nothing raises it again. The base class asks for step() before the count goes up.",
        apis=(_PLATEAU,),
        witnesses=(
            Witness(
                "steps-from-epoch-0",
                None,
                "AssertionError",
                "contract",
                saying="the rate is 0.0 after",
            ),
        ),
    ),
    Finding(
        "plateau-stuck-at-warmup-rate",
        "A PlateauLRScheduler started after its warm-up stays at warmup_lr_init",
        "The constructor sets the warm-up's first rate, and only the warm-up's own epochs raise "
        "it. A run that resumes later trains at that rate, where a restart of the plateau logic "
        "is documented.",
        apis=(_PLATEAU,),
        witnesses=(
            Witness(
                "starts-after-the-warmup",
                None,
                "AssertionError",
                "contract",
                saying="the rate is 0.001 after",
            ),
        ),
    ),
    Finding(
        "groups-share-one-tensor",
        "On a plateau, groups that share a tensor rate are reduced once for each",
        "The fault is in PyTorch's ReduceLROnPlateau, which it wraps: groups without a rate of "
        "their own all hold the optimizer's one tensor, and each reduces it in place.",
        apis=(_PLATEAU,),
        applies=lambda s: s.shares_rate and plateau.reduces_in_place(s),
        predicts=lambda s: plateau.with_fault(s, sharers=len(s.groups)),
        witnesses=(Witness("PlateauLRScheduler(0.5, 0, mode='min')", 3, 0.25, "groups", "tensor"),),
    ),
    Finding(
        "zero-noise-limit",
        "With noise_pct=0, step() never returns",
        "Normal noise is drawn again until its size is strictly below noise_pct.",
        apis=(*_CLASSES, _OWN, _FACTORY),
        applies=_draws_forever,
        predicts=Outcome("hang"),
        witnesses=(
            Witness("zero-noise-limit", None, "TimeoutError", "contract", saying="still running"),
        ),
    ),
    Finding(
        "wsd-lambda-not-saved",
        "WSDLRScheduler's state cannot be saved if decay_fn is a lambda",
        "A callable decay_fn is documented, but state_dict() includes it, and torch.save cannot "
        "pickle a lambda. PyTorch's LambdaLR leaves functions out of its state for this reason.",
        apis=("WSDLRScheduler",),
        applies=lambda s: callable(s.args.decay_fn) and s.saves,
        predicts=lambda s: Switch(s.schedule, s.saves[0], Fails("PicklingError", "lambda")),
        witnesses=(
            Witness(
                "WSDLRScheduler(10, 4, decay_fn=lambda frac: 1 - frac)",
                0,
                "PicklingError",
                "resume",
            ),
        ),
    ),
    Finding(
        "lr-scale-scales-any-field",
        "A group's lr_scale also scales a scheduled momentum or weight decay",
        "The base class multiplies whatever it writes by lr_scale, which layer-wise rate decay "
        "puts into each group. Merely building a scheduler for the momentum turns 0.9 into 0.225 "
        "in a group with an lr_scale of 0.25. The class is documented for any field.",
        apis=(_OWN,),
        witnesses=(
            Witness(
                "scales-only-the-rate",
                None,
                "AssertionError",
                "contract",
                saying="momentum is 0.225",
            ),
        ),
    ),
    Finding(
        "plateau-negative-metric",
        "PlateauLRScheduler takes a flat negative metric for progress",
        "It wraps PyTorch's ReduceLROnPlateau, whose relative threshold scales the best metric, "
        "as documented there. Below zero that lowers the hurdle, so an equal or slightly worse "
        "metric counts as a gain.",
        apis=(_PLATEAU,),
        applies=lambda s: _goes_negative(s) and not _has_no_baseline(s),
        predicts=lambda s: plateau.with_fault(s, signed_threshold=True),
        witnesses=(Witness("PlateauLRScheduler(0.5, 0)", 2, 1.0, metrics=(-2.0,) * 4),),
        kind="pitfall",
    ),
    Finding(
        "plateau-unit-threshold",
        "With a threshold of 1, PlateauLRScheduler counts the first epoch as bad",
        "The fault is in PyTorch's ReduceLROnPlateau. The best metric starts at infinity, which "
        "such a threshold turns into NaN or minus infinity. So no metric ever becomes the best, "
        "where the first is documented to set the baseline, and the rate falls an epoch early.",
        apis=(_PLATEAU,),
        applies=_has_no_baseline,
        predicts=lambda s: plateau.with_fault(s, signed_threshold=True),
        witnesses=(Witness("PlateauLRScheduler(0.5, 0, 1.0, mode='min')", 1, 0.5),),
    ),
    Finding(
        "float-value-recompiles",
        "A compiled SGD step is compiled anew for each float rate, decay or noise",
        "A float is a constant of the graph. The values stay right, but each costs a compilation, "
        "until torch.compile reaches its limit and runs eagerly. PyTorch's recipe for compiled "
        "optimizers says to wrap the rate in a tensor, but noise and weight decay stay floats.",
        apis=(*_CLASSES, _OWN),
        applies=_compiles_a_float_in,
        predicts=Outcome("recompiles"),
        kind="pitfall",
        witnesses=(
            Witness("StepLRScheduler(1, 0.5)", None, "recompiles", mode="compile-step", steps=4),
        ),
    ),
    Finding(
        "optimizer-loaded-before-building",
        "Building a scheduler overwrites the rate that the optimizer has loaded",
        "The constructor sets the rate of index 0, and loading the scheduler's state sets none, "
        "so the first epoch trains at that rate. A PlateauLRScheduler past its warm-up goes on "
        "from that rate.",
        apis=(*_CLASSES, _OWN),
        applies=lambda s: s.way is Way.LOAD_BEFORE_BUILD and s.at,
        predicts=_goes_on_as_built,
        channels=_FIELDS,
        kind="pitfall",
        witnesses=(Witness("StepLRScheduler(1, decay_rate=0.5)", 1, 1.0, "resume"),),
    ),
    Finding(
        "scheduler-state-alone",
        "Loading only the scheduler's state leaves the rate of index 0",
        "The state holds neither the index nor the rate, by design, so the first epoch trains at "
        "the rate that the constructor set. A PlateauLRScheduler past its warm-up goes on from "
        "that rate.",
        apis=(*_CLASSES, _OWN),
        applies=lambda s: s.way is Way.LOAD_SCHEDULER_ONLY and s.at,
        predicts=_goes_on_as_built,
        channels=_FIELDS,
        kind="pitfall",
        witnesses=(Witness("StepLRScheduler(1, decay_rate=0.25)", 1, 1.0, "resume"),),
    ),
    Finding(
        "second-scheduler-inherits-rate",
        "With a tensor rate, a second PlateauLRScheduler inherits the reduced rate",
        "A new scheduler starts from the group's initial_lr. Without a warm-up that is the very "
        "tensor which PyTorch's ReduceLROnPlateau reduces in place, as it is meant to.",
        apis=(_PLATEAU,),
        applies=lambda s: s.way in plateau.RESTARTS and plateau.reduces_in_place(s),
        predicts=lambda s: plateau.with_fault(s, inherits=True),
        kind="pitfall",
        witnesses=(
            Witness("PlateauLRScheduler(0.5, 0)", 0, 0.25, "reuse", "tensor", metrics=(1.0,) * 4),
        ),
    ),
)
FINDINGS = tuple(each.also_through(_FACTORY, direct_call, BINDINGS) for each in _FINDINGS)
