"""The contract's OpenAPI documents, as Schemathesis loads them."""

from functools import cache
from typing import Any

import schemathesis

from ledgerline_contracts import Service, openapi
from ledgerline_contracts.envelope import REQUEST_ID_HEADER
from ledgerline_contracts.operations import Operation


def described(operation: Operation[Any]) -> schemathesis.APIOperation[Any, Any, Any, Any]:
    return _document(operation.service)[operation.path][operation.method]


@cache
def _document(service: Service) -> schemathesis.BaseSchema:
    document = openapi(service)
    for calls in document["paths"].values():
        for call in calls.values():
            for parameter in call["parameters"]:
                # Any text may get a page, so no cursor is invalid.
                if parameter["name"] == "cursor":
                    parameter["schema"] = {"type": "string"}
            # No request id is invalid either. It is varied where it is the only input.
            if len(call["parameters"]) > 1 or "requestBody" in call:
                call["parameters"] = [
                    it for it in call["parameters"] if it["name"] != REQUEST_ID_HEADER
                ]
    # Given no configuration, it would look for one in the working folder and above.
    return schemathesis.openapi.from_dict(document, config=schemathesis.Config())
