"""behave's hooks. They own no clean-up that the guardian would not also do."""

import atexit
import random
import sys
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any

from ledgerline_support.common.errors import CannotRun
from ledgerline_support.common.interrupts import Interrupts

from .console import Console
from .options import Options, load_options
from .run import Run
from .selection import scenarios_of, select

__all__ = ["after_scenario", "before_all", "before_scenario"]


class _RunReporter:
    """Enrolled as behave's last reporter: after an abort, `end` is called and hooks are not."""

    def __init__(self) -> None:
        self.console = Console()
        self.cleanup = ExitStack()
        self.interrupts = Interrupts()
        self.run: Run | None = None
        self.refusal: CannotRun | None = None
        self.aborted: Callable[[], bool] = lambda: False
        # For an exception in behave itself, such as a closed pipe.
        atexit.register(self.cleanup.close)

    def feature(self, _: object) -> None:
        pass

    def end(self) -> None:
        self.interrupts.hold()
        with self.cleanup:
            code = self._exit_code()
        sys.exit(code)

    def _exit_code(self) -> int:
        if self.interrupts.exit_code:
            self.console.error("Interrupted; there is no verdict.")
            return self.interrupts.exit_code
        try:
            if self.refusal or not self.run or self.aborted():
                raise self.refusal or CannotRun("The run was cut short; there is no verdict.")
            return self.run.finish()
        except CannotRun as error:
            self.console.error(str(error))
            return 2


def before_all(context: Any) -> None:
    config, runner = context.config, context._runner
    if config.dry_run:
        return
    reporter = context.reporter = _RunReporter()
    reporter.aborted = lambda: bool(runner.aborted)
    config.reporters.append(reporter)
    try:
        settings = config.userdata.get("settings") or load_options()
        offered = [it for it in scenarios_of(runner.features) if it.should_run(config)]
        chosen = select(offered, settings, str(config.tag_expression))
        for scenario in offered:
            if not any(scenario is it for it in chosen):
                scenario.mark_skipped()
        _arrange(runner.features, settings)
        reporter.run = Run(settings, chosen, reporter.console, reporter.cleanup)
    except CannotRun as refusal:
        reporter.refusal = refusal
        runner.features.clear()


def before_scenario(context: Any, scenario: Any) -> None:
    context.trial = context.reporter.run.begin(scenario)


def after_scenario(context: Any, scenario: Any) -> None:
    if not context.reporter.interrupts.exit_code:
        context.reporter.run.end(context.trial, scenario)


def _arrange(features: list[Any], settings: Options) -> None:
    features.sort(key=lambda feature: feature.filename)
    features *= settings.repeat
    if settings.shuffle is not None:
        order = random.Random(settings.shuffle)
        order.shuffle(features)
        for feature in features:
            order.shuffle(feature.run_items)
