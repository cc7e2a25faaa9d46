"""A described finding as run files hold it, which is what every output words."""

import ast

from lrparity_adapters.kit.adapter import Adapter
from lrparity_adapters.kit.finding import Finding
from lrparity_reports import runfile


def described(adapter: Adapter, finding: Finding) -> runfile.Finding:
    """It has no results, and no script if it is a plug-in's."""
    bindings = [each for each in adapter.bindings if each.api.rpartition(".")[2] in finding.apis]
    trainers = [each.docs for each in adapter.trainers if each.api in finding.apis]
    advice, history, path = adapter.advice(finding), adapter.history, adapter.script(finding)
    script = telling_its_version(path.read_text(encoding="utf-8"), adapter) if path.exists() else ""
    tried = history.tried(finding.id)
    return runfile.Finding(
        finding.id,
        finding.title,
        finding.description,
        "known",
        apis=list(dict.fromkeys(each.api for each in bindings)) or list(finding.apis),
        script=script,
        results=[],
        docs=list(dict.fromkeys([*(each.docs for each in bindings), *trainers])),
        versions=history.specifier(finding.id),
        upstream=finding.upstream,
        kind=finding.kind,
        severity=advice.severity,
        harm=advice.harm,
        trigger=advice.trigger,
        rarity=advice.rarity,
        promise=advice.promise,
        prints=advice.prints.strip(),
        workaround=advice.workaround,
        repaired=advice.repaired(script) if advice.edits else "",
        releases={version: tried.get(version, "untried") for version in history.releases},
    )


def telling_its_version(script: str, adapter: Adapter) -> str:
    """It prints the version as soon as its imports are done, since it may not live to its end."""
    name, module = adapter.environment.distribution, adapter.environment.module
    version = f"{module}.__version__" if module else f'importlib.metadata.version("{name}")'
    telling, module = f'print("{name}", {version})', module or "importlib.metadata"
    lines = script.splitlines()
    imports = [s for s in ast.parse(script).body if isinstance(s, ast.Import | ast.ImportFrom)]
    end = max((each.end_lineno or 0 for each in imports), default=0)
    importing = [f"import {module}"] * (f"import {module}" not in lines[:end])
    return "\n".join([*lines[:end], *importing, "", telling, *lines[end:], ""])
