"""Loads run files and folders of them, and joins shards into the run that they are parts of."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

import msgspec

from lrparity_reports import causes, format_1, storage
from lrparity_reports.errors import ReportError
from lrparity_reports.runfile import (
    MOST_EXAMPLES,
    Check,
    Finding,
    Result,
    Run,
    Timing,
    simplest_first,
)
from lrparity_reports.text import name, one_line

_STRONGEST_FIRST = ("stale", "new", "known", "fixed")


def load(paths: Iterable[Path]) -> list[Run]:
    """The runs in these files and folders, with shards merged. Unsharded ones may be partial.

    Raises `ReportError` for a file that is no run file, and for a shard that is missing.
    """
    runs: list[Run] = []
    shards: dict[tuple[str, str], list[Run]] = defaultdict(list)
    files = {file.resolve(): file for path in paths for file in _files(path)}
    for run in map(storage.read, files.values()):
        (shards[run.target.framework, run.target.version] if run.shard else runs).append(run)
    # A merged run may have been saved beside its shards.
    return [*runs, *(run for run in map(merge, shards.values()) if run not in runs)]


def merge(shards: list[Run]) -> Run:
    """The run that all these shards make up, as if it had not been sharded."""
    shards = sorted(shards, key=lambda run: run.shard.index if run.shard else 0)
    first = shards[0]
    if reason := next(_obstacles(shards), None):
        raise ReportError(one_line(f"cannot merge {name(first)}: {reason}"))
    results = {result.id: result for run in shards for result in run.results}
    parts: dict[str, list[Finding]] = defaultdict(list)
    for finding in (finding for run in shards for finding in run.findings):
        parts[finding.id].append(finding)
    dialects = {dialect.name: dialect for run in shards for dialect in run.dialects}
    whole = msgspec.structs.replace(
        first,
        date=min(run.date for run in shards),
        results=[results[id_] for id_ in sorted(results)],
        findings=[_joined(parts[id_], results) for id_ in sorted(parts)],
        dialects=[dialects[name] for name in sorted(dialects)],
        timing=Timing(
            round(sum(run.timing.total_s for run in shards), 3),
            round(sum(run.timing.framework_s for run in shards), 3),
        ),
        shard=None,
        checks=_checks(shards),
    )
    return whole if whole.format == format_1.FORMAT else causes.joined(whole)


def _files(path: Path) -> list[Path]:
    try:
        if not path.is_dir():
            return [path]
        files = [f for f in path.iterdir() if f.suffix == ".json" and not f.name.startswith(".")]
    except OSError as error:
        raise ReportError(f"cannot read {path}: {error.strerror}") from None
    if not files:
        raise ReportError(f"{path} holds no run file; `lrparity run --out` writes one")
    return sorted(files)


def _obstacles(shards: list[Run]) -> Iterator[str]:
    first = _provenance(shards[0])
    for run in shards:
        for what, value in _provenance(run).items():
            if value != first[what]:
                yield f"the shards differ in their {what}; rerun them all alike, into a new folder"
    seen: set[int] = set()
    count = 0
    for run in shards:
        assert run.shard
        index, count = run.shard.index, run.shard.count
        if not run.complete:
            yield f"shard {index}/{count} is a partial run; rerun it with --shard {index}/{count}"
        if index in seen:
            yield f"shard {index}/{count} is there twice; keep one"
        seen.add(index)
    for index in range(1, count + 1):
        if index not in seen:
            more = f" ({count - len(seen)} are missing in all)" if count - len(seen) > 1 else ""
            yield f"shard {index}/{count} is missing{more}; run it with --shard {index}/{count}"
    yield from _losses(shards)


def _losses(shards: list[Run]) -> Iterator[str]:
    """Whether the results of a full set of shards are other than one for each item."""
    ids = Counter(result.id for run in shards for result in run.results)
    for id_ in (id_ for id_, count in ids.items() if count > 1):
        yield f"two shards have a result with the id {id_}; rerun them, into a new folder"
    for index, run in enumerate(shards, 1):
        if format_1.is_emptied(run, shards):
            yield f"shard {index}/{len(shards)} has lost its results; rerun it"
    if shards[0].format != format_1.FORMAT and len(ids) != shards[0].planned:
        sizes = ", ".join(f"{len(run.results):,}" for run in shards)
        yield (
            f"the shards hold {len(ids):,} results ({sizes}), not the {shards[0].planned:,} that "
            "were planned; one was cut or edited, so rerun them"
        )


def _provenance(run: Run) -> dict[str, object]:
    return {
        "number of parts": run.shard and run.shard.count,
        "selection": run.selection,
        "version of lrparity": (run.suite, run.format),
        "cases": (run.digest, run.planned),
        "wheels": run.target.wheels,
        "packages": run.target.packages,
        "places": set(run.target.devices),
    }


def _joined(parts: list[Finding], results: dict[str, Result]) -> Finding:
    """A new finding is worded after its best example, so the part that has it speaks for all."""
    examples = (results[id_] for part in parts for id_ in part.results if id_ in results)
    best = [result.id for result in sorted(examples, key=simplest_first)[:MOST_EXAMPLES]]
    lead = next((part for part in parts if part.results[:1] == best[:1]), parts[0])
    status = min((part.status for part in parts), key=_STRONGEST_FIRST.index)
    apis, docs = _united([part.apis for part in parts]), _united([part.docs for part in parts])
    return msgspec.structs.replace(lead, status=status, results=best, apis=apis, docs=docs)


def _checks(shards: list[Run]) -> list[Check]:
    parts: dict[str, list[Check]] = defaultdict(list)
    for check in (check for run in shards for check in run.checks):
        parts[check.name].append(check)
    return [
        msgspec.structs.replace(each[0], ways=_united([check.ways for check in each]))
        for each in parts.values()
    ]


def _united(lists: list[list[str]]) -> list[str]:
    """Lists that differ come out sorted, since no shard knows the order of the whole."""
    if all(each == lists[0] for each in lists):
        return lists[0]
    return sorted({text for each in lists for text in each})
