"""What reading gives, and the values that the user adds to it with --set."""

import ast
import shlex
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from lrparity_adapters.kit.adapter import Adapter
from lrparity_adapters.kit.call import Call, InputError
from lrparity_adapters.kit.finding import Finding
from lrparity_reference import ScheduleError
from lrparity_reference.function import evaluate

LR = "--lr"
"""Among the names of open values, the optimizer's rate."""
_MOST_CHARACTERS = 50_000
_WORDS = {"true": True, "false": False, "null": None, "none": None}


@dataclass(frozen=True)
class Found:
    """One schedule, in the form of one call."""

    adapter: Adapter
    call: Call
    lr: float | None = None
    """The optimizer's rate, if the text gives it."""
    steps: int | None = None
    """The length of the training, if the text gives it."""
    name: str = ""
    """What picks it in FILE:NAME."""
    file: str = ""
    line: int = 0
    notices: tuple[str, ...] = ()
    """Whole sentences on how the text was read."""
    deciders: tuple[str, ...] = ()
    """The open values that decide whether the text uses it."""
    needed_lr: float | None = None
    """The optimizer's rate that the code of a port asks for."""

    @property
    def findings(self) -> tuple[Finding, ...]:
        """Those that may concern it."""
        return self.adapter.current_findings


@dataclass(frozen=True)
class Unread:
    """A schedule that was seen, but could not be read."""

    error: InputError
    """Why not. It is a `Missing` if --set would help."""
    name: str = ""
    line: int = 0
    adapter: Adapter | None = None
    api: str = ""
    """The scheduler that it calls, if that much is known."""
    deciders: tuple[str, ...] = ()


class Missing(InputError):
    """The text leaves values open."""

    def __init__(self, names: Iterable[str], defaults: Mapping[str, str] = {}) -> None:
        self.names = tuple(dict.fromkeys(names))
        what = "a value open; give it" if len(self.names) == 1 else "values open; give them"
        note = "\nThe values shown are the text's own defaults." if defaults else ""
        super().__init__(f"the text leaves {what} with\n  {flags(self.names, defaults)}{note}")


def flags(names: Iterable[str], defaults: Mapping[str, str] = {}) -> str:
    """Ready to paste into a shell."""
    settings = {name: name.replace("'", '"') + f"={defaults.get(name, 'VALUE')}" for name in names}
    return " ".join(
        f"{LR} VALUE" if name == LR else f"--set {shlex.quote(setting)}"
        for name, setting in settings.items()
    )


class Values:
    """The values of --set, by the names under which the text has them.

    >>> values = Values(["args.epochs = 90", "len( loader )=5e2", "kind=cosine"])
    >>> values.need("len(loader)"), values.get("kind"), values.get("warmup"), values.unused
    (500.0, 'cosine', None, ['args.epochs'])
    """

    def __init__(self, settings: Iterable[str] = ()) -> None:
        self._given: dict[str, Any] = {}
        self._used: set[str] = set()
        self.missing: list[str] = []
        self.lr: float | None = None
        """That of --lr, for a config that leaves its rate to the program."""
        for setting in settings:
            name, value = _split(setting)
            if self._given.setdefault(name, value) != value:
                raise InputError(f"--set gives {name} two different values")

    def __contains__(self, name: str) -> bool:
        return name in self._given

    def __bool__(self) -> bool:
        return bool(self._given)

    def get(self, name: str, default: Any = None) -> Any:
        if name not in self._given:
            return default
        self._used.add(name)
        return self._given[name]

    def need(self, name: str, stand_in: Any = 1) -> Any:
        """A missing value is noted. Read on with the stand-in, to meet the others, then `check`."""
        if name not in self._given:
            self.missing.append(name)
        return self.get(name, stand_in)

    def check(self) -> None:
        """Raises `Missing` with all that was needed in vain since the last check."""
        names, self.missing = self.missing, []
        if names:
            raise Missing(names)

    @property
    def unused(self) -> list[str]:
        return [name for name in self._given if name not in self._used]


def _split(setting: str) -> tuple[str, Any]:
    """At the first = outside brackets, since a name may be a call with keywords."""
    if len(setting) > _MOST_CHARACTERS:
        raise InputError(f"--set is longer than {_MOST_CHARACTERS:,} characters")
    depth = 0
    for index, character in enumerate(setting):
        depth += (character in "([{") - (character in ")]}")
        if character == "=" and not depth:
            name, text = setting[:index].strip(), setting[index + 1 :].strip()
            if name and text and text != "VALUE":
                return _name(name), _value(name, text)
            break
    raise InputError(f"--set takes a name and its value, as in epochs=90; not {setting!r}")


def _name(text: str) -> str:
    """Spaces and the kind of quotes do not matter."""
    try:
        return ast.unparse(ast.parse(text, mode="eval")) if {*text} & {*"(["} else text
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return text


def _value(name: str, text: str) -> Any:
    """A Python literal, arithmetic, or else a bare word."""
    if text.lower() in _WORDS:
        return _WORDS[text.lower()]
    try:
        return _literal(ast.parse(text, mode="eval").body)
    except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError, ScheduleError):
        if text[0].isalpha():
            return text
        raise InputError(f"--set {name}: {text[:60]} is no number, word or list") from None


def _literal(node: ast.expr) -> Any:
    match node:
        case ast.Constant(str() | None as constant):
            return constant
        case ast.List(items):
            return [_literal(item) for item in items]
        case ast.Tuple([_, ast.Constant(int() as last)]) if not node.col_offset and (
            node.end_col_offset == node.elts[-1].end_col_offset
        ):
            raise InputError(
                f"--set cannot tell whether the comma before {last} is in a number or a list; "
                "write 1000, 0.5 or [30, 60]"
            )
        case ast.Tuple(items):
            return tuple(map(_literal, items))
        case ast.Dict(keys, items):
            return {key and _literal(key): _literal(v) for key, v in zip(keys, items, strict=True)}
    return evaluate(node)
