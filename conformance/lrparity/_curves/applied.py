"""The rates that a model was really trained with."""

from lrparity._curves.curve import Curve
from lrparity._curves.goal import Goal
from lrparity_adapters.kit.adapter import Adapter
from lrparity_adapters.kit.call import InputError
from lrparity_adapters.kit.case import Case
from lrparity_adapters.kit.prediction import Foreseen
from lrparity_reference import probes

_SYMPTOMS = {
    "nan": "gives NaN",
    "infinite": "gives an infinite rate",
    "crash": "crashes",
    "hang": "hangs",
    "refused": "is refused",
    "accepted": "is accepted",
    "recompiles": "compiles anew",
}


def symptom_in_words(symptom: str) -> str:
    return _SYMPTOMS.get(symptom, f"raises {symptom}")


def really(adapter: Adapter, case: Case, trained: range | None = None) -> Curve:
    """The call under its known bugs. Raises `InputError` if they end its training."""
    documented, curve = Curve(adapter, case), Curve(adapter, case, applied=True)
    bugs = [name for name in curve.followed if name not in documented.followed]
    if not bugs or not documented.steps:
        return documented
    training = Goal(documented)
    trained = trained or training.shown
    failure = next((f"fails with {each.symptom}" for _, each in curve.outcomes), "")
    steps = probes(documented.schedule, trained)
    for step in () if failure else steps:
        try:
            curve.schedule.rate(step)
        except Foreseen as foreseen:
            failure = f"{symptom_in_words(foreseen.outcome.symptom)} at step {step:,}"
            break
    if failure:
        raise InputError(
            f"in {adapter.name}, this call {failure} (known as {', '.join(bugs)}), so no model was "
            "trained with it; --documented goes by the rates that it promises"
        )
    return documented if training.difference(curve, trained) is None else curve
