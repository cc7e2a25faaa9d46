"""Cases and contracts in TOML files: the adapters' own, the user's, and those of `explore`."""

import json
import re
import tomllib
from pathlib import Path
from typing import Annotated, Any

import msgspec

from lrparity._cases.catalogue import CATALOGUE
from lrparity._cases.subject import MOST_STEPS, Subject, step_range
from lrparity._checks import SCENARIOS
from lrparity._reading.calls import parse
from lrparity._suite.sense import require_sense
from lrparity_adapters import registry
from lrparity_adapters.kit.adapter import Adapter, Mode
from lrparity_adapters.kit.call import InputError
from lrparity_adapters.kit.case import Case, Contract, Origin
from lrparity_adapters.kit.spelling import choose
from lrparity_adapters.worker.trace import LR

MOST_BYTES = 2_000_000
_ACTION = r"^(save|load|(step|jump) \d{1,6})$"


class _Entry(msgspec.Struct, forbid_unknown_fields=True):
    call: str
    name: str | None = None
    framework: str | None = None
    lr: Annotated[float, msgspec.Meta(ge=0, le=1e30)] = 1.0
    steps: Annotated[float, msgspec.Meta(gt=0, le=MOST_STEPS, multiple_of=1)] | str | None = None
    metrics: Annotated[tuple[float, ...], msgspec.Meta(min_length=1)] | None = None
    optimizer: str = "sgd"
    drives: str = LR
    scenarios: Annotated[tuple[str, ...], msgspec.Meta(min_length=1)] | None = None
    modes: Annotated[tuple[str, ...], msgspec.Meta(min_length=1)] | None = None
    schedule: str | None = None
    model: bool = False
    history: tuple[Annotated[str, msgspec.Meta(pattern=_ACTION)], ...] = ()


def read_toml(path: Path) -> dict[str, Any]:
    try:
        if path.stat().st_size > MOST_BYTES:
            raise InputError(f"{path} is larger than {MOST_BYTES // 10**6} MB")
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not TOML in UTF-8: {error}") from None


def read_cases(
    path: Path, origin: Origin, own: Adapter | None = None
) -> list[tuple[Adapter, Case]]:
    """Each `[[case]]` of a file, with its framework; `own`, if the file is that adapter's."""
    document = read_toml(path)
    entries = document.pop("case", None)
    if document or not entries or not isinstance(entries, list):
        found = f", and has {', '.join(document)}" if document else ""
        raise InputError(f"{path} must hold [[case]] entries and nothing else{found}")
    cases: dict[tuple[str, str], tuple[Adapter, Case]] = {}
    for index, fields in enumerate(entries, 1):
        try:
            adapter, case = _case(msgspec.convert(fields, _Entry), index, origin, own)
            if cases.setdefault((case.call.api, case.name), (adapter, case))[1] is not case:
                raise InputError(f"an earlier case of {case.call.api} has the same name")
        except (msgspec.ValidationError, InputError) as error:
            name = f" ({fields['name']})" if isinstance(fields, dict) and "name" in fields else ""
            raise InputError(f"{path}, case {index}{name}: {error}") from None
    return list(cases.values())


def read_contracts(path: Path) -> list[Contract]:
    return msgspec.convert(read_toml(path)["contract"], list[Contract]) if path.exists() else []


def _case(entry: _Entry, index: int, origin: Origin, own: Adapter | None) -> tuple[Adapter, Case]:
    named = registry.load(entry.framework) if entry.framework and not own else None
    adapter, call = parse(entry.call, own or named)
    steps = range(int(entry.steps)) if isinstance(entry.steps, float) else entry.steps
    case = Case(
        re.sub(r"[/\s]+", "-", (entry.name or "").strip()) or f"case-{index}",
        call,
        entry.lr,
        step_range(steps) if isinstance(steps, str) else steps,
        entry.metrics,
        "adam" if choose(entry.optimizer, ("sgd", "adam"), "optimizer") == "adam" else "sgd",
        entry.scenarios and tuple(choose(name, SCENARIOS, "scenario") for name in entry.scenarios),
        entry.modes and _modes(entry.modes, adapter.modes_of(call)),
        entry.schedule and choose(entry.schedule, [row.name for row in CATALOGUE], "schedule"),
        entry.model,
        origin,
        entry.history,
        drives=choose(entry.drives, (LR, *adapter.drivable), f"{adapter.name} channel"),
    )
    if origin == "user":
        require_sense(Subject(adapter, case))
    return adapter, case


def _modes(names: tuple[str, ...], modes: list[Mode]) -> tuple[str, ...]:
    """The modes that are named, themselves or by their kind."""
    known = list(dict.fromkeys(word for mode in modes for word in (mode.name, mode.kind)))
    chosen = {choose(name, known, "mode") for name in names}
    return tuple(mode.name for mode in modes if chosen & {mode.name, mode.kind})


def case_entry(case: Case) -> str:
    """The case as an entry of a cases file. Strings and lists read the same in JSON and TOML."""
    fields = {
        "name": case.name,
        "call": case.call.source,
        "lr": case.lr,
        "steps": case.steps and f"{case.steps.start}:{case.steps.stop}",
        "optimizer": None if case.optimizer == "sgd" else case.optimizer,
        "drives": None if case.drives == LR else case.drives,
        "scenarios": case.scenarios,
        "modes": case.modes,
        "history": case.history or None,
    }
    lines = [f"{key} = {json.dumps(value)}" for key, value in fields.items() if value is not None]
    if case.metrics:
        lines.append(f"metrics = {list(case.metrics)}")
    return "\n".join(["[[case]]", *lines, ""])
