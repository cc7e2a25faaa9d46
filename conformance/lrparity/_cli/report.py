from pathlib import Path

import click

from lrparity_reports import merging, site


@click.command()
@click.argument("runs", nargs=-1, required=True, metavar="RUN...", type=click.Path(path_type=Path))
@click.option(
    "--html",
    "folder",
    required=True,
    metavar="DIR",
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder for the site. Only an earlier build's files are replaced or removed.",
)
def report(runs: tuple[Path, ...], folder: Path) -> None:
    """Build the compatibility site from run files, or folders of them."""
    click.echo(f"Wrote {site.build(merging.load(runs), folder)}")
