"""6.3 and 6.4: what a history page costs Postgres."""

from collections.abc import Iterator

from ledgerline_contracts import operations
from ledgerline_support.common.stats import median
from ledgerline_support.evidence.plans import history_plan_nodes
from ledgerline_support.evidence.statements import usage_of
from ledgerline_support.goals.timed_calls import seconds_of
from ledgerline_support.oracle.books import Books

from .arms import Reading, duration

_PAGES = 5


def _read_pages(books: Books, rows: int, count: int) -> list[float]:
    account_id, query = books.bank.account.id, {"limit": rows}
    return seconds_of(
        books.api.send(operations.HISTORY, id=account_id, query=query) for _ in range(count)
    )


def category_queries(books: Books, rows: int) -> Iterator[Reading]:
    """Per page. The first page is a warm-up."""
    _read_pages(books, rows, 1)
    with usage_of(books.stores, "categories") as usage:
        latencies = _read_pages(books, rows, _PAGES)
    yield Reading(f"number of category queries for {rows} rows", usage.calls / _PAGES)
    yield duration("median page", median(latencies))


def sequential_scans(books: Books) -> int:
    return history_plan_nodes(books.stores, books.stack.manifest.probe_account_id).count("Seq Scan")


def history_scans(books: Books) -> Iterator[Reading]:
    yield Reading("number of sequential scans in the plan", sequential_scans(books))
    _read_pages(books, 20, 1)
    with usage_of(books.stores, "transactions") as usage:
        _read_pages(books, 20, _PAGES)
    yield Reading("number of blocks read per page", usage.blocks / _PAGES)
