"""Follows each page of the docs as a reader would, in an empty folder.

A block that opens with ```python title="train.py", in any language, is saved under that name. In a
```console block each `$` line is run, and must print what follows it, where `...` stands for any
text. A ```sh block shows no output, so its commands are only parsed. A page's commands that need a
framework are run under the `framework` mark.
"""

import doctest
import re
import shlex
import subprocess
import sys
import tomllib
from pathlib import Path

import click
import pytest

from lrparity._cli import main
from lrparity._workers.environments import built
from lrparity._workers.index import isolated_variables
from lrparity_adapters import registry

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(r'^```(\w+)(?: title="(.+?)")?\n(.*?)^```', re.DOTALL | re.MULTILINE)
NEEDS_A_FRAMEWORK = re.compile(
    r"python |lrparity (run|check|explore|history|gate|merge|report|envs)\b|.* --(verify|run)\b"
)


def sessions(block):
    for session in re.split(r"^\$ ", block.replace("\\\n", ""), flags=re.MULTILINE)[1:]:
        command, _, shown = session.partition("\n")
        yield command, shown


def pages_with(is_wanted):
    return [
        pytest.param(page, id=page.stem)
        for page in PAGES
        if any(
            is_wanted(command)
            for language, _, block in BLOCK.findall(page.read_text())
            if language == "console"
            for command, _ in sessions(block)
        )
    ]


@pytest.fixture
def pip(monkeypatch, tmp_path):
    """Registers the adapters of a folder, here or in the clone, as `pip install -q` would."""

    def forget():
        registry._entries.cache_clear()
        registry._plugged_in.cache_clear()

    def install(words):
        folder = Path(words[-1]) if Path(words[-1]).exists() else ROOT / words[-1]
        project = tomllib.loads((folder / "pyproject.toml").read_text())["project"]
        entries = project["entry-points"][registry.GROUP].items()
        info = tmp_path / "installed" / f"{project['name'].replace('-', '_')}.dist-info"
        info.mkdir(parents=True)
        (info / "METADATA").write_text(f"Name: {project['name']}\nVersion: {project['version']}\n")
        lines = f"[{registry.GROUP}]", *(f"{name} = {target}" for name, target in entries)
        (info / "entry_points.txt").write_text("\n".join(lines))
        monkeypatch.setattr(sys, "dont_write_bytecode", True)
        monkeypatch.syspath_prepend(folder.resolve())
        monkeypatch.syspath_prepend(info.parent)
        forget()
        return ""

    yield install
    forget()


def follow(page, run):
    for language, title, block in BLOCK.findall(page.read_text()):
        if title:
            Path(title).parent.mkdir(parents=True, exist_ok=True)
            Path(title).write_text(block)
        for command, shown in sessions(block) if language == "console" else ():
            words = shlex.split(command, comments=True)
            target = words[-1] if words[-2] == ">" else None
            if (output := run(command, words[: -2 if target else None])) is not None:
                if target:
                    output = "" if Path(target).write_text(output) else "nothing was written"
                flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
                assert doctest.OutputChecker().check_output(shown, output, flags), (
                    f"$ {command}\n{output}"
                )


@pytest.mark.parametrize("page", pages_with(lambda command: not NEEDS_A_FRAMEWORK.match(command)))
def test_commands_print_what_the_docs_show(cli, pip, page):
    def run(command, words):
        if words[0] == "pip":
            return pip(words)
        assert words[0] in ("lrparity", "python")
        return None if NEEDS_A_FRAMEWORK.match(command) else cli(*words[1:]).output

    follow(page, run)


@pytest.mark.framework
@pytest.mark.parametrize("page", pages_with(NEEDS_A_FRAMEWORK.match))
def test_commands_that_need_a_framework_print_what_the_docs_show(cli, pip, page):
    """The reader has PyTorch, as `python` and for a scheduler of their own."""
    python = built(registry.load("torch"), print).python

    def run(command, words):
        if words[0] == "pip":
            return pip(words)
        if words[0] == "python":
            done = subprocess.run(
                [python, *words[1:]], env=isolated_variables(), capture_output=True
            )
            return done.stdout.decode()
        is_own = words[1] == "check" and ".py:" in words[2]
        return cli(*words[1:], *["--python", python] * is_own).output

    follow(page, run)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_commands_without_output_have_only_options_that_exist(page):
    blocks = (block for language, _, block in BLOCK.findall(page.read_text()) if language == "sh")
    for line in "".join(blocks).replace("\\\n", "").splitlines():
        if line.startswith("lrparity "):
            name, *words = shlex.split(line, comments=True)[1:]
            context = click.Context(main.get_command(None, name))
            context.command.make_parser(context).parse_args(words)
