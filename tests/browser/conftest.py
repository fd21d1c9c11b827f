import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

PATIENCE_MS = 20_000


# Playwright keeps an event loop running in this thread, which would break later tests that start
# their own. So it must not outlive the module.
@pytest.fixture(scope="module")
def browser():
    names = ("chromium", "chromium-browser", "google-chrome")
    path = next(filter(None, map(shutil.which, names)), None)
    if not path:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(
            "These tests need Chromium on PATH. On Debian: apt-get install chromium"
        )
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def page(browser):
    """A tab in which any uncaught exception or console error fails the test."""
    errors = []

    def note(message):
        # Chromium logs every refusal and outage of the API, however well the page handles it.
        if message.type == "error" and "/api/" not in message.location["url"]:
            errors.append(message.text)

    with browser.new_context() as context:
        context.set_default_timeout(PATIENCE_MS)
        page = context.new_page()
        page.on("console", note)
        page.on("pageerror", lambda error: errors.append(str(error)))
        yield page
    assert errors == []
