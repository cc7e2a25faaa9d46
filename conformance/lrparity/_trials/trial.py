"""One item, made ready: the jobs to play, and what each of their traces is held to."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from itertools import product
from typing import NamedTuple

import numpy as np

from lrparity._cases.subject import Subject
from lrparity._laws.bands import Oracle, Rates, Twin, oracle
from lrparity._laws.laws import REVISION, Standard
from lrparity._trials.check import PLAIN
from lrparity._trials.item import Item
from lrparity._trials.script import Script, Take
from lrparity_adapters.kit.case import Contract
from lrparity_adapters.kit.finding import Finding
from lrparity_adapters.kit.meaning import Invalid
from lrparity_adapters.kit.occasion import Occasion
from lrparity_adapters.worker.messages import Job
from lrparity_adapters.worker.regimen import Regimen
from lrparity_adapters.worker.trace import LR, WEIGHT_DECAY, Raised, Trace
from lrparity_reference import FLOAT32, Arithmetic, Schedule

_ADAM_ERROR = 6 * FLOAT32.roundoff
"""Adam rounds the rate through its moments and bias corrections, which it may keep in float32."""
_QUOTIENT_ROUNDINGS = 8


class Part(NamedTuple):
    """One channel of one parameter group, under one call."""

    subject: Subject
    lr: float
    group: int
    channel: str = LR

    @property
    def readings(self) -> tuple[Schedule, ...]:
        return self.subject.readings(self.lr, self.group, self.channel)

    def schedule(self, reading: int) -> Schedule:
        return self.readings[min(reading, len(self.readings) - 1)]


class Trial:
    def __init__(self, item: Item, findings: Sequence[Finding] = (), release: str = "") -> None:
        self.item, self.findings, self.release = item, findings, release
        self.script = Script(item)
        item.check.write(self.script)
        self.job = _job(self.script)
        self.plain: Trace | None = None
        """What `plain_job` recorded."""
        self._subjects = (
            {} if isinstance(item.about, Contract) else {item.about.case.call: item.about}
        )
        self._standards: dict[tuple[Part, int], list[Standard]] = {}

    def take(self, trace: Trace) -> Take:
        return self.script.takes[trace.take]

    def part(self, take: Take, group: int, channel: str = LR) -> Part:
        subject = self.item.subject
        if call := take.calls.get(group):
            if call not in self._subjects:
                self._subjects[call] = Subject(subject.adapter, replace(subject.case, call=call))
            return Part(self._subjects[call], subject.first_rate, 0, channel)
        lr = take.groups[group].lr
        return Part(subject, subject.first_rate if lr is None else lr, group, channel)

    def occasion(self, take: Take, trace: Trace) -> Occasion:
        subject = self.part(take, trace.group).subject
        return Occasion(
            setup=self.job.setup,
            root=subject.case.call,
            valid=self.job.valid,
            default_lr=subject.case.lr,
            metrics=subject.metrics,
            steps=take.steps,
            past=take.past,
            groups=take.groups,
            group=trace.group,
            added_group=take.added_group,
            earlier=take.earlier,
            channel=subject.as_meant(trace.channel),
            saves=take.saves,
            reads=take.reads,
            getter=trace.getter,
            kept=trace.kept,
            regimen=self.job.regimen or Regimen(),
            rank=trace.rank,
            counted=self.job.arguments if self.job.regimen else "",
            release=self.release,
        )

    def refuses(self, raised: Raised) -> bool:
        """Whether the framework raises this on purpose."""
        return raised.kind in self.item.adapter.refusals and raised.message != "math domain error"

    @cached_property
    def readings(self) -> int:
        """In how many ways the documentation can be read."""
        return max((len(part.readings) for part in self._wanted), default=1)

    def standards(self, part: Part, reading: int) -> list[Standard]:
        """What a trace may meet under one reading: one standard for each way of rounding."""
        if (part, reading) not in self._standards:
            plain = self.plain_of(part)
            self._standards[part, reading] = [
                Standard(
                    each,
                    Twin(plain, each, self._plain_item.arithmetic) if plain else None,
                    self.refuses,
                )
                for each in self.oracles(part, part.schedule(reading))
            ]
        return self._standards[part, reading]

    def plain_of(self, part: Part) -> Trace | None:
        return self.plain.only(part.channel) if self.plain and self._is_plain(part) else None

    def oracles(self, part: Part, schedule: Schedule, cached: bool = True) -> list[Oracle]:
        arithmetic = self._arithmetic
        probe_error = _ADAM_ERROR if self.job.setup.optimizer == "adam" else 0.0
        roundings = [] if arithmetic.working.name == "float64" else [False]
        ways = [arithmetic, *(replace(arithmetic, rounds_gamma=each) for each in roundings)]
        # Another channel is a quotient of two moves. A decay also cancels against the weight.
        roundoff = max(arithmetic.applied.roundoff, probe_error)
        cancels = min(1, part.lr or 1) if part.channel == WEIGHT_DECAY else 1
        floor = 0.0 if part.channel == LR else _QUOTIENT_ROUNDINGS * roundoff / cancels
        return [(oracle if cached else Oracle)(schedule, way, probe_error, floor) for way in ways]

    @cached_property
    def plain_job(self) -> Job | None:
        """The uninterrupted run to compare with, unless one oracle covers every step anyway."""
        item = self._plain_item
        if item.check.against:
            return Trial(item.check.against(item)).job
        parts = [] if self.job.regimen else list(filter(self._is_plain, self._wanted))
        if not any(self.readings > 1 or np.isnan(self._bands(part)[0]).any() for part in parts):
            return None
        script = Script(item)
        reach = item.steps.stop if item.check.trains_throughout else item.mode.longest
        steps = [step for step in sorted({*script.probes, *self._wanted[parts[0]]}) if step < reach]
        script.record("training")
        script.start()
        script.train(steps[-1] + 1 if steps else 0, steps)
        return _job(script)

    @property
    def fingerprint(self) -> str:
        """Of all that decides the verdict: the script, the set-up, the bands and the promises."""
        item, digest = self.item, hashlib.blake2b(digest_size=8)
        if isinstance(item.about, Contract):
            promises: object = item.about.raises
        elif isinstance(meaning := item.about.meaning, Invalid):
            promises = meaning.raises
        else:
            dialects = [(each.name, float(each.start)) for each in meaning.dialects]
            promises = dialects, meaning.refusable, bool(meaning.undefined)
            if fitting := item.about.case.fitting:
                promises = promises, fitting.trainer.clock
            if (crossing := item.about.case.crossing) and crossing.rule.decay_follows is not None:
                promises = promises, crossing.rule.decay_follows
        facts = REVISION, self.job, promises, item.adapter.refusals
        digest.update(json.dumps(facts, default=_without_defaults).encode())
        for part in self._wanted:
            for reading in range(self.readings):
                # Logarithms, and coarse ones, so that no machine's last digit counts.
                with np.errstate(all="ignore"):
                    rates, widths = self._bands(part, reading)
                    sizes = np.log2(np.abs(np.concatenate([rates, widths]))).astype(np.float32)
                digest.update(np.nan_to_num(sizes).tobytes())
        return digest.hexdigest()

    @cached_property
    def _plain_item(self) -> Item:
        """The plain check itself is compared with the call's first mode, on the CPU."""
        if (item := self.item).scenario != PLAIN:
            return item
        return replace(item, mode=item.adapter.modes_of(item.subject.case.call)[0], place="cpu")

    @cached_property
    def _arithmetic(self) -> Arithmetic:
        return replace(self.item.arithmetic, trains_on=True)

    @cached_property
    def _wanted(self) -> dict[Part, list[int]]:
        """The steps that are recorded, for each group and call. An invalid call has no rates."""
        wanted: dict[Part, set[int]] = defaultdict(set)
        for take in self.script.takes if self.job.valid else ():
            for group, channel in product(range(len(take.groups)), (LR, *self.job.channels)):
                wanted[self.part(take, group, channel)].update(take.steps)
        return {part: sorted(steps) for part, steps in wanted.items()}

    def _bands(self, part: Part, reading: int = 0) -> tuple[Rates, Rates]:
        return self.oracles(part, part.schedule(reading))[0].bands(self._wanted[part])

    def _is_plain(self, part: Part) -> bool:
        """Whether the part should get the rates of the plain run."""
        subject = self.item.subject
        return part.subject is subject and part.lr == subject.first_rate and subject.groups == 1


def _job(script: Script) -> Job:
    item = script.item
    if isinstance(item.about, Contract):
        return Job(item.setup, script.actions, item.api)
    subject, call = item.about, item.about.case.call
    crossing, fitting = subject.case.crossing, subject.case.fitting
    return Job(
        item.setup,
        script.actions,
        call.api,
        call.source,
        valid=not isinstance(subject.meaning, Invalid),
        needs=[(c.api, [name for name in c.arguments if name != "optimizer"]) for c in call.walk()],
        lr=subject.first_rate,
        stop=item.steps.stop,
        metrics=list(subject.metrics) or None,
        channels=() if item.mode.rate_only else subject.channels,
        arguments=crossing.rule.arguments if crossing else fitting.counted if fitting else "",
        regimen=fitting.regimen if fitting else None,
    )


def _without_defaults(record: object) -> dict[str, object]:
    """A field that a later release adds leaves the fingerprints as they are."""
    defaults = vars(type(record))
    return {k: v for k, v in vars(record).items() if k not in defaults or v != defaults[k]}
