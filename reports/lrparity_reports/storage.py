"""Reads and writes run files."""

import os
import re
import tempfile
import uuid
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import msgspec

from lrparity_reports import extent, format_1
from lrparity_reports.errors import ReportError
from lrparity_reports.runfile import FAILING, FORMAT, Run

MOST_BYTES = 500_000_000
_NARROWED = "narrowed"
"""The subfolder for a run whose name a wider one has. Readers of a folder enter no subfolder."""


class _Header(msgspec.Struct):
    format: int


def read(path: Path) -> Run:
    """Opens a run file of this or an earlier format."""
    try:
        if path.stat().st_size > MOST_BYTES:
            raise ReportError(f"{path} is larger than {MOST_BYTES // 10**6} MB")
        text = path.read_text(encoding="utf-8-sig")
        if not 1 <= (found := msgspec.json.decode(text, type=_Header).format) <= FORMAT:
            cure = "upgrade lrparity" if found > FORMAT else "it is not a run file"
            raise ReportError(f"{path} has format {found}, not {FORMAT}; {cure}")
        run = msgspec.json.decode(text, type=Run)
    except OSError as error:
        raise ReportError(f"cannot read {path}: {error.strerror}") from None
    except msgspec.ValidationError as error:
        raise ReportError(f"{path} is not a run file: {error}") from None
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise ReportError(f"{path} is cut short, or is not JSON in UTF-8: {error}") from None
    if damage := next(_damage(run), None):
        raise ReportError(f"{path} is damaged: {damage}")
    return format_1.migrated(run) if run.format == format_1.FORMAT else run


def _damage(run: Run) -> Iterator[str]:
    ids = Counter(result.id for result in run.results)
    for id_ in (id_ for finding in run.findings for id_ in finding.results if id_ not in ids):
        yield f"a finding names the missing result {id_!r}"
    for result in run.results:
        if ids[result.id] > 1:
            yield f"two results have the id {result.id!r}"
        if result.verdict in FAILING and not result.evidence:
            yield f"the result {result.id!r} fails without evidence"


def prepare(folder: Path) -> None:
    """Find out before a long run that its folder cannot be written."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise ReportError(f"cannot create {folder}: {error.strerror}") from None
    try:
        with tempfile.NamedTemporaryFile(prefix=".", dir=folder, buffering=0) as file:
            file.write(b"\n")
    except OSError as error:
        raise ReportError(f"cannot write to {folder}: {error.strerror}") from None


def write(run: Run, folder: Path) -> Path:
    """Save a run. Neither a shard, a partial run nor a narrowed one replaces a wider run."""
    name = re.sub(r"[^\w.+-]", "_", f"{run.target.framework}-{run.target.version}")
    if run.shard:
        name += f".shard-{run.shard.index}-of-{run.shard.count}"
    whole, partial = f"{name}.json", f"{name}.partial.json"
    if any(_holds_wider(folder / each, run) for each in (whole, partial)):
        folder /= _NARROWED
    path, content = folder / (whole if run.complete else partial), msgspec.json.encode(run)
    try:
        write_atomically(path, content)
    except ReportError as error:
        raise ReportError(f"{error}; {_rescue(path.name, content)}") from None
    if run.complete:
        (folder / partial).unlink(missing_ok=True)
    return path


def wrote(path: Path) -> str:
    """The sentence that tells where `write` put a run."""
    folder, name = path.parent.parent, path.name.removesuffix(".json").removesuffix(".partial")
    for wider in folder / f"{name}.json", folder / f"{name}.partial.json":
        if path.parent.name == _NARROWED and wider.exists():
            return f"Wrote {path}, so as not to replace the wider run in {wider}"
    return f"Wrote {path}"


def _holds_wider(path: Path, run: Run) -> bool:
    try:
        return extent.is_wider(read(path), run)
    except ReportError:
        return False


def _rescue(name: str, content: bytes) -> str:
    try:
        path = Path(tempfile.mkdtemp(prefix="lrparity-")) / name
        path.write_bytes(content)
    except OSError as error:
        return f"nor could the results be saved to a temporary file: {error.strerror}"
    return f"the results are saved in {path}"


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
