"""Breaks the connection under one chosen message at a time."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import count, cycle

from ledgerline_contracts import Account, Booking, Service, deadlines
from ledgerline_contracts.events import DEAD_STREAM, EVENT_FIELD
from ledgerline_contracts.services import CONSUMERS
from ledgerline_support.client.answers import Answer
from ledgerline_support.client.api import new_key
from ledgerline_support.client.cases import Cases, require_answer
from ledgerline_support.common.errors import Inconclusive, Skipped, require
from ledgerline_support.common.waiting import eventually, wait_until
from ledgerline_support.oracle.bank import Bank
from ledgerline_support.oracle.books import Books
from ledgerline_support.stack.connections import Connections
from ledgerline_support.stack.faults import Faults
from ledgerline_support.stack.links import Link, LinkFault, Trap

from .backlogs import await_idle
from .outages import require_recovery
from .payments import NamedCalls, Sent, book_while_recovering, is_committed
from .redelivery import Unreadable

_TRIES = 3
# More replies than a consumer needs from Postgres for one event.
_MOST_REPLIES = 20


@contextmanager
def rerouted(books: Books, faults: Faults, services: list[Service]) -> Iterator[None]:
    await_idle(books)
    with faults.behind_links(services):
        require_recovery(books.bank)
        yield
    require_recovery(books.bank)


def link_to(bank: Bank, service: Service) -> Link:
    """For the suite's own calls."""
    if not bank.api.urls[service].startswith("http:"):
        raise Skipped(f"A call can be cut off only on plain HTTP. Give {service} an http:// URL.")
    return Link(bank.api.urls[service])


def lose_reply(books: Books, _: Faults) -> Cases:
    """Drops the gateway's reply to a payment, and returns the answer to its repeat."""
    bank = books.bank
    [payload], key = bank.purchases(bank.account, 1), new_key()
    with link_to(bank, "gateway") as link:
        link.arm(Trap("drops the reply"))
        bank.send(payload, key=key, via=link.url).pending.future.result()
    committed = is_committed(books.stores, payload)
    require(committed, "the payment is committed before its reply is sent", "it is not")
    return Cases.of([bank.pay(payload, key=key)])


def meet_each_fault(
    books: Books, faults: Faults, kinds: Sequence[LinkFault], rows: Sequence[Mapping[str, str]]
) -> Cases:
    """Each row's call meets each fault once. Stalls last until all calls are answered."""
    calls, cases = NamedCalls(books), Cases()
    sent: list[tuple[Sent, Mapping[str, str], LinkFault]] = []
    with faults.window("link faults"):
        for kind in sorted(kinds, key=lambda it: it == "stalls"):
            # A booking that is stalled in Postgres keeps its account locked.
            for row, account in zip(rows, cycle(books.bank.accounts)):
                link = faults.links[row["from"], row["to"].lower()]
                sent.append((_meet(calls, link, kind, row, account), row, kind))
                if kind != "stalls":
                    sent[-1][0].answer()
        for call, row, kind in sent:
            fault = f"the link from {row['from']} to {row['to']} {kind}"
            cases.add(call.answer(), row["answer"], call=row["call"], fault=fault)
        faults.restore()
    return cases


def _meet(
    calls: NamedCalls, link: Link, kind: LinkFault, row: Mapping[str, str], account: Account
) -> Sent:
    def usual() -> None:
        answer = calls.send(row["call"], account, new_key()).answer()
        require_answer(answer, row["answer"].partition(" or ")[0], f" to {row['call']}")

    def over(call: Sent, trap: Trap) -> bool:
        # An event is published after the answer.
        return trap.sprung or (call.done() and call.answer().exchange.status >= 500)

    for _ in range(_TRIES):
        # This also leaves an open connection, on which many clients send again unasked.
        eventually(usual, deadlines.RECOVERY)
        trap = link.arm(Trap(kind, mentions=new_key()))
        call = calls.send(row["call"], account, trap.mentions)
        wait_until(partial(over, call, trap), deadlines.RECOVERY)
        if trap.sprung:
            return call
    raise Inconclusive(f"{row['call']} was never seen on its way to {row['to']}.".capitalize())


def lose_reply_to_commit(books: Books, faults: Faults, keyed: bool) -> Answer[Booking]:
    """Drops the first reply that ledger would get once the booking is there for all to see."""
    bank, link = books.bank, faults.links["ledger", "postgres"]
    with faults.window("reply to a commit dropped"), Connections(books.stack.addresses) as stores:
        for _ in range(_TRIES):
            book_while_recovering(bank)
            payload = bank.purchases(bank.account, 1)[0] | {"merchant_name": new_key()}
            committed = partial(is_committed, stores, payload)
            trap = link.arm(Trap("drops the reply", payload["merchant_name"], when=committed))
            answer = bank.pay(payload, key=new_key() if keyed else None)
            link.heal()
            if trap.sprung:
                return answer
    raise Inconclusive("The reply to a booking's commit was never seen on its way to ledger.")


def lose_each_reply(books: Books, faults: Faults) -> None:
    """Drops the consumers' first reply at one event, their second at the next, and so on."""

    def nth(number: int) -> Trap:
        replies = count(1)
        return Trap("drops the reply", when=lambda: next(replies) == number)

    for number in range(1, _MOST_REPLIES + 1):
        with _consumers_meet(books, faults, "postgres", partial(nth, number)) as traps:
            book_while_recovering(books.bank)
        if not any(trap.sprung for trap in traps):
            break


def lose_delivery(books: Books, faults: Faults) -> None:
    """Drops the reply in which Redis hands an event to each consumer."""
    mark = new_key()
    with _consumers_meet(books, faults, "redis", lambda: Trap("drops the reply", mark)) as traps:
        book_while_recovering(books.bank, merchant_name=mark)
    met = all(trap.sprung for trap in traps)
    require(met, "each consumer reads a new event at its REDIS_URL", "one did not")


def lose_dead_letter(books: Books, faults: Faults) -> Unreadable:
    """Drops each consumer's first request to set an unreadable entry aside."""
    fields = {EVENT_FIELD: "not JSON"}
    with _consumers_meet(books, faults, "redis", lambda: Trap("drops the request", DEAD_STREAM)):
        entry_id = books.stream.add(fields)
    return Unreadable({entry_id: fields})


@contextmanager
def _consumers_meet(
    books: Books, faults: Faults, store: str, trap: Callable[[], Trap]
) -> Iterator[list[Trap]]:
    await_idle(books, deadlines.RECOVERY)
    with faults.window(f"links to {store} broken"):
        yield [faults.links[consumer, store].arm(trap()) for consumer in CONSUMERS]
        await_idle(books, deadlines.RECOVERY)
        faults.restore()
