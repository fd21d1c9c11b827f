"""The traffic of every round. Each cycle of it holds the trigger of every fault."""

import random
import threading
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from itertools import count
from typing import Any, NamedTuple, Self

from ledgerline_contracts import OUTAGE_MERCHANT, Account, operations
from ledgerline_contracts.operations import Operation
from ledgerline_contracts.seed import CATEGORY_COUNT
from ledgerline_support.client.api import new_key
from ledgerline_support.client.http import Exchange
from ledgerline_support.evidence.locks import locked_accounts
from ledgerline_support.oracle.bank import Bank
from ledgerline_support.stack.connections import STORE_ERRORS
from ledgerline_support.stack.stack import Stack

CYCLE = 4.0
BURST = 8
HISTORY_ROWS = 30
# In each cycle, evenly spread.
_STEADY = {
    "purchase": 44,
    "foreign": 14,
    "uncategorised": 4,
    "deposit": 4,
    "outage": 2,
    "history": 14,
    "account": 18,
    "insights": 6,
    "notifications": 4,
    "probe": 10,
}
_BURST_AT, _BATCH_AT = 3.0, 1.0
# Under a twentieth of all payments, so that a clean stack's 95th percentile stays low.
_HELD_ACCOUNTS, _HOLD = 3, 0.6
_FREE_ACCOUNTS = 16
_PAYMENTS: dict[str, dict[str, object]] = {
    "purchase": {},
    "burst": {},
    "held": {},
    "foreign": {"currency": "USD"},
    "uncategorised": {"category_id": None},
    "deposit": {"kind": "deposit", "category_id": None},
    "outage": {"merchant_name": OUTAGE_MERCHANT},
}
_READS: dict[str, Operation[Any]] = {
    "history": operations.HISTORY,
    "account": operations.GET_ACCOUNT,
    "insights": operations.INSIGHTS,
    "notifications": operations.NOTIFICATIONS,
    "probe": operations.HEALTH["gateway"],
}


class Sent(NamedTuple):
    activity: str
    request_id: str
    # Readings of time.monotonic().
    due: float
    answer: Future[Exchange]


def _timetable() -> list[tuple[float, str]]:
    order = sorted(((n + 0.5) / many, it) for it, many in _STEADY.items() for n in range(many))
    steady = [(CYCLE * slot / len(order), it) for slot, (_, it) in enumerate(order)]
    return sorted(steady + [(_BURST_AT, "burst")] * BURST)


class Customers:
    """Sends on a fixed timetable, whatever the stack does, until its block is left."""

    def __init__(self, stack: Stack) -> None:
        self._stack = stack
        self._api = stack.api()
        accounts = Bank(self._api).open_many(_HELD_ACCOUNTS + _FREE_ACCOUNTS)
        self._held, self._free = accounts[:_HELD_ACCOUNTS], accounts[_HELD_ACCOUNTS:]
        self.long_histories = stack.stores.column(
            "SELECT id FROM accounts ORDER BY last_seq DESC, id LIMIT 20"
        )
        self._chance = random.Random(0)
        self._recent: deque[Sent] = deque(maxlen=1_000)
        self._stop = threading.Event()
        self._threads: list[threading.Thread] = []

    def __enter__(self) -> Self:
        start = time.monotonic()
        for timetable, act in ((_timetable(), self._visit), ([(_BATCH_AT, "held")], self._batch)):
            thread = threading.Thread(
                target=self._follow, args=(start, timetable, act), daemon=True
            )
            thread.start()
            self._threads.append(thread)
        return self

    def __exit__(self, *_: object) -> None:
        self._stop.set()
        for thread in self._threads:
            thread.join()

    def sent_between(self, since: float, until: float) -> list[Sent]:
        return [it for it in self._recent.copy() if since <= it.due < until]

    def _follow(
        self, start: float, timetable: list[tuple[float, str]], act: Callable[[str, float], None]
    ) -> None:
        for cycle in count():
            for offset, activity in timetable:
                due = start + cycle * CYCLE + offset
                if self._stop.wait(max(due - time.monotonic(), 0)):
                    return
                # After a suspended process wakes, what it missed must not come as one flood.
                if time.monotonic() - due < CYCLE / 2:
                    act(activity, due)

    def _visit(self, activity: str, due: float) -> None:
        if activity in _PAYMENTS:
            self._pay(activity, due, self._chance.choice(self._free))
            return
        own = self._chance.choice(self._free).id
        account = own if activity == "notifications" else self._chance.choice(self.long_histories)
        query = {"limit": HISTORY_ROWS} if activity == "history" else {}
        self._send(activity, due, _READS[activity], id=account, query=query)

    def _batch(self, activity: str, due: float) -> None:
        """A job that briefly holds a few accounts' rows, just as their owners pay."""
        with suppress(*STORE_ERRORS), locked_accounts(self._stack, self._held):
            for account in self._held:
                self._pay(activity, due, account)
            self._stop.wait(_HOLD)

    def _pay(self, activity: str, due: float, account: Account) -> None:
        amount = 100 + int(due * 1000) % 9_000
        usual = {"amount_minor": amount, "category_id": 1 + amount % CATEGORY_COUNT}
        payload = Bank.payload(account, **usual | _PAYMENTS[activity])
        self._send(activity, due, operations.PAY, body=payload)

    def _send(self, activity: str, due: float, operation: Operation[Any], **request: Any) -> None:
        request_id = new_key()
        pending = self._api.send(operation, request_id=request_id, **request)
        self._recent.append(Sent(activity, request_id, due, pending.future))
