"""SQL that reads telemetry and nothing else, and its result as a table of bounded size."""

import math
from collections.abc import Iterator
from typing import Any

import duckdb
from pydantic import BaseModel

from ledgerline_support.common.errors import CannotRun
from ledgerline_support.common.text import shorten

from .store import Reader

MOST_ROWS = 1_000
TOO_LARGE = "The query needs too much memory. Narrow it down."
_LONGEST_QUERY = 20_000
_LONGEST_CELL = 10_000
# Other table functions act on the database, such as checkpoint() and enable_logging().
_TABLE_FUNCTIONS = ("range", "generate_series", "unnest", "json_each", "json_tree")
_ONLY_READS = "A query is one SELECT (or DESCRIBE, SUMMARIZE or SHOW) on spans, logs and metrics."


class Result(BaseModel):
    columns: list[str]
    rows: list[list[bool | int | float | str | None]]
    # Whether there were more than MOST_ROWS.
    cut_short: bool


def run_query(reader: Reader, sql: str) -> Result:
    """With no limit on time or memory. A user's own SQL goes through `QueryProcess`."""
    if len(sql) > _LONGEST_QUERY:
        raise CannotRun(f"A query has at most {_LONGEST_QUERY:,} characters.")
    try:
        _require_plain_read(reader, sql)
        relation = reader.cursor.sql(sql)
        # As text, the database cuts long values short before Python has to hold them.
        cells = [
            f"#{n}" if _is_plain(str(kind)) else f"left(#{n}::VARCHAR, {_LONGEST_CELL})"
            for n, kind in enumerate(relation.types, 1)
        ]
        rows = relation.limit(MOST_ROWS + 1).project(", ".join(cells)).fetchall()
        return Result(
            columns=relation.columns,
            rows=[[_plain(cell) for cell in row] for row in rows[:MOST_ROWS]],
            cut_short=len(rows) > MOST_ROWS,
        )
    except duckdb.OutOfMemoryException:
        raise CannotRun(TOO_LARGE) from None
    except duckdb.PermissionException:
        raise CannotRun(f"Queries cannot read files. {_ONLY_READS}") from None
    except duckdb.Error as error:
        raise CannotRun(shorten(str(error), 2_000)) from None
    except RecursionError:
        raise CannotRun("The query is nested too deeply.") from None


def _require_plain_read(reader: Reader, sql: str) -> None:
    [parsed] = reader.rows("SELECT json_serialize_sql($sql::VARCHAR) AS tree", sql=sql)
    tree = parsed["tree"]
    if tree.get("error_type") == "parser":
        raise CannotRun(f"Parser Error: {tree['error_message']}")
    if len(tree.get("statements", [])) != 1:
        raise CannotRun(_ONLY_READS)
    for table in (it for it in _nodes(tree) if it.get("type") == "TABLE_FUNCTION"):
        if (name := table["function"].get("function_name", "").lower()) not in _TABLE_FUNCTIONS:
            raise CannotRun(f"Queries cannot call {name}(). {_ONLY_READS}")


def _nodes(tree: Any) -> Iterator[dict[str, Any]]:
    if isinstance(tree, dict):
        yield tree
        tree = list(tree.values())
    if isinstance(tree, list):
        for branch in tree:
            yield from _nodes(branch)


def _is_plain(kind: str) -> bool:
    return kind.endswith(("INT", "INTEGER")) or kind in ("BOOLEAN", "DOUBLE", "FLOAT")


def _plain(cell: Any) -> Any:
    """JSON has no NaN or infinity."""
    return str(cell) if isinstance(cell, float) and not math.isfinite(cell) else cell
