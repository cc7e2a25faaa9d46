"""The gate's answer as JUnit XML: a suite per framework, and a test per cause."""

from xml.etree.ElementTree import Element, SubElement, indent, tostring

from lrparity_reports.comparison import Change, Comparison
from lrparity_reports.gate import wording
from lrparity_reports.overlap import Gap
from lrparity_reports.text import one_line

_COMPARABLE = "the runs are comparable"
_COUNTS = {"tests": "testcase", "failures": "failure", "skipped": "skipped", "errors": "error"}


def render(comparisons: list[Comparison]) -> str:
    root = Element("testsuites", name="lrparity gate")
    for comparison in comparisons:
        framework = one_line(comparison.candidate.target.framework)
        suite = SubElement(root, "testsuite", name=wording.title(comparison))
        # Some CI systems take a report without tests for a failure.
        case = SubElement(suite, "testcase", classname=framework, name=_COMPARABLE)
        remarks = [wording.conclusion([comparison]), *comparison.remarks]
        SubElement(case, "system-out").text = "\n".join(remarks)
        suite.extend([_case(framework, change) for change in comparison.changes])
        suite.extend([_gap(framework, gap) for gap in comparison.gaps])
    return _document(root)


def refuse(reason: str) -> str:
    root = Element("testsuites", name="lrparity gate")
    suite = SubElement(root, "testsuite", name="lrparity gate")
    case = SubElement(suite, "testcase", classname="lrparity", name=_COMPARABLE)
    SubElement(case, "error", message=reason)
    return _document(root)


def _document(root: Element) -> str:
    for element in root, *root:
        for attribute, tag in _COUNTS.items():
            element.set(attribute, str(len(element.findall(f".//{tag}"))))
    del root.attrib["skipped"]  # Jenkins' schema allows it only on each suite.
    indent(root)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{tostring(root, encoding="unicode")}\n'


def _gap(framework: str, gap: Gap) -> Element:
    case = Element("testcase", classname=f"{framework}.not_compared", name=wording.gap_name(gap))
    message, example = wording.gap_listing(gap)
    SubElement(case, "skipped", message=message).text = example.strip()
    return case


def _case(framework: str, change: Change) -> Element:
    # CI systems keep one test per name, and a cause may be accepted in part.
    accepted = f" (accepted: {change.accepted})" if change.accepted else ""
    name = one_line(f"{change.cause}{accepted}")
    case = Element("testcase", classname=f"{framework}.{change.kind}", name=name)
    message, text = wording.headline(change), "\n".join(wording.example(change))
    if change.blocks:
        SubElement(case, "failure", type=change.kind, message=message).text = text
    elif change.accepted or change.kind == "shared":
        SubElement(case, "skipped", message=message).text = text
    else:
        SubElement(case, "system-out").text = f"{message}\n{text}"
    return case
