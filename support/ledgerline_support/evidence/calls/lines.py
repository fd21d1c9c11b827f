"""Counts calls in the services' own logs."""

from collections.abc import Iterable, Mapping

from ledgerline_contracts import Service
from ledgerline_contracts.envelope import REQUEST_ID_HEADER
from ledgerline_support.evidence.request_log import RequestLog
from ledgerline_support.stack.stack import Stack


class LineCounter:
    def __init__(self, stack: Stack, services: Iterable[Service]) -> None:
        self._log = RequestLog(stack, services)
        self.headers: Mapping[str, str] = {REQUEST_ID_HEADER: self._log.request_id}
        self.evidence: list[str] = []

    def screenings(self) -> int:
        return len(self._log.lookup_lines())

    def health_checks(self, service: Service) -> int:
        return len(self._log.healthz_lines(service))
