"""What Postgres was asked, from pg_stat_statements. Read as differences, so nothing is reset."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from ledgerline_support.common.errors import Inconclusive, Skipped
from ledgerline_support.stack.connections import Connections

# The table's name is a parameter, so this statement never counts itself.
_TOTALS = r"""
SELECT coalesce(sum(calls) FILTER (WHERE query ~* %(table)s), 0)::bigint AS calls,
       coalesce(sum(shared_blks_hit + shared_blks_read) FILTER (WHERE query ~* %(table)s), 0)
           ::bigint AS blocks,
       count(*) FILTER (WHERE queryid IS NULL) AS hidden,
       (SELECT dealloc FROM pg_stat_statements_info) AS evictions
FROM pg_stat_statements
WHERE toplevel AND dbid = (SELECT oid FROM pg_database WHERE datname = current_database())
"""


@dataclass
class Usage:
    calls: int = 0
    blocks: int = 0


@contextmanager
def usage_of(stores: Connections, table: str) -> Iterator[Usage]:
    """On leaving, holds what the statements that name `table` did meanwhile."""
    values = {"table": rf"\m{table}\M"}
    [before] = stores.rows(_TOTALS, values)
    if before["hidden"]:
        raise Skipped("Other roles' statements are hidden. Grant ours pg_read_all_stats.")
    usage = Usage()
    yield usage
    [after] = stores.rows(_TOTALS, values)
    if after["evictions"] != before["evictions"]:
        raise Inconclusive("Statements were evicted meanwhile. Raise pg_stat_statements.max.")
    usage.calls, usage.blocks = after["calls"] - before["calls"], after["blocks"] - before["blocks"]
