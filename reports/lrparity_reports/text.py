"""Words for values and calls. The frameworks' and users' text is kept as text."""

import re

from lrparity_reports.runfile import LR, Evidence, Number, Result, Run

_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    """The text with its control characters spelt out, so that no terminal or parser obeys them."""
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text)


def one_line(text: str) -> str:
    return printable(" ".join(text.split()))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def rate(value: Number) -> str:
    return value if isinstance(value, str) else f"{value:z.8g}"


def quantity(channel: str) -> str:
    return "rate" if channel == LR else channel.replace("_", " ")


def runner(result: Result) -> str:
    """The trainer or whole optimizer that the result is about, as it was run. Most have none."""
    if result.regimen:
        return f"{result.api} ({result.regimen})"
    if not (crossing := result.crossing):
        return ""
    kernel = f" with the {crossing.kernel} kernel" if crossing.kernel else ""
    return f"{result.api}({crossing.arguments}){kernel} in {crossing.dtype}"


def call(result: Result) -> str:
    scheduler = result.call + ("" if result.lr is None else f" with lr={result.lr:g}")
    return f"{runner(result)}, under {scheduler}" if runner(result) else scheduler


def values(fault: Evidence, result: Result) -> str:
    """What was observed and expected at the first bad step."""
    observed = fault.symptom if fault.observed is None else rate(fault.observed)
    noun = quantity(fault.channel)
    expected = f"a {noun} or a refusal" if fault.expected is None else rate(fault.expected)
    if observed == expected:  # They differ only in later digits.
        observed, expected = str(fault.observed), str(fault.expected)
    if result.regimen and fault.symptom == "stops":
        return f"the training had stopped, expected {expected}"
    if result.crossing:
        return f"a weight moved as at the rate {observed}, expected {expected}"
    return f"observed {f'{noun} ' * (fault.channel != LR)}{observed}, expected {expected}"


def name(run: Run) -> str:
    return one_line(f"{run.target.framework} {run.target.version}")
