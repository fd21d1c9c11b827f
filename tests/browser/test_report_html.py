"""report.html, opened from disk in Chromium."""

import math
import random
import re

import pytest
from playwright.sync_api import expect

from ledgerline_support.common.plots import Bars, Timeline, Window
from ledgerline_support.run.html import render
from ledgerline_support.run.results import Diagnosis, Report, ScenarioResult

MARKUP = '"></pre></title></svg><script>alert(1)</script><img src="x.png">'


def result(name, verdict="pass", goal="G1", tags=(), **more):
    return ScenarioResult(f"id/{name}", name, goal, list(tags), verdict, **more)


def report_of(*results, target="a Procfile"):
    return Report(
        target=target,
        reference_services=["fx", "risk"],
        suite_digest="abc123",
        conformance="failed",
        seconds=125,
        scenarios=list(results),
    )


@pytest.fixture
def show(page, tmp_path):
    """Opens a report of some results. Any request but for the file itself fails the test."""
    file = tmp_path / "report.html"
    requests = set()
    page.on("request", lambda request: requests.add(request.url))

    def show(*results, **header):
        file.write_text(render(report_of(*results, **header)), encoding="utf-8")
        page.goto(file.as_uri())
        return file

    yield show
    assert requests == {file.as_uri()}


def test_trouble_comes_first_with_all_that_explains_it(show, page):
    why = Diagnosis(
        "Expected 201",
        step="When it pays",
        exchanges=["POST /api/transactions"],
        flags='{"flags": {}}',
        logs={"ledger": ["first line", "last line"]},
        repeat="ledgerline check --tags @G9",
    )
    show(
        result("fine", evidence=["p95 was 12 ms"]),
        result("left out", "skipped", "G2", diagnosis=Diagnosis("Needs --project")),
        result("expected", "fail", "G3", diagnosis=Diagnosis("As ever"), known=True),
        result("noisy", "inconclusive", "G7", diagnosis=Diagnosis("The host stalled")),
        result("stale", "fail", "", diagnosis=Diagnosis("No such scenario")),
        result("also fine", goal="G9"),
        result("broken", "fail", "G9", diagnosis=why),
    )
    names = ["broken", "stale", "noisy", "expected", "left out", "fine", "also fine"]
    expect(page.locator(".name")).to_have_text(names)
    expect(page.locator(".scenario", has_text="As ever").locator(".badge")).to_have_text(
        "known failure"
    )
    expect(page.locator(".goals tbody tr")).to_have_count(12)
    visible = page.inner_text("body")
    for text in [
        *("Conformance: failed", "a Procfile", "fx, risk", "abc123", "2 min 5 s"),
        *(why.message, why.step, *why.exchanges, why.flags, "last line", why.repeat),
        *("Needs --project", "The host stalled", "No such scenario", "p95 was 12 ms"),
    ]:
        assert text in visible
    page.get_by_role("link", name="Failure containment").click()
    expect(page.locator(":target + .group .name")).to_have_text(["broken"])


@pytest.mark.parametrize("verdict", ["pass", "fail"])
def test_spoilers_stay_folded_until_asked_for(show, page, verdict):
    show(result("secret name", verdict, "G6", ["@spoiler"], evidence=["secret count"]))
    assert "secret" not in page.inner_text("body")
    page.get_by_text("Spoilers (1)").click()
    expect(page.get_by_text("secret count")).to_be_visible()


def test_markup_stays_text_everywhere(show, page):
    text = MARKUP
    why = Diagnosis(text, text, False, [text], text, {text: [text]}, text)
    plots = [Bars(text, text, {text: 1}), Timeline(text, [(0, 1, True)], [Window(text, 0, 1)])]
    page.set_viewport_size({"width": 360, "height": 700})
    show(
        result(text, "fail", text, [text], evidence=["W" * 300, text], plots=plots, diagnosis=why),
        target=text,
    )
    expect(page.locator("script, img")).to_have_count(0)
    expect(page.locator(".message")).to_have_text(text)
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_bars_are_to_scale_on_both_sides_of_zero(show, page):
    show(result("leak", plots=[Bars("Growth", "MiB", {"off": 0, "on": 60, "off again": -20})]))
    expect(page.get_by_role("img")).to_have_accessible_name("off: 0; on: 60; off again: -20")
    off, on, again = page.locator("rect").evaluate_all(
        "(bars) => bars.map((bar) => [bar.x.baseVal.value, bar.width.baseVal.value])"
    )
    assert (off[1], on[1]) == (0, 3 * again[1])
    assert off[0] == on[0] == sum(again)


def test_a_scenarios_bars_of_one_unit_share_a_scale(show, page):
    measures = [("ms", 200), ("ms", 20), ("queries", 5)]
    show(result("delay", plots=[Bars("bars", unit, {"on": value}) for unit, value in measures]))
    large, small, other = (int(bar.get_attribute("width")) for bar in page.locator("rect").all())
    assert large == 10 * small == other


def test_odd_values_still_draw(show, page):
    bars = [{}, {"off": 0, "on": 0}, {"on": -1}, {"off": math.nan, "on": math.inf}]
    points = [[], [(0, 0, True)], [(-2, -1, False)], [(1, math.inf, False)]]
    plots = [Bars("bars", "ms", values) for values in bars]
    plots += [Timeline("line", it, [Window("a", 3, 3), Window("b", 0, -1)]) for it in points]
    # Chromium reports a negative width or a malformed path as a console error.
    show(result("odd", plots=[*plots, Timeline("bare", [], [])]))
    expect(page.locator("figure")).to_have_count(9)


def test_a_huge_timeline_stays_small_and_keeps_its_outliers(show, page):
    chance = random.Random(1)
    points = [(n / 100, chance.uniform(1, 2_000), True) for n in range(100_000)]
    points[33_333] = (333.33, 9_000, True)
    points[77_777] = (777.77, 1_000, False)
    windows = [Window(f"fault {n % 20}", n * 10, n * 10 + 3) for n in range(100)]
    file = show(result("soak", plots=[Timeline("Soak", points, windows)]))

    assert file.stat().st_size < 100_000
    expect(page.locator("rect.window")).to_have_count(100)
    expect(page.locator(".lane text")).to_have_text([f"fault {n}" for n in range(20)])
    expect(page.locator(".legend")).to_contain_text(re.compile(r"1 failed.*9,000 ms", re.DOTALL))
    assert page.locator("path.failures").get_attribute("d").count("M") == 1
    top_of = "(path) => path.getBBox().y"
    top_of_axis = page.locator("path.axis").last.evaluate(top_of)
    assert page.locator("path.successes").evaluate(top_of) == top_of_axis
