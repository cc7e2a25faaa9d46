from datetime import date

import click

from lrparity._cli import Trouble
from lrparity._workers import cache
from lrparity._workers.cache import Kept
from lrparity_adapters.kit.call import InputError
from lrparity_adapters.kit.spelling import suggestion
from lrparity_reports.text import one_line


@click.command()
@click.option(
    "--remove",
    "names",
    metavar="NAME",
    multiple=True,
    help="Remove this environment, or all those of this framework.",
)
@click.option("--remove-all", is_flag=True, help="Remove every environment.")
def envs(names: tuple[str, ...], remove_all: bool) -> None:
    """List the environments that lrparity has built for the frameworks, or remove some.

    A removed one is built again when it is next needed. LRPARITY_CACHE moves their folder.
    """
    try:
        kept = cache.kept()
        if names or remove_all:
            _remove(kept if remove_all else [each for name in names for each in _named(name, kept)])
        else:
            _list(kept)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise Trouble(f"cannot use {error.filename}: {error.strerror}") from None


def _named(name: str, kept: list[Kept]) -> list[Kept]:
    if found := [each for each in kept if name in (each.folder.name, each.framework)]:
        return found
    known = {each.framework for each in kept} | {each.folder.name for each in kept}
    raise InputError(f"there is no environment of {name!r}{suggestion(name, known)}")


def _remove(doomed: list[Kept]) -> None:
    for each in dict.fromkeys(doomed):
        size = each.size()
        each.remove()
        click.echo(f"Removed {each.folder.name}, {_size(size)}")
    if not doomed:
        click.echo(f"There is no environment in {cache.root()}.")


def _list(kept: list[Kept]) -> None:
    sizes = {each: each.size() for each in kept}
    counted = f"{len(kept) or 'No'} environment{'s' * (len(kept) != 1)}"
    click.echo(f"{counted} in {cache.root()}{f', {_size(sum(sizes.values()))}' if kept else ''}.")
    width = max((len(each.folder.name) for each in kept), default=0)
    for each, size in sizes.items():
        about = "unfinished"
        if each.is_ready:
            used = date.fromtimestamp(each.note.stat().st_mtime)
            about = f"used {used}  {one_line(each.note.read_text(encoding='utf-8'))}"
        click.echo(f"{each.folder.name:<{width}}  {_size(size):>7}  {about}")


def _size(count: int) -> str:
    return f"{count / 1e9:.1f} GB" if count >= 1e9 else f"{count / 1e6:.0f} MB"
