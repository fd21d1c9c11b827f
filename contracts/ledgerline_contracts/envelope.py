"""The one shape of every JSON answer, and its error codes."""

from typing import Generic, Literal, TypeVar

from .fields import AnswerModel, RequestId

REQUEST_ID_HEADER = "X-Request-ID"
IDEMPOTENCY_HEADER = "Idempotency-Key"

ErrorCode = Literal[
    "malformed_request",
    "sanctions_match",
    "risk_declined",
    "not_found",
    "method_not_allowed",
    "insufficient_funds",
    "balance_limit",
    "request_in_progress",
    "payload_too_large",
    "unsupported_media_type",
    "invalid_request",
    "idempotency_key_reused",
    "internal_error",
    "dependency_unavailable",
    "dependency_timeout",
]

ERROR_STATUS: dict[ErrorCode, int] = {
    "malformed_request": 400,
    "sanctions_match": 403,
    "risk_declined": 403,
    "not_found": 404,
    "method_not_allowed": 405,
    "insufficient_funds": 409,
    "balance_limit": 409,
    "request_in_progress": 409,
    "payload_too_large": 413,
    "unsupported_media_type": 415,
    "invalid_request": 422,
    "idempotency_key_reused": 422,
    "internal_error": 500,
    "dependency_unavailable": 503,
    "dependency_timeout": 504,
}

DataT = TypeVar("DataT")


class Meta(AnswerModel):
    request_id: RequestId


class Detail(AnswerModel):
    """One bad field. A nested field is named by its path, joined with dots."""

    field: str
    problem: str


class Error(AnswerModel):
    code: ErrorCode
    message: str
    details: list[Detail]


class Envelope(AnswerModel, Generic[DataT]):
    """A successful answer."""

    data: DataT
    error: None
    meta: Meta


class ErrorEnvelope(AnswerModel):
    """An answer with a status of 400 or above."""

    data: None
    error: Error
    meta: Meta
