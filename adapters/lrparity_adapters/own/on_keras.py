"""A user's schedule or callback, on Keras's optimizers."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import keras

from lrparity_adapters.backends.keras.driver import KerasBackend, KerasTraining
from lrparity_adapters.loops.keras import Applying, Fitting
from lrparity_adapters.own.attributes import attributes, is_the_frameworks, walk
from lrparity_adapters.own.factory import Factory, Own
from lrparity_adapters.own.leaping import Leaping
from lrparity_adapters.own.traits import SAVED, Unusable
from lrparity_adapters.worker.messages import Group, Job

_SCHEDULE = keras.optimizers.schedules.LearningRateSchedule


class OwnFitting(Leaping, Fitting):
    def attributes(self) -> dict[str, str]:
        schedule = self.model.optimizer._learning_rate
        has_config = not is_the_frameworks(schedule.get_config)
        saved = {SAVED: " ".join(schedule.get_config())} if has_config else {}
        return {**attributes(schedule), **saved}


class OwnApplying(OwnFitting, Applying):
    pass


class OwnKeras(Own, KerasBackend):
    def __init__(self, factory: Factory) -> None:
        super().__init__(factory)
        if (backend := keras.backend.backend()) != "jax":
            raise Unusable(f"Keras is checked on JAX, not on {backend}; set KERAS_BACKEND=jax")
        built, lacks = factory(), {}
        self.is_callback = isinstance(built, keras.callbacks.Callback)
        if self.is_callback:
            lacks = {"resume": "Keras saves no state of a callback", "jit": "it is not compiled"}
        elif not isinstance(built, _SCHEDULE):
            raise Unusable(f"{factory.name} gives no LearningRateSchedule and no callback")
        elif type(built).get_config is _SCHEDULE.get_config:
            lacks = {"resume": "it has no get_config"}
        kinds = (type(part) for _, part in walk(built) if isinstance(part, _SCHEDULE))
        self.custom: dict[str, Any] = {kind.__name__: kind for kind in kinds}
        self.traits = factory.traits(
            "keras",
            built,
            idioms="" if self.is_callback else "function",
            lacks=lacks,
            takes_metrics=hasattr(built, "monitor"),
        )

    def start(self, job: Job, groups: Sequence[Group]) -> KerasTraining:
        if self.is_callback:
            return Fitting(self, job, groups)
        return (OwnFitting if job.setup.loop == "fit" else OwnApplying)(self, job, groups)

    @contextmanager
    def within(self, job: Job) -> Iterator[None]:
        with super().within(job), keras.saving.custom_object_scope(self.custom):
            yield


DRIVER = OwnKeras
