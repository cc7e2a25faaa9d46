"""The entries to reading: `read` for one schedule, and `survey` for all in a text."""

import re
import shlex
from contextlib import suppress
from dataclasses import replace
from pathlib import PurePath
from typing import NamedTuple

from lrparity._reading import configs, notebooks, source
from lrparity._reading.calls import parse
from lrparity._reading.files import opened
from lrparity._reading.found import Found, Unread, Values, flags
from lrparity._reading.fractional import as_formula
from lrparity_adapters.kit.adapter import Adapter
from lrparity_adapters.kit.call import InputError
from lrparity_adapters.kit.spelling import suggestion

_NOTEBOOK = ".ipynb"
_PYTHON = (".py", _NOTEBOOK)
SUFFIXES = (*_PYTHON, *configs.SUFFIXES)
"""Of the files that may hold a schedule."""
_MOST_LISTED = 20
_CALL = re.compile(r"\s*+[\w.]++\(.*\)\s*+", re.DOTALL)
_KEY = re.compile(r"(\s*+(#.*|---))*+\s*+(\{|\[[\w.]+\]\n|[\w.\"-]++:(\s|$))")
_OWN_CODE = re.compile(
    r"\s*+((?P<file>[^\n]+?\.py)|[\w.]++)\s*+::?(?P<space>\s*+)[^\n(=]*+(?P<call>\(.*)?", re.DOTALL
)
_BARE_LIST = re.compile(r"\s*+(\[\s*+)?dict\(\s*+type=[\"']\w+LR[\"']")
"""Of MMEngine's schedulers, cut out of a config."""
_FLAG = re.compile(r"(?<!\S)--[a-z][\w-]")


class Survey(NamedTuple):
    found: list[Found]
    unread: list[Unread]


def survey(text: str, file: str, values: Values | None = None) -> Survey:
    """All the schedules in the text of a file. It never raises.

    A text that cannot be read at all is one `Unread`, at line 0. A function that the text never
    calls is not read with its defaults, since its callers may give other values.
    """
    suffix, values = PurePath(file).suffix.lower(), values or Values()
    seen: list[Found | Unread] = []
    try:
        if suffix not in _PYTHON:
            seen += configs.read(text, suffix, values)
        elif source.may_schedule(text):
            seen += source.read(_python(text, suffix), values, trusting=False)
    except InputError as error:
        seen = [Unread(error)]
    return Survey(
        [as_formula(replace(each, file=file)) for each in seen if isinstance(each, Found)],
        [each for each in seen if isinstance(each, Unread)],
    )


def read(
    target: str, values: Values, adapter: Adapter | None = None, lr: float | None = None
) -> Found:
    """The one schedule in a text, in - for standard input, in a file or in FILE:NAME.

    `lr` replaces the rate of the text's optimizer. Raises `InputError`.
    """
    text, file, name = opened(target)
    values.lr = lr
    with suppress(InputError):
        if not name:
            return as_formula(Found(*parse(text, adapter), lr, file=file, line=1))
    suffix = PurePath(file).suffix.lower()
    seen: list[Found | Unread]
    if _is_python(text, suffix):
        seen = source.read(_python(text, suffix), values, adapter, lr, name)
    else:
        found = configs.read(text, suffix if suffix in SUFFIXES else "", values)
        seen = [
            each if lr is None or isinstance(each, Unread) else replace(each, lr=lr)
            for each in found
        ]
    if not seen and _CALL.fullmatch(text):
        parse(text, adapter)  # It says what is wrong with the call.
    chosen = _chosen(seen, file, name)
    if isinstance(chosen, Unread):
        raise chosen.error
    return as_formula(replace(chosen, file=file))


def is_to_be_run(target: str) -> bool:
    """Whether it names code of the user's own, as in FILE.py:Mine(...) or MODULE:rate.

    A bare name that picks a library's scheduler out of a file does not: that is read.
    """
    if not (match := _OWN_CODE.fullmatch(target.rstrip())):
        return False
    if match["call"] or not match["file"]:
        return bool(match["call"] or not match["space"])
    text, _, name = opened(target)
    if name[:1].isdigit():
        return False
    try:
        return source.picks_own_code(text, name)
    except InputError:
        return not re.search(rf"^[ \t]*+{re.escape(name)} ?=", text, re.MULTILINE)


def _is_python(text: str, suffix: str) -> bool:
    if suffix in SUFFIXES:
        return suffix in _PYTHON
    return not (_KEY.match(configs.as_typed(text)) or _FLAG.search(text)) or source.is_program(text)


def _python(text: str, suffix: str) -> str:
    if _BARE_LIST.match(text):
        return f"param_scheduler = {text.lstrip()}"
    return notebooks.python(text) if suffix == _NOTEBOOK else text


def _chosen(seen: list[Found | Unread], file: str, name: str) -> Found | Unread:
    where = file or "the text"
    fitting = [each for each in seen if name in ("", each.name, str(each.line))]
    if len(fitting) == 1:
        return fitting[0]
    if not seen:
        raise InputError(f"no schedule was found in {where}")
    names, listed = [each.name for each in seen], (fitting or seen)[:_MOST_LISTED]
    picks = [
        each.name if each.name and names.count(each.name) == 1 else each.line for each in listed
    ]
    targets = [shlex.quote(f"{file or '-'}:{pick}") for pick in picks]
    width = max(map(len, targets))
    rows = [
        f"  {target:{width}}  {_about(each)}" for target, each in zip(targets, listed, strict=True)
    ]
    problem = f"{where} has {len(seen)} schedules"
    if name and not fitting:
        problem = f"{where} has no one schedule called {name}"
    hint = suggestion(name, names) if name and not fitting else ""
    how = "choose one" if file else "put it on standard input, and choose one after --"
    if deciders := [*dict.fromkeys(name for each in listed for name in each.deciders)]:
        rows.append(f"Or let the text choose, with {flags(deciders[:_MOST_LISTED])}")
    raise InputError("\n".join([f"{problem}{hint or f'; {how}:'}", *rows]))


def _api(seen: Found | Unread) -> str:
    """The library's scheduler that it calls, if any."""
    if isinstance(seen, Unread):
        return seen.api
    return "" if isinstance(seen, configs.Equivalent) else seen.call.api


def _about(seen: Found | Unread) -> str:
    return ", ".join(filter(None, [f"line {seen.line}", _api(seen).rpartition(".")[2]]))
