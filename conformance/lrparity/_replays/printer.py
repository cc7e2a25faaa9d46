"""Prints actions as plain code, in the idioms of one framework."""

import ast
import builtins
import io
import re
import sys
import tokenize
import tomllib
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, StrictUndefined, Template

from lrparity._replays.actions import BEGINNINGS, Action
from lrparity_adapters import backends
from lrparity_adapters.kit.call import literal

_BACKENDS = Path(backends.__file__).parent
_WIDTH = 100
_PLAINLY = {"metrics": (), "reads": False, "raises": False, "recompiles": False}


class NoShortForm(Exception):
    """The idioms cannot say what the script does."""


class Printer:
    """Its `own` idioms replace its backend's, and those the ones that all backends share."""

    def __init__(
        self, backend: str, own: Iterable[Mapping[str, Any]], facts: Mapping[str, Any]
    ) -> None:
        tables = [idioms_in(_BACKENDS), idioms_in(_BACKENDS / backend), *own]
        self._idioms = {name: text for table in tables for name, text in table.items()}
        self._imports = {k: v for table in tables for k, v in table.get("imports", {}).items()}
        self._facts = {**_PLAINLY, **facts}

    def use(self, idiom: str, /, **given: Any) -> str:
        """The idiom's code. Those that it uses in turn see what it was `given`."""
        if not isinstance(text := self._idioms.get(idiom), str):
            raise NoShortForm(idiom)

        def use(inner: str, /, **more: Any) -> str:
            return self.use(inner, **{**given, **more})

        code = _template(text).render({**self._facts, **given, "use": use})
        return code.strip()

    def code(self, actions: Sequence[Action], step: int | None, name: str = "observed") -> str:
        """The actions and then, if there is a `step`, the code that gives its value that name."""
        if step is not None:
            trains = actions[-1].verb == "train"
            start = actions[-1].given["start"] if trains else step
            finish = Action("finish", {"start": start, "stop": step, "name": name})
            actions = [*actions[: len(actions) - trains], finish]
        parts, verbs = [self.use("props")], [action.verb for action in actions]
        for index, (verb, given) in enumerate(actions):
            named = {key: value for key, value in given.items() if value != ""}
            code = self.use(verb, **named, earlier=verbs[:index], later=verbs[index + 1 :])
            parts.append("\n" * (verb in BEGINNINGS) + code)
        return "\n".join(filter(None, parts)).strip()

    def script(self, summary: str, body: str, apis: Iterable[str] = (), prelude: str = "") -> str:
        """The body with all that it needs. The `apis` of deep modules go by their own names."""
        taken: dict[str, list[str]] = defaultdict(list)
        for module, _, name in (api.rpartition(".") for api in sorted(set(apis))):
            if "." in module and f"{module}.{name}(" in body:
                body = body.replace(f"{module}.{name}(", f"{name}(")
                taken[module].append(name)
        lines = {f"from {module} import {', '.join(names)}" for module, names in taken.items()}
        before, body = self.use("before_imports"), f"{self.use('mode')}\n{body}".strip()
        used, bound = _names("\n".join([*lines, before, body]))
        free = used - bound - _names(prelude)[1]
        standard = free & sys.stdlib_module_names
        early, late = (
            {self._imports.get(name, f"import {name}") for name in names}
            for names in (standard, free - standard)
        )
        imports = _in_order(early), "\n".join(filter(None, [before, _in_order(late | lines)]))
        blocks = summary and f'"""{summary}"""', *imports, prelude, _wrapped(_spaced(body))
        return "\n\n".join(filter(None, blocks)) + "\n"


@cache
def idioms_in(folder: Path) -> dict[str, Any]:
    path = folder / "idioms.toml"
    return tomllib.loads(path.read_text(encoding="utf-8")) if path.exists() else {}


@cache
def _template(text: str) -> Template:
    environment = Environment(line_statement_prefix="%", undefined=StrictUndefined)
    environment.filters["literal"] = literal
    return environment.from_string(text)


def _names(code: str) -> tuple[set[str], set[str]]:
    """Those that it uses, and those that it has."""
    used, bound = set[str](), set(dir(builtins))
    for node in ast.walk(ast.parse(code)):
        match node:
            case ast.Name(name, ast.Load()):
                used.add(name)
            case ast.alias(name, alias):
                bound.add(alias or name.partition(".")[0])
            case (
                ast.Name(name)
                | ast.arg(name)
                | ast.FunctionDef(name)
                | ast.ClassDef(name)
                | ast.ExceptHandler(name=str(name))
            ):
                bound.add(name)
    return used, bound


def _in_order(imports: set[str]) -> str:
    return "\n".join(sorted(imports, key=lambda line: (not line.startswith("import"), line)))


def _spaced(code: str) -> str:
    """With one empty line on each side of a function or a class."""
    lines = code.split("\n")
    for node in ast.walk(ast.parse(code)):
        if isinstance(node, ast.FunctionDef | ast.ClassDef) and node.end_lineno:
            first = min(each.lineno for each in (node, *node.decorator_list)) - 1
            lines[first] = "\n" * (not lines[first - 1].endswith(":")) + lines[first]
            lines[node.end_lineno - 1] += "\n"
    return re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip()


def _wrapped(code: str) -> str:
    """Long lines are broken after commas in brackets, as seldom as possible."""
    lines, depth = code.split("\n"), 0
    for token in reversed(list(tokenize.generate_tokens(io.StringIO(code).readline))):
        if token.type == tokenize.OP:
            depth += (token.string in ")]}") - (token.string in "([{")
            if depth and token.string == ",":
                row, column = token.end
                lines[row - 1] = f"{lines[row - 1][:column]}\0{lines[row - 1][column:]}"
    wrapped = []
    for first, *pieces in (line.split("\0") for line in lines):
        indent = first.removesuffix(first.lstrip()) + "    "
        wrapped.append(first)
        for piece in pieces:
            if len(wrapped[-1] + piece) > _WIDTH and piece.startswith(" "):
                wrapped.append(indent + piece.lstrip())
            else:
                wrapped[-1] += piece
    return "\n".join(wrapped)
