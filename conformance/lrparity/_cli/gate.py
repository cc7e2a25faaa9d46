from pathlib import Path

import click
from click.core import ParameterSource

from lrparity._cli import Trouble
from lrparity_reports import storage
from lrparity_reports.comparison import compare
from lrparity_reports.gate import accepted, json, junit, markdown, outputs, pairing, terminal
from lrparity_reports.runfile import Run, Selection

_STANDARD_OUTPUT = Path("-")
_FILE = click.Path(dir_okay=False, allow_dash=True, path_type=Path)
_WITH_FRAMEWORK = "With -f: "


@click.command()
@click.argument("baseline")
@click.argument("candidate")
@click.option("--accept", metavar="FILE", type=Path, help="Intended changes, in TOML.")
@click.option("--junit", "junit_file", type=_FILE, help="Also write JUnit XML.")
@click.option("--markdown", "markdown_file", type=_FILE, help="Also write a job summary.")
@click.option("--json", "json_file", type=_FILE, help="Also write JSON; - is standard output.")
@click.option("-f", "--framework", metavar="NAME", help="Install and run both sides first.")
@click.option(
    "--with", "both", metavar="REQ", multiple=True, help="With -f: install it on both sides."
)
@click.option("--baseline-with", metavar="REQ", multiple=True, help="With -f: on that side only.")
@click.option("--candidate-with", metavar="REQ", multiple=True, help="With -f: on that side only.")
@click.option("--quick", is_flag=True, help="With -f: leave out the sweeps and long runs.")
@click.option("--mode", "modes", multiple=True, help="With -f: a mode's name, dynamic or static.")
@click.option("--place", "places", multiple=True, help="With -f: cpu or gpu.")
@click.option("--scenario", "scenarios", multiple=True, help="With -f: a scenario's name.")
@click.option("-k", "keyword", default="", help="With -f: keep the ids that contain this text.")
@click.option(
    "-j", "--jobs", type=click.IntRange(1, 64), metavar="N", help="With -f: as for `run`."
)
@click.option("--fresh", is_flag=True, help="With -f: run the baseline even if it was run before.")
@click.option(
    "--out",
    default="build/gate",
    show_default=True,
    type=click.Path(file_okay=False, path_type=Path),
    help="With -f: the folder for the run files.",
)
def gate(
    baseline: str,
    candidate: str,
    accept: Path | None,
    junit_file: Path | None,
    markdown_file: Path | None,
    json_file: Path | None,
    framework: str | None,
    both: tuple[str, ...],
    baseline_with: tuple[str, ...],
    candidate_with: tuple[str, ...],
    quick: bool,
    modes: tuple[str, ...],
    places: tuple[str, ...],
    scenarios: tuple[str, ...],
    keyword: str,
    jobs: int | None,
    fresh: bool,
    out: Path,
) -> None:
    """Say whether a release got worse. Exits 1 if it did, and 2 if it cannot tell.

    BASELINE and CANDIDATE are run files or folders of them. With -f they are requirements, wheels
    or source folders, and both are run on the full tier:

    \b
        lrparity gate runs/released runs/candidate
        lrparity gate -f jax optax==0.2.8 optax==0.2.9
    """
    asked = [(junit_file, junit), (markdown_file, markdown), (json_file, json)]
    forms: list[tuple[Path, outputs.Format]] = [(path, form) for path, form in asked if path]
    piped = [form for path, form in forms if path == _STANDARD_OUTPUT]
    files = [(path, form) for path, form in forms if path != _STANDARD_OUTPUT]
    saved = [] if framework else [Path(side) for side in (baseline, candidate) if side]
    with outputs.guarded(files, [*saved, *filter(None, [accept])]):
        if not (baseline.strip() and candidate.strip()):
            raise Trouble("BASELINE and CANDIDATE cannot be empty")
        if len(piped) > 1:
            raise Trouble("- is named twice; give each output a file of its own")
        entries = accepted.read(accept) if accept else []
        if framework is None:
            runs = _saved(baseline, candidate)
        else:
            selection = Selection(not quick, list(modes), list(places), list(scenarios), keyword)
            old, new = [baseline, *baseline_with, *both], [candidate, *candidate_with, *both]
            runs = [_run_both(framework, selection, old, new, out, jobs, fresh)]
        comparisons = accepted.apply(entries, [compare(*pair) for pair in runs])
        for path, form in files:
            outputs.write(path, form.render(comparisons))
    click.echo(terminal.render(comparisons), nl=False, err=bool(piped))
    for form in piped:
        click.echo(form.render(comparisons).encode(), nl=False)
    if any(each.blocks for each in comparisons):
        raise SystemExit(1)


def _saved(baseline: str, candidate: str) -> list[tuple[Run, Run]]:
    context = click.get_current_context()
    for option in context.command.params:
        given = context.get_parameter_source(str(option.name)) is ParameterSource.COMMANDLINE
        if given and str(getattr(option, "help", "")).startswith(_WITH_FRAMEWORK):
            raise Trouble(f"{option.opts[0]} needs -f; saved runs are compared as they are")
    for side in baseline, candidate:
        if side.endswith(".whl") or ("=" in side and not Path(side).exists()):
            raise Trouble(
                f"{side} is no run file; to install and run it, name its framework with -f"
            )
    return pairing.paired(Path(baseline), Path(candidate))


def _run_both(
    framework: str,
    selection: Selection,
    old: list[str],
    new: list[str],
    out: Path,
    jobs: int | None,
    fresh: bool,
) -> tuple[Run, Run]:
    # Comparing saved runs needs none of these, and they are slow to import.
    from lrparity._cli.terminal import execute_visibly, interpreter, say
    from lrparity._suite import baselines
    from lrparity._suite.plan import plan
    from lrparity_adapters import registry

    for side in old[0], new[0]:
        if side.endswith(".json"):
            raise Trouble(f"{side} is no requirement; leave out -f to compare run files")
    adapter = registry.load(framework)
    planned = plan(adapter, selection)
    places = planned.selection.places
    # The candidate goes first, as it is the likelier to be broken.
    sides = {"candidate": new, "baseline": old}
    for side in sides:
        storage.prepare(out / side)
    built = {side: interpreter(adapter, None, wanted, places) for side, wanted in sides.items()}
    runs: dict[str, Run] = {}
    for side, where in built.items():
        may_reuse = runs and not fresh and where != built["candidate"]
        if may_reuse and (
            old_run := baselines.recall(planned, where, runs["candidate"].target.devices)
        ):
            say(f"Reusing the {side}'s run of {old_run.date}: {' '.join(sides[side])}")
            runs[side] = old_run
        else:
            say(f"Running the {side}: {' '.join(sides[side])}")
            runs[side] = execute_visibly(planned, where, jobs)
            baselines.remember(runs[side], planned, where)
        say(storage.wrote(storage.write(runs[side], out / side)))
        if not runs[side].complete:
            raise Trouble("interrupted; the run file is marked as partial")
    return runs["baseline"], runs["candidate"]
