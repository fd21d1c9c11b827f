"""Makes a generated case one that HTTP can carry, and whose answer the rules settle.

The case itself is changed, so Schemathesis judges anew whether what is really sent is valid.
"""

import json
import re
from collections.abc import Callable
from contextlib import suppress
from typing import Any
from urllib.parse import unquote

from requests.structures import CaseInsensitiveDict
from schemathesis import Case

from ledgerline_contracts.envelope import IDEMPOTENCY_HEADER, REQUEST_ID_HEADER
from ledgerline_contracts.fields import UUID_PATTERN
from ledgerline_contracts.operations import Operation
from ledgerline_contracts.seed import CATEGORY_COUNT
from ledgerline_support.client.api import Request

# Routers and proxies act on these before a service sees the path.
_UNROUTABLE = re.compile(r"^\.*$|[/\\;\x00]")
# Even when escaped, a request stays within the 8 KiB that servers allow for its head.
_LONGEST_TEXT = 300


def fit(case: Case[Any], operation: Operation[Any], id: str, known_category: bool) -> Request:
    """`id` takes the place of any well-formed one, which might be that of a seeded account."""

    def swap(drawn: Any) -> Any:
        return id if isinstance(drawn, str) and re.fullmatch(UUID_PATTERN, drawn) else drawn

    case.headers, case.query = CaseInsensitiveDict(_headers(case)), _query(case)
    headers = dict(case.headers)
    request = Request(key=headers.pop(IDEMPOTENCY_HEADER, None), headers=headers, query=case.query)
    if "{id}" in operation.path:
        drawn = unquote(str(case.path_parameters.get("id", "")))[:_LONGEST_TEXT]
        request["id"] = "x" if _UNROUTABLE.search(drawn) else swap(drawn)
        case.path_parameters = {"id": request["id"]}
    if operation.body:
        if isinstance(case.body, dict):
            case.body = _fields(case.body, swap, known_category)
        raw = isinstance(case.body, bytes)
        request["body"] = case.body if raw else json.dumps(case.body, default=_null).encode()
    return request


def _headers(case: Case[Any]) -> dict[str, str]:
    # HTTP cannot carry every text in a header, and strips the spaces around it.
    texts = {
        name: str(case.headers[name])[:_LONGEST_TEXT].strip()
        for name in (REQUEST_ID_HEADER, IDEMPOTENCY_HEADER)
        if name in case.headers
    }
    return {name: text for name, text in texts.items() if re.fullmatch("[ -~]+", text)}


def _query(case: Case[Any]) -> dict[str, Any]:
    drawn = {name: str(it)[:_LONGEST_TEXT] for name, it in case.query.items()}
    query: dict[str, Any] = {name: drawn[name] for name in ("limit", "cursor") if drawn.get(name)}
    # Whether 5.0, +5 or 05 is 5 is left open, so each is sent as 5.
    with suppress(KeyError, ValueError):
        query["limit"] = _plain(float(query["limit"]), otherwise=query["limit"])
    return query


def _fields(body: dict[str, Any], swap: Callable[[Any], Any], known_category: bool) -> Any:
    fields = {name: _plain(value, otherwise=value) for name, value in body.items()}
    if "account_id" in fields:
        fields["account_id"] = swap(fields["account_id"])
    category = fields.get("category_id")
    if known_category and type(category) is int and 1 <= category < 2**15:
        fields["category_id"] = 1 + (category - 1) % CATEGORY_COUNT
    return fields


def _plain(value: object, otherwise: object) -> object:
    """Whether 5.0 is an integer is left open, so it is never sent."""
    return int(value) if isinstance(value, float) and value.is_integer() else otherwise


def _null(_: object) -> None:
    """In place of what JSON cannot hold."""
