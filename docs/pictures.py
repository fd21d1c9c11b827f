"""Makes the manual's pictures, from a real round and a real report. Needs Chromium on PATH."""

import argparse
import shutil
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

from playwright.sync_api import sync_playwright

from tests.commands import check
from tests.hunt.running import hunt
from tests.hunt.table import first_draw
from tests.mutants.catalogue.money import MUTANTS

FOLDER = Path(__file__).parent / "pictures"
SIZE = {"width": 1280, "height": 800}


def a_round(cleanup):
    """Its map shows where to look, and gives no cause away."""
    playing = hunt(cleanup, first_draw("slow_dependency"), "--force")
    time.sleep(8)
    return playing.url


def a_report(cleanup):
    """The default run on a stack with one small mistake."""
    folder = Path(cleanup.enter_context(tempfile.TemporaryDirectory()))
    [mutant] = [it for it in MUTANTS if it.name == "last-cent-cannot-be-spent"]
    mutant.write(folder)
    check(folder / "report", "--procfile", "Procfile", cwd=folder, timeout=1200)
    return (folder / "report/report.html").as_uri()


def main():
    parser = argparse.ArgumentParser(prog="python -m docs.pictures", description=__doc__)
    parser.add_argument("only", nargs="?", choices=["hunt", "report"])
    parser.add_argument("--report", type=Path, help="a report.html to show, in place of a new run")
    asked = parser.parse_args()
    FOLDER.mkdir(exist_ok=True)
    pages = {"hunt": a_round, "report": a_report}
    if asked.report:
        pages["report"] = lambda _: asked.report.resolve().as_uri()
    for name in [asked.only] if asked.only else pages:
        with ExitStack() as cleanup:
            url = pages[name](cleanup)
            chromium = cleanup.enter_context(sync_playwright()).chromium
            # Grey text edges, unlike coloured ones, keep the file small.
            browser = chromium.launch(
                executable_path=shutil.which("chromium"), args=["--disable-lcd-text"]
            )
            page = browser.new_page(viewport=SIZE)
            page.goto(url)
            page.screenshot(path=FOLDER / f"{name}.png")


if __name__ == "__main__":
    main()
