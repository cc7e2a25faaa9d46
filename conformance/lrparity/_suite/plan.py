"""Chooses what to run. Planning needs no framework."""

import hashlib
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import product

import msgspec

from lrparity._cases.subject import Subject
from lrparity._checks import CHECKS, SCENARIOS, checks_of
from lrparity._suite import collection
from lrparity._suite.crossings import crossings
from lrparity._suite.fittings import fittings, fittings_of
from lrparity._trials.check import PLAIN, Check
from lrparity._trials.item import Item
from lrparity_adapters.kit.adapter import Adapter, Mode
from lrparity_adapters.kit.binding import Binding
from lrparity_adapters.kit.call import InputError
from lrparity_adapters.kit.case import FULL_TIER, Case, Contract
from lrparity_adapters.kit.spelling import choose
from lrparity_reports.runfile import Selection, Shard

PLACES = ("cpu", "gpu")
_KINDS = ("dynamic", "static")
_CHOSEN = ("catalogue", "example", "witness", "user")


class NothingSelected(InputError):
    pass


@dataclass(frozen=True)
class Plan:
    adapter: Adapter
    selection: Selection
    items: list[Item]
    digest: str
    planned: int
    """How many items there are before sharding."""
    shard: Shard | None = None

    def sharded(self, shard: Shard) -> "Plan":
        """One part of the plan. All the items of a case stay together."""
        mine = [
            item
            for item in self.items
            if _hash(f"{item.api}/{item.case.name}") % shard.count == shard.index - 1
        ]
        return replace(self, items=mine, shard=shard)


def plan(adapter: Adapter, selection: Selection, cases: Iterable[Case] | None = None) -> Plan:
    """The selected items of the suite's own cases or, if given, of the user's `cases`."""
    selection = _spelt_out(adapter, selection)
    if cases is None:
        items = list(_own_items(adapter, selection.full))
    else:
        items = [item for case in cases for item in _user_items(Subject(adapter, case), selection)]
    chosen = [item for item in items if _selected(item, selection)]
    if not chosen:
        raise NothingSelected(
            f"nothing in {adapter.name} matches the selection, so nothing would run"
        )
    return plan_of(adapter, selection, chosen)


def plan_of(adapter: Adapter, selection: Selection, items: list[Item]) -> Plan:
    """Orders the items so that a driver meets those of one mode together."""
    ordered = sorted(items, key=lambda item: (item.place, adapter.modes.index(item.mode)))
    digest, contents = hashlib.sha256(), {each: _content(each) for each in {i.about for i in items}}
    for item in ordered:
        digest.update(f"{item.id} {contents[item.about]}\n".encode())
    return Plan(adapter, selection, ordered, digest.hexdigest()[:16], len(ordered))


def _content(about: Subject | Contract) -> str:
    if isinstance(about, Contract):
        return repr(about)
    case = about.case
    how = (case.fitting.regimen, case.fitting.counted) if case.fitting else case.history
    return f"{case.call} {case.lr} {about.steps} {about.metrics} {case.optimizer} {how}"


def _spelt_out(adapter: Adapter, selection: Selection) -> Selection:
    modes = [*(mode.name for mode in adapter.modes), *_KINDS]
    return msgspec.structs.replace(
        selection,
        modes=sorted({choose(name, modes, f"{adapter.name} mode") for name in selection.modes}),
        places=sorted({choose(name, PLACES, "place") for name in selection.places}),
        scenarios=sorted({choose(name, SCENARIOS, "scenario") for name in selection.scenarios}),
    )


def _selected(item: Item, selection: Selection) -> bool:
    return (
        (not selection.modes or not {item.mode.name, item.mode.kind}.isdisjoint(selection.modes))
        and (not selection.places or item.place in selection.places)
        and (not selection.scenarios or item.scenario in selection.scenarios)
        and (not selection.keyword or selection.keyword in item.id)
    )


def _hash(text: str) -> int:
    # CRC alone is linear, so that similar names would be picked together.
    return zlib.crc32(str(zlib.crc32(text.encode())).encode())


def modes_for(subject: Subject, check: Check) -> list[Mode]:
    case = subject.case
    modes = subject.adapter.modes_of(case.call)
    return [m for m in modes if m.runs(check.name) and m.name in (case.modes or [m.name])]


def _own_items(adapter: Adapter, full: bool) -> Iterator[Item]:
    met: set[tuple[Binding, str, str]] = set()
    for subject in collection.subjects(adapter, full):
        case, binding = subject.case, adapter.bindings.of(subject.case.call)
        for check in checks_of(subject):
            modes = [m for m in modes_for(subject, check) if full or case.modes or not m.costly]
            for mode in modes[:1] if check.once else modes:
                # Every API meets every scenario in every mode and place, whatever the budget.
                meeting = binding, check.name, mode.name
                basic = case.origin in ("catalogue", "example") and not check.once
                if basic and (check.name == PLAIN or meeting not in met):
                    met.add(meeting)
                    yield from (Item(adapter, subject, check, mode, place) for place in PLACES)
                elif _draw(subject, check, mode) < _share(subject, check, mode, full):
                    yield Item(adapter, subject, check, mode, "cpu")
    for case in crossings(adapter, full):
        assert case.crossing
        subject, kernel = Subject(adapter, case), case.crossing.kernel
        (mode,) = (each for each in adapter.modes if each.name in (case.modes or ()))
        for check, place in product(checks_of(subject), kernel.places if kernel else PLACES):
            yield Item(adapter, subject, check, mode, place)
    yield from (_under_its_trainer(adapter, case) for case in fittings(adapter, full))
    for contract in collection.contracts(adapter):
        for mode in adapter.modes:
            if mode.name in (contract.modes or [adapter.modes[0].name]):
                yield Item(adapter, contract, CHECKS["contract"], mode, "cpu")


def _under_its_trainer(adapter: Adapter, case: Case) -> Item:
    assert case.fitting
    (mode,) = (each for each in adapter.modes if each.name in (case.modes or ()))
    scenario = case.fitting.scenario
    place = "gpu" if scenario in case.fitting.trainer.needs_gpu else "cpu"
    return Item(adapter, Subject(adapter, case), CHECKS[scenario], mode, place)


def _draw(subject: Subject, check: Check, mode: Mode) -> float:
    """A number below 1 that looks random, and is the same in every run."""
    return _hash(f"{subject.case.call.api}/{subject.case.name}/{check.name}/{mode.name}") / 2**32


def _share(subject: Subject, check: Check, mode: Mode, full: bool) -> float:
    """The share of such items that the tier runs."""
    case, first_mode = subject.case, mode is modes_for(subject, check)[0]
    if case.origin == "long" and check.trains_throughout and subject.steps.stop > mode.longest:
        return 0
    if case.origin in _CHOSEN and (case.scenarios or (first_mode and (full or not mode.slow))):
        return 1
    if check.once or (case.origin == "long" and check.name == PLAIN and first_mode):
        return 1
    if full and case.origin == "metrics" and check.name == PLAIN and not mode.slow:
        return 1
    quick, wide = (
        budget.step if check.name == PLAIN else budget.others for budget in (mode.quick, mode.full)
    )
    if case.origin in FULL_TIER:
        return wide
    return max(4 * quick, wide) if full else quick


def _user_items(subject: Subject, selection: Selection) -> Iterator[Item]:
    for case in fittings_of(subject.adapter, subject.case):
        yield _under_its_trainer(subject.adapter, case)
    for check in checks_of(subject):
        are_named = selection.modes or subject.case.modes
        modes = [mode for mode in modes_for(subject, check) if are_named or not mode.on_request]
        if check.trains_throughout and not are_named:
            # Unless asked for, leave out the modes in which a long run would take hours.
            stop = min(subject.steps.stop, max((mode.longest for mode in modes), default=0))
            modes = [mode for mode in modes if mode.longest >= stop]
        for mode in modes:
            yield from (Item(subject.adapter, subject, check, mode, place) for place in PLACES)
