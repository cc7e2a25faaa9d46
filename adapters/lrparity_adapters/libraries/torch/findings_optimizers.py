"""Where a scheduled value does not reach the weights, or reaches them only at a cost."""

from lrparity_adapters.kit.finding import Finding, Situation, Witness
from lrparity_adapters.kit.prediction import Computed, Outcome, Prediction
from lrparity_adapters.libraries.torch.bindings import BINDINGS
from lrparity_adapters.libraries.torch.false_moves import (
    lbfgs_remembering_the_next_rate,
    nadam_keeping_its_second_beta,
)
from lrparity_adapters.libraries.torch.findings_sequential import ISSUES
from lrparity_adapters.libraries.torch.optimizers import DECAY
from lrparity_adapters.libraries.torch.stretches import COMPOSITES
from lrparity_adapters.worker.trace import BETA1
from lrparity_reference import Constant

SCHEDULERS = tuple(api.rpartition(".")[2] for api in BINDINGS.apis)


def _is_fused_in_16_bits(s: Situation) -> bool:
    is_narrow = s.setup.dtype in ("bfloat16", "float16")
    return is_narrow and s.setup.kernel.startswith("fused") and s.setup.place == "cpu"


def _with_a_false_memory(s: Situation) -> Prediction:
    elements = lbfgs_remembering_the_next_rate(tuple(s.schedule.rates(s.steps)))
    return tuple(Computed(rates.__getitem__) for rates in elements)


def _with_a_frozen_beta(s: Situation) -> Prediction:
    betas = tuple(BINDINGS.meaning(s.call, s.optimizer).reading(0, BETA1).rates(s.steps))
    elements = nadam_keeping_its_second_beta(tuple(s.schedule.rates(s.steps)), betas, DECAY)
    return tuple(Computed(rates.__getitem__) for rates in elements)


def compiles(s: Situation, optimizer: str) -> bool:
    return s.setup.compiles_scheduler and s.setup.optimizer == optimizer and s.is_root


def _cycles_momentum(s: Situation) -> bool:
    return bool(BINDINGS.meaning(s.call, s.optimizer, s.metrics).channels)


UPDATES = (
    Finding(
        "fused-sgd-skips-16-bit-weights",
        "Fused SGD on the CPU never updates most bfloat16 and float16 weights",
        "The kernel's vector loop computes the update and does not store it. Only the few "
        "elements after the last full vector move, so a test with a tiny tensor passes while a "
        "real model silently trains at a rate of 0.",
        apis=("SGD",),
        applies=_is_fused_in_16_bits,
        predicts=lambda s: Constant(0.0),
        witnesses=(
            Witness("halving.bfloat16.fused", 0, 0.0, "kernels"),
            Witness("halving.float16.fused", 0, 0.0, "kernels"),
        ),
        upstream=f"{ISSUES}/191763",
    ),
    Finding(
        "asgd-rate-acts-late",
        "ASGD applies each scheduled rate one update late",
        "The step size is computed from the rate at the end of an update, and kept for the next. "
        "The first rate is used twice, and no later update gets the rate that the scheduler "
        "reports for it. The documentation does not mention the delay.",
        apis=("ASGD",),
        applies=lambda s: True,
        predicts=Outcome("late"),
        witnesses=(Witness("halving.float32", None, "late", "optimizer"),),
    ),
    Finding(
        "lbfgs-remembers-the-new-rate",
        "LBFGS with a scheduled tensor rate misjudges the curvature",
        "It keeps the rate's tensor itself as the length of its last step, and the scheduler "
        "overwrites that tensor. The step enters the history with the next rate, so later "
        "updates differ from those with a float rate.",
        apis=("LBFGS",),
        applies=lambda s: s.setup.held == "tensor",
        predicts=_with_a_false_memory,
        witnesses=(Witness("halving.float32.tensor-rate", 4, 0.031976, "kernels"),),
    ),
    Finding(
        "compiled-nadam-freezes-beta1",
        "Compiled NAdam stops following a cycled beta1",
        "Once beta1 has changed, torch.compile makes it an input, but inductor still builds it "
        "into the running mean. The cache of compiled graphs does not tell the values apart, and "
        "silently serves that graph for every later beta1.",
        apis=("NAdam",),
        applies=lambda s: s.setup.kernel.startswith("compiled") and _cycles_momentum(s),
        predicts=_with_a_frozen_beta,
        witnesses=(
            Witness("momentum.float32.compiled-tensor-rate", 2, 0.48086, "kernels", "compile"),
        ),
        upstream=f"{ISSUES}/197889",
    ),
    Finding(
        "rprop-ignores-the-schedule",
        "A scheduler has no effect on Rprop",
        "As its documented algorithm shows, the rate only gives each weight its first step size, "
        "which then adapts by itself. A scheduler is accepted, and reports rates that no update "
        "uses.",
        apis=("Rprop",),
        applies=lambda s: True,
        predicts=Outcome("ignored"),
        witnesses=(Witness("halving.float32", None, "ignored", "optimizer"),),
        kind="pitfall",
    ),
)

RECOMPILATIONS = (
    Finding(
        "float-rate-recompiles",
        "A compiled SGD update is compiled anew for each new float rate",
        "The rate is a constant of the graph. The rates stay right, but each costs a compilation, "
        "until torch.compile reaches its limit, warns, and runs eagerly.",
        apis=SCHEDULERS,
        applies=lambda s: compiles(s, "sgd") and s.setup.held != "tensor",
        predicts=Outcome("recompiles"),
        witnesses=(
            Witness("ExponentialLR(0.5)", None, "recompiles", mode="compile-step", steps=4),
        ),
        kind="pitfall",
    ),
    Finding(
        "cycled-beta1-recompiles",
        "A compiled Adam update is compiled anew for each new beta1",
        "CyclicLR and OneCycleLR by default write beta1 into the optimizer as a float. That is a "
        "constant of the graph, so wrapping the rate in a tensor does not end the compilations.",
        apis=("CyclicLR", "OneCycleLR", *COMPOSITES),
        applies=lambda s: compiles(s, "adam") and _cycles_momentum(s),
        predicts=Outcome("recompiles"),
        witnesses=(Witness("compiled-beta1", None, "recompiles", mode="compile-step-tensor"),),
        kind="pitfall",
    ),
)
