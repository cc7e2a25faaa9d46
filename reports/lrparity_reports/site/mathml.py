"""Typesets LaTeX as MathML, which browsers draw without a script or a web font."""

import html
import re
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element
from markupsafe import Markup

from lrparity_reports.text import printable

# The converter passes markup and links through, and a formula comes from a run file.
_TAGS = re.compile(r"m(i|n|o|text|space|frac|sqrt|root|sub|sup|subsup|over|under|table|tr|td)")
_ATTRIBUTES = {"stretchy", "fence", "form", "width", "mathvariant", "lspace", "rspace"}


def typeset(latex: str) -> Markup:
    """What is not LaTeX is shown as it is."""
    clauses = re.split(r" +(?=\\ |\\quad)", latex)  # MathML does not wrap by itself.
    return Markup("<wbr>").join(map(_clause, clauses))


def _clause(latex: str) -> Markup:
    worded = re.sub(r"_\{(min|max)\}", r"_{\\mathrm{\1}}", latex)
    try:
        body = _written(convert_to_element(worded))
    except Exception:  # The converter's errors share no base class.
        return Markup("<code>{}</code>").format(printable(latex))
    return Markup('<math displaystyle="true">{}</math>').format(body)


def _written(element: Element) -> Markup:
    text = printable(html.unescape(element.text or ""))
    if text == "/":  # Browsers space it as widely as a plus.
        element.attrib.update(lspace="0", rspace="0")
    return Markup("<{tag}{attributes}>{text}{children}</{tag}>").format(
        tag=element.tag if _TAGS.fullmatch(element.tag) else "mrow",
        attributes=Markup().join(
            Markup(' {}="{}"').format(*each) for each in element.items() if each[0] in _ATTRIBUTES
        ),
        text=text,
        children=Markup().join(map(_written, element)),
    )
