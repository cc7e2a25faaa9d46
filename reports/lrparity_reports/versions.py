"""Orders versions as the histories of findings do."""

from packaging.version import InvalidVersion, Version

_NEWEST = Version("9999")


def ordinal(version: str) -> Version:
    """A development build without a number of its own is newer than every release."""
    try:
        public = Version(Version(version).public)
    except InvalidVersion:
        return _NEWEST
    return public if any(public.release) else _NEWEST
