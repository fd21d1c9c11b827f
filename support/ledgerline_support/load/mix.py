"""The requests of the contract's traffic mix."""

import random
from collections.abc import Iterator, Mapping, Sequence
from itertools import count
from typing import Any
from uuid import UUID

from ledgerline_contracts import operations
from ledgerline_contracts.operations import Operation
from ledgerline_contracts.seed import CATEGORY_COUNT
from ledgerline_contracts.traffic import TRAFFIC_MIX, Activity

from ..books.bank import Bank, new_key
from ..client.api import Api, Request
from .calls import Call

Planned = tuple[Operation[Any], Request]

PAYMENTS_ONLY: dict[Activity, int] = {"purchase": 3, "deposit": 1}
_READS: dict[Activity, Operation[Any]] = {
    "history": operations.HISTORY,
    "account": operations.GET_ACCOUNT,
    "insights": operations.INSIGHTS,
}


def requests(
    bank: Bank, mix: Mapping[Activity, int] = TRAFFIC_MIX, also_read: Sequence[UUID] = ()
) -> Iterator[Planned]:
    """Without end. Payments go to the bank's euro accounts, and every other one has a key."""
    chance = random.Random(0)
    readable = [*(account.id for account in bank.accounts), *also_read]
    deck = [activity for activity, share in mix.items() for _ in range(share)]
    numbers = count()
    while True:
        chance.shuffle(deck)
        for activity in deck:
            if activity in _READS:
                yield _READS[activity], {"id": chance.choice(readable)}
                continue
            account, number = chance.choice(bank.accounts), next(numbers)
            # Amounts differ, so that a doubled booking cannot pass for another payment's.
            amount = 100 + number % 20_000
            if activity == "deposit":
                payload = bank.deposit(account, amount)
            else:
                payload = bank.payload(
                    account,
                    amount_minor=amount,
                    currency="USD" if activity == "foreign purchase" else "EUR",
                    category_id=1 + number % CATEGORY_COUNT,
                )
            yield operations.PAY, {"body": payload, "key": new_key() if number % 2 else None}


def as_call(api: Api, operation: Operation[Any], request: Request) -> Call:
    exchange = api.prepare(operation, **request)
    return Call(exchange.method, exchange.url, exchange.request_body, exchange.request_headers)
