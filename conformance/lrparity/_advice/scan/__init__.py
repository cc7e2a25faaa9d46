"""Looks through a repository for the findings that its schedules hit."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from lrparity._advice import hits, story
from lrparity._advice.hits import Hit
from lrparity._advice.scan import resumes
from lrparity._advice.scan.page import Page, Place
from lrparity._advice.scan.versions import Release, release
from lrparity._advice.scan.walk import files
from lrparity._curves.curve import Curve
from lrparity._reading import targets
from lrparity._reading.calls import parse
from lrparity._reading.found import Found, Unread, Values
from lrparity_adapters.kit.adapter import Adapter
from lrparity_adapters.kit.call import InputError
from lrparity_adapters.kit.case import Case
from lrparity_adapters.kit.finding import Finding
from lrparity_adapters.kit.occasion import Way
from lrparity_reference import ScheduleError

_OTHER_RATE = 1e-3


@dataclass(frozen=True)
class Alarm:
    place: Place
    adapter: Adapter
    hit: Hit

    @property
    def is_certain(self) -> bool:
        return not self.hit.conditions


@dataclass
class Scan:
    values: Values
    ignored: Collection[str] = ()
    files: int = 0
    read: list[tuple[Place, Found]] = field(default_factory=list)
    unread: list[tuple[Place, InputError]] = field(default_factory=list)
    alarms: list[Alarm] = field(default_factory=list)
    silenced: int = 0
    releases: dict[tuple[Adapter, Path], Release] = field(default_factory=dict)

    def look_through(self, paths: Iterable[Path]) -> None:
        for file in files(paths):
            self.files += 1
            try:
                if (page := Page(file)).text:
                    self._look_at(page)
            except InputError as error:
                self.unread.append((Place(file), error))
            except Exception as error:  # One odd file must not cost the user all the others.
                self.unread.append((Place(file), InputError(f"lrparity failed on it: {error!r}")))

    def _look_at(self, page: Page) -> None:
        code = resumes.Code(page.text if page.is_python else "")
        survey = targets.survey(code.as_if_fresh() or page.text, page.name, self.values)
        seen: list[Found | Unread] = [*survey.found, *survey.unread]
        for each in sorted(seen, key=lambda each: each.line):
            place = Place(page.file, each.line)
            try:
                found = list(self._hits(each, code, page.file.parent))
            except (InputError, ScheduleError) as error:
                found, each = [], Unread(InputError(str(error)))
            if isinstance(each, Found):
                self.read.append((place, each))
            else:
                self.unread.append((place, each.error))
            for line, hit in found:
                spans = (code.statement(each.line), code.statement(line))
                if hit.finding.id in self.ignored or page.silences(hit.finding.id, spans):
                    self.silenced += 1
                elif each.adapter:
                    self._add(Alarm(Place(page.file, line), each.adapter, hit))

    def _add(self, alarm: Alarm) -> None:
        """A line may be read with several sets of values."""
        named = ((each.place, each.hit.finding) for each in self.alarms)
        if not any(place == alarm.place and known is alarm.hit.finding for place, known in named):
            self.alarms.append(alarm)

    def _hits(
        self, seen: Found | Unread, code: resumes.Code, folder: Path
    ) -> Iterator[tuple[int, Hit]]:
        if not (adapter := seen.adapter) or (isinstance(seen, Found) and not seen.findings):
            return
        if (adapter, folder) not in self.releases:
            self.releases[adapter, folder] = release(adapter, folder)
        used = self.releases[adapter, folder]
        findings = list(adapter.findings_at(used.version))
        ways = list(code.resumes(seen.line))
        found = (
            _of_call(seen, findings, ways)
            if isinstance(seen, Found)
            else _of_api(seen, findings, ways)
        )
        for line, hit in (each for each in found if not each[1].is_exotic):
            yield line, _unless(hit, used.doubt(hit.finding))


def _of_call(
    found: Found, findings: list[Finding], ways: list[resumes.Resume]
) -> Iterator[tuple[int, Hit]]:
    length = range(found.steps) if found.steps else None
    curve = Curve(found.adapter, Case("call", found.call, found.lr or 1.0, length, origin="user"))
    steps = story.trained(curve)
    plain = hits.in_training(curve, steps, findings)
    for hit in plain:
        other = curve.with_case(replace(curve.case, lr=_OTHER_RATE))
        holds = found.lr is not None or hits.in_training(other, steps, [hit.finding])
        yield found.line, _unless(hit, "" if holds else "at some rates of the optimizer")
    others = [each for each in findings if all(each is not hit.finding for hit in plain)]
    for resume in ways:
        for hit in hits.on_resuming(curve, steps, others, resume.way):
            yield resume.line, _unless(hit, resume.doubt)


def _of_api(
    unread: Unread, findings: list[Finding], ways: list[resumes.Resume]
) -> Iterator[tuple[int, Hit]]:
    """Without the arguments, the way of resuming alone may still be an unsafe one."""
    assert unread.adapter
    for resume in ways:
        for finding in (each for each in findings if unread.api.rpartition(".")[2] in each.apis):
            if resume.way is not Way.LOAD and _follows(finding, resume.way, unread.adapter):
                hit = Hit(finding, unread.adapter.advice(finding), "", ("for some arguments",))
                yield resume.line, _unless(hit, resume.doubt)


def _follows(finding: Finding, way: Way, adapter: Adapter) -> bool:
    """Whether this way of resuming brings a finding about, as its witnesses tell."""
    for witness in finding.witnesses:
        with suppress(InputError):
            if witness.scenario == hits.RESUMES[way]:
                case = Case("witness", parse(witness.call, adapter)[1], metrics=witness.metrics)
                curve = Curve(adapter, case)
                plainly = any(hits.on_resuming(curve, curve.steps, [finding], Way.LOAD))
                return not plainly and any(hits.on_resuming(curve, curve.steps, [finding], way))
    return False


def _unless(hit: Hit, condition: str) -> Hit:
    return replace(hit, conditions=(*hit.conditions, condition)) if condition else hit
