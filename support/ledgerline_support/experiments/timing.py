"""Timed calls, shared by the experiments. Each must succeed."""

from collections.abc import Iterable
from typing import Any

from ledgerline_contracts import Score, Screening, operations, tx_payload

from ..books.bank import Payment
from ..client.api import Pending
from ..world import World


def seconds_of(sent: Iterable[Pending[Any] | Payment]) -> list[float]:
    """A list is a burst. A generator sends each call once the one before it is answered."""
    latencies = []
    for call in sent:
        answer = call.answer()
        answer.require_success()
        latencies.append(answer.exchange.seconds)
    return latencies


def send_score(world: World) -> Pending[Score]:
    return world.api.send(operations.RISK_SCORE, body=tx_payload())


def send_screening(world: World) -> Pending[Screening]:
    return world.api.send(operations.SANCTIONS_SCREEN, body={"merchant_name": "Corner Bakery"})


def send_purchases(world: World) -> list[Payment]:
    """One on each of the scenario's accounts, all at once."""
    return [world.bank.send(world.bank.payload(account)) for account in world.bank.accounts]
