"""The command line. Each command is the module of its name, loaded only when it is used."""

import signal
from importlib import import_module
from typing import Any

import click

_COMMANDS = {
    "show": "Draw and explain a schedule, and name the findings that it hits.",
    "scan": "Name the findings that a repository's schedules hit.",
    "run": "Check a framework's schedulers against the oracles.",
    "check": "Check one call, or your own scheduler, in the real framework.",
    "rates": "Print the rates that a call promises.",
    "compare": "Say whether two calls give the same rates.",
    "audit": "Say whether a training's log followed its schedule.",
    "port": "Write a call for another framework.",
    "findings": "List the known findings, or show one in full.",
    "history": "Measure which releases have which findings.",
    "explore": "Search for new divergences.",
    "gate": "Say whether a release got worse.",
    "merge": "Join the shards of a run.",
    "report": "Build the compatibility site from run files.",
}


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
        with formatter.section("Commands"):
            formatter.write_dl(list(_COMMANDS.items()))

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
    from lrparity._workers.environments import SetupError
    from lrparity_adapters.kit.call import InputError
    from lrparity_reference import ScheduleError
    from lrparity_reports.storage import ReportError

    return InputError, ReportError, ScheduleError, SetupError


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="lrparity")
def main() -> None:
    """A cross-framework conformance suite for learning-rate schedules.

    Exit status: 0 fine, 1 a finding that blocks, 2 could not test or bad input.
    """
