"""Executes a plan, and gives the run."""

import math
import time
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from importlib import metadata

from lrparity._cases.catalogue import CATALOGUE
from lrparity._cases.subject import Subject
from lrparity._checks import CHECKS
from lrparity._suite import collection
from lrparity._suite.crossings import optimizers_of
from lrparity._suite.ledger import Ledger
from lrparity._suite.plan import Plan
from lrparity._suite.trying import absent, tried
from lrparity._workers.environments import Interpreter, SetupError
from lrparity._workers.pool import Pool, cores
from lrparity_adapters.kit.adapter import Adapter, Mode
from lrparity_adapters.worker.messages import Hello
from lrparity_reference import Schedule
from lrparity_reports import causes, runfile
from lrparity_reports.runfile import Result, Run

_MOST_DRAWN = 100
_WORTH_A_WORKER = 100
"""Fewer items take less time than one more import of the framework."""


def execute(
    plan: Plan,
    interpreter: Interpreter,
    on_result: Callable[[Result], object] = lambda _: None,
    jobs: int | None = None,
) -> Run:
    """Interrupted, it returns what it has as a partial run. Raises `SetupError`."""
    adapter, began, date = plan.adapter, time.perf_counter(), datetime.now(UTC)
    size = jobs or min(cores(), math.ceil(len(plan.items) / _WORTH_A_WORKER)) or 1
    with Pool(adapter, interpreter, size) as worker:
        hello = worker.hello
        for place in set(plan.selection.places) - set(hello.devices):
            raise SetupError(f"--place {place}: {absent(adapter, place)}")
        ledger = Ledger(adapter, hello.version, interpreter.pinned)
        try:
            for each in tried(plan.items, worker):
                on_result(ledger.add(each))
        except KeyboardInterrupt:
            pass
    results, findings = ledger.close()
    run = Run(
        format=runfile.FORMAT,
        suite=metadata.version("lrparity"),
        date=date.isoformat(timespec="seconds"),
        target=_target(adapter, hello, interpreter),
        selection=plan.selection,
        digest=plan.digest,
        complete=len(results) == len(plan.items),
        results=results,
        findings=findings,
        dialects=[dialect for _, dialect in sorted(ledger.dialects.items())],
        catalogue=[] if adapter.borrows else list(_catalogue(adapter)),
        uncovered=sorted(set(hello.exported) - covered(adapter)),
        timing=runfile.Timing(round(time.perf_counter() - began, 3), round(worker.seconds, 3)),
        shard=plan.shard,
        checks=[
            runfile.Check(c.name, c.summary, c.occasion, sorted(ledger.ways[c.name]))
            for c in CHECKS.values()
        ],
        planned=plan.planned,
        optimizers=list(optimizers_of(adapter)),
        trainers=[
            runfile.Trainer(t.api, t.docs, **vars(t.clock), left_out=sorted(t.left_out))
            for t in adapter.trainers
        ],
    )
    return causes.joined(run)


def covered(adapter: Adapter) -> set[str]:
    """The APIs that some case exercises, in the drivers' notation."""
    examples = collection.examples(adapter)
    cases = *examples, *adapter.more_cases([case for case in examples if case.model])
    calls = [part for case in cases for part in case.call.walk()]
    variants = (
        f"{c.api}[{value}]" for c in calls for value in adapter.bindings.of(c).when.values()
    )
    optimizers = [rule.api for rule in adapter.optimizers]
    # A contract covers an API that no call can spell, but it must not stand in for an optimizer.
    contracts = () if optimizers else (each.api for each in collection.contracts(adapter))
    return {*(call.api for call in calls), *variants, *optimizers, *contracts}


def _target(adapter: Adapter, hello: Hello, interpreter: Interpreter) -> runfile.Target:
    return runfile.Target(
        framework=adapter.name,
        title=adapter.title,
        version=hello.version,
        python=hello.python,
        platform=hello.platform,
        packages=hello.packages,
        devices=hello.devices,
        imports=adapter.imports,
        modes=[_mode(mode) for mode in adapter.modes],
        wheels=interpreter.wheels,
    )


def _mode(mode: Mode) -> runfile.Mode:
    setup = {name: str(value) for name, value in vars(mode.setup).items() if value}
    del setup["place"], setup["optimizer"], setup["drives"]  # Each result has its own.
    return runfile.Mode(mode.name, mode.kind, mode.description, setup)


def _catalogue(adapter: Adapter) -> Iterator[runfile.CatalogueEntry]:
    channels = _channels(adapter)
    for entry in CATALOGUE:
        subject = collection.expressed(adapter, entry)
        yield runfile.CatalogueEntry(
            entry.name,
            entry.title,
            entry.formula,
            entry.description,
            entry.source,
            _curve(entry.schedule, entry.shown),
            [runfile.number(metric) for metric in entry.metrics or ()],
            _expression(subject) if subject else None,
            entry.parameters,
            [each for (row, _), each in channels.items() if row == entry.name],
        )


def _channels(adapter: Adapter) -> dict[tuple[str, str], runfile.Channel]:
    """The first example that moves each value, by row. The catalogue's calls move only the rate."""
    found: dict[tuple[str, str], runfile.Channel] = {}
    for case in collection.examples(adapter):
        subject = Subject(adapter, case)
        row, lr = case.schedule or adapter.bindings.of(case.call).schedule, subject.first_rate
        for name in subject.channels:
            schedule, steps = subject.readings(lr, 0, name)[0], subject.steps[:_MOST_DRAWN]
            if len({rate for rate in schedule.rates(steps) if math.isfinite(rate)}) > 1:
                given, curve = lr if subject.takes_optimizer else None, _curve(schedule, steps)
                found.setdefault((row, name), runfile.Channel(name, case.call.source, given, curve))
    return found


def _expression(subject: Subject) -> runfile.Expression:
    return runfile.Expression(
        subject.case.call.source,
        subject.case.lr if subject.takes_optimizer else None,
        _curve(subject.schedule, subject.steps),
        subject.adapter.bindings.of(subject.case.call).docs,
    )


def _curve(schedule: Schedule, steps: range) -> runfile.Curve:
    return runfile.Curve(list(steps), [runfile.number(rate) for rate in schedule.rates(steps)])
