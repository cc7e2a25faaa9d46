"""Where a history of steps, saves, loads and jumps takes a training."""

from collections.abc import Iterator

History = tuple[str, ...]


def furthest(history: History) -> int:
    """A step beyond all that the history reaches."""
    return 1 + max(position for _, position in _positions(history))


def starts_before_saving(history: History, step: int) -> Iterator[int]:
    """Where each training that is saved at this step had itself been loaded or jumped to."""
    start = None
    for verb, position in _positions(history):
        if verb in ("load", "jump"):
            start = position
        elif verb == "save" and position == step and start is not None:
            yield start


def _positions(history: History) -> Iterator[tuple[str, int]]:
    """Each action's verb, and the step that comes next after it."""
    position = saved = 0
    for verb, _, number in (action.partition(" ") for action in history):
        if verb == "save":
            saved = position
        else:
            position = saved if verb == "load" else int(number) + position * (verb == "step")
        yield verb, position
