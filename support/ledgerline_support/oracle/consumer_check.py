"""Holds the stream, insights and notifications against what Postgres has."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from uuid import UUID

from ledgerline_contracts import Booking, deadlines, operations
from ledgerline_contracts.services import CONSUMERS
from ledgerline_support.client.api import Api
from ledgerline_support.common.errors import Failure, require
from ledgerline_support.common.waiting import eventually
from ledgerline_support.evidence.backlog import backlog, longest_backlog
from ledgerline_support.stack.connections import Connections

from .bank import Bank
from .books import Books
from .rows import describe, require_same, runs

EVENTS_PER_SECOND = 50

_ONCE = "applies each event exactly once, and acknowledges it only afterwards"


def require_published(books: Books, rows: Mapping[UUID, Booking]) -> None:
    events = books.stream.events()
    for row in rows.values():
        if row.id not in events:
            look = "whether ledger commits each event with its booking, and publishes until done"
            raise Failure(f"the stream has an event for {describe(row)}", "none", look)
        for event in events[row.id]:
            require_same(event, row, "the event", "what ledger publishes")


def require_nothing_else_published(books: Books, rows: Mapping[UUID, Booking]) -> None:
    ours = {account.id for account in books.bank.accounts}
    for booking_id, (event, *_) in books.stream.events().items():
        if event.account_id in ours and booking_id not in rows:
            seen = f"an event for {describe(event)}, which Postgres does not have"
            raise Failure("only bookings are published", seen, "whether ledger publishes too early")


def require_drained(stores: Connections, groups: Sequence[str] = CONSUMERS) -> None:
    for group in groups:
        behind = backlog(stores, group)
        seen = f"{behind.undelivered} entries never read, {behind.unacknowledged} read and pending"
        look = f"whether {group} reads on, acknowledges, and takes up its pending entries again"
        require(not behind.total, f"the group {group} has no backlog", seen, look)


def require_nothing_removed(books: Books) -> None:
    removed, look = books.stream.removed(), "MAXLEN or MINID on XADD, XTRIM and XDEL"
    require(removed <= 0, "no entry ever leaves the stream", f"{removed} entries are gone", look)


def with_time_for(events: int, seconds: float) -> float:
    """A deadline, with the time added that the slowest lawful consumer needs for a backlog."""
    return round(seconds + events / EVENTS_PER_SECOND, 1)


def await_events(books: Books, check: Callable[[], object], seconds: float) -> None:
    """Like `eventually`. A slow host cannot be blamed for an event that a later one overtakes."""
    try:
        eventually(check, seconds)
    except Failure as failure:
        if failure.margin is not None and _later_booking_arrives(books):
            try:
                eventually(check, 1)
            except Failure:
                failure.seen += ", though a later booking has reached both consumers"
                failure.lasting, failure.margin = True, None
        raise


def _later_booking_arrives(books: Books) -> bool:
    bank = Bank(books.api)

    def arrived() -> None:
        require_insights(books.api, later.account_id, [later])
        require_notifications(books.api, later.account_id, [later])

    try:
        later = bank.book(bank.deposit(bank.open(balance=0), 1))
        eventually(arrived, deadlines.CONSUMERS_CURRENT)
    except Failure:
        return False
    return True


def await_published(
    books: Books, bookings: list[Booking], seconds: float = deadlines.CONSUMERS_CURRENT
) -> None:
    rows = {booking.id: booking for booking in bookings}
    await_events(books, lambda: require_published(books, rows), with_time_for(len(rows), seconds))


def await_drained(
    stores: Connections,
    seconds: float = deadlines.CONSUMERS_CURRENT,
    groups: Sequence[str] = CONSUMERS,
) -> None:
    eventually(
        lambda: require_drained(stores, groups), with_time_for(longest_backlog(stores), seconds)
    )


def require_insights(api: Api, account_id: UUID, rows: list[Booking]) -> None:
    spending: dict[int | None, tuple[int, int]] = {}
    for row in rows:
        if row.kind == "purchase":
            count, total = spending.get(row.category_id, (0, 0))
            spending[row.category_id] = (count + 1, total - row.booked_minor)
    answer = api.call(operations.INSIGHTS, id=account_id)
    told, look = answer.data, f"whether insights {_ONCE}"
    if (told.account_id, told.transaction_count) != (account_id, len(rows)):
        seen = f"transaction_count {told.transaction_count} for account {told.account_id}"
        raise answer.failure(f"with transaction_count {len(rows)}", seen, look)
    categories = [(it.category_id, (it.count, it.total_minor)) for it in told.categories]
    if Counter(categories) != Counter(spending.items()):
        wanted = f"with these (count, total_minor) by category: {_by_category(spending.items())}"
        look = "whether insights sums booked_minor, of purchases alone"
        raise answer.failure(wanted, _by_category(categories), look)


def _by_category(figures: Iterable[tuple[int | None, tuple[int, int]]]) -> str:
    return ", ".join(f"{key}: {it}" for key, it in sorted(figures, key=lambda it: it[0] or 0))


def require_notifications(
    api: Api, account_id: UUID, rows: list[Booking], limit: int = 100
) -> None:
    pages = api.pages(operations.NOTIFICATIONS, account_id, limit)
    told = [(it.transaction_id, it.account_id, it.seq) for page in pages for it in page]
    require(
        told == [(row.id, account_id, row.seq) for row in reversed(rows)],
        f"account {account_id} has one notification for each of its {len(rows)} API bookings, "
        "with its id, highest seq first",
        f"{len(told)} notifications, with the seqs {runs([seq for _, _, seq in told])}",
        f"whether notifier {_ONCE}",
    )
