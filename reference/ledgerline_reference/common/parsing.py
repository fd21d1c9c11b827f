"""From a request's bytes to the contract's types, or to the refusal that the contract names."""

import re
from contextlib import suppress
from typing import Annotated, Any, TypeVar
from uuid import UUID

from pydantic import BaseModel, BeforeValidator, TypeAdapter, ValidationError
from pydantic_core import from_json
from starlette.requests import ClientDisconnect, Request

from ledgerline_contracts.envelope import IDEMPOTENCY_HEADER
from ledgerline_contracts.fields import MAX_BODY_BYTES, UUID_PATTERN, IdempotencyKey
from ledgerline_contracts.public import DEFAULT_PAGE_SIZE, Cursor, Limit

from .errors import ApiError, invalid

ModelT = TypeVar("ModelT", bound=BaseModel)
ValueT = TypeVar("ValueT")


def _digits(text: str) -> int:
    # int() alone would also take "1_0", " 5" and digits of other scripts.
    if not re.fullmatch("[0-9]{1,18}", text):
        raise ValueError("must be a whole number")
    return int(text)


WHOLE_NUMBER = TypeAdapter[int](Annotated[int, BeforeValidator(_digits)])
_LIMIT = TypeAdapter[int](Annotated[Limit, BeforeValidator(_digits)])
_CURSOR = TypeAdapter[str](Cursor)
_KEY = TypeAdapter[str](IdempotencyKey)


async def body(request: Request, model: type[ModelT]) -> ModelT:
    media_type = request.headers.get("content-type", "").partition(";")[0]
    if media_type.strip().lower() != "application/json":
        raise ApiError("unsupported_media_type", "Send the body as application/json.")
    try:
        return model.model_validate(await _json(request))
    except ValidationError as error:
        raise invalid(error) from None


async def _json(request: Request) -> Any:
    content = bytearray()
    with suppress(ValueError, ClientDisconnect):
        async for chunk in request.stream():
            content += chunk
            if len(content) > MAX_BODY_BYTES:
                raise ApiError("payload_too_large", "The body is larger than 64 KiB.")
        return from_json(content, allow_inf_nan=False)
    raise ApiError("malformed_request", "The body is not JSON.")


def path_id(request: Request) -> UUID:
    if not re.fullmatch(UUID_PATTERN, request.path_params["id"]):
        raise ApiError("not_found", "There is nothing with this id.")
    return UUID(request.path_params["id"])


def limit(request: Request) -> int:
    return _optional("limit", request.query_params.get("limit"), _LIMIT) or DEFAULT_PAGE_SIZE


def cursor(request: Request, kind: TypeAdapter[ValueT]) -> ValueT | None:
    """The sort key after which a page starts."""
    return _optional("cursor", request.query_params.get("cursor"), kind)


def page_query(request: Request) -> dict[str, str]:
    """The paging parameters, checked and ready to be passed on."""
    position = cursor(request, _CURSOR)
    return {"limit": str(limit(request))} | ({"cursor": position} if position else {})


def idempotency_key(request: Request) -> str | None:
    return _optional(IDEMPOTENCY_HEADER, request.headers.get(IDEMPOTENCY_HEADER), _KEY)


def _optional(name: str, text: str | None, kind: TypeAdapter[ValueT]) -> ValueT | None:
    try:
        return None if text is None else kind.validate_python(text)
    except ValidationError as error:
        raise invalid(error, name) from None
