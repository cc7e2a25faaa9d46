"""What an examination comes to, in words."""

from collections.abc import Iterator, Sequence
from textwrap import fill, indent

from lrparity._own.breach import Breach
from lrparity._own.examination import Examination, Outcome
from lrparity_reports.text import counted, one_line, printable, quantity, rate

_SHOWN = 3
_WIDTH = 100
_CIRCUMSTANCES = {"tensor": "with the rate in a tensor", "jit": "when compiled"}


def report(examination: Examination, outcomes: Sequence[Outcome], scripts: int = 1) -> str:
    """The answer, each failure, and then the rest in a line each. It shows that many scripts."""
    broken = [each for each in outcomes if each.breach]
    parts = [_headline(examination, outcomes), *map(failure, broken)]
    rest = [*_lists(outcomes), *pitfalls(examination, outcomes)]
    parts += ["\n".join(map(_wrapped, rest))] if rest else []
    for each in [each for each in broken if each.script][:scripts]:
        parts.append(f"This script shows the fault in {each.law}:\n\n{indent(each.script, '    ')}")
    return printable("\n\n".join(parts))


def _wrapped(text: str, first: str = "") -> str:
    return fill(one_line(text), _WIDTH, initial_indent=first, subsequent_indent="  ")


def _headline(examination: Examination, outcomes: Sequence[Outcome]) -> str:
    plain, name = examination.plain, examination.traits.name
    broken, kept = (_named(outcomes, verdict) for verdict in ("diverges", "conforms"))
    if broken:
        answer = f"{name} breaks {counted(len(broken), 'law')}: {', '.join(broken)}."
    elif _named(outcomes, "inconclusive") or not kept:
        answer = f"{name} could not be checked in full."
    else:
        laws = f"all {len(kept)} laws" if len(kept) > 1 else "the one law"
        answer = f"{name} keeps {laws} that it was held to."
    steps = f"for steps 0 to {plain.reached - 1}" if plain.reached else "for no step"
    extent = f"It ran on {plain.profile.title} {steps}"
    extent += f", at a base rate of {plain.lr:g}" * plain.has_optimizer
    if examination.traits.counted:
        extent += f", with `{examination.traits.advance}` before each update"
    if plain.ends and (raised := plain.trace.raised):
        extent += f", and then ended with {raised.kind}: {raised.message}".rstrip(":. ")
    is_flat = plain.is_constant and not broken
    flat = " Its rate never changes in those steps, so this proves little." * is_flat
    return f"{_wrapped(answer)}\n{_wrapped(f'{extent}.{flat}')}"


def _named(outcomes: Sequence[Outcome], verdict: str) -> list[str]:
    return [each.law for each in outcomes if each.verdict == verdict]


def failure(outcome: Outcome) -> str:
    assert outcome.breach
    breach = outcome.breach
    diagnosis = breach.fault.diagnosis.removeprefix("unlike the plain run: ")
    diagnosis = diagnosis.replace(" rate", f" {quantity(breach.trace.channel)}")
    if outcome.law == "serialisation" and breach.trace.raised:
        diagnosis = breach.trace.raised.message
    where = _CIRCUMSTANCES.get(outcome.law) or _where(breach)
    lines = [_wrapped(f"{outcome.law}: {f'{where}, ' * bool(where)}{diagnosis}.")]
    notes = _values(breach), outcome.cause
    return "\n".join([*lines, *(_wrapped(note, "  ") for note in notes if note)])


def _where(breach: Breach) -> str:
    take, trace = breach.take, breach.trace
    if trace.getter:
        return f"in what {trace.getter} {'returned, looked at later' if trace.kept else 'returns'}"
    if take.groups[1:]:
        return f"in group {trace.group} of two"
    if take.past:
        return f"{take.label} at step {take.at}"
    return "while the getters are read" if take.reads else ""


def _values(breach: Breach) -> str:
    fault, noun = breach.fault, quantity(breach.trace.channel)
    if fault.observed is None:
        return ""
    first = fault.steps.index(breach.step)
    count = sum(step - breach.step == n for n, step in enumerate(fault.steps[first:][:_SHOWN]))
    observed, expected = (
        ", ".join(map(rate, values[first : first + count]))
        for values in (fault.observed_rates, fault.expected_rates)
    )
    if observed == expected:  # They differ only in later digits.
        count, observed, expected = 1, str(fault.observed), str(fault.expected)
    steps = (
        f"steps {breach.step} to {breach.step + count - 1}" if count > 1 else f"step {breach.step}"
    )
    instead = "" if fault.expected is None else f" instead of {expected}"
    return f"At {steps} the {noun} is {observed}{instead}."


def _lists(outcomes: Sequence[Outcome]) -> Iterator[str]:
    if kept := _named(outcomes, "conforms"):
        yield f"Kept: {', '.join(kept)}."
    for verdict, heading in ("unsupported", "Unsupported"), ("inconclusive", "Not checked"):
        by_reason: dict[str, list[str]] = {}
        for each in (each for each in outcomes if each.verdict == verdict):
            by_reason.setdefault(each.reason, []).append(each.law)
        if by_reason:
            listed = (f"{', '.join(laws)} ({reason})" for reason, laws in by_reason.items())
            yield f"{heading}: {'; '.join(listed)}."


def pitfalls(examination: Examination, outcomes: Sequence[Outcome]) -> Iterator[str]:
    if found := {words for each in outcomes for words in each.pitfalls}:
        title = examination.plain.profile.title
        yield f"Pitfalls, as with {title}'s own schedulers. Avoid {'; '.join(sorted(found))}."
