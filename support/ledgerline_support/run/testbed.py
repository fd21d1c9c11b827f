"""A stack, with the sources of evidence that the options chose for it."""

from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from ledgerline_contracts import Service
from ledgerline_support.common.errors import CannotRun, Skipped
from ledgerline_support.evidence.calls.fenced import FencedCounter
from ledgerline_support.evidence.calls.lines import LineCounter
from ledgerline_support.evidence.calls.source import CallCounter
from ledgerline_support.evidence.calls.spans import count_in_spans
from ledgerline_support.evidence.telemetry.recording import Recording
from ledgerline_support.stack.addresses import checked
from ledgerline_support.stack.stack import Stack
from ledgerline_support.targets.target import Announce, Launch, Target

from .options import Options

if TYPE_CHECKING:
    from ledgerline_support.evidence.telemetry.collector import Collector

_NOT_STARTED_BY_US = (
    "A stack that is already running cannot be told where to export its telemetry. "
    "Let the suite start it, with --procfile, --service or --compose."
)


@dataclass
class Testbed:
    __test__ = False  # Not for pytest to collect.

    target: Target
    launch: Launch
    stack: Stack
    options: Options
    collector: "Collector | None"

    def recording(self) -> Recording:
        """The telemetry that arrives from now on."""
        if not (self.collector and self.target.throwaway):
            raise Skipped(_NOT_STARTED_BY_US)
        if self.stack.out_of_reach:
            raise Skipped(self.stack.out_of_reach)
        return Recording(self.collector, self.stack, self.options.signals)

    def calls(self, services: Iterable[Service]) -> CallCounter:
        """Starts counting the calls that reach these services."""
        source = self.options.calls_from
        if source == "lines":
            return LineCounter(self.stack, services)
        if source == "spans":
            return FencedCounter(self.stack, partial(count_in_spans, self.recording()), services)
        from ledgerline_support.evidence.calls.logql import Loki, unless_never_logged
        from ledgerline_support.evidence.calls.traceql import Tempo

        kind, signal = (Loki, "logs") if source == "logql" else (Tempo, "traces")
        url = self.stack.reach(_backend_url(self.options))
        backend = kind(self.stack.http, url, partial(self._forwarding_problem, signal))
        count = unless_never_logged(self.stack, backend.count) if kind is Loki else backend.count
        return FencedCounter(self.stack, count, services)

    def _forwarding_problem(self, signal: str) -> str:
        forwarders = self.collector.forwarders if self.collector else []
        return "; ".join(it.problem for it in forwarders if it.signal == signal and it.problem)


def _backend_url(options: Options) -> str:
    option, url, usual = (
        ("--loki", options.loki, 3100)
        if options.calls_from == "logql"
        else ("--tempo", options.tempo, 3200)
    )
    if not url:
        raise CannotRun(
            f"--calls-from {options.calls_from} needs {option} URL, such as http://localhost:{usual}."
        )
    return checked(option, url.strip())


def open_testbed(
    target: Target, options: Options, cleanup: ExitStack, announce: Announce
) -> Testbed:
    if options.calls_from in ("logql", "traceql"):
        _backend_url(options)
    collector = None
    # Otherwise the user's own OTEL_ variables stand, and may feed their own back ends.
    if options.signals or options.forward or options.calls_from == "spans":
        from ledgerline_support.evidence.telemetry.collector import Collector

        collector = Collector(cleanup, forward=options.forward)
    launch = Launch(options.instrumented, collector.exports if collector else None)
    stack = target.open(cleanup, announce, launch)
    if collector:
        collector.watch(stack)
    return Testbed(target, launch, stack, options, collector)
