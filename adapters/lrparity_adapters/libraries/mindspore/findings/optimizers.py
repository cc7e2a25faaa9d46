"""The faults of the optimizers that carry the schedules."""

from lrparity_adapters.kit.finding import Finding, Situation, Witness
from lrparity_adapters.kit.occasion import Way
from lrparity_adapters.kit.prediction import Outcome
from lrparity_adapters.libraries.mindspore.bindings import BINDINGS
from lrparity_adapters.worker.trace import LR, WEIGHT_DECAY
from lrparity_reference import Constant

_HELD_BY_THE_OPTIMIZER = tuple(
    each.api.rpartition(".")[2] for each in BINDINGS if not each.takes_optimizer
)


def _rolled_back_under_jit(s: Situation) -> bool:
    return s.way is Way.ROLL_BACK and s.past[-1].left > 0 and s.setup.execution == "jit"


def _is_experimental_in_float16(s: Situation) -> bool:
    return ".experimental." in s.setup.optimizer and s.setup.dtype == "float16"


FINDINGS = (
    Finding(
        "load-freezes-optimizer",
        "An optimizer that has stepped stops training once a checkpoint is loaded",
        "In PYNATIVE mode, an update that has been compiled no longer reaches the parameters that "
        "load_param_into_net has set. After a rollback, neither weights nor schedule move again.",
        apis=("SGD", *_HELD_BY_THE_OPTIMIZER),
        applies=_rolled_back_under_jit,
        predicts=lambda s: Constant(0.0),
        channels=(LR, WEIGHT_DECAY),
        witnesses=(
            Witness(
                "trains-on-after-a-rollback",
                None,
                "AssertionError",
                "contract",
                "PYNATIVE",
                saying="rollback is 0.0",
            ),
            Witness("WarmUpLR(0.1, 4)", 2, 0.0, "resume", "ms.jit", steps=6),
        ),
    ),
    Finding(
        "fixed-group-rate-rounded",
        "Beside a scheduled group, a small fixed rate is rounded or lost",
        "When one group has a schedule, the fixed rates of the others are computed as lr + 1 - 1 "
        "in float32. 1e-7 becomes 1.19e-7, and 1e-8 becomes 0, which freezes the group.",
        apis=("SGD",),
        witnesses=(
            Witness(
                "fixed-rate-beside-a-schedule",
                None,
                "AssertionError",
                "contract",
                saying="applied as 0.0",
            ),
        ),
    ),
    Finding(
        "added-group-not-trained",
        "After add_param_group, an experimental optimizer cannot update",
        "The optimizer's accumulators are made once, in its constructor. A group that is added "
        "later has none, and the next update raises RuntimeError.",
        apis=("SGD",),
        witnesses=(
            Witness("added-group-trains", None, "RuntimeError", "contract", saying="HyperMap"),
        ),
    ),
    Finding(
        "checkpoint-omits-rate",
        "The checkpoint of an experimental optimizer omits its rate",
        "The rates are Parameters in a plain list, which save_checkpoint does not visit. Most "
        "schedulers compute each rate from the last, so a resumed run is back at its initial rate.",
        apis=("SGD",),
        witnesses=(
            Witness(
                "checkpoint-keeps-the-rate",
                None,
                "AssertionError",
                "contract",
                saying="rate is 1.0",
            ),
        ),
    ),
    Finding(
        "lazy-adam-refuses-scheduled-decay",
        "LazyAdam refuses a cell as its weight decay",
        "weight_decay is documented as a float, an int or a Cell, as for Adam. The constructor "
        "checks it for a float, and raises TypeError.",
        apis=("LazyAdam",),
        witnesses=(
            Witness("takes-a-scheduled-decay", None, "TypeError", "contract", saying="'float'"),
        ),
    ),
    Finding(
        "adagrad-float16-stands-still",
        "On the CPU, the experimental Adagrad never moves a float16 weight",
        "Its operator is documented for float16 and float32. On the CPU it accepts a float16 "
        "weight and leaves it as it was, at any rate and with no warning. nn.Adagrad trains it.",
        apis=("Adagrad",),
        applies=_is_experimental_in_float16,
        predicts=Outcome("ignored"),
        witnesses=(
            Witness("halving.float16", None, "ignored", "optimizer"),
            Witness(
                "trains-in-float16", None, "AssertionError", "contract", saying="applied as 0.0"
            ),
        ),
    ),
    Finding(
        "rprop-float16-raises",
        "The experimental Rprop cannot update a float16 weight",
        "It computes each step size from the float32 rate, and assigns it to a state of the "
        "weight's dtype without a cast. The first update raises TypeError. nn.Rprop casts it.",
        apis=("Rprop",),
        applies=_is_experimental_in_float16,
        predicts=Outcome("TypeError", "Data type conversion"),
        witnesses=(Witness("halving.float16", None, "TypeError", "optimizer"),),
    ),
    Finding(
        "rprop-ignores-the-schedule",
        "Rprop reads only the first rate of a schedule",
        "The rate is the first step size, and the algorithm adapts the later ones by itself, as "
        "the formula of nn.Rprop shows. Both Rprops accept a schedule, which then changes nothing.",
        apis=("Rprop",),
        applies=lambda s: True,
        predicts=Outcome("ignored"),
        witnesses=(
            Witness("cell.float32", None, "ignored", "optimizer"),
            Witness("halving.float32", None, "ignored", "optimizer"),
        ),
        kind="pitfall",
    ),
    Finding(
        "asgd-rate-acts-late",
        "ASGD applies each scheduled rate one update late",
        "Both ASGDs compute the step size from the rate at the end of an update, and keep it for "
        "the next, as the formula of nn.ASGD shows. So the first rate acts twice, and all others "
        "a step late.",
        apis=("ASGD",),
        applies=lambda s: True,
        predicts=Outcome("late"),
        witnesses=(
            Witness("cell.float32", None, "late", "optimizer"),
            Witness("halving.float32", None, "late", "optimizer"),
        ),
        kind="pitfall",
    ),
)
