"""Follows the services' output, line by line."""

import time

from ledgerline_contracts import SERVICES, Service
from ledgerline_support.stack.stack import Stack

from .json_lines import parse_line
from .records import LogRecord

_LONGEST_LINE = 2**20


class Tail:
    """Reads from now on, or `from_start`. A service whose log the target lacks has no lines."""

    def __init__(self, stack: Stack, from_start: bool = False) -> None:
        self._logs = {it: stack.parts[it].log for it in SERVICES if it in stack.parts}
        self._positions = {it: 0 if from_start else log.position for it, log in self._logs.items()}
        self._unfinished = dict.fromkeys(self._logs, b"")
        self._time = 0

    def lines(self) -> list[tuple[Service, int, str]]:
        """The new whole lines. No two get the same time, or Loki would keep only one of a pair."""
        found = []
        for service, log in self._logs.items():
            new, self._positions[service] = log.read(self._positions[service])
            *lines, rest = (self._unfinished[service] + new).split(b"\n")
            self._unfinished[service] = rest[:_LONGEST_LINE]
            for line in filter(bytes.strip, lines):
                self._time = max(self._time + 1, time.time_ns())
                found.append((service, self._time, line.rstrip(b"\r").decode(errors="replace")))
        return found

    def records(self) -> list[LogRecord]:
        return [parse_line(service, line, at) for service, at, line in self.lines()]
