"""6.8, 6.9 and 6.14: how many calls one request turns into."""

from collections.abc import Iterator

from ledgerline_contracts import OUTAGE_MERCHANT, operations
from ledgerline_contracts.services import DOWNSTREAM
from ledgerline_support.client.api import Api
from ledgerline_support.common.figures import Figure, Figures
from ledgerline_support.common.stats import median
from ledgerline_support.common.waiting import wait_until
from ledgerline_support.evidence.calls.source import CallSource
from ledgerline_support.evidence.reference_data import listed_names
from ledgerline_support.goals.timed_calls import seconds_of, send_screening
from ledgerline_support.oracle.bank import Bank
from ledgerline_support.oracle.books import Books
from ledgerline_support.stack.faults import Faults

from .arms import Reading, duration


def screenings_per_payment(bank: Bank, calls: CallSource, merchant: str) -> Iterator[Reading]:
    counter = calls(["sanctions"])
    answer = bank.pay(bank.payload(bank.account, merchant_name=merchant), headers=counter.headers)
    if merchant == OUTAGE_MERCHANT:
        answer.expect("dependency_unavailable")
    else:
        answer.require_success()
    screenings = counter.screenings()
    yield Reading("number of screenings", screenings)
    # On a stack that is evenly slow, each further call takes its time without any pause.
    usual = median(seconds_of(send_screening(bank.api) for _ in range(3)))
    yield duration("time between screenings", max(answer.exchange.seconds - screenings * usual, 0))


def watchlists_enforced(books: Books) -> Iterator[Reading]:
    bank, names = books.bank, listed_names(books.stores).values()
    answers = [bank.pay(bank.payload(bank.account, merchant_name=name)) for name in names]
    yield Reading("number of refusals", sum(it.code == "sanctions_match" for it in answers))


def payment_at_frozen_sanctions(bank: Bank, faults: Faults) -> Figures:
    faults.inflict("sanctions", "frozen")
    exchange = bank.pay(bank.payload(bank.account)).exchange
    faults.restore()
    look = "whether all attempts share the 2 s that the gateway gives sanctions"
    return Figures(
        {
            "status of that payment": Figure(exchange.status, look=look),
            "time to its answer": Figure(round(exchange.seconds, 2), "s", look, margin=0.5),
        }
    )


def health_checks_per_probe(api: Api, faults: Faults, calls: CallSource) -> Iterator[Reading]:
    alive = [service for service in DOWNSTREAM if service not in faults.present]
    counter = calls(alive)
    api.get(operations.HEALTH["gateway"], headers=counter.headers)
    reached = [service for service in alive if counter.health_checks(service)]
    yield Reading("number of services that the probe reaches", len(reached))


def probe_past_a_frozen_service(api: Api, faults: Faults, name: str, seconds: float) -> Reading:
    faults.inflict(name, "frozen")
    probe = api.send(operations.HEALTH["gateway"])
    wait_until(probe.done, seconds)
    faults.restore()
    return duration("time to the probe's answer", *seconds_of([probe]))
