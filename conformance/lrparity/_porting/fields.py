"""All that `port` prints, as the fields of its JSON. The plain output is the one called code."""

from lrparity._curves import wording
from lrparity._curves.curve import Curve
from lrparity._porting import code, port_report
from lrparity._porting.carrying import Carried
from lrparity._porting.port import Port
from lrparity._reading.configs import Equivalent
from lrparity._reading.found import Found


def fields_of(
    given: Found, source: Curve, found: Port, carried: list[Carried]
) -> dict[str, object]:
    summary = [*port_report.summary(found, carried)]
    if given.lr is None and source.depends_on_lr:
        summary.insert(sum(each.lost for each in carried), wording.RATE_ASSUMED)
    goal, config = found.goal, code.config(found)
    expression = code.write(found, module := code.module_for(goal.subject))
    for each in carried:
        code.write_beside(each, found.target, module)
    conventions, warnings = port_report.translated(found), port_report.warnings(found, carried)
    sections = {
        "The same as a config:": [f"  {line}" for line in (config or "").splitlines()],
        "Conventions translated:": [f"- {line}" for line in conventions if line[0] != '"'],
        "Warnings:": [f"- {line}" for line in warnings],
    }
    after = [line for title, lines in sections.items() if lines for line in (title, *lines)]
    fields: dict[str, object] = {
        "code": module.text(port_report.heading(_origin(given), summary), after),
        **expression._asdict(),
        "exact": found.difference is None and not any(each.lost for each in carried),
        "steps": [goal.steps.start, goal.steps.stop],
        "differs_from": found.difference.first.step if found.difference else found.departure,
        "summary": summary,
        "conventions": conventions,
        "warnings": warnings,
        "function": found.difference and code.plain_function(goal.subject, goal.steps.stop),
        "config": config,
    }
    if carried:
        fields["channels"] = {each.channel: _channel(each, found) for each in carried}
    return fields


def _origin(given: Found) -> str:
    if isinstance(given, Equivalent):
        return given.name if given.name.isidentifier() else "your text"
    if given.adapter.bindings.of(given.call).stands_in and given.call.children:
        return " and ".join(each.api for each in given.call.children)
    return given.call.api


def _channel(carried: Carried, found: Port) -> dict[str, object]:
    stop = found.goal.steps.stop
    code.write_beside(carried, found.target, module := code.module_for(carried.wanted))
    is_a_function = module.blocks and not carried.call
    return {
        "exact": not carried.lost,
        "lost": carried.lost,
        "call": carried.call and carried.call.case.call.source,
        "code": module.text() if carried.handover else None,
        "function": code.plain_function(carried.wanted, stop) if is_a_function else None,
    }
