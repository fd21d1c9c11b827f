"""Timed calls, shared by the experiments. Each must succeed."""

from collections.abc import Iterable
from typing import Any

from ledgerline_contracts import Score, Screening, operations, tx_payload
from ledgerline_support.client.api import Api, Pending
from ledgerline_support.oracle.bank import Bank, Payment


def seconds_of(sent: Iterable[Pending[Any] | Payment]) -> list[float]:
    """A list is a burst. A generator sends each call once the one before it is answered."""
    latencies = []
    for call in sent:
        answer = call.answer()
        answer.require_success()
        latencies.append(answer.exchange.seconds)
    return latencies


def send_score(api: Api) -> Pending[Score]:
    return api.send(operations.RISK_SCORE, body=tx_payload())


def send_screening(api: Api) -> Pending[Screening]:
    return api.send(operations.SANCTIONS_SCREEN, body={"merchant_name": "Corner Bakery"})


def send_purchases(bank: Bank) -> list[Payment]:
    """One on each of the scenario's accounts, all at once."""
    return [bank.send(bank.payload(account)) for account in bank.accounts]
