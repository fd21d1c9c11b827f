"""6.8, 6.9 and 6.14: how many calls one request turns into."""

from collections.abc import Iterator

from ledgerline_contracts import OUTAGE_MERCHANT, Service, operations
from ledgerline_contracts.services import DOWNSTREAM
from ledgerline_support.client.api import Api
from ledgerline_support.evidence.calls.source import CallSource
from ledgerline_support.evidence.reference_data import listed_names
from ledgerline_support.oracle.bank import Bank
from ledgerline_support.oracle.books import Books
from ledgerline_support.stack.faults import Faults

from .arms import Reading, duration


def screenings_per_payment(books: Books, calls: CallSource) -> Iterator[Reading]:
    bank, counter = books.bank, calls(["sanctions"])
    bank.book(bank.payload(books.bank.account), headers=counter.headers)
    yield Reading("number of lookup lines per payment", counter.screenings())
    names = listed_names(books.stores).values()
    answers = [bank.pay(bank.payload(books.bank.account, merchant_name=name)) for name in names]
    refused = sum(answer.code == "sanctions_match" for answer in answers)
    yield Reading("number of watchlists enforced", refused)


def screenings_per_outage(bank: Bank, calls: CallSource) -> Iterator[Reading]:
    counter = calls(["sanctions"])
    payload = bank.payload(bank.account, merchant_name=OUTAGE_MERCHANT)
    answer = bank.pay(payload, headers=counter.headers)
    answer.expect("dependency_unavailable")
    yield Reading("number of lookup lines per payment", counter.screenings())
    yield duration("time to give up", answer.exchange.seconds)


def health_checks_per_probe(api: Api, faults: Faults, calls: CallSource) -> Iterator[Reading]:
    yield Reading(
        "number of services that log the probe", len(reached_by_a_probe(api, faults, calls))
    )


def reached_by_a_probe(api: Api, faults: Faults, calls: CallSource) -> list[Service]:
    alive = [service for service in DOWNSTREAM if service not in faults.present]
    counter = calls(alive)
    api.get(operations.HEALTH["gateway"], headers=counter.headers)
    return [service for service in alive if counter.health_checks(service)]
