"""The script of last resort: the worker and the driver themselves, with the job that went wrong."""

import ast
import json
from collections.abc import Iterator
from dataclasses import asdict
from itertools import product
from pathlib import Path
from pprint import pformat

import lrparity_adapters
from lrparity._trials.fits import label_of
from lrparity._trials.item import Item
from lrparity._trials.trial import Trial
from lrparity._trials.verdicts import KEPT
from lrparity_adapters.kit.case import Case
from lrparity_adapters.worker.messages import Job
from lrparity_adapters.worker.trace import LOG, Trace
from lrparity_reports.runfile import Evidence

_PACKAGES = Path(lrparity_adapters.__file__).parent.parent

_REPLAY = """
def replay():
    driver = DRIVER()
    driver.prepare([JOB])
    traces = answer(driver, JOB).traces
    print("call    ", JOB.call)
    if SYMPTOM in ("accepted", "crash", "hang"):
        raised = traces[-1].raised
        print("observed", raised or "no exception")
        print("expected", "a refusal" if SYMPTOM == "accepted" else "no crash")
        return SYMPTOM == "accepted" and not (raised and raised.step is None)
    if SYMPTOM == "recompiles":
        counts = traces[0].channels[COMPILATIONS]
        print("observed", "compilations so far, at each step:", counts)
        print("expected", "that they stop")
        return counts[-1] > counts[-2] > counts[-3]
    for trace in traces:
        if trace.raised and (BAND is None and SYMPTOM in (trace.raised.kind, "refused")):
            print("observed", trace.raised)
            print("expected", "no such exception" if EXPECTED is None else EXPECTED)
            return True
        if (trace.take, trace.group, trace.getter, trace.kept) in TRACES and STEP in trace.steps:
            rate = trace.channels[CHANNEL][trace.steps.index(STEP)]
            print("observed", rate, "at step", STEP)
            print("expected", "a finite rate, not negative" if EXPECTED is None else EXPECTED)
            if BAND is None:
                return not 0 <= rate < float("inf")
            return not abs(rate - EXPECTED) <= BAND
    return False


raise SystemExit(int(replay()))
"""
_REPLAY_DESCENT = """
def replay():
    driver, moves = DRIVER(), []
    print("call    ", JOB.setup.optimizer, JOB.setup.kernel, JOB.setup.dtype, "under", JOB.call)
    print("expected", "no fault such as this:", DIAGNOSIS)
    for job in filter(None, (JOB, AGAINST and Job.read(AGAINST))):
        for trace in answer(driver, job).traces:
            if trace.raised or not all(abs(w) < inf for row in trace.weights for w in row):
                print("observed", trace.raised or "weights that are not finite")
                return True
            rows = [[w for part in initial_weights() for row in part for w in row], *trace.weights]
            moves.append([[b - a for a, b in zip(*pair)] for pair in zip(rows, rows[1:])])
            print("observed", "the first weight moves by", [row[0] for row in moves[-1]])
    if len(moves) == 1:  # Only the decay moves the weights.
        first, second = (moves[0][step][0] / rows[step][0] for step in (0, 1))
        return LAW == "decay" and (not first or (abs(second / first - 1) > 0.01) != FOLLOWS)
    if SYMPTOM in ("ignored", "late"):
        return moves[1][:3] == moves[2][:3]
    pairs = zip(moves[0][STEP], moves[1][STEP]) if BAND else ()
    return any(abs(got - due) > 2 * abs(due) * BAND / EXPECTED for got, due in pairs)


raise SystemExit(int(replay()))
"""
_REPLAY_FIT = """
def replay():
    print("call    ", JOB.setup.loop, "under", JOB.call, JOB.regimen)
    print("expected", "no fault such as this:", DIAGNOSIS)
    for trace in answer(DRIVER(), JOB).traces:
        print("observed", trace.getter or "by batch", trace.raised or trace.rates)
        rate = dict(zip(trace.steps, trace.rates)).get(STEP, nan)
        if trace.raised or ((trace.take, trace.rank, trace.getter) in TRACES and not_due(rate)):
            return True
    return False


def not_due(rate):
    return not (abs(rate - EXPECTED) <= BAND if BAND else rate == rate)


raise SystemExit(int(replay()))
"""


def whole_script(item: Item, fault: Evidence) -> str:
    """The worker's own code, joined into one file, and the job that went wrong."""
    variables = dict(item.adapter.environment.variables)
    trial = Trial(item)
    facts: dict[str, object] = {
        "SYMPTOM": fault.symptom,
        "TRACES": list(_traces(trial, fault)),
        "CHANNEL": fault.channel,
        "STEP": fault.step,
        "EXPECTED": fault.expected and float(fault.expected),
        "BAND": fault.band and float(fault.band),
    }
    if crossing := isinstance(item.case, Case) and item.case.crossing:
        facts |= {
            "AGAINST": item.check.against and trial.plain_job and _as_data(trial.plain_job),
            "DIAGNOSIS": fault.diagnosis,
            "LAW": fault.law,
            "FOLLOWS": crossing.rule.decay_follows,
        }
    if trial.job.regimen:
        facts |= {"DIAGNOSIS": fault.diagnosis, "TRACES": list(_fitted(trial, fault))}
    seen: set[Path] = set()
    player = _PACKAGES / "lrparity_adapters/worker/player.py"
    return "\n".join(
        [
            '"""Replays a divergence with the framework alone. Exits 1 while it is there."""',
            "from __future__ import annotations",
            "import os",
            "from math import inf, nan",
            f"os.environ.update({variables!r})",
            *_inlined(player, seen),
            *_inlined(item.adapter.folder / item.adapter.driver, seen),
            f"JOB = Job.read({pformat(_as_data(trial.job), compact=True, sort_dicts=False)})",
            *(f"{name} = {value!r}" for name, value in facts.items()),
            _REPLAY_DESCENT if crossing else _REPLAY_FIT if trial.job.regimen else _REPLAY,
        ]
    )


def _as_data(job: Job) -> object:
    return json.loads(json.dumps(asdict(job)))


def _traces(trial: Trial, fault: Evidence) -> Iterator[tuple[int, int, str, bool]]:
    """What tells the trace that went wrong from the others."""
    for index, take in enumerate(trial.script.takes):
        if (take.label, take.at) == (fault.trace, fault.at):
            yield index, fault.group, "", False
        elif take.reads:
            getter = fault.trace.removesuffix(KEPT)
            yield index, fault.group, getter, getter != fault.trace


def _fitted(trial: Trial, fault: Evidence) -> Iterator[tuple[int, int, str]]:
    assert trial.job.regimen
    ranks, takes = range(trial.job.regimen.processes), enumerate(trial.script.takes)
    for (index, take), rank, getter in product(takes, ranks, ("", LOG)):
        label = label_of(take.label, Trace(getter=getter, rank=rank))
        if (label, take.at) == (fault.trace, fault.at):
            yield index, rank, getter


def _inlined(path: Path, seen: set[Path]) -> Iterator[str]:
    """A module's statements, with the modules of ours that it imports in their places."""
    if path in seen:
        return
    seen.add(path)
    for statement in ast.parse(path.read_text(encoding="utf-8")).body:
        match statement:
            case ast.ImportFrom(str(module)) if module.startswith("lrparity_adapters."):
                yield from _inlined(_PACKAGES / f"{module.replace('.', '/')}.py", seen)
            case ast.ImportFrom("__future__"):
                pass
            case _:
                yield ast.unparse(statement)
