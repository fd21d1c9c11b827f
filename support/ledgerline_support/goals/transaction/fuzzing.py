"""Sends Schemathesis's requests through the suite's own client, which bounds each exchange."""

import random
import time
from collections import Counter
from collections.abc import Mapping
from typing import Any
from uuid import UUID

from schemathesis import Case

from ledgerline_contracts import Service, operations
from ledgerline_contracts.operations import Operation
from ledgerline_support.client.http import Exchange
from ledgerline_support.common.errors import Failure
from ledgerline_support.oracle.bank import Bank
from ledgerline_support.traffic.generated.checks import Checks
from ledgerline_support.traffic.generated.fitting import fit
from ledgerline_support.traffic.generated.search import Batch, Stop, batches

_SHRINKING_REQUESTS = 500
_SHRINKING_SECONDS = 20


class Finding:
    """A failure, with the smallest request so far that fails in the same way."""

    def __init__(self, failure: Failure, exchange: Exchange) -> None:
        self.failure = failure
        self._exchange = exchange
        self._requests_left = _SHRINKING_REQUESTS
        self._deadline = time.monotonic() + _SHRINKING_SECONDS

    def may_try_another(self) -> bool:
        self._requests_left -= 1
        return self._requests_left >= 0 and time.monotonic() < self._deadline

    def recurs(self, failure: Failure, exchange: Exchange) -> bool:
        """Once a request has brought a service down, any other fails too, but in another way."""
        if _way(failure, exchange) != _way(self.failure, self._exchange):
            return False
        if _size(exchange) <= _size(self._exchange):
            self.failure, self._exchange = failure, exchange
        return True


def _way(failure: Failure, exchange: Exchange) -> object:
    return failure.expected, exchange.status, exchange.problem


def _size(exchange: Exchange) -> int:
    texts = [exchange.url, *exchange.request_headers.values()]
    return sum(map(len, texts)) + len(exchange.request_body or b"")


class Fuzzer:
    def __init__(self, bank: Bank, booking_id: UUID, demands: Mapping[str, str], seed: int) -> None:
        self._bank = bank
        self._booking_id = booking_id
        self._unknown_id = UUID(int=random.Random(f"id {seed}").getrandbits(128), version=4)
        self._checks = Checks(demands)
        self._seed = seed
        self._finding: Finding | None = None
        self.statuses: Counter[int] = Counter()
        self.services: Counter[Service] = Counter()

    def run(self, count: int) -> Failure | None:
        """Stops at the first request that fails a check, and makes that as small as it can."""
        for batch in batches(count, self._seed):
            self._search(batch)
            if self._finding:
                failure = self._finding.failure
                failure.seen += f" (the smallest request with LEDGERLINE_FUZZ_SEED={self._seed})"
                return failure
        return None

    def summary(self) -> str:
        services = ", ".join(f"{n} to {service}" for service, n in self.services.most_common())
        statuses = ", ".join(f"{n} with {status}" for status, n in sorted(self.statuses.items()))
        sent = f"{self.statuses.total()} requests (LEDGERLINE_FUZZ_SEED={self._seed})"
        return f"{sent}: {services}; {statuses}"

    def _search(self, batch: Batch) -> None:
        batch.search(lambda case, known: self._fails(batch.operation, case, known))

    def _fails(self, operation: Operation[Any], case: Case[Any], known: bool) -> bool:
        if self._finding and not self._finding.may_try_another():
            raise Stop
        real_id = self._booking_id if operation.name == "get_booking" else self._bank.account.id
        request = fit(case, operation, str(real_id if known else self._unknown_id), known)
        if operation in (operations.PAY, operations.LEDGER_PAY):
            payload = case.body if isinstance(case.body, dict) else {}
            payment = self._bank.send(payload, operation, **request)
            pending, answer = payment.pending, payment.answer
        else:
            pending = self._bank.api.send(operation, **request)
            answer = pending.answer
        exchange = pending.future.result()
        self.statuses[exchange.status] += 1
        self.services[operation.service] += 1
        try:
            self._checks.apply(case, answer())
        except Failure as failure:
            self._finding = self._finding or Finding(failure, exchange)
            return self._finding.recurs(failure, exchange)
        return False
