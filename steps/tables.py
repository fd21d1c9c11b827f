"""Tables of requests, and the envelope."""

import json

from ledgerline_contracts import SERVICES, operations, tx_payload
from ledgerline_support.checks import tables
from ledgerline_support.checks.envelope import RequestIds, call_unused_methods
from ledgerline_support.client.notation import Cases
from ledgerline_support.errors import require
from ledgerline_support.gherkin import then, when
from ledgerline_support.probes.calls import CallCounter
from ledgerline_support.world import World


@when("these payments are sent")
def send_payments(world: World) -> None:
    tables.send_table(world, operations.PAY, world.bank.payload(world.account))


@when("these payments are sent to ledger")
def send_to_ledger(world: World) -> None:
    tables.send_table(world, operations.LEDGER_PAY, world.bank.payload(world.account))


@when("these payments are sent to risk")
def send_to_risk(world: World) -> None:
    tables.send_table(world, operations.RISK_SCORE, tx_payload())


@when("these screenings are sent to sanctions")
def send_to_sanctions(world: World) -> None:
    tables.send_table(world, operations.SANCTIONS_SCREEN, {"merchant_name": "Corner Bakery"})


@when("these bodies are sent as payments")
def send_bodies(world: World) -> None:
    tables.send_bodies(world)


@when("a payment is padded with white space to each size")
def send_padded(world: World) -> None:
    tables.send_padded(world)


@when('a payment to "{merchant}" arrives in pieces that split its characters')
def send_in_pieces(world: World, merchant: str) -> None:
    payload = world.bank.payload(world.account, merchant_name=merchant)
    body = json.dumps(payload, ensure_ascii=False).encode()
    world.answers = [world.bank.pay(payload, body=body, headers={"Transfer-Encoding": "chunked"})]


@when("these calls are made")
def call_gateway(world: World) -> None:
    tables.call_table(world, ("gateway",))


@when("these calls are made to every service")
def call_every_service(world: World) -> None:
    tables.call_table(world, SERVICES)


@when("every path of every service is called with DELETE, PATCH and its other unused methods")
def unused_methods(world: World) -> None:
    call_unused_methods(world)


@then("each gets its answer")
def each_answered(world: World) -> None:
    cases = world.recall(Cases)
    cases.require_answers()
    world.evidence.append(f"answers as expected: {len(cases.rows)}")


@when("every service gets a good and a bad request with each X-Request-ID")
def offer_request_ids(world: World) -> None:
    world.keep(RequestIds.offer(world))


@then("each answer carries that id, or a new one of its own, in the envelope and the header")
def request_ids_carried(world: World) -> None:
    world.recall(RequestIds).require_kept_or_replaced()


@when("a payment is sent with a request id")
def pay_with_request_id(world: World) -> None:
    counter = world.keep(CallCounter(world.stack, ["sanctions"]))
    world.bank.book(world.bank.payload(world.account), request_id=counter.request_id)


@then("sanctions logs its check under that id")
def check_logged(world: World) -> None:
    counter = world.recall(CallCounter)
    expected = f"sanctions logs a line with `lookup` and the request id {counter.request_id}"
    require(counter.screenings(), expected, "none", "whether the gateway passes X-Request-ID on")
