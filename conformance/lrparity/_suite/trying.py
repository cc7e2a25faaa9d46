"""Puts items to a worker, and judges its answers."""

from collections.abc import Container, Iterable, Iterator, Sequence
from itertools import tee
from typing import NamedTuple

from lrparity._trials.item import Item
from lrparity._trials.trial import Trial
from lrparity._trials.verdicts import Judgement, judge
from lrparity._workers.pool import Pool
from lrparity._workers.worker import Worker
from lrparity_adapters.kit.adapter import Adapter
from lrparity_adapters.kit.case import Case
from lrparity_adapters.kit.finding import Finding
from lrparity_adapters.worker.messages import Job
from lrparity_adapters.worker.trace import Trace


class Tried(NamedTuple):
    trial: Trial
    judgement: Judgement
    warnings: list[str]


def tried(
    items: list[Item], worker: Worker | Pool, findings: Sequence[Finding] | None = None
) -> Iterator[Tried]:
    """By default, the findings that may excuse a fault are those of the worker's release."""
    devices, release = worker.hello.devices, worker.hello.version
    if findings is None:
        findings = worker.adapter.findings_at(release)
    here = (Trial(item, findings, release) for item in items if not _untried(item, devices))
    now, ahead = tee(_with_jobs(here))
    answers = worker.answers(job for _, jobs in ahead for job in jobs)
    plain: dict[str, Trace | None] = {}
    for trial, jobs in now:
        for job in jobs:
            answer = next(answers)
            if job == trial.plain_job:
                plain[repr(job)] = next(iter(answer.traces), None)
        if trial.plain_job and trial.plain_job != trial.job:
            trial.plain = plain[repr(trial.plain_job)]
        yield Tried(trial, judge(trial, answer), answer.warnings)
    for item in items:
        if judgement := _untried(item, devices):
            yield Tried(Trial(item), judgement, [])


def _untried(item: Item, devices: Container[str]) -> Judgement | None:
    """The judgement on an item that no worker is asked about."""
    fitting = item.case.fitting if isinstance(item.case, Case) else None
    if fitting and (reason := fitting.trainer.lacks.get(item.scenario)):
        return Judgement("unsupported", reason)
    if fitting and (reason := fitting.trainer.left_out.get(item.scenario)):
        return Judgement("not_run", reason)
    if item.place in devices:
        return None
    reasons = [fitting.trainer.needs_gpu[item.scenario]] if fitting else []
    return Judgement("not_run", ", and ".join([*reasons, absent(item.adapter, item.place)]))


def absent(adapter: Adapter, place: str) -> str:
    return f"{adapter.title} finds no {place.upper()} here"


def _with_jobs(trials: Iterable[Trial]) -> Iterator[tuple[Trial, list[Job]]]:
    """A trial's own job comes last. A plain run that several need is played once."""
    asked: set[str] = set()
    for trial in trials:
        plain = trial.plain_job
        is_new = plain and plain != trial.job and repr(plain) not in asked
        asked.add(repr(plain))
        yield trial, [plain, trial.job] if plain and is_new else [trial.job]
