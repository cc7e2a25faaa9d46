"""Times lrparity against a plain loop over the same calls, and against itself at a larger size."""

import contextlib
import io
import json
import os
import subprocess
import sys
import tarfile
import tempfile
import time
from collections.abc import Mapping
from dataclasses import asdict
from functools import partial
from pathlib import Path

import click

from lrparity._suite.plan import plan
from lrparity._trials.trial import Trial
from lrparity._workers.environments import built
from lrparity._workers.index import isolated_variables
from lrparity_adapters import registry
from lrparity_adapters.registry import MAIN
from lrparity_reports.runfile import Selection

FIRST_RELEASE = "4b072b0"


def seconds(*command: object, variables: Mapping[str, str] | None = None) -> float:
    began = time.perf_counter()
    subprocess.run(list(map(str, command)), env=variables, check=True, capture_output=True)
    return time.perf_counter() - began


def lrparity(*arguments: object) -> float:
    return seconds(sys.executable, "-m", "lrparity", *arguments)


def against_a_plain_loop(name: str) -> None:
    adapter = registry.load(name)
    jobs = [asdict(Trial(item).job) for item in plan(adapter, Selection(places=["cpu"])).items]
    Path("jobs.json").write_text(json.dumps(jobs), encoding="utf-8")
    python = built(adapter, print).python
    # With --python, lrparity reuses no compilations of earlier runs, just like the loop.
    run = "run", "-f", name, "--record", "--python", python
    lrparity(*run, "-k", "adam")  # Warms the caches of both.
    suite = lrparity(*run)
    loop = seconds(
        *(
            python,
            Path(__file__).with_name("by_hand.py"),
            adapter.folder.parents[1],
            name,
            "jobs.json",
        ),
        variables={
            **isolated_variables(),
            **adapter.environment.variables,
            "PATH": f"{python.parent}{os.pathsep}{os.environ['PATH']}",
        },
    )
    click.echo(f"{name}: {suite:.1f} s against {loop:.1f} s by hand: {suite / loop:.2f}")


def against_the_first_release() -> None:
    """What a warm `tox` does, less tox's own start."""
    archive = "git", "-C", str(Path(__file__).parents[1]), "archive", FIRST_RELEASE
    with tarfile.open(fileobj=io.BytesIO(subprocess.check_output(archive))) as files:
        files.extractall("old", filter="data")
    packages = ("reference", "adapters", "reports", "conformance")
    path = os.pathsep.join(str(Path("old", each).absolute()) for each in packages)
    old = partial(
        seconds, sys.executable, "-m", "lrparity", variables={**os.environ, "PYTHONPATH": path}
    )
    before = 0.0
    for name in MAIN:
        python = built(registry.load(name), print).python
        before += old("run", "-f", name, "--python", python, "--record", "--out", "then")
    before += old("report", "then", "--html", "site-then")
    lrparity("run", "-f", "jax", "--record")  # Fills its store of compilations.
    now = lrparity("run", "--out", "now") + lrparity("report", "now", "--html", "site-now")
    click.echo(f"a warm tox: {now:.0f} s against {before:.0f} s in 0.1.0: {now / before:.2f}")


def own_cases(count: int, steps: int) -> float:
    entry = '[[case]]\ncall = "torch.CosineAnnealingLR({})"\nsteps = {}\n'
    text = "".join(
        entry.format(steps - index % 100, steps) + f"lr = {index + 1}\n" for index in range(count)
    )
    Path("cases.toml").write_text(text, encoding="utf-8")
    return lrparity(
        "run", "-f", "torch", "--cases", "cases.toml", "--mode", "eager", "--scenario", "step"
    )


def at_ten_times_the_size() -> None:
    click.echo(f"ten times the cases: {own_cases(5000, 200) / own_cases(500, 200):.1f}")
    click.echo(f"ten times the steps: {own_cases(5, 10**6) / own_cases(5, 10**5):.1f}")


def start_up_and_gate() -> None:
    for arguments in (["--help"], ["rates", "torch.StepLR(3)"]):
        click.echo(f"lrparity {arguments[0]}: {min(lrparity(*arguments) for _ in range(5)):.2f} s")
    # The harness alone: the worker's memory is the framework's.
    report = "import resource; print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024)"
    code = f"from lrparity._cli import main\ntry: main()\nfinally: {report}"
    command = [
        sys.executable,
        "-c",
        code,
        "run",
        "-f",
        "torch",
        "--full",
        "--record",
        "--out",
        "full",
    ]
    began = time.perf_counter()
    peak = subprocess.run(command, check=True, capture_output=True, text=True).stdout.split()[-1]
    click.echo(
        f"a full run of torch: {time.perf_counter() - began:.0f} s, {peak} MB in the harness"
    )
    click.echo(f"gating two full runs: {lrparity('gate', 'full', 'full'):.1f} s")


OTHER_PARTS = {
    "tox": against_the_first_release,
    "size": at_ten_times_the_size,
    "commands": start_up_and_gate,
}


@click.command(help=__doc__)
@click.argument("parts", nargs=-1, type=click.Choice([*MAIN, *OTHER_PARTS]))
def main(parts: tuple[str, ...]) -> None:
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        for part in parts or (*MAIN, *OTHER_PARTS):
            OTHER_PARTS.get(part, partial(against_a_plain_loop, part))()


if __name__ == "__main__":
    main()
