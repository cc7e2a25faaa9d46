"""The rows of the matrix: named schedules that belong to no framework.

Their conventions: the first update is step 0; a boundary belongs to the later piece; a floor is a
rate; each phase has its own clock; past its end a schedule holds its last rate.
"""

from dataclasses import dataclass

from lrparity._cases.metrics import STALLING
from lrparity_reference import (
    Clamp,
    Constant,
    Cosine,
    Cyclic,
    CyclingPolynomial,
    Exponential,
    Formula,
    Function,
    InverseTime,
    Multiplicative,
    NaturalExp,
    Piecewise,
    Plateau,
    Polynomial,
    Product,
    Repeat,
    Schedule,
    Sequence,
    WarmRestarts,
    linear,
    multi_step,
    noam,
    one_cycle,
    step_decay,
    warmup,
    warmup_stable_decay,
)


@dataclass(frozen=True, eq=False)
class Entry:
    name: str
    title: str
    schedule: Schedule
    steps: int
    """How long it is meant to be trained. A call must match it that far, or declare a dialect."""
    formula: str
    parameters: dict[str, float | list[float] | str]
    description: str
    source: str = ""
    ends: bool = False
    """Whether its formula says nothing of the steps after those that it is meant for."""

    @property
    def shown(self) -> range:
        """The steps that are trained: a little past its end."""
        return range(len(self.metrics) if self.metrics else self.steps + 4)

    @property
    def drawn(self) -> range:
        return range(self.steps) if self.ends else self.shown

    @property
    def metrics(self) -> tuple[float, ...] | None:
        return self.schedule.metrics if isinstance(self.schedule, Plateau) else None


_SGDR = "https://arxiv.org/abs/1608.03983"
_CLR = "https://arxiv.org/abs/1506.01186"
_ONE_CYCLE = "https://arxiv.org/abs/1708.07120"
_WARMUP = "https://arxiv.org/abs/1706.02677"
_LINE = r"\eta\, t/W \ \mathrm{for}\ t<W, \ \mathrm{then}\ "
_RISE = r"\eta_0 + (\eta-\eta_0)\, t/W \ \mathrm{for}\ t<W, \ \mathrm{then}\ "
_FALL = r"\eta_{min} + (\eta-\eta_{min})\,"
_DONE = r"\min(1, t/T)"
_DONE_AFTER_WARMUP = r"\min(1, (t-W)/T)"
_FLAT_RISE = (
    r"\eta_0 \ \mathrm{for}\ t<C, \ \mathrm{then}\ "
    r"\eta_0 + (\eta-\eta_0)\,(t-C)/(W-C) \ \mathrm{for}\ t<W, \ \mathrm{then}\ "
)
_TRIANGLE = r"\eta_{min} + (\eta_{max}-\eta_{min})\,\Lambda(t)"


def _after_flat_warmup(then: Schedule) -> Schedule:
    return Sequence((Constant(0.02), linear(0.02, 0.1, 4), then), (3, 7))


CATALOGUE = (
    Entry(
        "constant", "Constant", Constant(0.1), 8, r"\eta", {r"\eta": 0.1}, "The rate never changes."
    ),
    Entry(
        "step",
        "Step decay",
        step_decay(0.1, 3, 0.5),
        16,
        r"\eta\,\gamma^{\lfloor t/S \rfloor}",
        {r"\eta": 0.1, r"\gamma": 0.5, "S": 3},
        "Halves every 3 steps.",
    ),
    Entry(
        "multi-step",
        "Multi-step decay",
        multi_step(0.1, (3, 7, 9), 0.5),
        12,
        r"\eta\,\gamma^{\#\{m \leq t\}}",
        {r"\eta": 0.1, r"\gamma": 0.5, "m": [3, 7, 9]},
        "Halves at steps 3, 7 and 9.",
        "https://arxiv.org/abs/1512.03385",
    ),
    Entry(
        "piecewise",
        "Piecewise constant",
        Piecewise((3, 7), (0.1, 0.04, 0.01)),
        12,
        r"\eta_i \ \mathrm{for}\ m_i \leq t < m_{i+1}",
        {r"\eta_i": [0.1, 0.04, 0.01], "m_i": [0, 3, 7]},
        "Three listed rates, from 0, 3 and 7.",
    ),
    Entry(
        "alternating",
        "Alternating",
        Repeat(Piecewise((3,), (0.1, 0.0)), 5),
        15,
        r"\eta\,[\,t\ \mathrm{mod}\ (A+I) < A\,]",
        {r"\eta": 0.1, "A": 3, "I": 2},
        "On for 3 steps, off for 2, and again.",
    ),
    Entry(
        "exponential",
        "Exponential",
        Exponential(0.1, 0.9),
        12,
        r"\eta\,\gamma^{t}",
        {r"\eta": 0.1, r"\gamma": 0.9},
        "Loses a tenth at each step.",
    ),
    Entry(
        "natural-exp",
        "Natural exponential",
        NaturalExp(0.1, 0.2),
        12,
        r"\eta\,e^{-k t}",
        {r"\eta": 0.1, "k": 0.2},
        "An exponential that is given by its decay constant, 0.2.",
    ),
    Entry(
        "inverse-time",
        "Inverse time",
        InverseTime(0.1, 0.25),
        12,
        r"\frac{\eta}{1 + k t}",
        {r"\eta": 0.1, "k": 0.25},
        "Down to half after 4 steps, and a third after 8.",
    ),
    Entry(
        "inverse-power",
        "Inverse power",
        InverseTime(0.1, 0.25, 0.75),
        12,
        r"\eta\,(1 + k t)^{-p}",
        {r"\eta": 0.1, "k": 0.25, "p": 0.75},
        "Inverse time to the power 0.75.",
    ),
    Entry(
        "linear",
        "Linear",
        linear(0.1, 0.02, 8),
        9,
        _FALL + f"(1 - {_DONE})",
        {r"\eta": 0.1, r"\eta_{min}": 0.02, "T": 8},
        "A line down to a fifth in 8 steps.",
    ),
    Entry(
        "slope",
        "Delayed linear",
        Sequence((Constant(0.1), linear(0.1, 0.02, 6)), (4,)),
        14,
        r"\eta \ \mathrm{for}\ t<D, \ \mathrm{then}\ " + _FALL + r"(1 - \min(1, (t-D)/T))",
        {r"\eta": 0.1, r"\eta_{min}": 0.02, "D": 4, "T": 6},
        "Holds for 4 steps, then falls in a line for 6.",
    ),
    Entry(
        "polynomial",
        "Polynomial",
        Polynomial(0.1, 0.0, 10, 2.0),
        10,
        _FALL + f"(1 - {_DONE})^{{p}}",
        {r"\eta": 0.1, r"\eta_{min}": 0, "T": 10, "p": 2},
        "A parabola down to 0 in 10 steps.",
        "https://arxiv.org/abs/1606.00915",
    ),
    Entry(
        "cycling-polynomial",
        "Cycling polynomial",
        CyclingPolynomial(0.1, 0.01, 5, 2.0),
        16,
        _FALL + r"\left(1 - \frac{t}{T \max(1, \lceil t/T \rceil)}\right)^{p}",
        {r"\eta": 0.1, r"\eta_{min}": 0.01, "T": 5, "p": 2},
        "A polynomial that grows 5 steps longer whenever it has ended.",
    ),
    Entry(
        "cosine",
        "Cosine",
        Cosine(0.1, 0.01, 10),
        10,
        _FALL + rf"\frac{{1 + \cos(\pi {_DONE})}}{{2}}",
        {r"\eta": 0.1, r"\eta_{min}": 0.01, "T": 10},
        "Half a cosine, down to a tenth in 10 steps.",
        _SGDR,
    ),
    Entry(
        "warm-restarts",
        "Cosine with warm restarts",
        WarmRestarts(0.1, 0.01, 3, 2),
        21,
        _FALL + r"\frac{1 + \cos(\pi r/T_i)}{2}, \quad T_i = T\mu^{i}",
        {r"\eta": 0.1, r"\eta_{min}": 0.01, "T": 3, r"\mu": 2},
        "Cosines of 3, 6 and 12 steps; r is the offset in cycle i.",
        _SGDR,
    ),
    Entry(
        "decaying-restarts",
        "Decaying restarts",
        WarmRestarts(0.1, 0.0, 5, 1, 0.5),
        15,
        r"\eta\,\gamma^{i}\,\frac{1 + \cos(\pi r/T)}{2}",
        {r"\eta": 0.1, r"\gamma": 0.5, "T": 5},
        "Cosines of 5 steps, each half as high as the last; r is the offset in cycle i.",
    ),
    Entry(
        "cyclic",
        "Cyclic, triangular",
        Cyclic(0.01, 0.1, 3, 3),
        18,
        _TRIANGLE,
        {r"\eta_{min}": 0.01, r"\eta_{max}": 0.1, r"\Lambda": "0 to 1 in 3 steps, back in 3"},
        "A triangle wave: 3 steps up, 3 down.",
        _CLR,
    ),
    Entry(
        "cyclic-halving",
        "Cyclic, halving",
        Cyclic(0.01, 0.1, 3, 3, Exponential(1.0, 0.5)),
        18,
        _TRIANGLE + r"\,2^{-i}",
        {r"\eta_{min}": 0.01, r"\eta_{max}": 0.1, r"\Lambda": "0 to 1 in 3 steps, back in 3"},
        "Each triangle is half as high as the last; i counts them from 0.",
        _CLR,
    ),
    Entry(
        "cyclic-exponential",
        "Cyclic, exponential range",
        Cyclic(0.01, 0.1, 2, 4, Exponential(1.0, 0.9), per_step=True),
        18,
        _TRIANGLE + r"\,\gamma^{t}",
        {
            r"\eta_{min}": 0.01,
            r"\eta_{max}": 0.1,
            r"\gamma": 0.9,
            r"\Lambda": "0 to 1 in 2 steps, back in 4",
        },
        "Triangles whose height loses a tenth at each step.",
        _CLR,
    ),
    Entry(
        "one-cycle",
        "One-cycle",
        one_cycle(0.004, 0.1, 0.00004, 9, 24),
        25,
        r"\eta_0 \rightarrow \eta_{max} \rightarrow \eta_{min} \ \mathrm{along\ cosines}",
        {r"\eta_0": 0.004, r"\eta_{max}": 0.1, r"\eta_{min}": 0.00004, "t": [0, 9, 24]},
        "Up to the peak at step 9, then down to almost 0 at step 24, where it ends.",
        _ONE_CYCLE,
        ends=True,
    ),
    Entry(
        "one-cycle-three-phase",
        "One-cycle, three phases",
        one_cycle(0.004, 0.1, 0.00004, 9, 24, "linear", three_phase=True),
        25,
        r"\eta_0 \rightarrow \eta_{max} \rightarrow \eta_0 \rightarrow \eta_{min}"
        r"\ \mathrm{along\ lines}",
        {r"\eta_0": 0.004, r"\eta_{max}": 0.1, r"\eta_{min}": 0.00004, "t": [0, 9, 18, 24]},
        "Up until step 9, back until 18, then down to almost 0 at 24, where it ends.",
        _ONE_CYCLE,
        ends=True,
    ),
    Entry(
        "constant-warmup",
        "Constant warm-up",
        Piecewise((4,), (0.025, 0.1)),
        10,
        r"c\,\eta \ \mathrm{for}\ t<W, \ \mathrm{then}\ \eta",
        {r"\eta": 0.1, "c": 0.25, "W": 4},
        "A quarter of the rate for 4 steps.",
        _WARMUP,
    ),
    Entry(
        "linear-warmup",
        "Linear warm-up",
        warmup(0.0, 0.1, 5, Constant(0.1)),
        10,
        _LINE + r"\eta",
        {r"\eta": 0.1, "W": 5},
        "A line up from 0 for 5 steps.",
        _WARMUP,
    ),
    Entry(
        "flat-then-linear-warmup",
        "Constant, then linear warm-up",
        _after_flat_warmup(Constant(0.1)),
        12,
        r"\eta_0 \ \mathrm{for}\ t<C, \ \mathrm{then}\ \eta_0 + (\eta-\eta_0)\min(1, (t-C)/W)",
        {r"\eta": 0.1, r"\eta_0": 0.02, "C": 3, "W": 4},
        "A fifth of the rate for 3 steps, then a line up for 4.",
    ),
    Entry(
        "noam",
        "Noam",
        noam(0.1, 4),
        16,
        _LINE + r"\eta\,\sqrt{W/t}",
        {r"\eta": 0.1, "W": 4},
        "A line up for 4 steps, then an inverse square root.",
        "https://arxiv.org/abs/1706.03762",
    ),
    Entry(
        "hill",
        "Hill",
        warmup(0.02, 0.1, 4, Clamp(InverseTime(0.1, 0.5, 2.0), low=0.005)),
        16,
        _RISE + r"\max(\eta_{min}, \eta\,(1 + k(t-W))^{-p})",
        {r"\eta": 0.1, r"\eta_0": 0.02, r"\eta_{min}": 0.005, "W": 4, "k": 0.5, "p": 2},
        "A line up for 4 steps, then an inverse square with a floor.",
    ),
    Entry(
        "warmup-linear",
        "Warm-up, linear",
        warmup(0.0, 0.1, 4, linear(0.1, 0.0, 10)),
        14,
        _LINE + rf"\eta\,(1 - {_DONE_AFTER_WARMUP})",
        {r"\eta": 0.1, "W": 4, "T": 10},
        "A line up for 4 steps, and down for 10.",
        "https://arxiv.org/abs/1810.04805",
    ),
    Entry(
        "warmup-polynomial",
        "Warm-up, polynomial",
        warmup(0.02, 0.1, 4, Polynomial(0.1, 0.0, 10, 2.0)),
        14,
        _RISE + rf"\eta\,(1 - {_DONE_AFTER_WARMUP})^{{p}}",
        {r"\eta": 0.1, r"\eta_0": 0.02, "W": 4, "T": 10, "p": 2},
        "A line up for 4 steps, and a parabola down for 10.",
    ),
    Entry(
        "warmup-cosine",
        "Warm-up, cosine",
        warmup(0.0, 0.1, 4, Cosine(0.1, 0.01, 10)),
        14,
        _LINE + _FALL + rf"\frac{{1 + \cos(\pi {_DONE_AFTER_WARMUP})}}{{2}}",
        {r"\eta": 0.1, r"\eta_{min}": 0.01, "W": 4, "T": 10},
        "A line up for 4 steps, and a cosine down to a tenth for 10.",
    ),
    Entry(
        "warmup-stable-decay",
        "Warm-up, stable, decay",
        warmup_stable_decay(0.1, 0.0, 3, 6, 5),
        14,
        r"\eta\,\max(0, \min(t/W, 1, (W+S+D-t)/D))",
        {r"\eta": 0.1, "W": 3, "S": 6, "D": 5},
        "A line up for 3 steps, level for 6, and a line down for 5.",
        "https://arxiv.org/abs/2404.06395",
    ),
    Entry(
        "warmup-cyclic",
        "Warm-up, cyclic",
        _after_flat_warmup(Cyclic(0.1, 0.3, 2, 2)),
        19,
        _FLAT_RISE + r"\eta + (\eta_{max}-\eta)\,\Lambda(t-W)",
        {
            r"\eta": 0.1,
            r"\eta_0": 0.02,
            r"\eta_{max}": 0.3,
            "C": 3,
            "W": 7,
            r"\Lambda": "0 to 1 in 2 steps, back in 2",
        },
        "A constant and a linear warm-up, then triangles above the rate.",
    ),
    Entry(
        "warmup-restarts",
        "Warm-up, restarts",
        _after_flat_warmup(WarmRestarts(0.1, 0.01, 4)),
        19,
        _FLAT_RISE + _FALL + r"\frac{1 + \cos(\pi r/T)}{2}",
        {r"\eta": 0.1, r"\eta_0": 0.02, r"\eta_{min}": 0.01, "C": 3, "W": 7, "T": 4},
        "A constant and a linear warm-up, then cosines of 4 steps; r is the offset in one.",
    ),
    Entry(
        "sequence",
        "One after another",
        Sequence((Constant(0.05), Exponential(0.1, 0.8)), (4,)),
        12,
        r"f(t) \ \mathrm{for}\ t<m, \ \mathrm{then}\ g(t-m)",
        {"f(t)": "0.05", "g(t)": "0.1 * 0.8 ** t", "m": 4},
        "A constant for 4 steps, then an exponential on its own clock.",
    ),
    Entry(
        "product",
        "One on top of another",
        Product((Exponential(0.1, 0.9), multi_step(1.0, (4,), 0.5))),
        12,
        r"f(t)\,g(t)",
        {"f(t)": "0.1 * 0.9 ** t", "g(t)": "1 if t < 4 else 0.5"},
        "An exponential that is also halved at step 4.",
    ),
    Entry(
        "lambda",
        "Function of the step",
        Formula(0.1, Function("lambda t: 1 / (1 + t * t)")),
        12,
        r"\eta\,\lambda(t)",
        {r"\eta": 0.1, r"\lambda(t)": "1 / (1 + t * t)"},
        "The user's own function scales the rate.",
    ),
    Entry(
        "multiplicative",
        "Function of the last rate",
        Multiplicative(0.1, Function("lambda t: 1 - 1 / (t + 2) ** 2")),
        12,
        r"\eta\,\lambda(1)\,\lambda(2) \cdots \lambda(t)",
        {r"\eta": 0.1, r"\lambda(t)": "1 - 1 / (t + 2) ** 2"},
        "The user's own function scales the rate before.",
    ),
    Entry(
        "plateau",
        "Reduce on plateau",
        Plateau(0.1, STALLING, 0.5, patience=2, relative=1e-4, floor=0.01),
        len(STALLING),
        r"\eta \leftarrow \max(\eta_{min}, \gamma\eta) \ \mathrm{after}\ P+1"
        r"\ \mathrm{metrics\ without\ progress}",
        {r"\eta": 0.1, r"\eta_{min}": 0.01, r"\gamma": 0.5, "P": 2},
        "Halves when 3 losses in a row were no improvement, down to a tenth.",
    ),
)
