"""Reads and writes run files."""

import os
import re
import uuid
from pathlib import Path

import msgspec

from lrparity_reports.runfile import FORMAT, Run

MOST_BYTES = 500_000_000


class ReportError(Exception):
    """A file cannot be read, written or used. The message names it and the cause."""


class _Header(msgspec.Struct):
    format: int


def read(path: Path) -> Run:
    try:
        if path.stat().st_size > MOST_BYTES:
            raise ReportError(f"{path} is larger than {MOST_BYTES // 10**6} MB")
        text = path.read_text(encoding="utf-8-sig")
        if (found := msgspec.json.decode(text, type=_Header).format) != FORMAT:
            cure = "upgrade lrparity" if found > FORMAT else "it is not a run file"
            raise ReportError(f"{path} has format {found}, not {FORMAT}; {cure}")
        run = msgspec.json.decode(text, type=Run)
    except OSError as error:
        raise ReportError(f"cannot read {path}: {error.strerror}") from None
    except msgspec.ValidationError as error:
        raise ReportError(f"{path} is not a run file: {error}") from None
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise ReportError(f"{path} is cut short, or is not JSON in UTF-8: {error}") from None
    examples = {id_ for finding in run.findings for id_ in finding.results}
    if missing := examples.difference(result.id for result in run.results):
        raise ReportError(f"{path} is damaged: a finding names the missing result {min(missing)!r}")
    return run


def prepare(folder: Path) -> None:
    """Find out before a long run that its folder cannot be made."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise ReportError(f"cannot create {folder}: {error.strerror}") from None


def write(run: Run, folder: Path) -> Path:
    """Save a run. A shard or a partial run has its own name, and never replaces a whole one."""
    name = re.sub(r"[^\w.+-]", "_", f"{run.target.framework}-{run.target.version}")
    if run.shard:
        name += f".shard-{run.shard.index}-of-{run.shard.count}"
    path, partial = folder / f"{name}.json", folder / f"{name}.partial.json"
    write_atomically(path if run.complete else partial, msgspec.json.encode(run))
    if run.complete:
        partial.unlink(missing_ok=True)
    return path if run.complete else partial


def write_atomically(path: Path, content: bytes) -> None:
    draft = path.with_name(f".{path.name}.{uuid.uuid4().hex}.tmp")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with draft.open("wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise ReportError(f"cannot write {path}: {error.strerror}") from None
