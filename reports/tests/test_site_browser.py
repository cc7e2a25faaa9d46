"""Drives the site in headless Chromium."""

import functools
import http.server
import shutil
import threading
from urllib.parse import unquote, urlsplit

import msgspec
import pytest
from msgspec.structs import replace
from playwright.sync_api import expect, sync_playwright

from lrparity_reports import site
from lrparity_reports.runfile import (
    CatalogueEntry,
    Channel,
    Curve,
    Dialect,
    Expression,
    Mode,
    Optimizer,
    Run,
)

CHROMIUM = next(
    filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
)
QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
MARKUP = """'"></script></title></pre><u class="injected">{{ 7 * 7 }}</u>&amp;/../\x1b"""
DOCS = "https://docs.invalid/step"
INVALID = {
    "case": "a.gamma=-0.5",
    "scenario": "reject",
    "defect": "negative",
    "reception": "refused",
}
ADVICE = {
    "stalls": {
        "severity": "high",
        "harm": "silent",
        "rarity": "ordinary",
        "trigger": "compiling",
        "promise": "Its guide offers jit.",
        "prints": "observed 1.0 at step 1\nexpected 0.5",
        "workaround": "Do not compile.",
        "script": "jit = True\nraise SystemExit(jit)\n",
        "repaired": "jit = False\nraise SystemExit(jit)\n",
        "releases": {"0.8": "absent", "0.9": "untried"},
    },
    "forgets": {"severity": "high", "harm": "silent", "rarity": "ordinary", "trigger": "resuming"},
    "trips": {"severity": "low", "harm": "loud", "rarity": "odd", "trigger": "a length of 0"},
    "surprises": {"severity": "high", "rarity": "ordinary", "trigger": "resuming with last_step"},
}
ENUMS = ("verdict", "kind", "status", "basis", "severity", "harm", "rarity", "reception")

pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="no Chromium on PATH")


def sample_runs(make):
    """Toy 2.0 breaks its jit mode, and mends its resume. Other lacks a cosine."""
    stairs, late = (Curve([0, 1, 2], rates) for rates in ([1, 0.5, 0.25], [1, 1, 0.5]))
    fault = make.fault(
        step=1, steps=[0, 1, 2], observed_rates=late.rates, expected_rates=stairs.rates
    )

    resumed = replace(fault, trace="after a resume")
    pitfall = replace(fault, trace="after a rebuild", finding="surprises")

    def row(name, curve):
        text, setup = f"toy.{name.title()}(optimizer)", "optimizer = toy.SGD()"
        call = Expression(text, 0.1, curve, DOCS, setup) if curve else None
        moved = [Channel("momentum", "toy.Cosine(3)", 0.1, stairs)] if name == "cosine" else []
        words = name, name.title(), r"\eta\,\gamma^{t}", "Falls.", DOCS
        return CatalogueEntry(*words, stairs, expression=call, channels=moved)

    def check(fails=None, **fields):
        failure = {"verdict": "diverges", "evidence": fault, "finding": fails} if fails else {}
        return make.result(**{"schedule": "step", "origin": "catalogue", **failure, **fields})

    def toy(version, jit, resume):
        run = make.run(
            check(),
            check(jit, mode="jit", kind="static"),
            check(resume, scenario="resume", **({"evidence": resumed} if resume else {})),
            check(scenario="rebuild"),
            check(place="gpu", verdict="not_run"),
            check(api="toy.Cosine", schedule="cosine", scenario="rebuild", pitfalls=[pitfall]),
            check(api="toy.Cosine", schedule="cosine", **INVALID),
            check("trips", api="toy.Cosine", schedule="cosine", case="empty", origin="edge"),
            check(api="toy.SGD", schedule="", scenario="contract"),
            make.crossing(),
            make.crossing("diverges", kernel="fused", evidence=fault, finding="fuses"),
            make.crossing("unsupported", "float16", api="toy.Adam"),
            optimizers=[
                Optimizer("toy.SGD", ["float32"], ["fused"]),
                Optimizer("toy.Adam", ["float16"], decay_follows=True),
            ],
            version=version,
            catalogue=[row("step", stairs), row("cosine", stairs)],
        )
        ways = {"after a resume": "Call load", "after a rebuild": "Pass last_step"}
        modes = [*run.target.modes, Mode("jit", "static", "Compiled.")]
        findings = [
            replace(each, title=each.id, docs=[DOCS], upstream=DOCS, **ADVICE.get(each.id, {}))
            for each in run.findings
        ]
        target = replace(run.target, modes=modes, rank=1, ways=ways)
        return replace(run, target=target, findings=findings)

    other = make.run(
        check(verdict="dialect", dialects=["a step late"]),
        framework="other",
        catalogue=[row("step", late), row("cosine", None)],
        dialects=[Dialect("a step late", "It waits.", "observed")],
    )
    return [toy("1.0", None, "forgets"), toy("2.0", "stalls", None), other]


def marked_up(value, key=""):
    """The same data with markup in each text that is free to hold it."""
    if key == "releases":
        return {version + MARKUP: presence for version, presence in value.items()}
    if isinstance(value, dict):
        return {name: marked_up(each, name) for name, each in value.items()}
    if isinstance(value, list):
        return [marked_up(each, key) for each in value]
    if not isinstance(value, str) or key in ENUMS:
        return value
    if key in ("docs", "upstream", "source"):
        return f"javascript:{MARKUP}"
    return rf"\text{{{MARKUP}}}" if key == "formula" else value + MARKUP


@functools.cache
def build(make, root):
    runs = sample_runs(make)
    site.build(runs, root / "sub path")
    site.build(msgspec.convert(marked_up(msgspec.to_builtins(runs)), list[Run]), root / "markup")
    return root


@pytest.fixture(scope="module")
def scratch(tmp_path_factory):
    return tmp_path_factory.mktemp("sites")


@pytest.fixture
def sites(make, scratch):
    return build(make, scratch)


@pytest.fixture
def home(sites):
    return f"{(sites / 'sub path').as_uri()}/"


@pytest.fixture
def served(sites):
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=sites)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/sub%20path/"
        server.shutdown()


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET)


@pytest.fixture
def page(browser):
    """Fails its test on any console error, and on any request that leaves the site."""
    trouble = []

    def inspect(request):
        if "/sub%20path/" not in request.url and "/markup/" not in request.url:
            trouble.append(request.url)

    with browser.new_context() as context:
        page = context.new_page()
        page.on("request", inspect)
        page.on("pageerror", trouble.append)
        page.on("console", lambda message: message.type == "error" and trouble.append(message.text))
        yield page
    assert trouble == []


def shown(page):
    """The words of each visible cell, by its row."""
    rows = page.locator("#matrix tbody tr:visible").all()
    return {
        row.locator("th").inner_text(): [
            " ".join(text.split()) for text in row.locator("td:visible").all_inner_texts()
        ]
        for row in rows
    }


COSINE = "Conforms 2/3 1 pitfall, 1 rare bug"
WHOLE = {
    "Step": ["Caveats 3/4 resuming", "Wrong 3/4 compiling", "Dialect 1/1 a step late"],
    "Cosine": [COSINE, COSINE, "Unsupported"],
}


@pytest.mark.parametrize("name", ["sub path", "markup"])
def test_every_page_is_whole(page, sites, name):
    """Its links lead somewhere, it fits a phone, it names its runs, and their text stays text."""
    root, links, anchors = sites / name, set(), {}
    page.set_viewport_size({"width": 360, "height": 700})
    for path in root.rglob("*.html"):
        page.goto(path.as_uri())
        facts = page.evaluate("""() => ({
            ids: [...document.querySelectorAll("[id]")].map(e => e.id),
            links: [...document.links].map(e => e.href),
            injected: document.querySelectorAll(".injected").length,
            width: document.documentElement.scrollWidth,
            footer: document.querySelector("footer").innerText,
        })""")
        assert (facts["injected"], facts["width"]) == (0, 360), path
        assert all(fact in facts["footer"] for fact in ("Linux x86_64", "2026-01-01", ".0")), path
        assert (MARKUP[:-1] in facts["footer"]) == (name == "markup"), path
        anchors[str(path)] = facts["ids"]
        links.update(facts["links"])
    files = {str(path) for path in root.rglob("*")}
    targets = [urlsplit(link) for link in links - {DOCS}]
    for target in targets:
        assert target.scheme == "file"
        assert unquote(target.path) in files
        assert not target.fragment or target.fragment in anchors[unquote(target.path)], target
    assert set(anchors) <= {unquote(target.path) for target in targets}
    assert len(anchors) > 15


def test_it_reads_without_javascript(browser, home):
    with browser.new_context(java_script_enabled=False) as context:
        page = context.new_page()
        page.goto(f"{home}index.html")
        assert shown(page) == WHOLE
        expect(page.get_by_role("searchbox")).to_have_count(0)
        page.get_by_role("link", name="Wrong").click()
        expect(page.get_by_role("row", name="step trains")).to_contain_text("Fails")
        expect(page.get_by_role("columnheader", name="jit")).to_be_visible()
        expect(page.get_by_text("on the GPU")).to_contain_text("Not run")


@pytest.mark.parametrize(
    ("query", "cells"),
    [
        ("", WHOLE),
        ("mode=nonsense&place=moon&verdict=&framework=none", WHOLE),
        ("framework=other", {"Step": ["Dialect 1/1 a step late"], "Cosine": ["Unsupported"]}),
        ("verdict=wrong", {"Step": WHOLE["Step"]}),
        ("q=COS", {"Cosine": WHOLE["Cosine"]}),
        ("q=resuming+step", {"Step": WHOLE["Step"]}),
        ("q=Toy+Cosine", {"Cosine": WHOLE["Cosine"]}),
        ("q=other+toy.Step", {"Step": WHOLE["Step"]}),
        ("q=other+toy.Cosine", {}),
        ("mode=static&q=step", {"Step": ["Conforms 1/1", "Wrong 0/1 compiling"]}),
        ("mode=eager&verdict=wrong", {}),
        ("place=gpu&framework=toy&q=step", {"Step": ["Not run", "Not run"]}),
    ],
)
def test_an_address_filters_the_matrix(page, home, query, cells):
    page.goto(f"{home}index.html?{query}")
    assert shown(page) == cells
    expect(page.locator("#filters output")).to_have_text(f"{len(cells)} of 2 schedules")
    expect(page.locator("#empty")).to_be_visible(visible=not cells)


@pytest.mark.parametrize("where", ["home", "served"])
def test_filters_live_in_the_address(page, request, where):
    base = request.getfixturevalue(where)
    page.goto(f"{base}index.html")
    page.get_by_label("Toy", exact=True).check()
    page.get_by_label("Mode").select_option("jit")
    page.get_by_label("Filter", exact=True).fill("step")
    expect(page).to_have_url(f"{base}index.html?q=step&mode=jit&framework=toy")
    filtered = {"Step": ["Conforms 1/1", "Wrong 0/1 compiling"]}
    assert shown(page) == filtered
    page.get_by_role("link", name="Wrong").click()
    expect(page.locator("h1")).to_have_text("Step in Toy 2.0")
    page.go_back()
    expect(page.locator("#filters output")).to_have_text("1 of 2 schedules")
    assert shown(page) == filtered
    page.get_by_role("link", name="Wrong").click()
    page.locator(".crumbs").get_by_role("link", name="Step").click()
    page.locator(".crumbs").get_by_role("link", name="Matrix").click()
    expect(page.locator("#filters output")).to_have_text("1 of 2 schedules")
    assert shown(page) == filtered
    page.get_by_role("button", name="Clear").click()
    expect(page).to_have_url(f"{base}index.html#row-step")
    assert shown(page) == WHOLE


@pytest.mark.parametrize(
    ("query", "tile", "lede"),
    [
        ("place=gpu", "Not run", "Only on the GPU: Not run"),
        ("mode=eager", "Conforms 3/3", "Only in eager mode: Conforms 3 of 3 checks pass."),
        ("", "Wrong 3/4 compiling", "Wrong What goes wrong: compiling. 3 of 4 checks pass."),
    ],
)
def test_a_cell_opens_with_the_verdict_of_its_tile(page, home, query, tile, lede):
    page.goto(f"{home}index.html?{query}")
    assert shown(page)["Step"][1] == tile
    page.locator("#row-step .tile").nth(1).click()
    expect(page.locator(".lede:visible")).to_have_text(lede)


@pytest.mark.parametrize("width", [1280, 390])
def test_the_heads_of_a_large_matrix_stay_in_view(page, home, width):
    page.set_viewport_size({"width": width, "height": 700})
    page.goto(f"{home}index.html")
    page.evaluate("""() => {
        const {rows, tBodies: [body]} = document.getElementById("matrix");
        for (const row of rows)
            for (let n = 0; n < 14; n++) row.append(row.cells[1].cloneNode(true));
        for (let n = 0; n < 40; n++) body.append(body.rows[0].cloneNode(true));
    }""")
    page.locator("#matrix tr").nth(25).locator(".tile").last.focus()
    expect(page.locator("#matrix thead th").last).to_be_in_viewport(ratio=0.5)
    expect(page.locator("#matrix tr").nth(25).locator("th")).to_be_in_viewport(ratio=0.5)


def test_a_cell_tells_the_ways_of_resuming_apart_on_a_phone(page, home):
    page.set_viewport_size({"width": 390, "height": 700})
    page.goto(f"{home}frameworks/toy/1.0/step.html")
    expect(page.locator(".ways > li")).to_have_text(
        [
            "Bug Call load Wrong in 1 of 1 call at ordinary arguments. forgets Step",
            "Safe Pass last_step Right in 1 of 1 call at ordinary arguments.",
        ],
        use_inner_text=True,
    )
    expect(page.get_by_text("resumes by the constructor")).to_be_visible()
    expect(page.get_by_role("link", name="Step in Other")).to_be_visible()


@pytest.mark.parametrize(
    ("query", "heading"),
    [
        ("toy.Cosine", "Cosine in Toy 2.0"),
        ("Other Step", "Step in Other 1.0"),
        ("cosine", "Cosine"),
        ("last_step", "surprises"),
    ],
)
def test_the_search_finds_an_api_a_schedule_or_a_finding_by_keyboard(page, home, query, heading):
    page.goto(f"{home}findings/toy/stalls.html")
    page.keyboard.press("/")
    page.keyboard.type(query)
    expect(page.locator("#found a").first).to_be_visible()
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_have_text(heading)


def test_the_search_keeps_text_as_text_and_closes(page, sites):
    page.goto((sites / "markup/index.html").as_uri())
    page.get_by_label("Search").fill("injected")
    expect(page.locator("#found a").first).to_contain_text('<u class="injected">')
    page.get_by_label("Search").fill("no such thing")
    expect(page.locator("#found")).to_have_text("Nothing found")
    page.keyboard.press("Escape")
    expect(page.locator("#found")).to_be_hidden()


def test_findings_are_filtered_too(page, home):
    page.goto(f"{home}findings.html?q=resuming")
    expect(page.locator("h2:visible, .findings li:visible a")).to_contain_text(
        ["High severity", "surprises", "No longer seen", "forgets"]
    )
    page.get_by_label("Kind").select_option("bug")
    expect(page.locator(".findings li:visible a")).to_have_text(["forgets"])
    page.get_by_label("Other").check()
    expect(page.locator("#empty")).to_be_visible()


def test_a_refusal_is_found_by_its_argument(page, home):
    page.goto(f"{home}refusals.html?q=gamma")
    expect(page.locator(".refusals li:visible")).to_have_text(
        "Cosine toy Raises when built gamma=-0.5"
    )
    page.get_by_role("link", name="Cosine").click()
    expect(page.locator(":target li")).to_be_in_viewport()


def test_the_optimizers_are_filtered_and_lead_to_their_results(page, home):
    page.goto(f"{home}optimizers.html")
    rows = page.locator("tbody tr:visible")
    expect(rows).to_have_text(
        [
            "Adam toy Unsupported Only the default ∅ float16 Not run",
            "SGD toy Yes ✗ fused ! float32 fails with fused fuses",
        ],
        use_inner_text=True,
    )
    page.get_by_label("Filter", exact=True).fill("fused")
    expect(page.locator("#filters output")).to_have_text("1 of 2 optimizers")
    rows.get_by_role("link", name="SGD").click()
    expect(page.locator(":target .cases summary").first).to_contain_text("Fails")
    expect(page.locator(":target .cases")).to_be_in_viewport()


def test_the_keyboard_reaches_a_cell(page, home):
    page.goto(f"{home}index.html")
    for _ in range(40):
        page.keyboard.press("Tab")
        if page.locator(".tile.caveats:focus").count():
            break
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_have_text("Step in Toy 1.0")


def test_a_result_has_a_permalink(page, home):
    page.goto(f"{home}frameworks/toy/2.0/step.html#toy.Step/plain/step/jit/cpu")
    expect(page.locator(":target")).to_be_in_viewport()
    page.locator(":target").get_by_role("link", name="finding").click()
    expect(page.locator("h1")).to_have_text("stalls")
    expect(page.locator(".plot")).to_contain_text("first bad step: 1")


def test_a_finding_has_its_releases_its_workaround_and_a_report(page, served):
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.goto(f"{served}findings/toy/stalls.html")
    expect(page.locator(".releases li")).to_have_text(
        [
            "0.8 \N{EN DASH} lacks the feature",
            "0.9 · untried",
            "1.0 ✓ not affected",
            "2.0 ✗ affected",
        ]
    )
    expect(page.locator(".facts").first).to_contain_text("in ordinary use: compiling")
    expect(page.locator(".facts").first).to_contain_text("Its guide offers jit.")
    expect(page.locator(f".facts a[href='{DOCS}']")).to_have_count(2)
    expect(page.locator(".diff del, .diff ins")).to_have_text(["- jit = True", "+ jit = False"])
    expect(page.locator("samp")).to_have_text("observed 1.0 at step 1 expected 0.5")
    expect(page.locator(".figures dd:visible")).to_contain_text(["1", "1", "0.5"])
    page.get_by_text("The text for the tracker").press("Enter")
    page.locator(".report button").press("Enter")
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    copied = page.evaluate("navigator.clipboard.readText()")
    assert copied.startswith("# stalls\n")
    assert "Seen in 2.0. Not in 1.0." in copied


def test_a_schedule_shows_its_formula_dialects_and_calls(page, served):
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.goto(f"{served}schedules/step.html")
    expect(page.locator(".formula math msup")).to_be_visible()
    expect(page.locator(".key li")).to_have_text(["The formula: Toy", "A step late: Other"])
    page.get_by_role("button", name="Copy").first.click()
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    copied = page.evaluate("navigator.clipboard.readText()")
    assert copied == "optimizer = toy.SGD()\n\nscheduler = toy.Step(optimizer)"


def test_versions_show_what_appeared_and_what_the_gate_says(page, home):
    page.goto(f"{home}frameworks/toy.html")
    expect(page.locator(".timeline li")).to_have_text(
        [
            "2.0 4 findings seen Appeared stalls Fixed forgets",
            "1.0 4 findings seen; nothing changed",
            "0.9 Untried",
            "0.8 0 findings seen",
        ],
        use_inner_text=True,
    )
    page.get_by_label("Your version").select_option("1.0")
    expect(page.locator(".findings li:visible > a")).to_have_text(
        ["fuses", "surprises", "trips", "forgets"]
    )
    expect(page.get_by_text("The gate blocks")).to_be_visible()
    expect(page.locator("details", has_text="Regressed").get_by_role("link")).to_have_text("stalls")


def test_pages_and_plots_follow_the_colour_scheme(page, home):
    page.goto(f"{home}findings/toy/stalls.html")
    looks = []
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        looks.append(
            page.evaluate("""[getComputedStyle(document.body).backgroundColor,
                getComputedStyle(document.querySelector(".plot text")).fill]""")
        )
    assert all(light != dark for light, dark in zip(*looks, strict=True))


def test_unsupported_not_run_and_wrong_look_different(page, home):
    page.goto(f"{home}index.html")
    looks = page.locator(".legend .tag").evaluate_all(
        "tags => tags.map(tag => getComputedStyle(tag).background)"
    )
    assert len(set(looks)) == len(looks) == 7
