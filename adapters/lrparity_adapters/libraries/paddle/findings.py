"""Paddle's known faults."""

import math

from lrparity_adapters.kit.finding import Finding, Situation, Witness
from lrparity_adapters.kit.occasion import Way
from lrparity_adapters.kit.prediction import ByStep, Computed, Fails, Outcome, Switch
from lrparity_adapters.libraries.paddle import (
    clock,
    findings_optimizers,
    findings_order,
    findings_plateau,
)
from lrparity_reference import Schedule

_ISSUES = "https://github.com/PaddlePaddle/Paddle/issues"


def _peak_epoch(s: Situation) -> float:
    return float(s.args.phase_pct * s.args.total_steps - 1)


def _last_phase(s: Situation, epochs: range) -> Schedule:
    """At these epochs, the curve of a one-cycle's last phase, wherever that leads."""
    peak, end = s.args.max_learning_rate, s.args.end_learning_rate
    begins, start = _peak_epoch(s), peak
    if s.args.three_phase:
        begins, start = 2 * begins, peak / s.args.divide_factor

    def rate_at(t: int) -> float:
        share = (t + clock.done(s) - begins) / (s.args.total_steps - 1 - begins)
        if s.args.anneal_strategy == "cos":
            share = (1 - math.cos(math.pi * share)) / 2
        return float(start + (end - start) * share)

    # A phase of less than a step is followed for many times its length.
    reach = 1 + 1 / (s.args.total_steps - 1 - begins)
    curve = Computed(rate_at, max(start, end) * reach)
    return ByStep(lambda t: curve if t + clock.done(s) in epochs else s.schedule)


def _fails_from(s: Situation, epoch: int, error: str) -> Schedule | Outcome:
    if epoch <= max(clock.done(s), clock.epoch(s, 0)):
        return Outcome(error)
    return Switch(s.schedule, epoch - clock.done(s), Fails(error))


def _rises_in_no_time(s: Situation) -> bool:
    return _peak_epoch(s) == 0 and not clock.done(s)


def _divides_by_zero(s: Situation) -> Schedule | Outcome:
    total = s.args.total_steps
    if _rises_in_no_time(s):
        return Outcome("ZeroDivisionError")
    failing = _fails_from(s, total, "ZeroDivisionError")
    # Any other way can pass over that epoch, and meets the refusal of the later ones.
    if isinstance(failing, Outcome) or s.way is Way.FAST_FORWARD_THEN_LOAD:
        return failing
    return Switch(failing, total + 1 - clock.done(s), s.schedule)


def _ends_at_its_peak(s: Situation) -> Schedule:
    peak, last = s.args.max_learning_rate, s.args.total_steps - 1 - clock.done(s)
    top = Computed(lambda t: peak, peak / s.args.divide_factor)
    return ByStep(lambda t: top if t == last else s.schedule)


def _overflowing_epoch(s: Situation) -> int:
    return int(1024 * (s.args.step_size_up + (s.args.step_size_down or s.args.step_size_up)))


FINDINGS = (
    *findings_order.FINDINGS,
    *findings_plateau.FINDINGS,
    *findings_optimizers.FINDINGS,
    Finding(
        "one-cycle-misses-initial-rate",
        "OneCycleLR skips its initial rate if the rise is shorter than a step",
        "The initial rate is documented as max_learning_rate / divide_factor. If phase_pct * "
        "total_steps is below 1, the peak lies before step 0, and training starts on the way down.",
        apis=("OneCycleLR",),
        applies=lambda s: s.valid and _peak_epoch(s) < 0 < s.args.total_steps - 1,
        predicts=lambda s: _last_phase(s, range(s.args.total_steps)),
        witnesses=(Witness("OneCycleLR(1, total_steps=10, phase_pct=0.05)", 0, 0.993181),),
    ),
    Finding(
        "one-cycle-misses-final-rate",
        "OneCycleLR ends at its peak when phase_pct is 1",
        "phase_pct is the share of the steps in which the rate rises. At 1 nothing is left for "
        "the way down, so the last update gets the highest rate, and end_learning_rate has no "
        "effect.",
        apis=("OneCycleLR",),
        applies=lambda s: s.valid and s.args.phase_pct == 1 < s.args.total_steps,
        predicts=_ends_at_its_peak,
        witnesses=(Witness("OneCycleLR(1, total_steps=10, phase_pct=1.0)", 9, 1.0, steps=10),),
        kind="pitfall",
    ),
    Finding(
        "one-cycle-past-end",
        "OneCycleLR applies a stray rate at step total_steps",
        "It refuses only the step after that, and meanwhile follows its last curve on. A cosine "
        "climbs again from end_learning_rate, and a line falls below it, most often below zero.",
        apis=("OneCycleLR",),
        applies=lambda s: (
            s.valid and s.args.phase_pct < 1 and clock.last_epoch(s) >= s.args.total_steps
        ),
        predicts=lambda s: _last_phase(s, range(s.args.total_steps, s.args.total_steps + 1)),
        witnesses=(
            Witness("OneCycleLR(1, total_steps=10, anneal_strategy='linear')", 10, -0.142743),
            Witness("OneCycleLR(1, total_steps=8, phase_pct=0.5)", 8, 0.146532),
        ),
    ),
    Finding(
        "one-cycle-empty-phase",
        "OneCycleLR divides by zero when a phase has no length",
        "It accepts any phase_pct from 0 to 1. It fails at once if phase_pct * total_steps is 1, "
        "and in the step() after the last update if phase_pct is 1.",
        apis=("OneCycleLR",),
        applies=lambda s: s.valid and (_rises_in_no_time(s) or s.args.phase_pct == 1),
        predicts=_divides_by_zero,
        witnesses=(
            Witness("OneCycleLR(1, total_steps=10, phase_pct=0.1)", None, "ZeroDivisionError"),
            Witness(
                "OneCycleLR(1, 10, end_learning_rate=1, phase_pct=1.0)", 10, "ZeroDivisionError"
            ),
        ),
    ),
    Finding(
        "cyclic-overflow",
        "CyclicLR in triangular2 mode overflows after 1,024 cycles",
        "It divides by 2.0 ** (cycle - 1), which raises OverflowError where the amplitude should "
        "just be 0.",
        apis=("CyclicLR",),
        applies=lambda s: s.valid and s.args.mode == "triangular2" and not s.args.scale_fn,
        predicts=lambda s: _fails_from(s, _overflowing_epoch(s), "OverflowError"),
        witnesses=(
            Witness("CyclicLR(0.1, 1.0, 1, mode='triangular2')", 2048, "OverflowError", steps=2050),
        ),
    ),
    Finding(
        "noam-without-warmup",
        "NoamDecay divides by zero when warmup_steps is 0",
        "It neither refuses the value, as it does for d_model, nor leaves the warm-up out.",
        apis=("NoamDecay",),
        applies=lambda s: s.valid and s.args.warmup_steps == 0,
        predicts=Outcome("ZeroDivisionError"),
        witnesses=(Witness("NoamDecay(512, warmup_steps=0)", None, "ZeroDivisionError"),),
    ),
    Finding(
        "missing-gamma-default",
        "NaturalExpDecay and InverseTimeDecay lack gamma's documented default",
        "Both docstrings give it a default of 0.1, and both signatures require the argument.",
        apis=("NaturalExpDecay", "InverseTimeDecay"),
        applies=lambda s: "gamma" not in s.call.arguments,
        predicts=lambda s: Outcome("refused", "argument: 'gamma'"),
        witnesses=(
            Witness("NaturalExpDecay(0.5)", None, "refused"),
            Witness("InverseTimeDecay(0.5)", None, "refused"),
        ),
    ),
    Finding(
        "warmup-state-warning",
        "LinearWarmup warns about its own state",
        "With an inner scheduler, set_state_dict reports unused values, although it uses them all.",
        apis=("LinearWarmup",),
        witnesses=(
            Witness(
                "loads-its-state-quietly",
                None,
                "UserWarning",
                "contract",
                saying="unused values in state_dict",
            ),
        ),
        upstream=f"{_ISSUES}/65194",
    ),
    Finding(
        "static-two-optimizers",
        "Of two optimizers in one program, the first keeps its initial rate",
        "A program remembers one scheduler, and the executor refreshes only that one's rate.",
        apis=("Optimizer",),
        witnesses=(
            Witness(
                "two-in-one-program",
                None,
                "AssertionError",
                "contract",
                saying="add up to [3.0, 1.75]",
            ),
        ),
    ),
    Finding(
        "pir-own-scope",
        "Executor.run(scope=...) fails on a PIR program with a scheduler",
        "Executor.run(scope=...) looks for the rate in the global scope, and raises RuntimeError. "
        "If a variable of that name is there, the program silently keeps its initial rate.",
        apis=("Optimizer",),
        witnesses=(
            Witness(
                "program-in-its-own-scope",
                None,
                "RuntimeError",
                "contract",
                "pir",
                saying="is not found in scope",
            ),
        ),
    ),
    Finding(
        "bfloat16-rate",
        "Under a bfloat16 default dtype, float32 parameters get a bfloat16 rate",
        "The one rate variable takes the dtype of the first parameter. If that is bfloat16 and so "
        "is the default, every parameter's rate is rounded to 8 bits, which is up to 0.4% off.",
        apis=("Optimizer",),
        witnesses=(
            Witness(
                "float32-rate-under-bfloat16-default",
                None,
                "AssertionError",
                "contract",
                saying="got the rate 0.10009765625",
            ),
        ),
        kind="pitfall",
    ),
)
