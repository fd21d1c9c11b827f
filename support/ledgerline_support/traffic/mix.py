"""The requests of the contract's traffic mix."""

import random
from collections.abc import Iterator, Mapping, Sequence
from itertools import count
from typing import Any
from uuid import UUID

from ledgerline_contracts import Account, operations, tx_payload
from ledgerline_contracts.operations import Operation
from ledgerline_contracts.seed import CATEGORY_COUNT
from ledgerline_contracts.traffic import TRAFFIC_MIX, Activity
from ledgerline_support.client.api import Api, Request, new_key

from .driver.calls import Call

Planned = tuple[Operation[Any], Request]

PAYMENTS_ONLY: dict[Activity, int] = {"purchase": 3, "deposit": 1}
_READS: dict[Activity, Operation[Any]] = {
    "history": operations.HISTORY,
    "account": operations.GET_ACCOUNT,
    "insights": operations.INSIGHTS,
}


def requests(
    accounts: Sequence[Account],
    mix: Mapping[Activity, int] = TRAFFIC_MIX,
    also_read: Sequence[UUID] = (),
) -> Iterator[Planned]:
    """Without end. Payments go to `accounts`, in euros, and every other one has a key."""
    chance = random.Random(0)
    readable = [*(account.id for account in accounts), *also_read]
    deck = [activity for activity, share in mix.items() for _ in range(share)]
    numbers = count()
    while True:
        chance.shuffle(deck)
        for activity in deck:
            if activity in _READS:
                yield _READS[activity], {"id": chance.choice(readable)}
                continue
            account, number = chance.choice(accounts), next(numbers)
            # Amounts differ, so that a doubled booking cannot pass for another payment's.
            amount = 100 + number % 20_000
            if activity == "deposit":
                payload = tx_payload(
                    account_id=account.id, kind="deposit", amount_minor=amount, category_id=None
                )
            else:
                payload = tx_payload(
                    account_id=account.id,
                    amount_minor=amount,
                    currency="USD" if activity == "foreign purchase" else "EUR",
                    category_id=1 + number % CATEGORY_COUNT,
                )
            yield operations.PAY, {"body": payload, "key": new_key() if number % 2 else None}


def as_call(api: Api, operation: Operation[Any], request: Request) -> Call:
    exchange = api.prepare(operation, **request)
    return Call(exchange.method, exchange.url, exchange.request_body, exchange.request_headers)
