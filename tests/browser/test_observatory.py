"""The observatory's page in Chromium, with and without a hunt."""

import shutil
import signal
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from ledgerline_support.common.waiting import wait_until
from tests.cli.test_lifecycle import traces  # noqa: F401
from tests.commands import BIN, ROOT, run
from tests.hunt.running import hunt
from tests.hunt.table import first_draw
from tests.observatory.sender import MARKUP, Sender, span, trace_id


@pytest.fixture
def requested(page):
    urls = []
    page.on("request", lambda request: urls.append(request.url))
    return urls


def press(page, element):
    """Reaches an element with Tab alone, and presses Enter on it."""
    tab_to(page, element)
    page.keyboard.press("Enter")


def tab_to(page, element):
    target = element.element_handle()
    for _ in range(150):
        page.keyboard.press("Tab")
        if target.evaluate("it => it === document.activeElement"):
            return
    pytest.fail(f"Tab never reaches {element}")


def instrumented_source(folder):
    """The exported source, with the instrumented reference's additions as a learner's own."""
    assert run("export", "source", folder).returncode == 0
    added = shutil.copytree(ROOT / "reference/ledgerline_instrumented", folder / "my_telemetry")
    for file in added.glob("*.py"):
        file.write_text(file.read_text().replace("ledgerline_reference", "ledgerline_services"))
    procfile = folder / "Procfile"
    lines = procfile.read_text()
    assert "python -m ledgerline_services" in lines
    procfile.write_text(
        lines.replace("python -m ledgerline_services", f"{BIN}/python -m my_telemetry")
    )
    return procfile


def test_the_page_says_what_to_do_until_telemetry_comes(cleanup, page):
    sender = Sender(cleanup)
    page.goto(sender.url)
    expect(page.locator("main")).to_contain_text("ledgerline load")
    sender.spans("gateway", span(1, 1))
    expect(page.get_by_role("heading", name="Who calls whom")).to_be_visible()


def test_markup_stays_text_in_every_view(cleanup, page, requested):
    sender = Sender(cleanup)
    sender.markup_everywhere()
    views = {
        "/": {},
        "/service": {"name": "ledger", "operation": MARKUP},
        "/trace": {"id": trace_id(1)},
        "/metrics": {"service": "ledger"},
        "/logs": {"text": MARKUP},
        "/sql": {"q": "FROM spans"},
    }
    for path, words in views.items():
        page.goto(f"{sender.url}{path}?{urlencode(words)}")
        assert MARKUP in page.locator("main").text_content(), path
        assert page.locator("script, main img").count() == 0, path
    assert not any("x.png" in url.partition("?")[0] for url in requested)


@pytest.mark.long
def test_a_whole_round_from_the_keyboard(traces, cleanup, page, requested, tmp_path):  # noqa: F811
    env, left = traces
    procfile = instrumented_source(tmp_path / "mine")
    playing = hunt(cleanup, first_draw("n_plus_one"), "--procfile", procfile, "--force", env=env)
    page.goto(playing.url)
    aside = page.get_by_role("complementary")
    expect(aside).to_contain_text("The complaint")

    press(page, aside.get_by_role("button", name="Take a hint"))
    expect(aside.get_by_role("list", name="Hints")).to_contain_text("Compare a trace")
    press(page, page.locator(".map").get_by_role("link", name="ledger", exact=True))
    step = page.locator("tr:has(mark)").get_by_role("link", name="SELECT name FROM categories")
    press(page, step.first)
    expect(page.locator(".findings")).to_contain_text("Called 31 times")
    press(page, page.locator(".waterfall summary").last)
    expect(page.locator(".waterfall [open]")).to_contain_text("db.query.text")

    for service, verdict in (("gateway", "Wrong"), ("ledger", "Score: 70 of 100")):
        tab_to(page, aside.get_by_label("The service"))
        for key in (service[0], "Tab", "n"):
            page.keyboard.press(key)
        press(page, aside.get_by_role("button", name="Answer"))
        expect(aside).to_contain_text(verdict)
    expect(page.locator("main")).to_contain_text("Its look-alike is a missing index")
    assert all(url.startswith(playing.url) for url in requested)

    assert left()
    playing.process.send_signal(signal.SIGINT)
    console = playing.finish()
    assert playing.process.returncode == 0 and "Traceback" not in console
    assert "n_plus_one" not in console.partition("Wrong")[0]
    assert wait_until(lambda: not left(), 10), left()
