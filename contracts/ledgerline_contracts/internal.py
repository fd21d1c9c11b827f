"""What the services say only to each other."""

from typing import Annotated

from pydantic import Field

from .fields import AnswerModel, Count, Name, RequestModel
from .services import Service

WATCHLISTS = range(1, 9)
# Sanctions logs a screening of this merchant and answers it with 503.
OUTAGE_MERCHANT = "TEST SANCTIONS OUTAGE"

WatchlistId = Annotated[int, Field(ge=WATCHLISTS[0], le=WATCHLISTS[-1])]


class Health(AnswerModel):
    service: Service
    instance_id: str = Field(
        pattern="^[A-Za-z0-9_-]{1,63}$",
        description="New at each start of the process. It is also the service's client name in "
        "Redis, and ledger's application_name in Postgres.",
    )
    chaos_version: Count = Field(description="The chaos configuration that is fully in effect.")
    contract_version: int


class ScreeningRequest(RequestModel):
    merchant_name: Name
    list_id: WatchlistId | None = Field(None, description="One watchlist; null or absent for all.")


class Screening(AnswerModel):
    matched: bool


class Score(AnswerModel):
    score: int = Field(ge=0, le=100, description="For display only; `declined` decides.")
    declined: bool
