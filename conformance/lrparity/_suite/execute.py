"""Executes a plan, and gives the run."""

import math
import time
from collections.abc import Callable
from datetime import UTC, datetime
from importlib import metadata

from lrparity._checks import CHECKS
from lrparity._suite import collection
from lrparity._suite.catalogue import catalogue_of
from lrparity._suite.crossings import optimizers_of
from lrparity._suite.ledger import Ledger
from lrparity._suite.plan import Plan
from lrparity._suite.trying import absent, tried
from lrparity._suite.usage import usage_of
from lrparity._workers.environments import Interpreter
from lrparity._workers.errors import SetupError
from lrparity._workers.pool import Pool, cores
from lrparity_adapters.kit.adapter import Adapter, Mode
from lrparity_adapters.worker.messages import Hello
from lrparity_reports import causes, runfile
from lrparity_reports.runfile import Result, Run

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
    results, findings = ledger.close(interpreter)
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
        catalogue=catalogue_of(adapter),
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
        rank=adapter.rank,
        ways=usage_of(adapter).ways,
    )


def _mode(mode: Mode) -> runfile.Mode:
    setup = {name: str(value) for name, value in vars(mode.setup).items() if value}
    del setup["place"], setup["optimizer"], setup["drives"]  # Each result has its own.
    return runfile.Mode(mode.name, mode.kind, mode.description, setup)
