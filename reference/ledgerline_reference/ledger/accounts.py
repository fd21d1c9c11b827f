"""Opening, listing and reading accounts."""

from uuid import UUID, uuid4

from pydantic import TypeAdapter
from starlette.requests import Request

from ledgerline_contracts import Account, AccountRequest, Page

from ..common import paging, parsing
from ..common.database import Database
from ..common.errors import ApiError

_ID = TypeAdapter(UUID)


class Accounts:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def open(self, request: Request) -> Account:
        asked = await parsing.body(request, AccountRequest)
        [account] = await self._query(
            "INSERT INTO accounts (id, holder_name, currency) VALUES ($1, $2, $3) RETURNING *",
            uuid4(),
            asked.holder_name,
            asked.currency,
        )
        return account

    async def page(self, request: Request) -> Page[Account]:
        limit = parsing.limit(request)
        after = parsing.cursor(request, _ID) or UUID(int=0)
        accounts = await self._query(
            "SELECT * FROM accounts WHERE id > $1 ORDER BY id LIMIT $2", after, limit + 1
        )
        return paging.page(accounts, limit, lambda account: account.id)

    async def read(self, request: Request) -> Account:
        found = await self._query("SELECT * FROM accounts WHERE id = $1", parsing.path_id(request))
        if not found:
            raise ApiError("not_found", "There is no such account.")
        return found[0]

    async def _query(self, sql: str, *values: object) -> list[Account]:
        async with self._database.connection() as connection:
            return [Account(**row) for row in await connection.fetch(sql, *values)]
