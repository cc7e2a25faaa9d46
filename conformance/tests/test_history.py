"""`lrparity history`, and what runs and listings make of its file. Nothing is installed."""

import json
import sys
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import pytest
from packaging.specifiers import SpecifierSet

from lrparity._suite.history import bisected, latest_of_each_minor
from lrparity._workers import environments, index
from lrparity._workers.environments import Interpreter
from lrparity._workers.errors import SetupError
from lrparity_adapters import registry
from lrparity_adapters.kit.adapter import Adapter
from lrparity_adapters.kit.finding import Finding, Witness
from lrparity_adapters.kit.history import History, history_in
from lrparity_reference import Shift

LATE = Finding(
    "late",
    "A step late",
    "",
    ("Stairs",),
    (Witness("Stairs(width=2)", 2, 1.0),),
    applies=lambda s: True,
    predicts=lambda s: Shift(s.schedule, -1),
)
RELEASES = ["1.0", "1.1.0", "1.1.1", "1.1.2", "1.1.3", "1.1.4", "1.2.0", "1.2.1", "1.10.0"]
HERE = ("--python", sys.executable)


class Index:
    """Offers releases of the fake framework, each with the fault that `faults` gives it."""

    def __init__(self, monkeypatch):
        self.monkeypatch, self.faults, self.installed = monkeypatch, {}, []

    @contextmanager
    def install(self, adapter, say, install):
        self.installed.append(" ".join(install) or "the pins")
        release = install[0].removeprefix("fake==") if install else "1.0"
        self.monkeypatch.setenv("FAKE_VERSION", release)
        self.monkeypatch.setenv("FAKE_FAULT", self.faults.get(release, ""))
        yield Interpreter(Path(sys.executable), "install fake")


@pytest.fixture
def file(monkeypatch, tmp_path):
    monkeypatch.setattr(Adapter, "history_file", tmp_path / "history.json")
    return tmp_path / "history.json"


@pytest.fixture
def offer(monkeypatch, file):
    offer = Index(monkeypatch)
    monkeypatch.setattr(index, "releases", lambda distribution, python: RELEASES)
    monkeypatch.setattr(environments, "for_a_while", offer.install)
    return offer


@pytest.fixture
def survey(cli, offer):
    def invoke(*arguments, fault="", findings=(LATE,)):
        return cli("history", "-f", "fake", *arguments, fault=fault, findings=findings)

    return invoke


def history_of(standings):
    """A letter for each of the releases 1, 2 and so on, or a dot if it is untried."""
    words = {word[0]: word for word in ("affected", "unclear", "free")} | {"-": "absent"}
    history = History()
    for number, letter in enumerate(standings, 1):
        history.record(str(number), {} if letter == "." else {"late": words[letter]})
    return history


def test_it_tries_each_minor_release_and_bisects_where_they_differ(survey, offer, file):
    offer.faults = dict.fromkeys(["1.1.2", "1.1.3", "1.1.4", "1.2.0", "1.2.1"], "late")
    result = survey()
    assert result.exit_code == 0
    assert "fake 1.2.1: 1 affected" in result.output
    assert result.output.count("fake 1.0:") == 1
    tried = ["1.10.0", "1.2.1", "1.1.4", "1.1.2", "1.1.1"]
    assert offer.installed == ["the pins", *(f"fake=={release}" for release in tried)]
    assert json.loads(file.read_text()) == {
        "releases": RELEASES,
        "findings": {
            "late": {"affected": ["1.1.2", "1.1.4", "1.2.1"], "free": ["1.0", "1.1.1", "1.10.0"]}
        },
    }
    assert history_in(file).specifier("late") == ">=1.1.2,<1.10.0"


def test_what_is_on_record_is_repeated_only_on_request(survey, offer, file):
    survey("--release", "1.2.0")
    offer.faults = {"1.2.0": "late"}
    assert "1.2.0: all are on record" in survey("--release", "1.2.0").output
    assert len(offer.installed) == 1
    survey("--release", "1.2.0", "--again")
    assert history_in(file).findings == {"late": {"affected": ["1.2.0"]}}


def test_a_renamed_finding_is_heard_and_its_old_name_dropped(survey, file):
    survey(*HERE, fault="late")
    survey(*HERE, fault="late", findings=(replace(LATE, id="tardy"),))
    assert history_in(file).findings == {"tardy": {"affected": ["1.0"]}}


@pytest.mark.parametrize(
    ("fault", "change", "standing"),
    [
        ("scaled", {}, "unclear"),
        ("oldest", {}, "absent"),
        ("", {"platform_dependent": True}, "unclear"),
    ],
)
def test_only_witnesses_that_can_tell_free_a_release(survey, file, fault, change, standing):
    survey(*HERE, fault=fault, findings=(replace(LATE, **change),))
    assert history_in(file).tried("late") == {"1.0": standing}


def test_a_release_that_does_not_start_stays_untried(survey, offer, file):
    offer.faults = {"1.2.1": "broken"}
    result = survey("--last", 2, "--install", "companion==3")
    assert result.exit_code == 2
    assert "fake_native" in result.output
    assert "these stay untried: 1.2.1" in result.output
    assert offer.installed == ["the pins", "fake==1.10.0 companion==3", "fake==1.2.1 companion==3"]
    assert history_in(file).tried("late") == {"1.0": "free", "1.10.0": "free"}


def test_bisecting_passes_over_a_broken_release():
    history, broken = history_of("a...f"), set()
    for release in bisected(history, [], broken):
        if release == "3":
            broken.add(release)
        else:
            history.record(release, {"late": "free" if release == "4" else "affected"})
    assert history == history_of("aa.ff")


def test_before_the_first_major_release_each_counts_as_a_minor_one():
    releases = ["0.2.10", "0.2.9", "1.0.0", "1.0.1", "1.10.0", "1.9.3"]
    assert latest_of_each_minor(releases) == ["0.2.9", "0.2.10", "1.0.1", "1.9.3", "1.10.0"]


@pytest.mark.parametrize(
    ("standings", "version", "presumed"),
    [
        ("a.f", "2", "affected"),
        ("f.a", "2", "affected"),
        ("af.f", "3", "free"),
        ("-.f", "2", "absent"),
        ("af", "0.5", "affected"),
        ("af", "7", "free"),
        ("af", "2.0+cpu", "free"),
        ("af", "0.0.0", "free"),
        ("fa", "0.0.0", "affected"),
        ("af", "nightly", "free"),
        ("..", "1", "affected"),
    ],
)
def test_an_untried_release_is_taken_for_its_worse_neighbour(standings, version, presumed):
    assert history_of(standings).presumed("late", version) == presumed


@pytest.mark.parametrize(
    ("standings", "specifier"),
    [
        ("a.a", ""),
        ("a.ff", "<3"),
        ("-fa", ">=3"),
        ("f..a", ">=2"),
        ("fuauf", ">=2,<5"),
        ("fafa", ">=2,!=3"),
    ],
)
def test_the_specifier_holds_the_releases_that_may_have_it(standings, specifier):
    history = history_of(standings)
    assert history.specifier("late") == specifier
    suspects = [
        r for r in history.releases if history.presumed("late", r) not in ("free", "absent")
    ]
    assert list(SpecifierSet(specifier).filter(history.releases)) == suspects


def test_the_listing_goes_by_the_release_and_admits_an_untried_one(cli, file):
    file.write_text(history_of("a.f").as_json())
    old, untried, new = (
        cli("findings", "-f", "fake", "--version", version, findings=(LATE,)).output
        for version in "123"
    )
    assert [LATE.title in output for output in (old, untried, new)] == [True, True, False]
    assert ["untried" in output for output in (old, untried, new)] == [False, True, False]


@pytest.mark.parametrize(
    ("version", "fault", "statuses"),
    [
        ("1", "late", {"known"}),
        ("3", "", {"fixed"}),
        ("3", "late", {"new"}),
        ("0.0.0", "late", {"new"}),
    ],
)
def test_a_fixed_fault_that_comes_back_is_new(
    run_fake, file, monkeypatch, version, fault, statuses
):
    file.write_text(history_of("aff").as_json())
    monkeypatch.setenv("FAKE_VERSION", version)
    run = run_fake(fault, findings=(LATE,), pinned=version == "3", keyword="late.1/")
    assert {finding.status for finding in run.findings} == statuses


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["--release", "7"], "the index has no fake 7; its newest is 1.10.0"),
        (["--python", "nowhere"], "is not a program"),
        (["--last", "0"], "--last"),
        (["-f", "tourch"], "torch"),
    ],
)
def test_bad_input_writes_nothing(survey, file, arguments, complaint):
    result = survey(*arguments)
    assert (result.exit_code, file.exists()) == (2, False)
    assert complaint in result.output


@pytest.mark.parametrize("text", ["{", '{"results": []}', '{"findings": {"late": {"ill": []}}}'])
def test_another_kind_of_file_is_left_alone(survey, text):
    Path("other.json").write_text(text)
    result = survey("--out", "other.json")
    assert (result.exit_code, Path("other.json").read_text()) == (2, text)
    assert "is not a history" in result.output


def test_a_build_without_a_number_is_not_recorded(survey, file, monkeypatch):
    monkeypatch.setenv("FAKE_VERSION", "0.0.0")
    result = survey(*HERE)
    assert (result.exit_code, file.exists()) == (2, False)
    assert "0.0.0 names no release" in result.output


def test_only_the_span_that_was_looked_at_is_listed(survey, file):
    survey("--release", "1.1.1")
    assert history_in(file).releases == ["1.0", "1.1.0", "1.1.1"]


@pytest.mark.parametrize("at_hand", [HERE, ("--release", "1.0")])
def test_what_is_at_hand_is_measured_without_an_index(survey, file, monkeypatch, at_hand):
    def unreachable(distribution, python):
        raise SetupError("cannot list the releases")

    monkeypatch.setattr(index, "releases", unreachable)
    assert survey().exit_code == 2
    assert survey(*at_hand).exit_code == 0
    assert history_in(file).tried("late") == {"1.0": "free"}


def test_pip_lists_the_releases_once_each_and_oldest_first(monkeypatch, tmp_path):
    for version in "1.10", "1.9", "1.9+cpu", "2.0rc1":
        (tmp_path / f"fake-{version}-py3-none-any.whl").touch()
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path))
    assert index.releases("fake", Path(sys.executable)) == ["1.9", "1.10"]
    with pytest.raises(SetupError, match="cannot list the releases of other"):
        index.releases("other", Path(sys.executable))


@pytest.mark.parametrize("name", registry.NAMES)
def test_a_shipped_history_is_of_findings_that_some_release_has(name):
    adapter = registry.load(name)
    assert set(adapter.history.findings) <= {finding.id for finding in adapter.findings}
    past = [finding.id for finding in adapter.findings if finding not in adapter.current_findings]
    assert [id_ for id_ in past if "affected" not in adapter.history.findings[id_]] == []
