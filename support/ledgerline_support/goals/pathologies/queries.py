"""6.3 and 6.4: what a history page costs Postgres."""

from collections.abc import Iterator
from uuid import UUID

from ledgerline_contracts import operations
from ledgerline_support.client.api import Api
from ledgerline_support.evidence.plans import history_plan_nodes
from ledgerline_support.evidence.statements import Usage, usage_of
from ledgerline_support.goals.timed_calls import seconds_of
from ledgerline_support.oracle.books import Books
from ledgerline_support.stack.connections import Connections
from ledgerline_support.stack.stack import Stack

from .arms import Reading, duration

_PAGES = 8


def _read_pages(
    stores: Connections, api: Api, account_id: UUID, rows: int, table: str
) -> tuple[Usage, float]:
    """What the pages did to `table`, and the fastest page. The first is a discarded warm-up."""

    def read(count: int) -> list[float]:
        query = {"limit": rows}
        return seconds_of(
            api.send(operations.HISTORY, id=account_id, query=query) for _ in range(count)
        )

    read(1)
    with usage_of(stores, table) as usage:
        return usage, min(read(_PAGES))


def category_queries(books: Books, *page_sizes: int) -> Iterator[Reading]:
    for rows in page_sizes:
        usage, fastest = _read_pages(
            books.stores, books.api, books.bank.account.id, rows, "categories"
        )
        yield Reading(f"number of category queries for {rows} rows", usage.calls / _PAGES)
    yield duration("fastest page", fastest)


def history_scans(stack: Stack, api: Api) -> Iterator[Reading]:
    probe = stack.manifest.probe_account_id
    nodes = history_plan_nodes(stack.stores, probe)
    yield Reading("number of sequential scans in the plan", nodes.count("Seq Scan"))
    usage, fastest = _read_pages(stack.stores, api, probe, 20, "transactions")
    yield Reading("number of blocks read per page", usage.blocks / _PAGES)
    yield duration("fastest page", fastest)
