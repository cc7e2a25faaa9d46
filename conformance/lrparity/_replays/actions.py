"""Cuts a script down to the actions that one step of one take depends on."""

from collections.abc import Iterator, Sequence
from inspect import signature
from typing import Any, NamedTuple

from lrparity._trials.script import Script
from lrparity_adapters.worker.player import Player

BEGINNINGS = "start", "rebuild", "descend"
"""The verbs with which a new training begins."""


class Action(NamedTuple):
    verb: str
    given: dict[str, Any]
    """The arguments, by the names that the player gives them."""


def leading_to(script: Script, take: int, step: int | None, raises: bool = False) -> list[Action]:
    """All that comes before that update or, without a step, before the take's first one.

    A state that is never loaded is not saved, unless saving it may be what `raises`.
    """
    trainings: list[list[Action]] = []
    for action in _until(script, take, step):
        if action.verb in BEGINNINGS:
            trainings.append([])
        trainings[-1].append(action)
    last = trainings[-1][-1]
    slots = {last.given["slot"]} if raises and last.verb == "save" else set()
    shared, kept = set[int](), list[Action]()
    # A state that stays in memory may share its objects with the training that saved it.
    sharing = ("load", "save") if script.item.setup.keeps_state == "memory" else ("load",)

    def touches(action: Action) -> bool:
        """Whether it holds a state that is loaded later, and no copy of it."""
        return action.verb in sharing and action.given["slot"] in shared

    for training in reversed(trainings):
        whole = not kept or any(map(touches, training))
        needed = training if whole else _as_far_as_needed(training, slots)
        for verb, given in needed:
            if verb in ("load", "rebuild"):
                (slots if given.get("copied", True) else shared).add(given["slot"])
        slots |= shared
        needed = [each for each in needed if each.verb != "save" or each.given["slot"] in slots]
        kept[:0] = _without_early_jumps(needed)
    return _joined(kept, script.item.steps.stop)


def _until(script: Script, take: int, step: int | None) -> Iterator[Action]:
    current = -1
    for verb, *arguments in script.actions:
        _, *names = signature(getattr(Player, verb)).parameters
        given = dict(zip(names, arguments, strict=True))
        current += verb == "record"
        if current > take:
            return
        if current == take and verb == "train" and (step is None or step < given["stop"]):
            if step is not None and given["start"] < step:
                yield Action(verb, {**given, "stop": step})
            return
        if verb not in ("record", "read", "inspect"):
            yield Action(verb, given)


def _as_far_as_needed(training: list[Action], slots: set[int]) -> list[Action]:
    """Up to the last of those states that it saves."""
    saved = {i: each.given["slot"] for i, each in enumerate(training) if each.verb == "save"}
    return training[: max((i for i in saved if saved[i] in slots), default=-1) + 1]


def _without_early_jumps(training: list[Action]) -> list[Action]:
    """Of a training that only jumps about, the last two jumps are taken to tell all."""
    jumps = [index for index, action in enumerate(training) if action.verb == "jump"]
    if jumps[2:] and all(action.verb in ("jump", "train") for action in training[1:]):
        return [training[0], *training[jumps[-2] :]]
    return training


def _joined(actions: Sequence[Action], end: int) -> list[Action]:
    """With one loop for each stretch of training. No scheduler is stepped on to the `end`."""
    joined: list[Action] = []
    for verb, given in actions:
        if verb == "train":
            goes_on = joined[-1].verb == "train"
            start = joined.pop().given["start"] if goes_on else given["start"]
            given = {"start": start, "stop": min(given["stop"], end - 1)}
        joined.append(Action(verb, given))
    return joined
