"""Picks the columns of a sheet, and makes series of points from them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Literal

import numpy as np

from lrparity._cases.subject import MOST_STEPS
from lrparity._laws.bands import Rates
from lrparity._laws.points import Mask, Points
from lrparity._laws.rounding import Rounding, rounding_of
from lrparity._logs import names, reader
from lrparity._logs.sheet import EMPTY, Sheet
from lrparity_adapters.kit.call import InputError
from lrparity_adapters.kit.spelling import suggestion

_LISTED = 30


@dataclass(frozen=True)
class Series:
    """One column of rates against one counter, which ascends."""

    column: str
    counter: str
    unit: Literal["step", "epoch"]
    points: Points
    rounding: Rounding | None
    notes: tuple[str, ...] = ()
    doubt: str = ""
    """Why even rates that are all right would not show that the run was."""
    cut: bool = False
    """Whether the last rate may lack its last digits."""


def load(path: Path, chosen: Sequence[str] = ()) -> "Log":
    """Raises `InputError`."""
    try:
        return Log(reader.read(path, chosen))
    except InputError as error:
        raise InputError(f"cannot audit {path}: {error}") from None


class Log:
    def __init__(self, sheet: Sheet) -> None:
        self.sheet = sheet
        self._chosen = [self._named(name) for name in sheet.chosen]
        self.groups = self._groups()
        """The highest rate of each parameter group. They are multiples of each other."""
        self._series: dict[str, list[Series]] = {}
        self.series(next(iter(self.groups)))

    def series(self, group: str) -> list[Series]:
        """Against the steps and against the epochs, as far as the log has them."""
        if group not in self._series:
            self._series[group] = list(self._against_each_counter(group))
        return self._series[group]

    def counts_by(self, counter: str) -> bool:
        """Whether the user asked for this counter."""
        return counter in self._chosen

    @cached_property
    def epochs(self) -> int:
        column = self._counter("epoch")
        known = self.sheet.column(column) if column else np.array([])
        known = known[np.isfinite(known)]
        return int(np.ceil(known.max()) + (known.min() == 0)) if len(known) else 0

    def _named(self, name: str) -> str:
        columns = self.sheet.columns
        if (
            name in columns
            or (name := f"{name}[0]" if f"{name}[0]" in columns else name) in columns
        ):
            return name
        if name in self.sheet.names:
            raise InputError(f"the column {name} has no numbers")
        hint = suggestion(name, [*columns, *self.sheet.names]) or self._listing()
        raise InputError(f"it has no column {name}{hint}")

    def _listing(self) -> str:
        known = [name for name in self.sheet.names if name != names.EPOCH_LENGTH]
        more = ", ..." * (len(known) > _LISTED)
        return f"; it has {', '.join(known[:_LISTED])}{more}" if known else ""

    def _role(self, name: str) -> names.Role | None:
        """A column of any other name that the user chose is a counter if it looks like one."""
        if known := names.role(name):
            return known
        values = self.sheet.column(name)
        values = values[np.isfinite(values)]
        return "step" if (values % 1 == 0).all() and values.max(initial=0) > 1 else "rate"

    def _having(self, role: names.Role) -> list[str]:
        kinds = ("step", "epoch") if role in ("step", "epoch") else (role,)
        chosen = [name for name in self._chosen if self._role(name) in kinds]
        return [name for name in chosen or self.sheet.columns if self._role(name) == role]

    def _of_rates(self) -> list[str]:
        """A base rate, or a message about the rate, counts only where nothing else is logged."""
        columns = self._having("rate")
        aside = [name for name in columns if "base" in name.lower()]
        if self.sheet.format == "text":
            counts = {name: len(self._logged(name)) for name in columns}
            said = counts.pop("learning rate", None)
            aside += ["learning rate"] * bool(said and said <= max(counts.values(), default=0))
        return [name for name in columns if name not in aside] or columns

    def _groups(self) -> dict[str, float]:
        if not self.sheet.names:
            raise InputError("it has no entry with a step and a rate")
        if not (columns := self._of_rates()):
            raise InputError(f"no column of rates was found{self._listing()}. --column names one")
        groups: dict[str, float] = {}
        first = self._logged(columns[0])
        for name in columns:
            rates = self._logged(name)
            if groups and np.array_equal(rates, first, equal_nan=True):
                continue
            akin = names.family(name) == names.family(columns[0])
            if groups and not (akin and _proportional(first, rates)):
                raise _ambiguous("rates", columns)
            groups[name] = float(np.max(rates, initial=0, where=np.isfinite(rates)))
        return groups

    def _logged(self, name: str) -> Rates:
        rates = self.sheet.column(name)
        return rates[_has_rate(rates)]

    def _counter(self, role: names.Role, rows: Mask | slice = slice(None)) -> str | None:
        columns = {name: self.sheet.column(name)[rows] for name in self._having(role)}
        columns = {name: each for name, each in columns.items() if np.isfinite(each).any()}
        # One that never moves is a total.
        columns = {name: each for name, each in columns.items() if _moves(each)} or columns
        best = max(map(names.standing, columns), default=0)
        first, *rivals = [name for name in columns if names.standing(name) == best] or [""]
        if role == "step" and not all(_agree(columns[first], columns[each]) for each in rivals):
            raise _ambiguous("steps", [first, *rivals])
        return first or None

    def _against_each_counter(self, group: str) -> Iterator[Series]:
        sheet = self.sheet
        rates = sheet.column(group)
        rows = _has_rate(rates)
        rates = rates[rows]
        rounding = rounding_of(rates, sheet.samples.get(group, ()))
        step, epoch = self._counter("step", rows), self._counter("epoch")
        steps = sheet.column(step)[rows] if step else None
        epochs = _filled(sheet.column(epoch))[rows] if epoch else None
        if epochs is not None and (epochs % 1 != 0).any():
            epochs = None
        cut = sheet.cut and bool(rows[-1])
        if step and steps is not None and epochs is not None and _by_epoch(steps, epochs):
            steps, step = self._through_the_epochs(steps, epochs, rows), f"{epoch} and {step}"
        if step and steps is not None:
            yield _series(
                Series(group, step, "step", Points.of([], []), rounding), steps, rates, cut
            )
        if epoch and epochs is not None:
            changes = np.count_nonzero(np.diff(rates)[np.diff(epochs) == 0])
            if changes <= len(np.unique(epochs)) // 2 or self.counts_by(epoch):
                blank = Series(group, epoch, "epoch", Points.of([], []), rounding)
                yield _series(blank, epochs, rates, cut)
                return
        if steps is None:
            why = "its epochs do not tell the step" if epoch else "no column of steps was found"
            cure = "--column names the steps"
            if sheet.format == "text" and {"loss", "learning_rate", "epoch"} <= {*sheet.names}:
                cure = "Transformers prints no steps; give its trainer_state.json"
            raise InputError(f"{why}{self._listing()}. {cure}")

    def _through_the_epochs(self, steps: Rates, epochs: Rates, rows: Mask) -> Rates | None:
        if names.EPOCH_LENGTH in self.sheet.columns:
            length = self.sheet.column(names.EPOCH_LENGTH)[rows].max()
        elif (np.diff(steps)[np.diff(epochs) == 0] == 1).all():
            length = steps.max() - steps.min() + 1
        else:
            return None
        whole: Rates = (epochs - min(1, epochs.min())) * length + steps
        return whole


def _ambiguous(what: str, columns: Sequence[str]) -> InputError:
    listed = "".join(f"\n  --column '{name}'" for name in columns[:_LISTED])
    return InputError(f"several columns may hold the {what}; choose one:{listed}")


def _has_rate(rates: Rates) -> Mask:
    """Among numbers, NaN fills an empty cell. Where it goes on to the end, it was logged."""
    filled = np.flatnonzero(rates != EMPTY)
    unknown = np.isnan(rates[filled])
    logged = unknown.sum() > 2 and unknown[-unknown.sum() :].all()
    rows: Mask = (rates != EMPTY) & (logged | ~np.isnan(rates))
    return rows


def _proportional(first: Rates, other: Rates) -> bool:
    if len(first) != len(other) or not (np.isfinite(first).all() and np.isfinite(other).all()):
        return False
    (a, da), (b, db) = (
        (each, rounding.slack(each) if (rounding := rounding_of(each)) else 0 * each)
        for each in (first, other)
    )
    top = np.argmax(a)
    slack = da * b[top] + a * db[top] + db * a[top] + b * da[top] + 1e-6 * a[top] * b[top]
    return bool((np.abs(a * b[top] - b * a[top]) <= slack).all())


def _moves(counts: Rates) -> bool:
    return bool(np.ptp(counts[np.isfinite(counts)]))


def _agree(one: Rates, other: Rates) -> bool:
    return bool((one == other)[np.isfinite(one) & np.isfinite(other)].all())


def _filled(epochs: Rates) -> Rates:
    """A row without an epoch belongs to the next that has one, and at the end to the last."""
    known = np.flatnonzero(np.isfinite(epochs))
    return epochs[known[np.minimum(np.searchsorted(known, np.arange(len(epochs))), len(known) - 1)]]


def _by_epoch(steps: Rates, epochs: Rates) -> bool:
    """Whether the steps start again in each epoch, or show only its last."""
    with np.errstate(invalid="ignore"):
        again = np.diff(steps)[np.diff(epochs) > 0]
    return len(again) > 0 and bool((again <= 0).all() and (again.any() or not _moves(steps)))


def _series(blank: Series, steps: Rates, rates: Rates, cut: bool) -> Series:
    """Where the count goes back or repeats itself, later rows replace earlier ones."""
    unit, notes, doubt = blank.unit, [], ""
    if cut and len(steps) > 1 and not steps[-1] >= steps[-2]:
        steps, rates, cut = steps[:-1], rates[:-1], False
    known = np.isfinite(steps)
    steps, rates = steps[known], rates[known]
    if len(odd := steps[(steps % 1 != 0) | (steps < 0) | (steps > MOST_STEPS)]):
        limits = f"a whole number from 0 to {MOST_STEPS:,}"
        raise InputError(f"the column {blank.counter} holds {odd[0]:g}, which is not {limits}")
    moves = np.diff(steps)
    if np.count_nonzero(moves < 0) > len(moves) / 4 and len(moves) > 1:  # Sorted otherwise.
        order = np.argsort(steps, kind="stable")
        steps, rates = steps[order], rates[order]
        moves = np.diff(steps)
    if len(back := np.flatnonzero(moves < 0)):
        where = f"from {steps[back[0]]:.0f} to {steps[back[0] + 1]:.0f}"
        often = f", and {len(back) - 1} more times" * (len(back) > 1)
        notes.append(f"The {unit}s go back {where}{often}. Later entries replace earlier ones.")
        if (steps[back + 1] <= steps[0]).any() and steps[-1] < steps.max():
            doubt = f"the {unit}s begin again, in a new run or in a resume that lost its count"
    elif unit == "step" and (torn := np.count_nonzero(np.diff(rates)[moves == 0])):
        notes.append(f"A step is repeated with another rate {torn:,} times. The last one counts.")
    kept = np.append(steps[:-1] < np.minimum.accumulate(steps[::-1])[::-1][1:], True)
    steps, rates = steps[kept], rates[kept]
    points = Points.of(steps, rates, blank.rounding.slack(rates) if blank.rounding else 0.0)
    return replace(blank, points=points, notes=tuple(notes), doubt=doubt, cut=cut)
