"""The way of a payment: validate, screen, score, book."""

import asyncio

from starlette.requests import Request

from ledgerline_contracts import (
    WATCHLISTS,
    Booking,
    ScreeningRequest,
    TransactionRequest,
    deadlines,
    operations,
)

from ..common import parsing
from ..common.chaos import Chaos
from ..common.errors import ApiError
from ..common.peers import Peers


class Payments:
    def __init__(self, peers: Peers, chaos: Chaos) -> None:
        self._peers = peers
        self._chaos = chaos

    async def pay(self, request: Request) -> Booking:
        payment = await parsing.body(request, TransactionRequest)
        key = parsing.idempotency_key(request)
        # A check that cannot be made raises, so no payment goes through unchecked.
        if await self._is_listed(payment.merchant_name):
            raise ApiError("sanctions_match", "This merchant is on a watchlist.")
        score = await self._peers.call(operations.RISK_SCORE, payment)
        if score.declined:
            raise ApiError("risk_declined", "This payment is above the risk limit.")
        # Never retried here: after a time-out it may be booked, and only the caller's key can tell.
        return await self._peers.call(operations.LEDGER_PAY, payment, key=key)

    async def _is_listed(self, merchant_name: str) -> bool:
        lists = WATCHLISTS if "chatty_sanctions" in self._chaos.flags else [None]
        asks = [ScreeningRequest(merchant_name=merchant_name, list_id=it) for it in lists]
        try:
            async with asyncio.timeout(deadlines.CHECK_TIMEOUT):
                matches = [await self._screen(asked) for asked in asks]
        except TimeoutError:
            raise ApiError("dependency_timeout", "sanctions took too long.") from None
        return any(matches)

    async def _screen(self, asked: ScreeningRequest) -> bool:
        storm = self._chaos.flags.get("retry_storm")
        attempts_left = storm.attempts if storm else 1
        while True:
            try:
                return (await self._peers.call(operations.SANCTIONS_SCREEN, asked)).matched
            except ApiError:
                attempts_left -= 1
                if not attempts_left:
                    raise
