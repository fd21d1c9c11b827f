"""`ledgerline check`: behave, on the suite's own features."""

import os
from pathlib import Path
from typing import Any

from behave.configuration import Configuration
from behave.runner import Runner

from ledgerline_support.common.errors import CannotRun
from ledgerline_support.common.layout import SUITE
from ledgerline_support.run.options import load_options
from ledgerline_support.run.reports import clear_folder


class _SuiteRunner(Runner):  # type: ignore[misc]
    def setup_paths(self) -> None:
        """behave would add the working folder, where a `docker.py` could stand in for Docker's."""
        self.base_dir = self.config.base_dir = str(SUITE)
        self.path_manager.add(self.base_dir)


def run_suite(typed: dict[str, Any]) -> None:
    """Ends the process, with the run's exit code."""
    clear_reports(typed["report"])
    if tags := typed["tags"]:
        typed["tags"] = tags[0] if len(tags) == 1 else " and ".join(f"({it})" for it in tags)
    # Neither a behave.ini in the user's folder nor BEHAVE_STAGE may change what is judged.
    words = [str(SUITE / "features"), "--format=null", "--no-summary", "--stage=", "--no-color"]
    config = Configuration(words, load_config=False)
    config.userdata["options"] = load_options(**typed)
    _SuiteRunner(config).run()
    # The hooks end every run themselves, so without them silence would look like a pass.
    raise CannotRun(f"Nothing was judged: {SUITE / 'environment.py'} is missing or changed.")


def clear_reports(typed_folder: str | None) -> None:
    """Comes before any refusal, after which the last run's report could pass for this one's."""
    if folder := typed_folder or os.environ.get("LEDGERLINE_REPORT"):
        clear_folder(Path(folder))
