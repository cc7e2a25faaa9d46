"""Why a framework cannot be tested. Each message gives the cause and the cure."""


class SetupError(Exception):
    """A framework is missing or broken."""


class NotOnThisMachine(SetupError):
    """Nothing is broken, but the framework has no build for this Python or this platform."""
