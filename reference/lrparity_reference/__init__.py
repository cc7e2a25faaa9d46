"""Schedules and their oracles. Internal: the supported names are those of `lrparity`."""

from lrparity_reference.combinators import Clamp, Product, Sequence, Shift, Staircase, Sum
from lrparity_reference.curves import Tanh, Warp
from lrparity_reference.cycles import Cyclic, CyclingPolynomial, Repeat, WarmRestarts
from lrparity_reference.formulas import Formula, Multiplicative, Recurrence
from lrparity_reference.function import Function
from lrparity_reference.greedy import Greedy
from lrparity_reference.named import (
    linear,
    multi_step,
    noam,
    one_cycle,
    scaled,
    step_decay,
    through,
    until,
    warmup,
    warmup_stable_decay,
)
from lrparity_reference.noise import Noisy
from lrparity_reference.outline import Outline, outline
from lrparity_reference.phases import Phase, as_piecewise, phases
from lrparity_reference.plateau import Plateau
from lrparity_reference.precision import FLOAT32, FLOAT64, Arithmetic, Precision
from lrparity_reference.probes import edges, horizon, probes
from lrparity_reference.schedule import Schedule, ScheduleError, Time, exact
from lrparity_reference.shapes import (
    Constant,
    Cosine,
    Exponential,
    InverseTime,
    NaturalExp,
    Piecewise,
    Polynomial,
    Unspecified,
)

__all__ = [
    "FLOAT32",
    "FLOAT64",
    "Arithmetic",
    "Clamp",
    "Constant",
    "Cosine",
    "Cyclic",
    "CyclingPolynomial",
    "Exponential",
    "Formula",
    "Function",
    "Greedy",
    "InverseTime",
    "Multiplicative",
    "NaturalExp",
    "Noisy",
    "Outline",
    "Phase",
    "Piecewise",
    "Plateau",
    "Polynomial",
    "Precision",
    "Product",
    "Recurrence",
    "Repeat",
    "Schedule",
    "ScheduleError",
    "Sequence",
    "Shift",
    "Staircase",
    "Sum",
    "Tanh",
    "Time",
    "Unspecified",
    "WarmRestarts",
    "Warp",
    "as_piecewise",
    "edges",
    "exact",
    "horizon",
    "linear",
    "multi_step",
    "noam",
    "one_cycle",
    "outline",
    "phases",
    "probes",
    "scaled",
    "step_decay",
    "through",
    "until",
    "warmup",
    "warmup_stable_decay",
]
