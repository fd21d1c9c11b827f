"""Whether customers' names or the stores' passwords show in any signal."""

import secrets
from collections.abc import Collection, Iterator
from urllib.parse import unquote, urlsplit

from ledgerline_contracts import SERVICES, operations
from ledgerline_support.common.figures import Figure, Figures
from ledgerline_support.evidence.telemetry.recording import Recording
from ledgerline_support.evidence.telemetry.records import Attributes, Batch
from ledgerline_support.oracle.books import Books
from ledgerline_support.oracle.consumer_check import await_drained, await_published

from .strain import strained
from .visits import counted, fence

# A shorter password, such as `postgres`, may be a word that telemetry rightly holds.
_UNMISTAKABLE = 16


def after_a_customer(recording: Recording, books: Books) -> Figures:
    """The names are single words, which no escaping or quoting changes."""
    holder, merchant = (f"canary{secrets.token_hex(8)}" for _ in range(2))
    bank, api = books.bank, books.api
    account = api.get(operations.OPEN_ACCOUNT, body={"holder_name": holder, "currency": "EUR"})
    paid = {"merchant_name": merchant, "currency": "USD"}
    booking = bank.book(bank.deposit(account, 5_000) | paid, key=secrets.token_hex(8))
    # Refusals are where requests are most often logged whole.
    bank.pay(bank.payload(account, amount_minor=50_000, **paid)).expect("insufficient_funds")
    bank.pay(bank.payload(account, amount_minor=0, **paid)).expect("invalid_request")
    # Some loggers print the local variables of each frame.
    with strained(recording.stack, "unhandled_exception"):
        bank.pay(bank.payload(account, category_id=None, **paid))
    await_published(books, [booking])
    await_drained(books.stores)
    api.get(operations.GET_ACCOUNT, id=account.id)
    api.get(operations.HISTORY, id=account.id)
    api.get(operations.NOTIFICATIONS, id=account.id)
    fence(recording, recording.signals)

    names = (
        "the values that are captured: SQL parameters, the arguments of Redis commands, bodies "
        "and error messages that quote them. Record a statement's text and a command's key alone"
    )
    addresses = "where a store's address is logged or put on a span. Leave out its password"
    return Figures(
        {
            "number of places that show the holder's name": _leaks(recording, [holder], names),
            "number of places that show the merchant's name": _leaks(recording, [merchant], names),
            "number of places that show a store's password": _leaks(
                recording, list(_passwords(recording)), addresses
            ),
        }
    )


def _passwords(recording: Recording) -> Iterator[str]:
    addresses = recording.stack.addresses
    for url in (addresses.postgres_dsn, addresses.redis_url):
        if written := urlsplit(url).password:
            for form in {written.lower(), unquote(written).lower()}:
                yield from (
                    [form] if len(form) >= _UNMISTAKABLE else [f":{form}@", f"password={form}"]
                )


def _leaks(recording: Recording, words: Collection[str], look: str) -> Figure:
    """Searches all that is kept since the stack started, for that is when addresses are logged."""

    def tells(said: object) -> bool:
        return any(word in str(said).lower() for word in words)

    places: dict[str, None] = {}
    for export in recording.collector.since(0)[0]:
        lowered = export.payload.lower() if export.signal in recording.signals else b""
        if any(word.encode() in lowered for word in words):
            found = [place for place, said in _places(export.batch()) if tells(said)]
            for place in found or [f"its {export.signal}"]:
                places[f"{export.service}: {place}"] = None
    for service in SERVICES:
        if "metrics" in recording.signals and tells(recording.scrapes[service].text):
            places[f"{service}: /metrics"] = None
        if "logs" in recording.signals and tells(recording.stack.part(service).log.text()):
            places[f"{service}: a line of its output"] = None
    return counted(places, look)


def _places(batch: Batch) -> Iterator[tuple[str, object]]:
    def fields(where: str, attributes: Attributes) -> Iterator[tuple[str, object]]:
        return ((f"{key}, {where}", value) for key, value in attributes.items())

    for span in batch.spans:
        yield "a span's name or status", (span.name, span.status_message)
        yield from fields(f"on a {span.kind} span", span.attributes)
        for event in span.events:
            yield from fields("in a span's event", {"the name": event.name, **event.attributes})
    for record in batch.logs:
        yield from fields("in a log record", {"the message": record.message, **record.attributes})
    for point in batch.points:
        yield from fields(f"a label of {point.name}", point.labels)
