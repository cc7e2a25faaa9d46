"""Turns what was met in the text into one call."""

import ast
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from lrparity._reading import configs
from lrparity._reading.calls import MOST_ITEMS, OPTIMIZER_NAME, parse
from lrparity._reading.found import LR, Found, Missing, Values
from lrparity._reading.source import names
from lrparity._reading.source.arithmetic import binary, flat, text_of
from lrparity._reading.source.functions import Formula, Functions, source_of
from lrparity._reading.source.interpreter import MORE
from lrparity._reading.source.kinds import (
    Api,
    Class,
    Closure,
    Instance,
    Open,
    Optimizer,
    Partial,
    Scope,
    Site,
    Store,
    Term,
    derived,
    is_plain,
    sites_in,
)
from lrparity_adapters.kit import meaning
from lrparity_adapters.kit.call import Call, InputError

_OF_THE_STEP = "torch.LambdaLR({})"
_OF_THE_RATE_BEFORE = "keras.LearningRateScheduler({})"
_IGNORED = ("verbose", "name")
"""Arguments that change no rate, and so need not be known."""


class Lowering(Functions):
    def found(self, site: Site) -> Found:
        """Raises `InputError`."""
        what = site.what
        if isinstance(what, Api):
            return self._of_library(site, what)
        if isinstance(what, Instance):
            return self._of_class(site, what)
        name = what.path.rpartition(".")[2]
        if names.ARGUMENTS.fullmatch(name) or site.is_config:
            return self.of_keys(name, site.keywords)
        if not what.path:
            self.require(what)
        origin = f" of {what.path.rpartition('.')[0]}" if what.imported else ""
        raise InputError(f"{name}{origin} is neither in the text nor a scheduler that is known")

    def require(self, *values: Any) -> None:
        """Raises `InputError` if any is open, with all that would help."""
        lacking = derived(*values)
        if lacking.problem:
            raise InputError(f"the schedule cannot be read: {lacking.problem}")
        if any(isinstance(each, Open) for each in values):
            raise self.missing(lacking.names)

    def missing(self, open_names: tuple[str, ...]) -> InputError:
        if not open_names:
            return InputError("the schedule depends on a value that cannot be worked out")
        keys = {name: (name, f".{name.rpartition('.')[2]}") for name in open_names}
        hints = {name: self.hints[key] for name in keys for key in keys[name] if key in self.hints}
        shown = {
            n: h if isinstance(h, str) else repr(h) for n, h in hints.items() if flat(h) and h != ""
        }
        return Missing(sorted(open_names, key=lambda name: name == LR), shown)

    def of_keys(self, name: str, mapping: dict[Any, Any]) -> Found:
        self.require(mapping.get(MORE))
        try:
            found = configs.from_keys(name, _Keys(mapping, self.values), self.values)
        except Missing as error:
            raise self.missing(error.names) from None
        finally:
            self.values.missing.clear()
        if not found:
            raise InputError("the config has no schedule that is known")
        return found[0] if self.lr is None else replace(found[0], lr=self.lr)

    def of_formula(self, formula: Formula, name: str, may_be_a_factor: bool) -> Found:
        """As the call of a library that applies such a function."""
        if not formula.is_a_rate:
            raise InputError(f"{name} neither returns a rate nor sets one")
        self.require(formula.rate, formula.start)
        notices = formula.notices
        if formula.start is not None:
            text, lr = _OF_THE_RATE_BEFORE.format(source_of(formula.rate, 2)), formula.start
            if not isinstance(lr, int | float):
                raise InputError("the optimizer's rate is no number")
        else:
            text, lr = _OF_THE_STEP.format(source_of(formula.rate, 1)), 1.0
            if may_be_a_factor and not formula.optimizer and self.lr is not None:
                lr, notices = self.lr, (*notices, f"--lr multiplies what {name} returns.")
        return configs.Equivalent(*parse(text), lr, notices=notices)

    def _of_class(self, site: Site, instance: Instance) -> Found:
        assert instance.kind
        name, base = instance.kind.node.name, instance.kind.foreign_base.path
        formula = self.of_instance(instance, site.store)
        gives_the_rate = base.endswith("LearningRateSchedule")
        if base and not formula.varies and not gives_the_rate:
            raise InputError(f"{name} takes its steps from {base}, which is not in the text")
        return self.of_formula(formula, name, not gives_the_rate)

    def _of_library(self, site: Site, api: Api) -> Found:
        writer = _Writer(self)
        text = writer.text(site)
        optimizer = writer.optimizer or self._only_optimizer(api)
        rate = self._rate(site, optimizer)
        needed = rate if isinstance(rate, Open) and self.trusting else None
        if writer.open:
            self.require(*writer.open, needed)
        adapter, call = parse(text, api.adapter)
        found = Found(adapter, call, rate if isinstance(rate, int | float) else self.lr)
        notices = [*writer.notices]
        if found.lr is None and _depends_on_the_rate(found):
            self.require(needed)
            notices.append("The text does not give the optimizer's rate, so it is 1; see --lr.")
        if optimizer:
            notices += filter(None, [optimizer.notice])
            lines = [line for each, line in self.by_hand if each is optimizer and line > site.line]
            notices += [f"Line {line} also sets the rate, which is left out." for line in lines[:1]]
        return replace(found, notices=(*notices,))

    def _only_optimizer(self, api: Api) -> Optimizer | None:
        """A callback is not given its optimizer."""
        binding = api.adapter.bindings.of(Call(api.path, {}))
        implicit = binding.takes_optimizer and "optimizer" not in binding.parameters
        return self.optimizers[0] if implicit and len(self.optimizers) == 1 else None

    def _rate(self, site: Site, optimizer: Optimizer | None) -> Any:
        if not optimizer:
            return None
        start = site.store.get((optimizer, "lr"), optimizer.group["lr"])
        rate = site.store.get((optimizer, "initial_lr"), start)
        if isinstance(rate, Term):
            return Open(problem=f"cannot work out the rate {text_of(rate)[:60]}")
        unseen = optimizer in self.unseen.values() and isinstance(rate, Open)
        return None if unseen else rate


def _depends_on_the_rate(found: Found) -> bool:
    try:
        one, other = (
            found.adapter.bindings.meaning(found.call, meaning.Optimizer(rate, 0, 1), (1.0,))
            for rate in (1.0, 2.0)  # A lower one could be below the call's floor.
        )
    except meaning.Invalid:
        return False
    return one.schedule != other.schedule


class _Writer:
    """Writes a library's call out in full, and gathers what is open in it."""

    def __init__(self, lowering: Lowering) -> None:
        self.lowering = lowering
        self.open: list[Open] = []
        self.notices: list[str] = []
        self.optimizer: Optimizer | None = None
        self._items = 0

    def text(self, site: Site) -> str:
        if not isinstance(api := site.what, Api):
            name = api.path if isinstance(api, Open) else site.names[-1]
            return self._lacks(
                Open(problem=f"{name}, on line {site.line}, is no library's scheduler")
            )
        self.notices += filter(None, [api.notice, *site.notices])
        binding = api.adapter.bindings.of(Call(api.path, {}))
        order, arguments, keywords = [*binding.parameters], [*site.arguments], dict(site.keywords)
        if "optimizer" in order:
            place = order.index("optimizer")
            rival = [*order, ""][place + 1]
            if arguments[place:] and _is_optimizer(arguments[place], api, rival in keywords):
                keywords["optimizer"] = arguments.pop(place)
            order.remove("optimizer")
        if isinstance(given := keywords.pop("optimizer", None), Optimizer | Open):
            self.optimizer = self.optimizer or self.lowering.optimizer(given)
        self.open += filter(None, [keywords.pop(MORE, None)])
        for name in (*keywords,):
            if name in _IGNORED and [name] != order[:1] and isinstance(keywords[name], Open):
                del keywords[name]
        if (
            "verbose" not in order
            and len(arguments) == len(order) + 1
            and isinstance(arguments[-1], Open)
        ):
            arguments.pop()
        most = 2 if api.path == "keras.callbacks.LearningRateScheduler" else 1
        parts = [self._value(each, site, most) for each in arguments]
        for name, value in keywords.items():
            if not name.isidentifier():
                raise InputError(f"{name[:60]!r} cannot be the name of an argument")
            parts.append(f"{name}={self._value(value, site, most)}")
        return f"{api.path}({', '.join(parts)})"

    def _value(self, value: Any, site: Site, most: int) -> str:
        self._items += 1
        if self._items > 2 * MOST_ITEMS:
            raise InputError(f"the call has more than {2 * MOST_ITEMS:,} values in it")
        match value:
            case Open():
                return self._lacks(value)
            case str() | bool() | None:
                return repr(value)
            case int() | float() | Term():
                return text_of(value)
            case list() | tuple():
                items = "".join(f"{self._value(each, site, most)}, " for each in value)
                return f"({items})" if type(value) is tuple else f"[{items}]"
            case dict():
                pairs = ([self._value(each, site, most) for each in pair] for pair in value.items())
                return f"{{{', '.join(map(': '.join, pairs))}}}"
            case Site() | Instance(site=Site(Api())):
                return self.text(sites_in(value)[0])
            case Instance(site=Site() as own) if value.kind and _sets_a_closed_form(value.kind):
                return self._as_factor(value, own)
            case Closure() | Partial() | Instance():
                rate, arity = self.lowering.as_argument(value, _as_called(site), most)
                return self._lacks(rate) if isinstance(rate, Open) else source_of(rate, arity)
        return self._lacks(Open(problem="one of its arguments is no number, list or function"))

    def _as_factor(self, instance: Instance, site: Site) -> str:
        """A scheduler of the text's own, as a part of a library's."""
        formula = self.lowering.of_instance(instance, site.store)
        if formula.start is not None or not (formula.optimizer and formula.is_a_rate):
            problem = f"{site.names[-1]}, on line {site.line}, is no plain function of the step"
            return self._lacks(Open(problem=problem))
        start = site.store.get((formula.optimizer, "initial_lr"))
        factor = binary(ast.Div(), formula.rate, start)
        if isinstance(factor, Open):
            return self._lacks(factor)
        return _OF_THE_STEP.format(source_of(factor, 1))

    def _lacks(self, value: Open) -> str:
        self.open.append(value)
        return "None"


def _sets_a_closed_form(kind: Class) -> bool:
    """Whether it is a PyTorch scheduler that leaves the counting to its base class."""
    return kind.lineage[-1].node.name == "OfAnOptimizer" and not kind.methods["step"].lineno


def _is_optimizer(value: Any, api: Api, has_rival: bool) -> bool:
    """As in a single call, it may be left out."""
    if not isinstance(value, Open):
        return isinstance(value, Optimizer | Instance)
    name = (value.path or "".join(value.names[:1])).rpartition(".")[2]
    return api.imported or has_rival or bool(OPTIMIZER_NAME.search(name))


def _as_called(site: Site) -> Store:
    """A function sees its outer variables as they are when it is called."""
    store = (site.end or {}) | site.store
    for key, later in (site.end or {}).items():
        now = store[key]
        if isinstance(key[0], Scope) and now is not later and not (is_plain(now) and now == later):
            store[key] = Open(varies=True, problem=f"{key[1]} changes after line {site.line}")
    return store


class _Keys(Mapping[str, Any]):
    """A dict as the readers of configs take it. An open value is missing once it is asked for."""

    def __init__(self, mapping: dict[Any, Any], values: Values) -> None:
        self._mapping, self._values = mapping, values

    def __getitem__(self, key: str) -> Any:
        value = self._mapping[key]
        return (
            "given" if key == "deepspeed" and isinstance(value, Open) else self._plain(value, key)
        )

    def __contains__(self, key: object) -> bool:
        return key in self._mapping

    def __iter__(self) -> Iterator[str]:
        return (key for key in self._mapping if isinstance(key, str))

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def _plain(self, value: Any, key: str) -> Any:
        match value:
            case dict():
                return _Keys(value, self._values)
            case list() | tuple():
                return [self._plain(each, key) for each in value]
            case Open(imported=True) if key == "type":
                return value.path
            case Open(names=[_, *_], problem=""):
                self._values.missing += value.names
                return 1
        return value if is_plain(value) else self._values.need(key)
