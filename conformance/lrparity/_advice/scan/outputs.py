"""A scan as text, JSON and SARIF."""

import re
from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path
from typing import Any
from urllib.parse import quote

from lrparity._advice.scan import Alarm, Scan
from lrparity._advice.scan.page import Place
from lrparity._reading.found import Missing, flags
from lrparity_adapters.kit.call import InputError
from lrparity_reports.text import counted, one_line

_LONGEST_REASON = 200


def lines(scan: Scan) -> Iterator[str]:
    """What counts most comes last, where a terminal shows it."""
    if scan.unread:
        yield "Could not read:"
        yield from (f"  {one_line(f'{place}: {_reason(why)}')}" for place, why in scan.unread)
        yield ""
    for alarm in sorted(scan.alarms, key=lambda alarm: alarm.is_certain):
        verb = "hits" if alarm.is_certain else "may hit"
        yield one_line(f"{alarm.place}: {verb} {alarm.hit.label}")
        yield from (f"  {one_line(sentence)}" for sentence in alarm.hit.sentences)
        yield ""
    for each in _releases(scan):
        source = each["source"] or "assumed, since none is installed or pinned"
        yield one_line(f"For {each['package']} {each['version']}, {source}.")
    certain = sum(alarm.is_certain for alarm in scan.alarms)
    counts = f"{certain} certain, {len(scan.alarms) - certain} possible, {scan.silenced} silenced"
    read = f"Read {counted(len(scan.read), 'schedule')} in {counted(scan.files, 'file')}"
    unread = f", and could not read {len(scan.unread):,}" * bool(scan.unread)
    yield f"{read}{unread}. Findings: {counts if scan.alarms or scan.silenced else 'none'}."


def document(scan: Scan) -> dict[str, Any]:
    return {
        "files": scan.files,
        "releases": _releases(scan),
        "findings": [
            {
                **_place(alarm.place),
                "framework": alarm.adapter.name,
                "id": alarm.hit.finding.id,
                "kind": alarm.hit.finding.kind,
                "severity": alarm.hit.severity,
                "certain": alarm.is_certain,
                "conditions": alarm.hit.conditions,
                "title": alarm.hit.finding.title,
                "effect": alarm.hit.effect,
                "description": alarm.hit.finding.description,
                "workaround": alarm.hit.advice.workaround or None,
            }
            for alarm in scan.alarms
        ],
        "silenced": scan.silenced,
        "read": [{**_place(place), "call": found.call.source} for place, found in scan.read],
        "unread": [{**_place(place), "reason": _reason(why)} for place, why in scan.unread],
    }


def sarif(scan: Scan) -> dict[str, Any]:
    hits = {_rule(alarm): alarm.hit for alarm in scan.alarms}
    rules = [
        {
            "id": name,
            "shortDescription": {"text": hit.finding.title},
            "fullDescription": {"text": hit.finding.description},
            "help": {"text": hit.advice.workaround or hit.finding.description},
        }
        for name, hit in hits.items()
    ]
    results = [
        {
            "ruleId": _rule(alarm),
            "level": "error" if alarm.is_certain else "warning",
            **_located(alarm.place, " ".join(alarm.hit.sentences)),
            "properties": {"severity": alarm.hit.severity},
        }
        for alarm in scan.alarms
    ]
    notes = [{"level": "note", **_located(place, _reason(why))} for place, why in scan.unread]
    run = {
        "tool": {"driver": {"name": "lrparity", "version": version("lrparity"), "rules": rules}},
        "invocations": [{"executionSuccessful": True, "toolExecutionNotifications": notes}],
        "results": results,
    }
    schema = "https://json.schemastore.org/sarif-2.1.0.json"
    return {"$schema": schema, "version": "2.1.0", "runs": [run]}


def _rule(alarm: Alarm) -> str:
    return f"{alarm.adapter.name}/{alarm.hit.finding.id}"


def _located(place: Place, text: str) -> dict[str, Any]:
    file, here = place.file, Path.cwd()
    file = file.relative_to(here) if file.is_relative_to(here) else file
    uri = file.as_uri() if file.is_absolute() else quote(bytes(file))
    physical = {"artifactLocation": {"uri": uri}, "region": {"startLine": place.line or 1}}
    # Square brackets would make a link.
    message = {"text": re.sub(r"[\[\]]", r"\\\g<0>", text)}
    return {"message": message, "locations": [{"physicalLocation": physical}]}


def _place(place: Place) -> dict[str, Any]:
    return {"file": str(place.file), "line": place.line or None}


def _reason(error: InputError) -> str:
    text = one_line(str(error))
    if isinstance(error, Missing):
        return f"needs {one_line(flags(error.names))}"
    return text if len(text) <= _LONGEST_REASON else f"{text[:_LONGEST_REASON]}..."


def _releases(scan: Scan) -> list[dict[str, str]]:
    used = {
        (a.environment.distribution, r.version, r.source) for (a, _), r in scan.releases.items()
    }
    return [dict(zip(("package", "version", "source"), each, strict=True)) for each in sorted(used)]
