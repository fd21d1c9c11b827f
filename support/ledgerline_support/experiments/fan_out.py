"""6.8, 6.9 and 6.14: how many calls one request turns into."""

from collections.abc import Iterator

from ledgerline_contracts import OUTAGE_MERCHANT, Service, operations
from ledgerline_contracts.services import DOWNSTREAM

from ..books.reference_data import listed_names
from ..probes.calls import CallCounter
from ..world import World
from .arms import Reading, duration


def screenings_per_payment(world: World) -> Iterator[Reading]:
    bank, counter = world.bank, CallCounter(world.stack, ["sanctions"])
    bank.book(bank.payload(world.account), request_id=counter.request_id)
    yield Reading("number of lookup lines per payment", counter.screenings())
    names = listed_names(world.stores).values()
    answers = [bank.pay(bank.payload(world.account, merchant_name=name)) for name in names]
    refused = sum(answer.code == "sanctions_match" for answer in answers)
    yield Reading("number of watchlists enforced", refused)


def screenings_per_outage(world: World) -> Iterator[Reading]:
    counter = CallCounter(world.stack, ["sanctions"])
    payload = world.bank.payload(world.account, merchant_name=OUTAGE_MERCHANT)
    answer = world.bank.pay(payload, request_id=counter.request_id)
    answer.expect("dependency_unavailable")
    yield Reading("number of lookup lines per payment", counter.screenings())
    yield duration("time to give up", answer.exchange.seconds)


def health_checks_per_probe(world: World) -> Iterator[Reading]:
    yield Reading("number of services that log the probe", len(reached_by_a_probe(world)))


def reached_by_a_probe(world: World) -> list[Service]:
    alive = [service for service in DOWNSTREAM if service not in world.faults.present]
    counter = CallCounter(world.stack, alive)
    world.api.get(operations.HEALTH["gateway"], request_id=counter.request_id)
    return [service for service in alive if counter.health_checks(service)]
