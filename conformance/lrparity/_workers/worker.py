"""A long-lived worker that is replaced when it dies, so that a crash costs one job."""

import tempfile
import threading
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby, islice
from typing import Self

import msgspec

from lrparity._workers.environments import Interpreter, variables_for
from lrparity._workers.errors import SetupError
from lrparity._workers.process import Died, Process
from lrparity_adapters.kit.adapter import Adapter
from lrparity_adapters.worker.messages import Answer, Hello, Job
from lrparity_adapters.worker.setup import Setup

_FIRST_IMPORT = 3600
"""Seconds. Some frameworks compile themselves then."""
_BATCHES_AHEAD = 3


def _manner(setup: Setup) -> tuple[str, str, str]:
    """What decides how fast a set-up trains."""
    return setup.execution, setup.held, setup.loop


class Worker:
    def __init__(self, adapter: Adapter, interpreter: Interpreter) -> None:
        self.adapter, self._interpreter = adapter, interpreter
        self._longest = {_manner(mode.setup): mode.longest for mode in reversed(adapter.modes)}
        self._scratch = tempfile.TemporaryDirectory(prefix="lrparity-", ignore_cleanup_errors=True)
        self._process: Process | None = None
        self._place = ""
        """That of the jobs so far. A framework may keep to the first device that it has used."""
        self._starting, self._is_closed = threading.Lock(), False
        self.seconds = 0.0
        self.hello: Hello

    def __enter__(self) -> Self:
        try:
            self._running()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *exception: object) -> None:
        """Another thread may be waiting for an answer. It gets a `SetupError`."""
        with self._starting:
            self._is_closed = True
        self._stop()
        self._scratch.cleanup()

    def answers(self, jobs: Iterable[Job]) -> Iterator[Answer]:
        """One answer per job, in order. The worker runs ahead while the caller judges."""
        for place, there in groupby(jobs, key=lambda job: job.setup.place):
            if self._place not in ("", place):
                self._stop()
            self._place = place
            yield from self._answers(there)

    def _answers(self, jobs: Iterable[Job]) -> Iterator[Answer]:
        waiting, sent = self.batches(jobs), deque[deque[Job]]()
        while True:
            for batch in islice(waiting, max(0, _BATCHES_AHEAD - len(sent))):
                self._running().send(batch)
                sent.append(deque(batch))
            if not sent:
                return
            job = sent[0].popleft()
            answer = self._answer(job)
            if answer.died:
                # An earlier job or its batch may be to blame, so try it alone in a new worker.
                self._running().send([job])
                death, answer = answer.died, self._answer(job)
                if not answer.died:
                    answer.warnings.append(f"{death} among other jobs, but not on this one alone")
                suspects = [deque([other]) for other in sent.popleft()]
                sent = deque([*suspects, *sent])
                for unanswered in sent:
                    self._running().send(list(unanswered))
            elif not sent[0]:
                sent.popleft()
            yield answer

    def batches(self, jobs: Iterable[Job]) -> Iterator[list[Job]]:
        for _, alike in groupby(jobs, key=lambda job: replace(job.setup, optimizer="", drives="")):
            while batch := list(islice(alike, self.adapter.batch)):
                yield batch

    def _answer(self, job: Job) -> Answer:
        longest = 1 if job.regimen else self._longest[_manner(job.setup)]
        patience = self.adapter.patience * max(1, job.updates / longest)
        try:
            answer = msgspec.convert(self._running().receive(patience), Answer)
        except Died as death:
            self._stop()
            return Answer(died=str(death), hung=death.hung)
        self.seconds += answer.seconds
        return answer

    def _running(self) -> Process:
        if process := self._process:
            return process
        python, adapter = self._interpreter.python, self.adapter
        variables = variables_for(adapter, python)
        if (name := adapter.environment.compilations) and (kept := self._interpreter.kept):
            variables[name] = str(kept.folder / "compiled")
        try:
            with self._starting:
                if self._is_closed:
                    raise SetupError("the run has ended")
                driver = adapter.folder / adapter.driver
                process = self._process = Process(python, driver, self._scratch.name, variables)
            self.hello = msgspec.convert(process.receive(_FIRST_IMPORT), Hello)
        except (Died, OSError) as error:
            cause = (process and process.last_words()) or error
            problem = f"{adapter.name} does not start in {python}"
            raise SetupError(f"{problem}: {cause}; {self._interpreter.cure}") from None
        self.seconds += self.hello.seconds
        return process

    def _stop(self) -> None:
        process, self._process = self._process, None
        if process:
            process.stop()
