"""Rewrites the run file's schema, the README's findings, and the tables in docs/frameworks."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path

import msgspec

from lrparity._checks import SCENARIOS
from lrparity._suite import collection
from lrparity._suite.crossings import optimizers_of
from lrparity._suite.described import described
from lrparity_adapters import registry
from lrparity_adapters.kit.adapter import Adapter
from lrparity_adapters.kit.meaning import Meaning
from lrparity_reports.findings import worst_first
from lrparity_reports.markup import prose
from lrparity_reports.runfile import Run

MARK = "<!-- Generated below this line by docs/generate.py. -->"
README = Path(__file__).parents[1] / "README.md"
FOLDER = Path(__file__).with_name("frameworks")


def table(title: str, header: str, rows: Iterable[Iterable[str]]) -> Iterator[str]:
    lines = [f"| {' | '.join(row)} |" for row in rows]
    if lines:
        yield from (f"## {title}", "", f"| {header} |", "|" + " --- |" * (header.count("|") + 1))
        yield from (*lines, "")


def tables(adapter: Adapter) -> Iterator[str]:
    installed = ", ".join(f"`{pin}`" for pin in adapter.environment.pins)
    yield f"Installed by `tox -e {adapter.name}`: {installed}.\n"
    yield from table(
        "Modes",
        "Mode | Kind | What runs | Working precision",
        ((f"`{m.name}`", m.kind, prose(m.description), m.working.name) for m in adapter.modes),
    )
    apis = (
        (
            f"[`{' '.join([binding.api, *map(str, binding.when.values())])}`]({binding.docs})",
            binding.schedule,
            ", ".join(name for name in SCENARIOS if name in binding.features),
        )
        for binding in (() if adapter.borrows else adapter.bindings)
    )
    yield from table("APIs", "API | Row of the matrix | Scenarios beyond `step` and `reject`", apis)
    optimizers = (
        (
            f"`{rule.api}`",
            ", ".join(rule.dtypes),
            ", ".join(rule.kernels),
            {None: "", True: "follows the schedule", False: "constant"}[rule.decay_follows],
        )
        for rule in optimizers_of(adapter)
    )
    header = "Optimizer | Dtypes | Other kernels | Decoupled decay, as documented"
    yield from table("Optimizers", header, optimizers)
    dialects: dict[tuple[str, str, str], set[str]] = {}
    for subject in collection.subjects(adapter, full=False):
        if isinstance(subject.meaning, Meaning) and subject.case.origin != "composition":
            for each in subject.meaning.dialects:
                key = each.name, prose(each.description), each.basis
                dialects.setdefault(key, set()).add(f"`{subject.case.call.name}`")
    rows = ((*key, ", ".join(sorted(names))) for key, names in sorted(dialects.items()))
    yield from table("Dialects", "Dialect | What it means | Basis | APIs", rows)
    scripts = {f.id: adapter.script(f).relative_to(FOLDER.parents[1]) for f in adapter.findings}
    findings = (
        (
            f"[{finding.id}](../../{scripts[finding.id]})",
            f"{finding.severity} {finding.kind}",
            prose(finding.title),
            f"`{finding.versions}`" if finding.versions else "all that were tried",
            f"[report]({finding.upstream})" if finding.upstream else "",
        )
        for finding in sorted((described(adapter, f) for f in adapter.findings), key=worst_first)
    )
    header = "Finding and its script | Severity and kind | What goes wrong | Releases | Upstream"
    yield from table("Findings", header, findings)


def page(name: str) -> str:
    adapter, path = registry.load(name), FOLDER / f"{name}.md"
    old = path.read_text(encoding="utf-8") if path.exists() else f"# {adapter.title}\n\n"
    return "\n".join([old.partition(MARK)[0] + MARK, "", *tables(adapter)])


def readme() -> str:
    """With the findings of high severity that the pinned releases have, each library's once."""
    current = {
        (adapter.folder, finding.id): (described(adapter, finding), adapter)
        for adapter in map(registry.load, reversed(registry.NAMES))
        for finding in adapter.current_findings
    }
    ranked = sorted(current.values(), key=lambda each: worst_first(each[0]))
    rows = [
        f"| [{adapter.title}](docs/frameworks/{adapter.name}.md#findings) "
        f"| {prose(finding.title)} | {prose(finding.trigger)} |"
        for finding, adapter in ranked
        if finding.severity == "high"
    ]
    lead = (
        f"It knows {len(ranked)} bugs and pitfalls in the releases that it pins. These give wrong "
        "values in ordinary use, and raise no error.\n`lrparity findings` lists them all, each "
        "with a tested workaround."
    )
    before, start, rest = README.read_text(encoding="utf-8").partition("from here. -->\n")
    heads = "| Framework | What goes wrong | What brings it about |", "| --- | --- | --- |"
    after = rest[rest.index("<!-- Generated up to") :]
    return "\n".join([before + start + lead, "", *heads, *rows, "", after])


def run_schema() -> str:
    return json.dumps(msgspec.json.schema(Run), indent=1) + "\n"


if __name__ == "__main__":
    for framework in registry.NAMES:
        (FOLDER / f"{framework}.md").write_text(page(framework), encoding="utf-8")
    README.write_text(readme(), encoding="utf-8")
    FOLDER.with_name("run.schema.json").write_text(run_schema(), encoding="utf-8")
