"""Every payment that a scenario sent, and what it was told."""

from dataclasses import dataclass
from typing import Any

from ledgerline_contracts import Booking
from ledgerline_support.client.answers import Answer


@dataclass
class Attempt:
    payload: dict[str, Any]
    key: str | None
    # None if the answer was lost or has not come.
    answer: Answer[Booking] | None = None
    # Set where the cause of a 5xx is known to lie before the ledger.
    known_unbooked: bool = False

    @property
    def booking(self) -> Booking | None:
        return self.answer.data if self.answer and not self.answer.error else None

    @property
    def uncertain(self) -> bool:
        """Whether it may or may not have been booked."""
        return not self.known_unbooked and (not self.answer or self.answer.exchange.status >= 500)
