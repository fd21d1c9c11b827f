"""Calls by method and path, for routes that may not exist."""

import re
from dataclasses import replace
from typing import Any

from pydantic import BaseModel

from ledgerline_contracts import ErrorCode, Service
from ledgerline_contracts.operations import Operation, operations_of


def operation_at(service: Service, method: str, target: str) -> Operation[Any]:
    """The contract's operation for this request, aimed at `target`, or one that must be refused."""
    path = target.partition("?")[0]
    for operation in operations_of(service):
        if operation.method == method and re.fullmatch(operation.path.format(id="[^/]+"), path):
            return replace(operation, path=target, refusals=operation.errors)
    refusals: tuple[ErrorCode, ...] = ("not_found", "method_not_allowed")
    return Operation("stray", service, method, target, "", BaseModel, refusals=refusals)


def unused_methods(operation: Operation[Any]) -> list[str]:
    """Those that its path must refuse. HEAD and OPTIONS are left open."""
    used = {it.method for it in operations_of(operation.service) if it.path == operation.path}
    return [method for method in ("GET", "POST", "PUT", "PATCH", "DELETE") if method not in used]
