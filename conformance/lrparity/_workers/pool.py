"""Several workers that share the jobs. Their answers come in the order of the jobs."""

import os
import queue
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from itertools import islice
from typing import Self

from lrparity._workers.environments import Interpreter
from lrparity._workers.worker import Worker
from lrparity_adapters.kit.adapter import Adapter
from lrparity_adapters.worker.messages import Answer, Job

_MOST_BY_DEFAULT = 8
"""One process judges for all of them, and keeps up with no more."""
_BATCHES_AHEAD = 16
"""For each worker: enough that one slow batch does not hold up the others."""


def cores() -> int:
    usable = os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else ()
    return min(len(usable) or os.cpu_count() or 1, _MOST_BY_DEFAULT)


class Pool:
    """The batches are those of a single worker, since a framework may compile each as a whole."""

    def __init__(self, adapter: Adapter, interpreter: Interpreter, size: int) -> None:
        self.adapter = adapter
        self._workers = [Worker(adapter, interpreter) for _ in range(size)]
        self._idle = queue.SimpleQueue[Worker]()
        self._threads = ThreadPoolExecutor(size)
        self._stack = ExitStack()

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            stack.callback(self._threads.shutdown, cancel_futures=True)
            for worker in self._workers:
                stack.push(worker)
                self._idle.put(worker)
            # The others wait for this one, since a first import may compile the framework.
            self.hello = self._workers[0].__enter__().hello
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *exception: object) -> None:
        self._stack.close()

    @property
    def seconds(self) -> float:
        return sum(worker.seconds for worker in self._workers)

    def answers(self, jobs: Iterable[Job]) -> Iterator[Answer]:
        if not self._workers[1:]:
            yield from self._workers[0].answers(jobs)
            return
        waiting, sent = self._workers[0].batches(jobs), deque[Future[list[Answer]]]()
        while True:
            room = _BATCHES_AHEAD * len(self._workers) - len(sent)
            sent += (self._threads.submit(self._play, batch) for batch in islice(waiting, room))
            if not sent:
                return
            yield from sent.popleft().result()

    def _play(self, batch: list[Job]) -> list[Answer]:
        worker = self._idle.get()
        try:
            return list(worker.answers(batch))
        finally:
            self._idle.put(worker)
