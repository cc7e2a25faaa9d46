"""The scenarios, each written once for all frameworks. They record, and judge nothing."""

from __future__ import annotations

import copy
import inspect
import time
import warnings
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import replace
from typing import Any

from lrparity_adapters.worker.messages import Answer, Job, Raised, Trace
from lrparity_adapters.worker.training import Driver, Training, Unavailable, Unsupported

_LONGEST_MESSAGE = 400


def answer(driver: Driver, job: Job) -> Answer:
    began, play, warned = time.perf_counter(), _Play(driver, job), set()
    with warnings.catch_warnings():
        warnings.simplefilter("always")
        warnings.showwarning = lambda message, category, *where, **more: warned.add(
            f"{category.__name__}: {_brief(message)}"
        )
        try:
            _check_needs(driver, job)
            with driver.within(job):
                getattr(play, job.scenario)()
            result = Answer(play.traces, sorted(play.proofs))
        except Unsupported as error:
            result = Answer(unsupported=str(error))
        except Unavailable as error:
            result = Answer(unavailable=str(error))
    result.warnings, result.seconds = sorted(warned), time.perf_counter() - began
    return result


def _brief(message: object) -> str:
    text = " ".join(str(message)[: 4 * _LONGEST_MESSAGE].split())[:_LONGEST_MESSAGE]
    return text.encode(errors="replace").decode()


def _check_needs(driver: Driver, job: Job) -> None:
    for api, arguments in job.needs:
        try:
            parameters = inspect.signature(eval(api, dict(driver.namespace))).parameters
        except AttributeError:
            raise Unsupported(f"this release has no {api}") from None
        if not any(each.kind is each.VAR_KEYWORD for each in parameters.values()):
            for name in arguments:
                if name not in parameters:
                    raise Unsupported(f"in this release, {api} has no argument {name}")


class _Play:
    """One job. Each public method is a scenario."""

    def __init__(self, driver: Driver, job: Job) -> None:
        self.driver, self.job = driver, job
        self.traces: list[Trace] = []
        self.proofs: set[tuple[str, bool]] = set()
        self.position: int | None = None
        self.training: Training | None = None
        self.current: list[Trace] = []

    def step(self) -> None:
        with self._tracing("training"):
            self._train(self._start(), 0, self.job.stop, self.job.probes)

    reject = step

    def resume(self) -> None:
        if self.job.history:
            self._replay()
        for at, stop, state in self._checkpoints():
            with self._tracing("after a resume", at):
                self._train(self._loaded(state), at, stop)

    def rebuild(self) -> None:
        for at, stop, state in self._checkpoints():
            with self._tracing("after a rebuild", at):
                self._train(self.driver.rebuild(self.job, state, at), at, stop)

    def jump(self) -> None:
        with self._tracing("training"):
            travelled = self._start()
        if self.current[0].raised:
            return
        for at, stop in self.job.points:
            with self._tracing("after a jump", at):
                fresh = self._start()
                fresh.jump(at)
                self._train(fresh, at, stop)
        for at, stop in reversed(self.job.points):
            with self._tracing("after a jump back", at):
                travelled.jump(at)
                self._train(travelled, at, min(stop, at + 2))

    def groups(self) -> None:
        job = self.job
        with self._tracing("groups with their own rates", rates=job.rates):
            self._train(self.driver.start(job, job.rates), 0, job.stop, job.probes)
        with self._tracing("groups that share a rate", rates=[job.rates[0]] * 2):
            self._train(self.driver.start(job, [None, None]), 0, job.stop, job.probes)
        if job.late_group:
            with self._tracing("a group added later", rates=job.rates):
                training = self._start()
                training.add_group(job.rates[1])
                self._train(training, 0, job.stop, job.probes)

    def read(self) -> None:
        seen: dict[str, list[tuple[int, float, Any]]] = {}
        with self._tracing("training while reading"):
            training, done = self._start(), 0
            for step in self.job.probes:
                self._train(training, done, step, [])
                training.read()  # A getter with a side effect shows on the second reading.
                for getter, value in training.read().items():
                    seen.setdefault(getter, []).append((step, training.number(value), value))
                done = step + 1
                self._train(training, step, done)
        for getter, readings in seen.items():
            steps, rates, values = map(list, zip(*readings))
            later = [training.number(value) for value in values]
            for label, numbers in ((getter, rates), (f"{getter}, looked at later", later)):
                self.traces.append(Trace(label, self.job.rates[0], steps=steps, rates=numbers))

    def reuse(self) -> None:
        job = self.job
        with self._tracing("training"):
            training = self._start()
            half = job.stop // 2
            self._train(training, 0, half, job.probes[: bisect_left(job.probes, half)])
        trains = not self.current[0].raised
        if trains:
            with self._tracing("a second scheduler", 0):
                training.restart()
                self._train(training, 0, job.stop, job.probes)
        if trains and job.earlier_call:
            with self._tracing("a scheduler after one with other rates", 0):
                changing = replace(job, call=job.earlier_call)
                training = self.driver.start(changing, job.rates[:1])
                changing.call = job.call
                training.restart()
                self._train(training, 0, job.stop, job.probes)
        for at, stop, state in self._checkpoints():
            for label in ("after a resume", "after loading the same state again"):
                with self._tracing(label, at):
                    self._train(self._loaded(state), at, stop)

    def contract(self) -> None:
        names = dict(self.driver.namespace)
        with self._tracing("setup"):
            if not eval(self.job.requires, names):
                raise Unsupported(f"this release lacks the feature: not {self.job.requires}")
            exec(self.job.setup, names)
        if not self.current[0].raised:
            with self._tracing("contract"):
                exec(self.job.call, names)

    def _replay(self) -> None:
        """Play the job's history, with a new trace after each load and jump."""
        with self._tracing("training"):
            training = self._start()
        position, jumped, saved = 0, False, (0, False, None)
        for action in self.job.history:
            if self.current[0].raised:
                return
            verb, _, number = action.partition(" ")
            if verb == "jump":
                position, jumped = int(number), True
                self._open("after a jump", position)
            elif verb == "load":
                position, jumped, _ = saved
                self._open("after a jump and a resume" if jumped else "after a resume", position)
            with self._catching():
                if verb == "step":
                    self._train(training, position, position + int(number))
                    position += int(number)
                elif verb == "save":
                    saved = position, jumped, training.save()
                elif verb == "load":
                    # Loading one object twice is the business of `reuse`.
                    training = self._loaded(copy.deepcopy(saved[2]))
                else:
                    training.jump(position)

    def _start(self) -> Training:
        return self.driver.start(self.job, self.job.rates[:1])

    def _loaded(self, state: Any) -> Training:
        training = self._start()
        training.load(state)
        return training

    def _checkpoints(self) -> list[tuple[int, int, Any]]:
        """Train once, and save before each of the job's points."""
        saved, probes = [], self.job.probes
        if self.job.points:
            with self._tracing("training while saving"):
                training, done = self._start(), 0
                for at, stop in self.job.points:
                    between = probes[bisect_left(probes, done) : bisect_left(probes, at)]
                    self._train(training, done, at, between)
                    saved.append((at, stop, training.save()))
                    done = at
        return saved

    def _train(
        self, training: Training, start: int, stop: int, probes: Sequence[int] | None = None
    ) -> None:
        self.position, steps = start, range(start, stop)
        wanted = steps if probes is None else probes
        if not steps:
            return
        self.training, training.reached = training, start
        for index, rates in enumerate(training.train(self.job, steps, wanted)):
            if len(rates) != len(self.current):
                raise Unavailable(
                    f"the driver measured {len(rates)} groups, not {len(self.current)}"
                )
            for trace, rate in zip(self.current, rates):
                trace.steps.append(wanted[index])
                trace.rates.append(float(rate))
            if not index:
                self.proofs.add(training.proof())
            self.position = wanted[index] + 1
        if wanted and self.position <= wanted[-1]:
            raise Unavailable(f"the driver stopped before step {wanted[-1]}")
        self.position, self.training = stop, None
        if wanted:
            self.proofs.add(training.proof())

    def _tracing(
        self, label: str, at: int | None = None, rates: Sequence[float] = ()
    ) -> AbstractContextManager[None]:
        self._open(label, at, rates)
        return self._catching()

    def _open(self, label: str, at: int | None, rates: Sequence[float] = ()) -> None:
        groups = enumerate(rates or self.job.rates[:1])
        self.current = [Trace(label, lr, group, at) for group, lr in groups]
        self.traces += self.current
        self.position = at

    @contextmanager
    def _catching(self) -> Iterator[None]:
        """An exception ends the current traces, and the scenario goes on."""
        try:
            yield
        except (Unsupported, Unavailable):
            raise
        except Exception as error:
            if self.training:
                self.position = max(self.position or 0, self.training.reached)
                self.training = None
            self.current[0].raised = Raised(type(error).__name__, _brief(error), self.position)
