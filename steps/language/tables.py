"""Turns the rows of a feature's table into requests."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from pydantic import BaseModel

from ledgerline_contracts import (
    AccountRequest,
    ChaosConfig,
    ScreeningRequest,
    Service,
    TransactionRequest,
    tx_payload,
)
from ledgerline_contracts.envelope import IDEMPOTENCY_HEADER, REQUEST_ID_HEADER
from ledgerline_contracts.operations import OPERATIONS, Operation
from ledgerline_support.client.answers import Answer
from ledgerline_support.client.api import Request
from ledgerline_support.client.cases import Cases, inputs
from ledgerline_support.client.routes import operation_at
from ledgerline_support.common.errors import CannotRun
from ledgerline_support.goals.transaction.sending import Call

from .notation import ABSENT, Names
from .world import World

# What a step calls each kind of body. `bodies` are all four.
BODIES: dict[str, type[BaseModel]] = {
    "payments": TransactionRequest,
    "new accounts": AccountRequest,
    "screenings": ScreeningRequest,
    "configurations": ChaosConfig,
}
USUAL: dict[type[BaseModel] | None, dict[str, Any]] = {
    TransactionRequest: tx_payload(),
    AccountRequest: {"holder_name": "Ada Ashgrove", "currency": "EUR"},
    ScreeningRequest: {"merchant_name": "Corner Bakery"},
    ChaosConfig: {"flags": {}},
}
HEADERS = ("Content-Type", IDEMPOTENCY_HEADER, REQUEST_ID_HEADER, "Transfer-Encoding")

_GATEWAY_FIRST = sorted(OPERATIONS, key=lambda it: it.service != "gateway")

# The services that a step names, or None for all that take the request.
Services = Sequence[Service] | None


def body_calls(world: World, what: str, services: Services) -> list[Call]:
    """The whole table at one operation, then at the next."""
    models = BODIES.values() if what == "bodies" else [BODIES[what]]
    takers = [it for it in _GATEWAY_FIRST if it.body in models]
    if services is not None:
        takers = [it for it in takers if it.service in services]
    if not takers:
        raise CannotRun(f"None of {', '.join(services or ())} takes {what}.")
    names, calls = Names(world), list[Call]()
    for operation in takers:
        usual = USUAL[operation.body]
        if operation.body is TransactionRequest and (world.bank.accounts or world.bank.chosen):
            usual = world.bank.payload(world.account)
        starts = []
        for row in world.table:
            starts.append(len(calls))
            for cells, turn in _turns(names, row):
                request = _headers(names, cells, turn)
                request["body"] = _body(names, usual, cells, turn)
                calls.append(Call(_renumbered(row, starts), operation, request))
    return calls


def path_calls(world: World, services: Services) -> list[Call]:
    names, calls = Names(world), list[Call]()
    for row in world.table:
        for cells, turn in _turns(names, row):
            request = _headers(names, cells, turn)
            if "method" not in cells or "path" not in cells:
                raise CannotRun("A table of calls needs the columns `method` and `path`.")
            path = names.fill(cells["path"], turn)
            places = _takers_of(path) if services is None else [(it, path) for it in services]
            for method in cells["method"].split(", "):
                calls += [Call(row, operation_at(it, method, at), request) for it, at in places]
    return calls


def answered(world: World, calls: Sequence[Call], answers: Sequence[Answer[Any]]) -> Cases:
    """Also enters the payments in the journal, for the books to be held against."""
    for call, answer in zip(calls, answers, strict=True):
        if call.operation.idempotent and "body" in call.request:
            world.bank.enter(_payload(call.request), call.request.get("key"), answer)
    return Cases([(call.row, answer) for call, answer in zip(calls, answers, strict=True)])


def _turns(names: Names, row: dict[str, str]) -> Iterator[tuple[dict[str, str], dict[str, str]]]:
    for turn in names.turns(row):
        for _ in range(int(row.get("times") or 1)):
            yield {column: cell for column, cell in inputs(row).items() if column != "times"}, turn


def _headers(names: Names, cells: dict[str, str], turn: Mapping[str, str]) -> Request:
    """Takes them out of `cells`."""
    headers = {
        name: None if cell == ABSENT else str(json.loads(names.json_of(cell, turn)))
        for name in HEADERS
        if (cell := cells.pop(name, ""))
    }
    return Request(key=headers.pop(IDEMPOTENCY_HEADER, None), headers=headers)


def _body(
    names: Names, usual: dict[str, Any], cells: dict[str, str], turn: Mapping[str, str]
) -> bytes:
    whole, size = cells.pop("body", ""), int(cells.pop("bytes", "") or 0)
    body = names.body(usual, cells, turn)
    if whole:
        parts = {"usual": body, "unclosed": body[:-1], "space": " \t\r\n"}
        body = "" if whole == "empty" else names.fill(whole, {**turn, **parts})
    return body.encode().rjust(size)


def _renumbered(row: dict[str, str], starts: list[int]) -> dict[str, str]:
    """`as row 2` comes to mean the first of the requests that the second row stands for."""
    if found := re.fullmatch("(.* as row )([0-9]+)", row.get("answer", "")):
        if not 0 < int(found[2]) < len(starts):
            raise CannotRun(f"{row['answer']!r} must name an earlier row.")
        return row | {"answer": f"{found[1]}{starts[int(found[2]) - 1] + 1}"}
    return row


def _takers_of(target: str) -> list[tuple[Service, str]]:
    """The services that have this path, with `/api` or without it."""

    def has(operation: Operation[Any], path: str) -> bool:
        return bool(re.fullmatch(operation.path.format(id="[^/]+"), path.partition("?")[0]))

    paths = (target, target.removeprefix("/api"))
    places = dict.fromkeys(
        (it.service, path) for path in paths for it in OPERATIONS if has(it, path)
    )
    if not places:
        raise CannotRun(f"No service has the path {target}.")
    return list(places)


def _payload(request: Request) -> dict[str, Any]:
    body = request["body"]
    assert isinstance(body, bytes)
    try:
        parsed = json.loads(body)
    except ValueError:
        return {}
    return parsed if isinstance(parsed, dict) else {}
