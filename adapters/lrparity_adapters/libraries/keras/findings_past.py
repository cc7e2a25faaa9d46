"""The faults that only earlier releases of Keras have."""

from dataclasses import replace

from lrparity_adapters.kit.finding import Finding, Situation, Witness
from lrparity_adapters.kit.occasion import Way
from lrparity_adapters.libraries.keras.models import Reducer
from lrparity_reference import Schedule

_WITH_THE_SAME_CALLBACK = (Way.RESTART, Way.RESTART_UNRESET, Way.ROLL_BACK)


def _keeps_its_best(s: Situation) -> Schedule:
    model = s.schedule if isinstance(s.schedule, Reducer) else Reducer(s.args, s.lr, s.metrics)
    return replace(model, recalls=(s.at, max(event.left for event in s.past)))


PAST_FINDINGS = (
    Finding(
        "plateau-keeps-best-across-fits",
        "In a second fit, ReduceLROnPlateau still has the best metric of the first",
        "Each call of fit resets the callback's patience and cooldown, but not its best value. "
        "A new model's steady progress then counts as a plateau until it beats the old model, and "
        "its rate is cut from the start.",
        ("ReduceLROnPlateau",),
        (
            Witness(
                "keras.ReduceLROnPlateau(factor=0.5, patience=1)",
                1,
                0.5,
                "reuse",
                metrics=(4.0, 3.0, 2.0, 1.0),
            ),
        ),
        applies=lambda s: s.way in _WITH_THE_SAME_CALLBACK,
        predicts=_keeps_its_best,
        upstream="https://github.com/keras-team/keras/pull/22967",
    ),
)
