from pathlib import Path

import click

from lrparity_reports import extent, merging, storage, text
from lrparity_reports.errors import ReportError


@click.command()
@click.argument("paths", metavar="SHARD...", nargs=-1, required=True, type=Path)
@click.option(
    "--out",
    default="build/runs",
    show_default=True,
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder for the run files.",
)
def merge(paths: tuple[Path, ...], out: Path) -> None:
    """Join the shards of a run. Each SHARD is a file from `run --shard`, or a folder of them.

    A shard that is missing, partial, cut or from another run exits 2.
    """
    runs = merging.load(paths)
    names = [text.name(run) for run in runs]
    for run, name in zip(runs, names, strict=True):
        if not run.complete:
            raise ReportError(f"a run of {name} is partial; rerun it to the end")
        if shortfall := extent.shortfall(run):
            raise ReportError(f"a run of {name} has {shortfall}; rerun it")
        if names.count(name) > 1:
            raise ReportError(f"there are two runs of {name}; give only the shards of one")
    for run in runs:
        click.echo(storage.wrote(storage.write(run, out)))
