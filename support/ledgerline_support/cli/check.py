"""`ledgerline check`: behave, on the suite's own features."""

from typing import Any

from behave.configuration import Configuration
from behave.runner import Runner

from ledgerline_support.common.errors import CannotRun
from ledgerline_support.common.layout import SUITE
from ledgerline_support.run.options import load_options


def run_suite(options: dict[str, Any]) -> None:
    """Ends the process, with the run's exit code."""
    given = {name: value for name, value in options.items() if value not in ((), [])}
    if tags := given.get("tags"):
        given["tags"] = tags[0] if len(tags) == 1 else " and ".join(f"({it})" for it in tags)
    # A behave.ini in the user's folder must not change what is judged.
    config = Configuration(
        [str(SUITE / "features"), "--format=null", "--no-summary"], load_config=False
    )
    config.userdata["settings"] = load_options(**given)
    Runner(config).run()
    # The hooks end every run themselves, so without them silence would look like a pass.
    raise CannotRun(f"Nothing was judged: {SUITE / 'environment.py'} is missing or changed.")
