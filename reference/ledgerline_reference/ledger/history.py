"""Reading bookings and their categories."""

from starlette.requests import Request

from ledgerline_contracts import Booking, Categories, Category, Page, sql

from ..common import paging, parsing
from ..common.chaos import Chaos
from ..common.database import Connection, Database, require_account
from ..common.errors import ApiError


class History:
    def __init__(self, database: Database, chaos: Chaos) -> None:
        self._database = database
        self._chaos = chaos

    async def page(self, request: Request) -> Page[Booking]:
        account_id, limit = parsing.path_id(request), parsing.limit(request)
        below = paging.seq_below(request)
        async with self._database.connection() as connection:
            await require_account(connection, account_id)
            rows = await connection.fetch(sql.HISTORY_QUERY, account_id, below, limit + 1)
            if "n_plus_one" in self._chaos.flags:
                names = [await _category_name(connection, row["category_id"]) for row in rows]
            else:
                known = {category.id: category.name for category in await _categories(connection)}
                names = [known.get(row["category_id"]) for row in rows]
        bookings = [
            Booking(**row, category_name=name) for row, name in zip(rows, names, strict=True)
        ]
        return paging.page(bookings, limit, lambda booking: booking.seq)

    async def booking(self, request: Request) -> Booking:
        booking_id = parsing.path_id(request)
        async with self._database.connection() as connection:
            row = await connection.fetchrow("SELECT * FROM transactions WHERE id = $1", booking_id)
            if not row:
                raise ApiError("not_found", "There is no such transaction.")
            name = await _category_name(connection, row["category_id"])
        return Booking(**row, category_name=name)

    async def categories(self, _: Request) -> Categories:
        async with self._database.connection() as connection:
            return Categories(items=await _categories(connection))

    async def adapt_index(self, database: Database) -> None:
        missing = "missing_index" in self._chaos.flags
        async with database.connection() as connection, connection.transaction():
            if missing == await connection.fetchval(
                "SELECT to_regclass('transactions_history') IS NULL"
            ):
                return
            # Bookings queue behind a waiting index change, so it gives up early and is retried.
            await connection.execute("SET LOCAL lock_timeout = '100ms'")
            await connection.execute(
                sql.DROP_HISTORY_INDEX if missing else sql.CREATE_HISTORY_INDEX
            )


async def _categories(connection: Connection) -> list[Category]:
    rows = await connection.fetch("SELECT id, name FROM categories ORDER BY id")
    return [Category(**row) for row in rows]


async def _category_name(connection: Connection, category_id: int | None) -> str | None:
    name: str | None = await connection.fetchval(
        "SELECT name FROM categories WHERE id = $1", category_id
    )
    return name
