"""Reads a call as users write it. The text is parsed, never executed."""

import ast
import re
from typing import Any

from lrparity_adapters import registry
from lrparity_adapters.kit.adapter import Adapter
from lrparity_adapters.kit.call import Call, InputError
from lrparity_adapters.kit.spelling import suggestion
from lrparity_reference import Function, ScheduleError
from lrparity_reference.function import evaluate

MOST_CHARACTERS = 50_000
MOST_NESTING = 60
"""Levels of the syntax tree. A nested call takes up to three."""
MOST_ITEMS = 10_000
_MOST_BITS = 1024
_ARITHMETIC = ("abs", "float", "int", "math", "max", "min", "pow", "round")
OPTIMIZER_NAME = re.compile(r"opt|sgd|adam|rmsprop|^o$", re.IGNORECASE)


class _WithoutNumpy(ast.NodeTransformer):
    """Reads np.cos as math.cos, and np.arange as range."""

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        if not (isinstance(node.value, ast.Name) and node.value.id in ("np", "numpy")):
            return node
        return (
            ast.Name("range")
            if node.attr == "arange"
            else ast.Attribute(ast.Name("math"), node.attr)
        )


def parse(text: str, adapter: Adapter | None = None) -> tuple[Adapter, Call]:
    """The framework that a call belongs to, and the call. Raises `InputError`."""
    node = _syntax(text)
    adapter = adapter or owner_of(_path(node))
    try:
        owner = registry.load(adapter.borrows) if adapter.borrows else adapter
        return adapter, _call(node, owner)
    except ScheduleError as error:
        raise InputError(str(error)) from None


def _syntax(text: str) -> ast.Call:
    if len(text) > MOST_CHARACTERS:
        raise InputError(f"the call is longer than {MOST_CHARACTERS:,} characters")
    too_deep = InputError(f"the call is nested more than {MOST_NESTING} levels deep")
    try:
        statements = ast.parse(text.strip().removesuffix(",")).body
    except (SyntaxError, ValueError) as error:
        raise InputError(f"the call is not valid Python: {error.args[0]}") from None
    except (RecursionError, MemoryError):
        raise too_deep from None
    match statements:
        case [ast.Expr(ast.Call() as node) | ast.Assign(value=ast.Call() as node)]:
            level: list[ast.AST] = [node]
            for _ in range(MOST_NESTING):
                level = [child for parent in level for child in ast.iter_child_nodes(parent)]
            if level:
                raise too_deep
            refuse_huge_numbers(node)
            _WithoutNumpy().visit(node)
            return node
    raise InputError("expected one call, such as torch.StepLR(step_size=3)")


def refuse_huge_numbers(tree: ast.AST) -> None:
    """Python parses a hexadecimal number of any length, and then cannot print it."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Constant) and type(node.value) is int and node.value >> _MOST_BITS:
            raise InputError(f"a number on line {node.lineno} is too large for a float")


def _path(node: ast.Call) -> list[str]:
    path = ast.unparse(node.func).split(".")
    if not all(part.isidentifier() for part in path):
        raise InputError(f"{ast.unparse(node.func)} is not the name of a scheduler")
    return path


def owner_of(path: list[str]) -> Adapter:
    if path[0].lower() in registry.NAMES:
        (owner := registry.load(path[0])).require_schedules()
        return owner
    adapters = sorted(registry.libraries(), key=lambda each: each.yields_names)
    for adapter in adapters:
        if path[0].lower() in adapter.roots:
            return adapter
    if path[1:] and (plugin := registry.plugin_of(path[0])):
        return plugin
    problems: list[str] = []
    if path[1:] or not any(named(path[-1], each) for each in adapters if not each.yields_names):
        plugins, problems = registry.plugins()
        adapters += plugins
    owners: dict[str, Adapter] = {}
    for each in adapters:  # Of a library's backends, the first owns its names.
        owners |= {api: each for api in named(path[-1], each) if api not in owners}
    claimants = [each for each in owners.values() if not each.yields_names] or [*owners.values()]
    if len(claimants) == len(path) == 1:
        return claimants[0]
    offers = " or ".join(owners)
    hint = suggestion(path[0], (root for adapter in adapters for root in adapter.roots))
    hint = hint if hint and path[1:] else f"; did you mean {offers}?" if offers else ""
    notes = "".join(f"\nNote: {problem}" for problem in problems)
    raise InputError(f"{'.'.join(path)} does not start with a framework's module{hint}{notes}")


def named(name: str, adapter: Adapter) -> list[str]:
    return [api for api in adapter.bindings.apis if api.endswith(f".{name}")]


def api_at(path: list[str], adapter: Adapter) -> str:
    roots = {*adapter.roots, *adapter.tolerates}
    modules = {part for part in path[:-1] if part.lower() not in roots}
    namesakes = named(path[-1], adapter)
    fitting = [api for api in namesakes if modules <= set(api.split("."))]
    if len(fitting) == 1:
        return fitting[0]
    if namesakes:
        problem = "is ambiguous" if fitting else "does not exist"
        raise InputError(f"{'.'.join(path)} {problem}; did you mean {' or '.join(namesakes)}?")
    hint = suggestion(path[-1], (api.rpartition(".")[2] for api in adapter.bindings.apis))
    raise InputError(f"{adapter.name} has no scheduler {path[-1]}{hint}")


def _call(node: ast.Call, adapter: Adapter) -> Call:
    api = api_at(_path(node), adapter)
    general = adapter.bindings.of(Call(api, {}))
    names, positional = list(general.parameters), list(node.args)
    if "optimizer" in names:
        place = slice(names.index("optimizer"), names.index("optimizer") + 1)
        names.remove("optimizer")
        unnamed = [name for name in names[place] if name not in (k.arg for k in node.keywords)]
        if any(_is_optimizer(each, unnamed) for each in positional[place]):
            node.keywords.insert(0, ast.keyword("optimizer", positional.pop(place.start)))
    if "verbose" not in names:  # Older releases took it last, and it only printed.
        node.keywords[:] = [each for each in node.keywords if each.arg != "verbose"]
        match positional[len(names) :]:
            case [ast.Constant(bool())]:
                positional.pop()
    if len(positional) > len(names):
        raise InputError(f"{api} takes at most {len(names)} positional arguments")
    given = dict(zip(names, positional, strict=False))
    for keyword in node.keywords:
        if keyword.arg is None:
            raise InputError(f"write out the arguments in {ast.unparse(keyword)}")
        if keyword.arg in given:
            raise InputError(f"{api} got the argument {keyword.arg} twice")
        given[keyword.arg] = keyword.value
    if "optimizer" in general.parameters and isinstance(given.pop("optimizer", None), ast.Call):
        raise InputError("leave the optimizer out of the call, and give its rate as lr")
    arguments = {name: _argument(name, value, adapter) for name, value in given.items()}
    if api == "timm.scheduler.CosineLRScheduler" and arguments.get("cycle_limit") == 1:
        # Older releases had these, and they shaped only the later cycles.
        arguments = {k: v for k, v in arguments.items() if k not in ("t_mul", "decay_rate")}
    binding = adapter.bindings.of(Call(api, arguments))
    for name in arguments:
        if name not in binding.parameters and not binding.takes_any_argument:
            raise InputError(f"{api} has no argument {name}{suggestion(name, binding.parameters)}")
    return binding.call(arguments)


def _is_optimizer(node: ast.expr, rivals: list[str]) -> bool:
    """With the optimizer left out, the node would be the argument in `rivals`, if there is one."""
    if isinstance(node, ast.Call):
        return _path(node)[0] not in (*_ARITHMETIC, "dict", "list", "range")
    text = ast.unparse(node)
    if not isinstance(node, ast.Name | ast.Attribute | ast.Subscript) or text.startswith("math."):
        return False
    if rivals and not OPTIMIZER_NAME.search(text.rpartition(".")[2]):
        raise InputError(f"is {text} the optimizer or {rivals[0]}? Write optimizer, or the value")
    return True


def _argument(name: str, node: ast.expr, adapter: Adapter) -> Any:
    try:
        return _value(node, adapter)
    except ScheduleError as error:
        raise InputError(f"in the argument {name}: {error}") from None


def _value(node: ast.expr, adapter: Adapter) -> Any:
    match node:
        case ast.Constant(str() | bool() | None as constant):
            return constant
        case ast.List(items):
            return [_value(item, adapter) for item in items]
        case ast.Tuple(items):
            return tuple(_value(item, adapter) for item in items)
        case ast.Dict(keys, values) if None not in keys:
            pairs = zip(filter(None, keys), values, strict=True)
            return {_key(key): _value(value, adapter) for key, value in pairs}
        case ast.Call(ast.Name("dict"), [], keywords) if all(each.arg for each in keywords):
            return {each.arg: _value(each.value, adapter) for each in keywords}
        case ast.Lambda():
            return Function(ast.unparse(node))
        case ast.Call(ast.Name("list"), [ast.Call(ast.Name("range")) as inner], []):
            return _value(inner, adapter)
        case ast.Call(ast.Name("range"), limits, []):
            return _range([evaluate(limit) for limit in limits])
        case ast.Call() if _path(node)[0] not in _ARITHMETIC:
            return _call(node, adapter)
    return evaluate(node)


def _key(node: ast.expr) -> str | float:
    is_text = isinstance(node, ast.Constant) and isinstance(node.value, str)
    return str(ast.literal_eval(node)) if is_text else evaluate(node)


def _range(limits: list[Any]) -> list[int]:
    try:
        items = list(range(*limits)[: MOST_ITEMS + 1])
    except (TypeError, ValueError) as error:
        raise ScheduleError(f"bad range: {error}") from None
    if len(items) > MOST_ITEMS:
        raise ScheduleError(f"the range has more than {MOST_ITEMS:,} items")
    return items
