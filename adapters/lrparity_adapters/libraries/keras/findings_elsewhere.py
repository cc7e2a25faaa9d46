"""The findings on TensorFlow and on PyTorch: those of JAX that are real there, and their own."""

import math
from collections.abc import Callable
from dataclasses import replace

from lrparity_adapters.kit.finding import Finding, Situation, Witness
from lrparity_adapters.kit.prediction import Computed, Fails, Outcome, Prediction, Switch
from lrparity_adapters.libraries.keras.findings import FINDINGS
from lrparity_reference import Schedule

_SHARED = {finding.id: finding for finding in FINDINGS}
_INTEGERS = _SHARED["integer-rate-truncates"]
_BFLOAT16_BITS = 8


def _findings(*own: Finding, without: tuple[str, ...] = ()) -> tuple[Finding, ...]:
    """Each of its `own` takes the place of the shared finding with its id."""
    findings = _SHARED | {finding.id: finding for finding in own}
    return tuple(finding for finding in findings.values() if finding.id not in without)


def _witnessed(id_: str, **changes: object) -> Finding:
    finding = _SHARED[id_]
    (witness,) = finding.witnesses
    return replace(finding, witnesses=(replace(witness, **changes),))  # type: ignore[arg-type]


def _mixes_dtypes(s: Situation) -> Fails:
    return Fails("TypeError" if s.setup.is_graph else "InvalidArgumentError")


def _in_strict_integers(s: Situation) -> Prediction:
    """TensorFlow converts no integer tensor by itself. A graph holds both sides of a condition."""
    truncated = _INTEGERS.prediction(s)
    assert isinstance(truncated, Schedule)
    if s.call.name == "CosineDecayRestarts" and int(s.args.t_mul) != 1:
        return Fails("TypeError")
    if s.call.name == "CosineDecay" and s.args.warmup_target is not None:
        fails = _mixes_dtypes(s)
        return fails if s.setup.is_graph else Switch(fails, s.args.warmup_steps, truncated)
    return truncated


def _bfloat16(value: float) -> float:
    fraction, exponent = math.frexp(value)
    return math.ldexp(round(math.ldexp(fraction, _BFLOAT16_BITS)), exponent - _BFLOAT16_BITS)


def _adam_in_bfloat16(rate_at: Callable[[int], float]) -> Callable[[int], float]:
    """The probe's betas are both 0.5. Only the factor that holds the rate is rounded."""

    def applied(step: int) -> float:
        debias = 1 - 0.5 ** (step + 1)
        rounded = _bfloat16(debias)
        factor = _bfloat16(_bfloat16(rate_at(step)) * _bfloat16(math.sqrt(rounded)))
        return _bfloat16(factor / rounded) * math.sqrt(debias)

    return applied


ON_TENSORFLOW = _findings(
    replace(
        _INTEGERS,
        description="A schedule works in the dtype of initial_learning_rate, so "
        "ExponentialDecay(1, ...) loses its decay_rate. The documented CosineDecay example with a "
        "warm-up passes 0, and on TensorFlow raises at the first update.",
        witnesses=(
            replace(_INTEGERS.witnesses[0], step=0, observed="InvalidArgumentError"),
            *_INTEGERS.witnesses[1:],
        ),
        predicts=_in_strict_integers,
    ),
    _witnessed("callable-beta-refused", observed="ValueError"),
    Finding(
        "muon-refuses-a-schedule",
        "Under a schedule, Muon raises at the first update of a 16-bit matrix",
        "Muon multiplies its update by the rate without casting that to the weight's dtype. A "
        "schedule gives a float32 tensor, which TensorFlow does not convert. A number works.",
        ("Muon",),
        (Witness("muon-takes-a-schedule", None, "InvalidArgumentError", "contract", saying="Mul"),),
        applies=lambda s: s.setup.dtype != "float32",
        predicts=Outcome("InvalidArgumentError", saying="Mul"),
    ),
    Finding(
        "mixed-values-refused",
        "PiecewiseConstantDecay fails in training on a whole number among floats",
        "The documentation asks for values of one type. JAX and PyTorch take [1.0, 0.5, 0] all "
        "the same, while TensorFlow accepts the call and then raises at the first update.",
        ("PiecewiseConstantDecay",),
        (Witness("keras.PiecewiseConstantDecay([2], [1.0, 0])", 0, "InvalidArgumentError"),),
        applies=lambda s: s.valid and len(set(map(type, s.args.values))) > 1,
        predicts=_mixes_dtypes,
        kind="pitfall",
    ),
)

ON_TORCH = _findings(
    _witnessed("callable-beta-refused", observed="ValueError", saying="Invalid dtype"),
    _witnessed("restart-missed", mode="eager"),
    Finding(
        "nadam-refuses-bfloat16",
        "Nadam raises at the first update of a bfloat16 weight",
        "On PyTorch, Nadam turns a product of its momenta into a NumPy number of the weight's "
        "dtype, and PyTorch takes no such number in bfloat16.",
        ("Nadam",),
        (Witness("nadam-takes-bfloat16", None, "TypeError", "contract", saying="_foreach_div"),),
        applies=lambda s: s.setup.dtype == "bfloat16",
        predicts=Outcome("TypeError", saying="_foreach_div"),
    ),
    Finding(
        "first-weight-sets-the-dtype",
        "A first weight in bfloat16 keeps Adam from training the float32 ones",
        "On PyTorch, Adam casts the rate and the betas to the dtype of the first weight, for all "
        "weights. In bfloat16 the default beta_2 is 1, so nothing moves, and with other betas the "
        "rate has only three digits. JAX and TensorFlow cast for each weight.",
        ("Adam", "adam"),
        (
            Witness(
                "first-weight-spares-the-others",
                None,
                "AssertionError",
                "contract",
                saying="applies 0.0 for 0.5",
            ),
        ),
        applies=lambda s: s.setup.beside == "bfloat16" and s.setup.optimizer == "adam",
        predicts=lambda s: Computed(_adam_in_bfloat16(s.schedule.rate)),
    ),
    without=(
        "compiled-fit-keeps-old-momentum",
        "compiled-fit-keeps-old-schedule",
        "period-misplaced-under-jit",
        "polynomial-end-under-jit",
    ),
)
