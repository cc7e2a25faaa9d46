"""Writes calls as code to copy. Their text is parsed, and never run."""

import ast
import re

from lrparity_reports.runfile import Channel, Expression

_WIDTH = 76
_INDENT = " " * 4


def snippet(imports: str, given: Expression | Channel) -> str:
    """It runs as it is, unless its run is too old to say how the optimizer is built."""
    lacking = "" if given.lr is None else f"\n\n# It needs an optimizer whose rate is {given.lr}."
    name = "scheduler" if re.search(r"[(=]optimizer\b", given.call) else "schedule"
    return f"{given.setup or imports + lacking}\n\n{name} = {laid_out(given.call)}"


def laid_out(call: str) -> str:
    """As a formatter would. Anything but one expression stays as it is."""
    if len(call) <= _WIDTH:
        return call
    try:
        return _broken(ast.parse(call, mode="eval").body, "", "")
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return call


def _broken(node: ast.expr | ast.keyword, indent: str, prefix: str) -> str:
    if isinstance(node, ast.keyword) and node.arg:
        return _broken(node.value, indent, f"{node.arg}=")
    line = f"{indent}{prefix}{ast.unparse(node)}"
    parts: list[ast.expr | ast.keyword]
    if len(line) >= _WIDTH and isinstance(node, ast.Call):
        opening, parts, closing = f"{ast.unparse(node.func)}(", [*node.args, *node.keywords], ")"
    elif len(line) >= _WIDTH and isinstance(node, ast.List):
        opening, parts, closing = "[", [*node.elts], "]"
    else:
        return line
    inner = indent + _INDENT
    body = inner + ", ".join(map(ast.unparse, parts))
    if len(body) > _WIDTH:
        body = "\n".join(f"{_broken(part, inner, '')}," for part in parts)
    return f"{indent}{prefix}{opening}\n{body}\n{indent}{closing}"
