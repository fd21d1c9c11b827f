"""Schemathesis's checks, on an exchange that the suite's own client made."""

from collections.abc import Mapping
from typing import Any

import requests
from schemathesis import Case, Response, checks
from schemathesis.errors import FailureGroup

from ledgerline_support.client.answers import Answer
from ledgerline_support.client.http import Exchange
from ledgerline_support.common.errors import unknown
from ledgerline_support.common.text import shorten

_OF_THE_ANSWER = (
    "not_a_server_error",
    "status_code_conformance",
    "content_type_conformance",
    "response_schema_conformance",
)
_OF_VALIDATION = ("negative_data_rejection", "positive_data_acceptance")


class Checks:
    def __init__(self, demands: Mapping[str, str]) -> None:
        """`demands` has each check's name, and what it asks for in words."""
        known = _OF_THE_ANSWER + _OF_VALIDATION
        for name in demands.keys() - known:
            raise unknown("check", name, known)
        self._demands = demands

    def apply(self, case: Case[Any], answer: Answer[Any]) -> None:
        """Raises a Failure for the first check that objects."""
        self._run(_OF_THE_ANSWER, case, answer, answer.exchange.status)
        named = {detail.field for detail in answer.error.details} if answer.error else set()
        # A cursor that the service never gave may be refused, though its schema allows it.
        if "cursor" not in named & case.query.keys():
            # These checks see only a status. A refusal such as for funds comes after validation.
            validated = answer.code in answer.operation.refusals
            status = answer.operation.status if validated else answer.exchange.status
            self._run(_OF_VALIDATION, case, answer, status)

    def _run(
        self, names: tuple[str, ...], case: Case[Any], answer: Answer[Any], status: int
    ) -> None:
        wanted = [name for name in names if name in self._demands]
        response = _response(answer.exchange, status)
        # All at once is three times as quick, and it is rare that one objects.
        if not wanted or not _objection(case, response, wanted):
            return
        for name in wanted:
            if objection := _objection(case, response, [name]):
                seen = str(answer)
                # What the others say is only the status, which may not be the real one.
                if name in ("response_schema_conformance", "negative_data_rejection"):
                    seen += f"; {shorten(objection, 300)}"
                raise answer.failure(f"so that {self._demands[name]} ({name})", seen)


def _objection(case: Case[Any], response: Response, names: list[str]) -> str:
    try:
        case.validate_response(response, checks=[getattr(checks, name) for name in names])
    except FailureGroup as group:
        lines = str(group.exceptions[0]).splitlines()
        kept = [
            it.strip() for it in lines if it and not it.startswith(("Expected:", "Invalid data"))
        ]
        return "; ".join(kept) or "it objects"
    return ""


def _response(exchange: Exchange, status: int) -> Response:
    request = requests.PreparedRequest()
    request.method, request.url, request.body = exchange.method, exchange.url, exchange.request_body
    request.prepare_headers(exchange.request_headers)
    headers = {name: [value] for name, value in exchange.headers.items()}
    return Response(status, headers, exchange.body, request, exchange.seconds, verify=True)
