"""6.3 and 6.4: what a history page costs Postgres."""

from collections.abc import Iterator
from uuid import UUID

from ledgerline_contracts import operations

from ..probes.plans import history_plan_nodes
from ..probes.statements import Usage, usage_of
from ..world import World
from .arms import Reading, duration
from .timing import seconds_of

_PAGES = 8


def _read_pages(world: World, account_id: UUID, rows: int, table: str) -> tuple[Usage, float]:
    """What the pages did to `table`, and the fastest page. The first is a discarded warm-up."""

    def read(count: int) -> list[float]:
        query = {"limit": rows}
        return seconds_of(
            world.api.send(operations.HISTORY, id=account_id, query=query) for _ in range(count)
        )

    read(1)
    with usage_of(world.stores, table) as usage:
        return usage, min(read(_PAGES))


def category_queries(world: World, *page_sizes: int) -> Iterator[Reading]:
    for rows in page_sizes:
        usage, fastest = _read_pages(world, world.account.id, rows, "categories")
        yield Reading(f"number of category queries for {rows} rows", usage.calls / _PAGES)
    yield duration("fastest page", fastest)


def history_scans(world: World) -> Iterator[Reading]:
    probe = world.stack.manifest.probe_account_id
    nodes = history_plan_nodes(world.stores, probe)
    yield Reading("number of sequential scans in the plan", nodes.count("Seq Scan"))
    usage, fastest = _read_pages(world, probe, 20, "transactions")
    yield Reading("number of blocks read per page", usage.blocks / _PAGES)
    yield duration("fastest page", fastest)
