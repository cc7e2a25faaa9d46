"""The run file: one framework at one version, with all that the gate and the site need."""

import math
from typing import Literal, TypeAlias, get_args

import msgspec

FORMAT = 2
MOST_EXAMPLES = 3
"""How many results a finding lists."""
LR = "lr"
"""The channel of the rate. The others are momentum, beta1 and weight_decay."""
LOADING, REBUILDING = "after a resume", "after a rebuild"
"""The ways of resuming that the checks `resume` and `rebuild` try with every call."""

Verdict: TypeAlias = Literal[
    "conforms", "dialect", "diverges", "crash", "inconclusive", "unsupported", "not_run"
]
VERDICTS: tuple[Verdict, ...] = get_args(Verdict)
PASSING = ("conforms", "dialect")
FAILING = ("diverges", "crash")
WRONG_RATE = ("shift", "scale", "boundary", "value", "negative")
"""The symptoms of a rate that is finite but wrong."""
CHECKED = (*PASSING, *FAILING)
RAN = (*CHECKED, "inconclusive")

Severity: TypeAlias = Literal["high", "medium", "low"]
SEVERITIES: tuple[Severity, ...] = get_args(Severity)

Presence: TypeAlias = Literal["affected", "free", "absent", "unclear", "untried"]

Reception: TypeAlias = Literal["refused", "fails", "trains"]
"""refused: it raises when it is built. fails: it is built, and raises in place of its first update.
trains: it makes at least one update."""

Number: TypeAlias = float | Literal["NaN", "Infinity", "-Infinity"]
"""Strict JSON has no NaN or infinity, so they are strings. `float()` reads all of them."""


def number(value: float) -> Number:
    if math.isnan(value):
        return "NaN"
    if math.isinf(value):
        return "Infinity" if value > 0 else "-Infinity"
    return float(value)


class _Record(msgspec.Struct, frozen=True, omit_defaults=True, gc=False):
    pass


class Curve(_Record, frozen=True):
    steps: list[int]
    rates: list[Number]
    """NaN where the schedule is unspecified."""


class Evidence(_Record, frozen=True):
    """The first thing that went wrong in one trace."""

    symptom: str
    """shift, scale, boundary, value, negative, nan, infinite, refused, accepted, crash, hang,
    or the name of an exception."""
    diagnosis: str
    trace: str = ""
    """Which trace of the scenario, such as "after a resume"."""
    group: int = 0
    at: int | None = None
    """The step of the resume, rebuild or jump."""
    step: int | None = None
    """The first bad step. None at construction, and for a crash."""
    observed: Number | None = None
    expected: Number | None = None
    band: Number | None = None
    """How far from `expected` a rate may be."""
    steps: list[int] = []
    """The probed steps around the bad one, with their rates in the next two fields."""
    observed_rates: list[Number] = []
    expected_rates: list[Number] = []
    law: str = ""
    """The law that it breaks: oracle, finite, twin, exception, refusal and so on."""
    channel: str = LR
    """Whose values these are. For a whole optimizer, the rates that one weight seems to get."""
    finding: str | None = None
    """The described finding that predicts it, if there is one."""
    recorded: str = ""
    """The whole trace with its bands, as `packing.pack` writes it."""


class Crossing(_Record, frozen=True):
    """How the result's API, an optimizer, was run under the schedule of its call."""

    dtype: str
    kernel: str = ""
    """Empty for the default one."""
    arguments: str = ""
    """Beyond the parameters and the rate."""


class Result(_Record, frozen=True):
    id: str
    """api/case/scenario/mode/place"""
    api: str
    case: str
    scenario: str
    mode: str
    kind: Literal["dynamic", "static"]
    place: str
    verdict: Verdict
    detail: str
    call: str
    origin: str
    """catalogue, example, witness, user, edge, invalid, metrics, composition, pair, sweep, long"""
    schedule: str = ""
    """The catalogue's name for its row of the matrix. Contracts and optimizers have none."""
    lr: float | None = None
    """The optimizer's rate, if the call takes an optimizer."""
    defect: str = ""
    """In `reject`: how the call is invalid, in words that all frameworks share."""
    dialects: list[str] = []
    warnings: list[str] = []
    evidence: Evidence | None = None
    finding: str | None = None
    other_faults: list[Evidence] = []
    """The other traces that went wrong, without diagnosis or surrounding rates."""
    refused: bool = False
    """It conforms by refusing a call that has a schedule, so no rate was checked."""
    pitfalls: list[Evidence] = []
    """The traces that went wrong as a pitfall predicts. They leave the verdict as it is. Only the
    first of each pitfall has its diagnosis and surrounding rates."""
    fingerprint: str = ""
    """Of all that decides its verdict, apart from the framework. Format 1 has none."""
    crossing: Crossing | None = None
    """Only in the checks of whole optimizers."""
    regimen: str = ""
    """Only where its API is a trainer: what that was asked to do. The steps are then batches."""
    unavailable: bool = False
    """It did not run because the machine lacks a tool, such as a compiler."""
    reception: Reception | None = None
    """In `reject`: what the framework did with the call. Earlier runs do not say."""


class Finding(_Record, frozen=True):
    """One root cause."""

    id: str
    title: str
    description: str
    status: Literal["known", "new", "fixed", "stale"]
    """known: described beforehand, and seen. new: seen, and not described. fixed: its witnesses
    pass here, and an earlier release had it. stale: its witnesses pass, or give other values,
    although this is the pinned release and is on record as having it."""
    apis: list[str]
    script: str
    """Needs only the framework, and exits 1 while the fault is there."""
    results: list[str]
    """The ids of its best examples. Every result that it explains names it in some evidence."""
    docs: list[str] = []
    versions: str = ""
    """The releases that may have it, by PEP 440. Empty if none is known to be without it."""
    upstream: str | None = None
    kind: Literal["bug", "pitfall"] = "bug"
    """A pitfall surprises people, but the documentation warns of it or its makers intend it."""
    severity: Severity | None = None
    """From the next two fields. A new finding has none of the three, and neither has format 1."""
    harm: Literal["silent", "slight", "misleading", "loud"] | None = None
    """silent: the training goes on with wrong values. slight: those are only a step off.
    misleading: only a getter or a log is wrong. loud: an exception, a crash or a warning tells."""
    rarity: Literal["ordinary", "special", "odd"] | None = None
    """Whether its trigger is ordinary use, a particular feature or set-up, or odd arguments."""
    trigger: str = ""
    """The simplest use that shows it, as in "resuming with last_epoch"."""
    promise: str = ""
    """Where the documentation promises otherwise or, for a pitfall, warns of it."""
    prints: str = ""
    """What its script prints as observed and as expected. For a new one, its best example."""
    workaround: str = ""
    repaired: str = ""
    """Its script with the workaround, which exits 0."""
    releases: dict[str, Presence] = {}
    """What its witnesses did in each release, oldest first. absent: the release lacks what they
    call. unclear: they went wrong in another way."""


class Dialect(_Record, frozen=True):
    name: str
    description: str
    basis: Literal["documented", "observed"]


class Expression(_Record, frozen=True):
    """A catalogue schedule as a call of this framework, and the rates that the call promises."""

    call: str
    lr: float | None
    curve: Curve
    docs: str
    setup: str = ""
    """All the code that the call needs before it: the imports, and perhaps `optimizer`."""


class Channel(_Record, frozen=True):
    """A value beside the rate that a call of this framework moves, as the call promises it."""

    name: str
    call: str
    lr: float | None
    curve: Curve
    setup: str = ""
    """As that of an expression."""


class CatalogueEntry(_Record, frozen=True):
    """A row of the matrix."""

    name: str
    title: str
    formula: str
    """LaTeX."""
    description: str
    source: str
    curve: Curve
    metrics: list[Number] = []
    expression: Expression | None = None
    """None if the framework cannot express it."""
    parameters: dict[str, float | list[float] | str] = {}
    """The value of each symbol in the formula, by its LaTeX."""
    channels: list[Channel] = []
    """One example for each value that the row's APIs move beside the rate."""


class Optimizer(_Record, frozen=True):
    """A public optimizer, with all that the full tier tries on it."""

    api: str
    dtypes: list[str]
    kernels: list[str] = []
    decay_follows: bool | None = None
    """For a decoupled weight decay: whether the documentation has it follow the schedule."""


class Trainer(_Record, frozen=True):
    """A loop that steps the scheduler for its users, with the clock that it documents."""

    api: str
    docs: str
    short_group: str
    """An epoch's last batches, if too few for an update: "updates", "carries over",
    "carries over until the end" or "is dropped"."""
    skips: str
    """What an overflow costs under accumulation: the "update" or the "batch"."""
    counts_batches: bool = False
    """Whether a batch that only accumulates steps the scheduler too."""
    counts_skipped: bool = False
    counts_processes: bool = False
    logs_ahead: bool = False
    left_out: list[str] = []
    """The scenarios that it offers, and that lrparity runs on no machine."""


class Mode(_Record, frozen=True):
    name: str
    kind: Literal["dynamic", "static"]
    description: str
    setup: dict[str, str] = {}
    """Its backend, execution, dtypes, way of holding the rate, kernel and loop."""


class Check(_Record, frozen=True):
    name: str
    """What results call their scenario."""
    summary: str
    occasion: str
    """When its faults show, as in "after a resume"."""
    ways: list[str] = []
    """The labels of the interrupted trainings that it tried in this run."""


class Target(_Record, frozen=True):
    framework: str
    title: str
    version: str
    python: str
    platform: str
    packages: dict[str, str]
    devices: dict[str, str]
    imports: str
    modes: list[Mode]
    wheels: dict[str, str] = {}
    """The SHA-256 of each wheel file that was installed, by its name."""
    rank: int = 0
    """Its place among the frameworks that most people use, from 1. The rest have none."""
    ways: dict[str, str] = {}
    """What a way of resuming is in this framework's own terms, by its label."""


class Selection(_Record, frozen=True):
    full: bool = False
    modes: list[str] = []
    places: list[str] = []
    scenarios: list[str] = []
    keyword: str = ""
    cases: list[str] = []
    """The names of the user's case files, which replace the suite's own cases."""
    picked: int = 0
    """How many items pytest's node ids, -k or other options left, if they left any out."""


class Shard(_Record, frozen=True):
    index: int
    """From 1."""
    count: int


class Timing(_Record, frozen=True):
    total_s: float
    framework_s: float
    """Seconds inside the workers, imports included."""


class Run(_Record, frozen=True):
    format: int
    """The format that it was recorded in. An earlier one has less to say in the same fields."""
    suite: str
    """The version of lrparity."""
    date: str
    """When it started: ISO 8601, in UTC."""
    target: Target
    selection: Selection
    digest: str
    """Of the selected cases, before sharding."""
    complete: bool
    results: list[Result]
    """In the order of their ids."""
    findings: list[Finding]
    dialects: list[Dialect]
    catalogue: list[CatalogueEntry]
    uncovered: list[str]
    timing: Timing
    shard: Shard | None = None
    checks: list[Check] = []
    planned: int = 0
    """How many items the selection has, before sharding. Format 1 does not say."""
    optimizers: list[Optimizer] = []
    trainers: list[Trainer] = []


def simplest_first(result: Result) -> tuple[bool, bool, str, int, bool, str, int, str]:
    """A sort key that puts the best example of a finding first."""
    ranks = result.origin != "witness", result.scenario != "step", result.kind
    how = result.crossing or Crossing("float32")
    batches = result.regimen.partition(" ")[0].zfill(9)
    return *ranks, len(how.kernel), how.dtype != "float32", batches, len(result.call), result.id
