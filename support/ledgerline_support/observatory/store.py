"""Telemetry in an embedded database of bounded size."""

import json
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, Self

import duckdb
from pydantic_core import to_json

from . import schema
from .periods import Period, Periods
from .schema import Table

Row = dict[str, Any]
# Gets a row as JSON, and gives what may be stored of it, if anything.
Censor = Callable[[Table, str], str | None]

# Counted as JSON. That is over a million spans with their logs, and a fifth as much on disk.
KEPT_BYTES = 768 * 2**20
_WAITING_BYTES = 32 * 2**20
_INSERT_BYTES = 2 * 2**20
_WRITE_EVERY = 0.25
_TRIM_EVERY = 30
_MEMORY, _MEMORY_AT_REST = "128MB", "8MB"
_SETTINGS: dict[str, Any] = {
    "memory_limit": _MEMORY,
    "max_temp_directory_size": "512MB",
    "threads": 2,
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "python_enable_replacements": False,
}


def connect(file: Path, spill: Path, read_only: bool = False) -> duckdb.DuckDBPyConnection:
    """A connection that can reach no other file. What memory cannot hold goes to `spill`."""
    database = duckdb.connect(file, read_only, _SETTINGS | {"temp_directory": str(spill)})
    database.execute("SET enable_progress_bar = false")
    database.execute("SET enable_external_access = false")
    return database.execute(f"SET lock_configuration = {read_only}")


class Reader:
    """A read-only snapshot, in which the column `period` stands for the given periods."""

    def __init__(self, cursor: duckdb.DuckDBPyConnection, periods: Periods) -> None:
        self.cursor = cursor
        self.periods = periods
        for name, period in periods._asdict().items():
            cursor.execute(
                f"SET VARIABLE {name}_since = make_timestamp({period.since * 1e6:.0f});"
                f"SET VARIABLE {name}_until = make_timestamp({period.until * 1e6:.0f});"
                f"SET VARIABLE {name}_seconds = {period.seconds:f}::DOUBLE"
            )
        cursor.execute("BEGIN TRANSACTION READ ONLY")

    def rows(self, sql: str, /, **values: object) -> list[Row]:
        """`values` may hold more than the query uses. JSON comes back parsed."""
        used = {name: value for name, value in values.items() if f"${name}" in sql}
        found = self.cursor.execute(sql, used).fetchall()
        columns = [(name, str(kind) == "JSON") for name, kind, *_ in self.cursor.description]
        return [
            {
                name: json.loads(cell) if is_json and cell else cell
                for (name, is_json), cell in zip(columns, row, strict=True)
            }
            for row in found
        ]


class Store:
    def __init__(
        self, folder: Path, censor: Censor | None = None, kept_bytes: int = KEPT_BYTES
    ) -> None:
        self.file = folder / "telemetry.duckdb"
        self._database = connect(self.file, folder / "spill")
        self._database.execute(schema.definitions())
        self._censor = censor
        self._kept_bytes = kept_bytes
        self._waiting: dict[Table, list[str]] = {table: [] for table in schema.COLUMNS}
        self._waiting_bytes = 0
        self._adding, self._writing = threading.Lock(), threading.Lock()
        self._trimming = threading.Lock()
        # The number, size and time of each batch that may be dropped, oldest first.
        self._batches: deque[tuple[int, int, float]] = deque()
        self._spared_until = 0.0
        self._next_batch = 0
        self._bytes = 0
        self._readers: set[duckdb.DuckDBPyConnection] = set()
        self._closing = threading.Event()
        self._writer = threading.Thread(target=self._keep_writing, daemon=True)
        self._first_and_last: dict[Table, Period] = {}
        # Rows that came faster than they could be written.
        self.lost = 0

    def __enter__(self) -> Self:
        self._writer.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._closing.set()
        self.interrupt()
        self._writer.join()
        self._database.close()

    def add(self, table: Table, rows: Iterable[Mapping[str, Any]]) -> None:
        """Returns at once. The rows can be read a moment later, or after `flush`."""
        for row in rows:
            text: str | None = to_json(row, inf_nan_mode="null", bytes_mode="hex").decode()
            if text and self._censor:
                text = self._censor(table, text)
            if not text:
                continue
            with self._adding:
                if self._waiting_bytes > _WAITING_BYTES:
                    self.lost += 1
                    continue
                self._waiting[table].append(text)
                self._waiting_bytes += len(text)
                self._note_time(table, row["time"] / 1e6)

    def flush(self) -> None:
        with self._writing:
            with self._adding:
                waiting, self._waiting = self._waiting, {table: [] for table in schema.COLUMNS}
                self._waiting_bytes = 0
            for table, rows in waiting.items():
                for chunk in _chunks(rows):
                    self._insert(table, chunk)
            if self._bytes > self._kept_bytes:
                self._drop_oldest()

    @contextmanager
    def lent(self) -> Iterator[Path]:
        """The file, with all that has arrived, for another process to read. Writes wait."""
        self.flush()
        with self._writing:
            # Closing it drops this process's POSIX lock, which would keep any reader out.
            self.file.open("rb").close()
            yield self.file

    def trim(self) -> None:
        """Drops the cached blocks, or memory would grow with the data for two hours."""
        with self._writing, self._trimming:
            if not self._readers:
                # DuckDB evicts only to get under its limit, and refuses one that it cannot reach.
                with suppress(duckdb.OutOfMemoryException):
                    self._database.execute(f"SET memory_limit = '{_MEMORY_AT_REST}'")
                self._database.execute(f"SET memory_limit = '{_MEMORY}'")

    def keep_forever(self, until: float) -> None:
        """Spares all that has arrived by that time when old telemetry is dropped."""
        self._spared_until = until

    def has(self, table: Table) -> bool:
        return table in self._first_and_last

    def extent(self) -> Period:
        """From the first span to the last, so that a stack that has gone idle still shows."""
        now = time.time()
        arrived = (self._first_and_last.get(table) for table in schema.COLUMNS)
        first, last = next(filter(None, arrived), (now, now))
        return Period(first - 0.001, last + 0.001)

    @contextmanager
    def reading(self, periods: Periods) -> Iterator[Reader]:
        with self._database.cursor() as cursor:
            with self._trimming:
                self._readers.add(cursor)
            try:
                yield Reader(cursor, periods)
            finally:
                self._readers.discard(cursor)

    def interrupt(self) -> None:
        """Ends the queries that are running."""
        for cursor in self._readers.copy():
            with suppress(duckdb.Error):
                cursor.interrupt()

    def _note_time(self, table: Table, moment: float) -> None:
        # One span from a wrong clock must not drag every view away from the rest.
        moment = min(moment, time.time())
        first, last = self._first_and_last.get(table, (moment, moment))
        self._first_and_last[table] = Period(min(first, moment), max(last, moment))

    def _keep_writing(self) -> None:
        trimmed = time.monotonic()
        while not self._closing.wait(_WRITE_EVERY):
            self.flush()
            if time.monotonic() > trimmed + _TRIM_EVERY:
                self.trim()
                trimmed = time.monotonic()

    def _insert(self, table: Table, rows: list[str]) -> None:
        values = {"rows": f"[{','.join(rows)}]", "batch": self._next_batch}
        try:
            self._database.execute(schema.insertion(table), values)
        except duckdb.Error:
            # A view may have taken all of the memory, or the disk may be full.
            self.lost += len(rows)
            return
        size = sum(map(len, rows))
        self._batches.append((self._next_batch, size, time.time()))
        self._next_batch += 1
        self._bytes += size

    def _drop_oldest(self) -> None:
        """A tenth at a time, in the order of arrival, which no wrong clock can upset."""
        dropped = []
        while self._batches and self._bytes > 0.9 * self._kept_bytes:
            batch, size, arrived = self._batches.popleft()
            if arrived > self._spared_until:
                self._bytes -= size
                dropped.append(batch)
        with suppress(duckdb.Error):
            for table in schema.COLUMNS:
                self._database.execute(
                    f"DELETE FROM stored.{table} WHERE batch IN (SELECT unnest(?::INTEGER[]))",
                    [dropped],
                )


def _chunks(rows: list[str]) -> Iterator[list[str]]:
    start = size = 0
    for end, row in enumerate(rows, 1):
        size += len(row)
        if size > _INSERT_BYTES or end == len(rows):
            yield rows[start:end]
            start, size = end, 0
