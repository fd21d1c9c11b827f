"""How Postgres would run the contract's history query."""

from collections.abc import Iterator
from typing import Any
from uuid import UUID

import psycopg

from ledgerline_contracts import sql
from ledgerline_support.stack.connections import Connections


def history_plan_nodes(stores: Connections, account_id: UUID) -> list[str]:
    with psycopg.RawCursor(stores.postgres) as cursor:
        cursor.execute(f"EXPLAIN (FORMAT JSON) {sql.HISTORY_QUERY}", [account_id, 2**53, 20])
        [row] = cursor.fetchall()
    return list(_node_types(row["QUERY PLAN"][0]["Plan"]))


def _node_types(node: dict[str, Any]) -> Iterator[str]:
    yield node["Node Type"]
    for child in node.get("Plans", []):
        yield from _node_types(child)
