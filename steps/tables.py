"""Tables of requests, and the envelope."""

import json

from ledgerline_contracts import SERVICES, operations, tx_payload
from ledgerline_support.client.cases import Cases
from ledgerline_support.common.errors import require
from ledgerline_support.evidence.request_log import RequestLog
from ledgerline_support.goals.transaction.envelope import RequestIds, call_unused_methods
from steps.language import tables
from steps.language.gherkin import then, when
from steps.language.notation import text_of
from steps.language.world import World


@when("these payments are sent")
def send_payments(world: World) -> Cases:
    return tables.send_table(world, operations.PAY, world.bank.payload(world.account))


@when("these payments are sent to ledger")
def send_to_ledger(world: World) -> Cases:
    return tables.send_table(world, operations.LEDGER_PAY, world.bank.payload(world.account))


@when("these payments are sent to risk")
def send_to_risk(world: World) -> Cases:
    return tables.send_table(world, operations.RISK_SCORE, tx_payload())


@when("these screenings are sent to sanctions")
def send_to_sanctions(world: World) -> Cases:
    return tables.send_table(world, operations.SANCTIONS_SCREEN, {"merchant_name": "Corner Bakery"})


@when("these bodies are sent as payments")
def send_bodies(world: World) -> Cases:
    return tables.send_bodies(world)


@when("a payment is padded with white space to each size")
def send_padded(world: World) -> Cases:
    return tables.send_padded(world)


@when('a payment to "{merchant}" arrives in pieces that split its characters')
def send_in_pieces(world: World, merchant: str) -> None:
    payload = world.bank.payload(world.account, merchant_name=merchant)
    body = json.dumps(payload, ensure_ascii=False).encode()
    world.answers = [world.bank.pay(payload, body=body, headers={"Transfer-Encoding": "chunked"})]


@when("these calls are made")
def call_gateway(world: World) -> Cases:
    return tables.call_table(world, ("gateway",))


@when("these calls are made to every service")
def call_every_service(world: World) -> Cases:
    return tables.call_table(world, SERVICES)


@when("every path of every service is called with DELETE, PATCH and its other unused methods")
def unused_methods(world: World) -> Cases:
    return call_unused_methods(world.stack, world.api)


@when("every service gets a good and a bad request with each X-Request-ID")
def offer_request_ids(world: World) -> RequestIds:
    cells = [(row["X-Request-ID"], row["outcome"]) for row in world.table]
    offers = [(None if cell == "absent" else text_of(cell), outcome) for cell, outcome in cells]
    return RequestIds.offer(world.api, offers)


@then("each answer carries that id, or a new one of its own, in the envelope and the header")
def request_ids_carried(world: World, ids: RequestIds) -> None:
    ids.require_kept_or_replaced()


@when("a payment is sent with a request id")
def pay_with_request_id(world: World) -> RequestLog:
    counter = RequestLog(world.stack, ["sanctions"])
    world.bank.book(world.bank.payload(world.account), request_id=counter.request_id)
    return counter


@then("sanctions logs its check under that id")
def check_logged(world: World, counter: RequestLog) -> None:
    expected = f"sanctions logs a line with `lookup` and the request id {counter.request_id}"
    require(counter.lookup_lines(), expected, "none", "whether the gateway passes X-Request-ID on")
