"""Turns the text of run files into paths and links that are safe to publish."""

import hashlib
import re
from urllib.parse import quote


def slug(text: str) -> str:
    """A stable name for a file or an anchor. Different texts get different names."""
    if re.fullmatch(r"[a-z0-9][a-z0-9.+-]{0,99}", text):
        return text.replace("+", "_")
    words = "-".join(re.findall(r"[a-z0-9]+", text.lower()))[:60]
    return f"{words}_{hashlib.sha256(text.encode()).hexdigest()[:8]}"


def anchor(result_id: str) -> str:
    """The id, in the characters that every browser leaves alone in a fragment."""
    return quote(result_id, safe="/=,+")


def last_name(api: str) -> str:
    return api.rpartition(".")[2]


def shortened(address: str) -> str:
    return address.partition("://")[2].removeprefix("www.")


def is_web_address(text: str | None) -> bool:
    return bool(re.fullmatch(r"https?://[^\s<>\"]+", text or "", re.IGNORECASE))
