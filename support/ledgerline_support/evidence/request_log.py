"""The lines that services log about one request."""

import re
import uuid
from collections.abc import Iterable

from ledgerline_contracts import Service, logs, operations
from ledgerline_support.common.errors import require
from ledgerline_support.common.waiting import eventually
from ledgerline_support.stack.stack import Stack

LOG_DELAY = 2


class RequestLog:
    """Make one, send a request with its `request_id`, then ask."""

    def __init__(self, stack: Stack, services: Iterable[Service]) -> None:
        self._stack = stack
        self._starts = {service: stack.part(service).log.position for service in services}
        self.request_id = uuid.uuid4().hex

    def lookup_lines(self) -> list[str]:
        return self._ours("sanctions", logs.LOOKUP_LINE)

    def healthz_lines(self, service: Service) -> list[str]:
        return self._ours(service, logs.HEALTHZ_LINE)

    def unhandled_trace(self, service: Service) -> set[str]:
        """The frames in the request's `unhandled` record, and in the lines that follow it."""
        lines = self._lines(service)
        # A logger may put its caller's file and line into every record, which is no trace.
        routine = logs.trace_frames("\n".join(filter(logs.HEALTHZ_LINE.search, lines)))
        for index, line in enumerate(lines):
            if self.request_id in line and logs.UNHANDLED_LINE.search(line):
                return logs.trace_frames("\n".join(lines[index : index + 100])[:100_000]) - routine
        return set()

    def _ours(self, service: Service, pattern: re.Pattern[str]) -> list[str]:
        return [it for it in self._lines(service) if self.request_id in it and pattern.search(it)]

    def _lines(self, service: Service) -> list[str]:
        """The log up to a fence: once a later call's line is there, no earlier one is missing."""
        log, fence = self._stack.part(service).log, uuid.uuid4().hex
        self._stack.api().get(operations.HEALTH[service], request_id=fence)
        start = self._starts[service]
        eventually(
            lambda: require(
                fence in log.text(start),
                f"{service} logs a line with `healthz` and the request id when /healthz is called",
                f"no line with the request id {fence}",
                f"whether {service} logs the X-Request-ID, and whether its output is unbuffered",
            ),
            LOG_DELAY,
        )
        return [logs.as_text(line) for line in log.text(start).split("\n")]
