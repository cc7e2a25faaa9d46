"""Plant one fault of the mutation benchmark in an installed framework, in memory only."""

import importlib
import inspect
import tomllib
from collections.abc import Iterator
from operator import attrgetter
from pathlib import Path
from types import CodeType


def _nested(code: CodeType) -> Iterator[CodeType]:
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield constant
            yield from _nested(constant)


def plant(framework: str, fault_id: str) -> None:
    """Apply the fault `fault_id` of `<framework>.toml` for the rest of this process.

    Call it before building any schedule, and plant one fault a process. Only the function's code
    object is swapped, so re-exports, decorators and zero-argument `super()` keep working.

    Raises KeyError for an unknown fault, and ValueError unless the fault's `old` fragment occurs
    exactly once in its target.
    """
    table = Path(__file__).with_name(f"{framework}.toml").read_text(encoding="utf-8")
    fault = {entry["id"]: entry for entry in tomllib.loads(table)["fault"]}[fault_id]
    module_name, qualname = fault["target"].split(":")
    function = inspect.unwrap(attrgetter(qualname)(importlib.import_module(module_name)))

    body, first = inspect.getsourcelines(function)
    source = "".join(body)
    if (count := source.count(fault["old"])) != 1:
        raise ValueError(f"{fault_id}: `old` occurs {count} times in {fault['target']}, not once")

    # Compiling the whole file, without running it, keeps the enclosing class and future imports.
    lines = list(inspect.findsource(function)[0])
    lines[first - 1 : first - 1 + len(body)] = [source.replace(fault["old"], fault["new"])]
    current = function.__code__
    compiled = compile("".join(lines), current.co_filename, "exec", dont_inherit=True)
    (function.__code__,) = (
        code
        for code in _nested(compiled)
        if (code.co_qualname, code.co_firstlineno) == (current.co_qualname, current.co_firstlineno)
    )
