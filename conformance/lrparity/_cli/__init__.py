"""The command line. Each command is the module of its name, loaded only when it is used."""

import signal
from importlib import import_module
from typing import Any

import click

_GROUPS = {
    "If you train models": {
        "show": "Draw and explain a schedule, and name the findings it hits.",
        "scan": "Name the findings that a repository's schedules hit.",
        "findings": "List the known findings, or show one in full.",
        "audit": "Say whether a training's log followed its schedule.",
        "rates": "Print the rates that a call promises.",
        "compare": "Say whether two calls give the same rates.",
        "port": "Write a call for another framework.",
    },
    "If you wrote a scheduler": {
        "check": "Check your own scheduler, or one call, in the real framework.",
    },
    "If you maintain a framework": {
        "run": "Check frameworks' schedulers against the oracles.",
        "gate": "Say whether a release got worse.",
        "explore": "Search for new divergences.",
        "history": "Measure which releases have which findings.",
        "merge": "Join the shards of a run.",
        "report": "Build the compatibility site from run files.",
        "envs": "List or remove the frameworks' environments.",
    },
}
_COMMANDS = [name for group in _GROUPS.values() for name in group]


class Trouble(click.ClickException):
    """Could not test, or bad input."""

    exit_code = 2


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        command: click.Command = getattr(import_module(f"{__name__}.{cmd_name}"), cmd_name)
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, _COMMANDS))
        for users, commands in _GROUPS.items():
            with formatter.section(users):
                formatter.write_dl([(name.ljust(width), text) for name, text in commands.items()])

    def invoke(self, ctx: click.Context) -> Any:
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt:
            raise Trouble("interrupted") from None
        except (SystemExit, click.exceptions.Exit, click.ClickException):
            raise  # Spares them the imports below.
        except _expected_errors() as error:
            raise Trouble(str(error)) from None


def _expected_errors() -> tuple[type[Exception], ...]:
    from lrparity._workers.errors import SetupError
    from lrparity_adapters.kit.call import InputError
    from lrparity_reference import ScheduleError
    from lrparity_reports.errors import ReportError

    return InputError, ReportError, ScheduleError, SetupError


@click.group("lrparity", cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="lrparity")
def main() -> None:
    """A cross-framework conformance suite for learning-rate schedules.

    Exit status: 0 fine, 1 a finding that blocks, 2 could not test or bad input.
    """
