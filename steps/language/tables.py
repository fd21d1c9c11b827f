"""Sends the requests that a feature's table describes."""

import json
from string import Template
from typing import Any
from uuid import uuid4

from ledgerline_contracts import Service, operations
from ledgerline_contracts.envelope import IDEMPOTENCY_HEADER, REQUEST_ID_HEADER
from ledgerline_contracts.operations import Operation
from ledgerline_support.client.api import Request
from ledgerline_support.client.cases import Cases, inputs
from ledgerline_support.client.routes import operation_at
from ledgerline_support.evidence.reference_data import listed_names

from .notation import json_body, text_of
from .world import World

_HEADERS = ("Content-Type", IDEMPOTENCY_HEADER, REQUEST_ID_HEADER)


def send_table(world: World, operation: Operation[Any], usual: dict[str, object]) -> Cases:
    """One request for each row, in order. Columns are body fields or headers."""
    cases, names = Cases(), _names(world)
    for row in world.table:
        cells = inputs(row)
        headers = {
            name: None if cell == "absent" else Template(text_of(cell)).safe_substitute(names)
            for name in _HEADERS
            if (cell := cells.pop(name, ""))
        }
        body = json_body(usual, cells, **names)
        request = Request(body=body, key=headers.pop(IDEMPOTENCY_HEADER, None), headers=headers)
        if operation.idempotent:
            answer = world.bank.send(json.loads(body), operation, **request).answer()
        else:
            answer = world.api.call(operation, **request)
        cases.rows.append((row, answer))
    return cases


def send_bodies(world: World) -> Cases:
    cases = Cases()
    for row, payload in zip(
        world.table, world.bank.purchases(world.account, len(world.table)), strict=True
    ):
        body = row["body"].replace("$payment", json.dumps(payload)).encode()
        meant = payload if row["body"] == "$payment" else {}
        cases.rows.append((row, world.bank.pay(meant, body=body)))
    return cases


def send_padded(world: World) -> Cases:
    cases = Cases()
    for row in world.table:
        [payload] = world.bank.purchases(world.account, 1)
        headers = {"Transfer-Encoding": "chunked"} if row["sent"] == "in chunks" else {}
        body = json.dumps(payload).encode().rjust(int(row["bytes"]))
        cases.rows.append((row, world.bank.pay(payload, body=body, headers=headers)))
    return cases


def call_table(world: World, services: tuple[Service, ...]) -> Cases:
    cases = Cases()
    for service in services:
        for row in world.table:
            path = row["path"].replace("$unknown", str(uuid4()))
            answer = world.api.call(operation_at(service, row["method"], path))
            cases.add(answer, row["answer"])
    return cases


def query_table(world: World) -> Cases:
    cases = Cases()
    for operation in (operations.LIST_ACCOUNTS, operations.HISTORY, operations.NOTIFICATIONS):
        for row in world.table:
            target = f"{operation.path.format(id=world.account.id)}?{row['query']}".rstrip("?")
            answer = world.api.call(operation_at("gateway", "GET", target))
            cases.rows.append((row, answer))
    return cases


def _names(world: World) -> dict[str, str]:
    """What `$name` may stand for in a cell."""
    names = {"unknown": str(uuid4())}
    if accounts := [str(account.id) for account in world.bank.accounts]:
        first = accounts[0]
        names |= {"id": first, "other_id": accounts[-1], "upper_case_id": first.upper()}
        names["id_without_hyphens"] = first.replace("-", "")
    if any("$listed" in cell for row in world.table for cell in row.values()):
        listed = listed_names(world.stores)[1]
        names |= {
            "listed": listed,
            "listed_in_upper_case": listed.upper(),
            "listed_in_lower_case": listed.lower(),
            "listed_with_wide_gaps": listed.replace(" ", "   "),
            "listed_with_no_gaps": listed.replace(" ", ""),
            "listed_less_its_end": listed[:-1],
        }
    return names
