"""Finds the name that a user means."""

import difflib
from collections.abc import Iterable

from lrparity_adapters.kit.call import InputError


def suggestion(word: str, known: Iterable[str]) -> str:
    """The end of a message about a misspelt word."""
    by_lower = {each.lower(): each for each in known}
    close = difflib.get_close_matches(word.lower(), by_lower, n=1)
    return f"; did you mean {by_lower[close[0]]}?" if close else ""


def choose(name: str, known: list[str] | tuple[str, ...], what: str) -> str:
    """The known name that the user means, whatever its letter case."""
    for each in known:
        if each.lower() == name.strip().lower():
            return each
    hint = suggestion(name, known) or f"; choose from {', '.join(known)}"
    raise InputError(f"there is no {what} {name!r}{hint}")
