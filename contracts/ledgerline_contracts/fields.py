"""Base models and the field types that several models share.

Every model validates the same from JSON text and from what `json.loads` makes of it.
"""

import re
from datetime import datetime
from typing import Annotated, Literal, get_args
from uuid import UUID

from pydantic import AwareDatetime, BaseModel, BeforeValidator, ConfigDict, Field, WithJsonSchema

MAX_AMOUNT_MINOR = 10**12
MAX_BALANCE_MINOR = 2**53 - 1
MAX_BODY_BYTES = 64 * 1024
MAX_NAME_LENGTH = 200

UUID_PATTERN = "^[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}$"
_RFC_3339 = re.compile(
    r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)",
    re.ASCII,
)


class RequestModel(BaseModel):
    """What a caller sends: nothing is coerced and no other key is allowed."""

    model_config = ConfigDict(strict=True, extra="forbid", frozen=True, defer_build=True)


class AnswerModel(BaseModel):
    """What a service answers or publishes: nothing is coerced and unknown keys are ignored."""

    model_config = ConfigDict(strict=True, extra="ignore", frozen=True, defer_build=True)


def _hyphenated_uuid(value: object) -> object:
    # pydantic's own parser also takes the bare, braced and urn: forms.
    if isinstance(value, UUID):
        return value
    if isinstance(value, str) and re.fullmatch(UUID_PATTERN, value):
        return UUID(value)
    raise ValueError("must be a hyphenated UUID")


def _rfc_3339(value: object) -> object:
    if isinstance(value, datetime):
        return value
    if isinstance(value, str) and _RFC_3339.fullmatch(value):
        return datetime.fromisoformat(value)
    raise ValueError("must be an RFC 3339 time with an offset, such as 2030-01-31T09:30:00Z")


Id = Annotated[
    UUID,
    BeforeValidator(_hyphenated_uuid),
    WithJsonSchema({"type": "string", "format": "uuid", "pattern": UUID_PATTERN}),
]
Timestamp = Annotated[AwareDatetime, BeforeValidator(_rfc_3339)]

Kind = Literal["deposit", "withdrawal", "purchase"]
Currency = Literal["EUR", "USD", "GBP"]
KINDS: tuple[Kind, ...] = get_args(Kind)
CURRENCIES: tuple[Currency, ...] = get_args(Currency)

Name = Annotated[
    str,
    Field(
        min_length=1,
        max_length=MAX_NAME_LENGTH,
        pattern=r"^[^\u0000-\u001F\u007F-\u009F]*$",
        description="Counted in code points, with no control character. Kept exactly as given.",
    ),
]
Amount = Annotated[int, Field(ge=1, le=MAX_AMOUNT_MINOR, description="In cents or pence.")]
Balance = Annotated[int, Field(ge=0, le=MAX_BALANCE_MINOR)]
CategoryId = Annotated[int, Field(ge=1, le=32767)]
Count = Annotated[int, Field(ge=0)]
Seq = Annotated[int, Field(ge=1, lt=2**53, description="Counts an account's bookings, from 1.")]
RequestId = Annotated[str, Field(pattern="^[A-Za-z0-9_-]{1,64}$")]
IdempotencyKey = Annotated[str, Field(pattern="^[!-~]([ -~]{0,253}[!-~])?$")]
