import threading
import time
import uuid
from collections import defaultdict
from contextlib import nullcontext

import pytest

from ledgerline_support.common.errors import Failure
from ledgerline_support.goals.transaction.contention import Contention

TIME = "2030-01-01T00:00:00Z"


class SmallLedger:
    """Takes a millisecond between reading a balance and writing it, as a database would."""

    def __init__(self, lock):
        self.lock, self.short_lock = lock, threading.Lock()
        self.accounts, self.rows, self.keys = {}, defaultdict(list), {}

    def __call__(self, method, path, body, key):
        if path == "/api/transactions":
            with self.lock:
                return self.keys.get(key) or self.book(body, key)
        if method == "POST":
            id = str(uuid.uuid4())
            self.accounts[id] = body | {"id": id, "balance_minor": 0, "created_at": TIME}
            return self.accounts[id]
        id = path.split("/")[3]
        page = {"items": self.rows[id][::-1], "next_cursor": None}
        return page if "transactions" in path else dict(self.accounts[id])

    def book(self, body, key):
        account, rows = self.accounts[body["account_id"]], self.rows[body["account_id"]]
        change = body["amount_minor"] * (1 if body["kind"] == "deposit" else -1)
        balance = account["balance_minor"] + change
        time.sleep(0.001)
        if balance < 0:
            return {"code": "insufficient_funds"}
        with self.short_lock:
            if key in self.keys:
                return self.keys[key]
            row = body | {"id": str(uuid.uuid4()), "seq": len(rows) + 1, "created_at": TIME}
            row |= {"booked_minor": change, "balance_minor": balance, "category_name": None}
            rows.append(row)
            account["balance_minor"] = balance
            if key:
                self.keys[key] = row
        return row


def contend(world):
    world.bank.open_many(2, balance=500)
    contention = Contention(world.bank)
    for _ in range(4):
        contention.run_round(16)
    contention.require_serial_order()
    return contention


def test_the_reference_passes_and_funds_run_short(world):
    assert "insufficient_funds" in contend(world).summary


def test_a_ledger_with_a_lock_passes(world, stand_in):
    stand_in(SmallLedger(threading.Lock()))
    contend(world)


def test_a_lost_update_is_caught(world, stand_in):
    ledger = SmallLedger(nullcontext())
    stand_in(ledger)
    with pytest.raises(Failure, match="the account's lock"):
        contend(world)


def test_a_balance_from_a_cache_is_caught(world, stand_in):
    ledger, cache = SmallLedger(threading.Lock()), {}

    def gateway(method, path, body, key):
        told = ledger(method, path, body, key)
        return cache.setdefault(path, told) if method == "GET" else told

    stand_in(gateway)
    with pytest.raises(Failure, match="read the balance"):
        contend(world)


def test_a_server_error_is_no_way_out(world, stand_in):
    ledger = SmallLedger(threading.Lock())

    def gateway(method, path, body, key):
        deadlock = body.get("kind") == "withdrawal"
        return {"code": "internal_error"} if deadlock else ledger(method, path, body, key)

    stand_in(gateway)
    with pytest.raises(Failure, match="500 internal_error"):
        contend(world)
