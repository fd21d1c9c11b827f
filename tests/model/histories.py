"""Made-up histories of one account, and a judge that tries every order."""

import json
import math
import random
from dataclasses import dataclass, field, replace
from decimal import Decimal
from uuid import UUID

from ledgerline_contracts import ERROR_STATUS, Account, Booking, operations
from ledgerline_support.client.answers import Answer
from ledgerline_support.client.http import Exchange
from ledgerline_support.oracle.journal import Attempt
from ledgerline_support.oracle.serial_order import require_serial_order

ID = "abcdef00-0000-4000-8000-000000000000"
TIME = "2030-01-01T00:00:00Z"
RATES = {("USD", "EUR"): Decimal("1.5")}


@dataclass(frozen=True)
class Call:
    started: float
    finished: float
    # Signed; 0 for a read.
    amount: int
    # A read's balance, a booking's seq, an error code, or None for a lost answer.
    told: int | str | None
    key: str | None = None
    currency: str = "EUR"

    @property
    def terms(self):
        return self.amount, self.currency

    @property
    def uncertain(self):
        return self.told in (None, "dependency_timeout")


@dataclass
class History:
    calls: list[Call] = field(default_factory=list)
    # Signed amount and currency, by seq.
    rows: list[tuple[int, str]] = field(default_factory=list)


def change(amount, currency):
    return amount if currency == "EUR" else round(amount * RATES[currency, "EUR"])


def payload(amount, currency):
    return {
        "account_id": ID.upper(),
        "kind": "deposit" if amount > 0 else "withdrawal",
        "amount_minor": abs(amount),
        "currency": currency,
        "merchant_name": "Shop",
    }


def account(balance):
    named = {"id": ID, "holder_name": "A", "currency": "EUR", "created_at": TIME}
    return named | {"balance_minor": balance}


def bookings(rows):
    balance = 0
    for seq, terms in enumerate(rows, 1):
        balance += change(*terms)
        yield payload(*terms) | {
            "id": str(UUID(int=seq)),
            "seq": seq,
            "category_id": None,
            "category_name": None,
            "booked_minor": change(*terms),
            "balance_minor": balance,
            "created_at": TIME,
        }


def answer(operation, call, data=None):
    error = None if data else {"code": call.told, "message": "", "details": []}
    exchange = Exchange(
        operation.method,
        "http://127.0.0.1/",
        status=operation.status if data else ERROR_STATUS[call.told],
        headers={"content-type": "application/json"},
        body=json.dumps({"data": data, "error": error, "meta": {"request_id": "r"}}).encode(),
        started=call.started,
        finished=call.finished,
    )
    return Answer(operation, exchange)


def arguments(history):
    rows = list(bookings(history.rows))
    attempts, reads = [], []
    for call in history.calls:
        if not call.amount:
            reads.append(answer(operations.GET_ACCOUNT, call, account(call.told)))
            continue
        data = rows[call.told - 1] if isinstance(call.told, int) else None
        told = None if call.told is None else answer(operations.PAY, call, data)
        attempts.append(Attempt(payload(*call.terms), call.key, told))
    return {
        "accounts": [Account.model_validate(account(0))],
        "attempts": attempts,
        "booked": {UUID(ID): [Booking.model_validate(row) for row in rows]},
        "rates": RATES,
        "reads": reads,
    }


def check(history):
    require_serial_order(**arguments(history))


def honest(dice: random.Random, length, spread, doubt, keys):
    """What a correct ledger might answer, with call number n taking effect at time n."""
    history, balance, used = History(), 0, {}
    for now in range(length):
        amount = dice.choice([0, 0, 1, 1, 2, -1, -1, -2, -3])
        currency = dice.choice(["EUR"] * 7 + ["USD"])
        key = f"k{dice.randrange(keys)}" if amount and dice.random() < 0.5 else None
        unknown = amount and dice.random() < doubt
        if not amount:
            told = balance
        elif key in used:
            told = used[key]
            if history.rows[told - 1] != (amount, currency):
                told = "idempotency_key_reused"
        elif balance + change(amount, currency) < 0:
            told = "insufficient_funds"
        elif not unknown or dice.random() < 0.7:
            balance += change(amount, currency)
            history.rows.append((amount, currency))
            told = len(history.rows)
            if key:
                used[key] = told
        started, finished = now - dice.randint(0, spread), now + dice.randint(0, spread)
        if unknown:
            told, finished = dice.choice([None, *["dependency_timeout"] * 3]), started
        history.calls.append(Call(started, finished, amount, told, key, currency))
    return history


def disturb(dice: random.Random, history):
    """Changes one call, which may or may not make the history wrong."""
    index = dice.randrange(len(history.calls))
    call = history.calls[index]
    shift = dice.randint(-6, 6)
    changes = [{"started": call.started + shift, "finished": call.finished + shift}] * 2
    if call.amount:
        changes += [{"told": dice.choice(["insufficient_funds", "dependency_timeout"])}]
        changes += [{"key": dice.choice([None, "k0", "k1"])}]
    else:
        changes += [{"told": dice.randrange(4)}]
    history.calls[index] = replace(call, **dice.choice(changes))


def some_order_fits(history):
    """Runs a plain ledger over every order of the calls that real time allows."""
    calls = history.calls
    starts = [-math.inf if call.told is None else call.started for call in calls]
    ends = [math.inf if call.uncertain else call.finished for call in calls]

    def clashes_with_a_running_call(index):
        return calls[index].key and any(
            other.key == calls[index].key
            and other.terms != calls[index].terms
            and starts[at] <= ends[index]
            and ends[at] >= starts[index]
            for at, other in enumerate(calls)
        )

    def search(left, count, balance, used):
        if count == len(history.rows) and all(calls[index].uncertain for index in left):
            return True
        for index in left:
            if any(ends[other] < starts[index] for other in left):
                continue
            call, state = calls[index], (count, balance, used)
            if not call.amount:
                due = balance
            elif call.key in used:
                same = history.rows[used[call.key] - 1] == call.terms
                due = used[call.key] if same else "idempotency_key_reused"
            elif call.told == "idempotency_key_reused":
                due = None
            elif balance + change(*call.terms) < 0:
                due = "insufficient_funds"
            elif history.rows[count : count + 1] == [call.terms]:
                due = count + 1
                state = (due, balance + change(*call.terms), used | {call.key or "": due})
            else:
                continue
            excused = call.told == "idempotency_key_reused" and clashes_with_a_running_call(index)
            if (call.uncertain or excused or call.told == due) and search(left - {index}, *state):
                return True
        return False

    return search(frozenset(range(len(calls))), 0, 0, {})
