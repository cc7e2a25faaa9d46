import json
from pathlib import Path

import click

from lrparity._advice.scan import Scan, outputs
from lrparity._cli.calls import note_unused
from lrparity._cli.options import set_option
from lrparity._reading.found import Values
from lrparity_adapters import registry
from lrparity_adapters.kit.call import InputError
from lrparity_adapters.kit.spelling import suggestion


@click.command()
@click.argument(
    "paths", metavar="[PATH]...", nargs=-1, type=click.Path(exists=True, path_type=Path)
)
@set_option
@click.option("--ignore", metavar="ID", multiple=True, help="Silence this finding everywhere.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON in place of text.")
@click.option(
    "--sarif",
    metavar="FILE",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Also write the findings into this SARIF file.",
)
def scan(
    paths: tuple[Path, ...],
    values: Values,
    ignore: tuple[str, ...],
    as_json: bool,
    sarif: Path | None,
) -> None:
    """Name the findings that the schedules in these files and folders hit. Nothing is run.

    It reads Python, notebooks, configs and shell scripts, and leaves out what Git ignores. It exits
    1 only for a finding that certainly applies. The comment `# lrparity: ignore[ID]` silences one.
    """
    for name in ignore:
        known = {each.id for one in registry.NAMES for each in registry.load(one).findings}
        if name not in known:
            raise InputError(f"no finding is called {name!r}{suggestion(name, known)}")
    done = Scan(values, ignore)
    done.look_through(paths or [Path()])
    note_unused(values)
    if sarif:
        try:
            sarif.write_text(json.dumps(outputs.sarif(done), indent=2) + "\n")
        except OSError as error:
            raise InputError(f"cannot write {sarif}: {error.strerror}") from None
    click.echo(json.dumps(outputs.document(done)) if as_json else "\n".join(outputs.lines(done)))
    if any(alarm.is_certain for alarm in done.alarms):
        raise SystemExit(1)
