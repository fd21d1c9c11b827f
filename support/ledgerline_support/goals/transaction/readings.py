"""Holds the data of answers against other tellings of it."""

from datetime import timedelta
from decimal import Decimal
from typing import Any

from pydantic import BaseModel

from ledgerline_contracts import Account, Booking, Categories, Rates, operations
from ledgerline_support.client.answers import Answer
from ledgerline_support.client.api import Api
from ledgerline_support.common.errors import CannotRun
from ledgerline_support.evidence.reference_data import rates
from ledgerline_support.oracle.books import Books
from ledgerline_support.oracle.rows import require_same
from ledgerline_support.stack.connections import Connections

_READS: dict[type[BaseModel], Any] = {
    Account: operations.LEDGER_GET_ACCOUNT,
    Booking: operations.LEDGER_GET_BOOKING,
}


def require_as_sent(answer: Answer[Any]) -> None:
    model = answer.operation.body
    for name, value in (
        model.model_validate_json(answer.exchange.request_body or "") if model else ()
    ):
        if (seen := getattr(answer.data, name, value)) != value:
            raise answer.failure(f"with {name} as sent, {value!r}", repr(seen))


def require_read_back(api: Api, made: Account | Booking) -> None:
    at_ledger = _READS[type(made)]
    for operation, spelt in [
        (at_ledger.public(), str(made.id)),
        (at_ledger.public(), str(made.id).upper()),
        (at_ledger, str(made.id).upper()),
    ]:
        read = api.call(operation, id=spelt)
        if isinstance(made, Booking):
            require_same(read.data, made, f"GET {operation.path}", "ledger")
            continue
        # A time may be finer in the first answer than in the database.
        same_time = abs(read.data.created_at - made.created_at) < timedelta(seconds=1)
        if not same_time or read.data.model_copy(update={"created_at": made.created_at}) != made:
            raise read.failure(made.model_dump_json(), read.data.model_dump_json())


def require_timely(books: Books, answers: list[Answer[Any]], seconds: float) -> None:
    """Of the accounts and bookings that the scenario made."""
    now, own = books.stores.value("SELECT now()"), {it.id for it in books.bank.accounts}
    for answer in answers:
        for made in getattr(answer.data, "items", [answer.data]):
            if not isinstance(made, Account | Booking):
                continue
            ours = answer.operation.body or getattr(made, "account_id", made.id) in own
            if ours and abs(made.created_at - now) > timedelta(seconds=seconds):
                wanted = f"with a created_at within {seconds:g} s of {now.isoformat()}"
                look = "whether ledger gives a local time the offset of another zone"
                raise answer.failure(wanted, made.created_at.isoformat(), look)


def rates_in(told: Rates) -> list[tuple[str, str, Decimal]]:
    return sorted((it.base, it.quote, Decimal(it.rate)) for it in told.items)


def stored_rates(stores: Connections) -> list[tuple[str, str, Decimal]]:
    return sorted((*pair, rate) for pair, rate in rates(stores).items())


def require_table(stores: Connections, answer: Answer[Any], table: str) -> None:
    told: list[tuple[object, ...]]
    stored: list[tuple[object, ...]]
    if table == "fx_rates" and isinstance(answer.data, Rates):
        told, stored = [*rates_in(answer.data)], [*stored_rates(stores)]
    elif table == "categories" and isinstance(answer.data, Categories):
        told = [*sorted((it.id, it.name) for it in answer.data.items)]
        rows = stores.rows("SELECT id, name FROM categories ORDER BY id")
        stored = [tuple(row.values()) for row in rows]
    else:
        raise CannotRun(f"{answer.operation.path} does not list the table {table}.")
    if told != stored:
        raise answer.failure(f"with the rows {_shown(stored)}", _shown(told))


def _shown(rows: list[tuple[object, ...]]) -> str:
    return ", ".join(" ".join(map(str, row)) for row in rows)


def require_same_as_gateway(answers: list[Answer[Any]]) -> None:
    public = {it.operation.path: it for it in answers if it.operation.service == "gateway"}
    for own in answers:
        twin = public.get(f"/api{own.operation.path}")
        if twin and _in_any_order(own.data) != _in_any_order(twin.data):
            wanted = f"as {own.operation.service} does: {own.data.model_dump_json()}"
            raise twin.failure(wanted, twin.data.model_dump_json())


def _in_any_order(data: BaseModel) -> dict[str, object]:
    """A cursor may differ from one call to the next, and a time may be cut or given elsewhere."""
    found: dict[str, object] = {}
    for name, it in data:
        if isinstance(it, list):
            found[name] = sorted(repr(_in_any_order(item)) for item in it)
        elif name == "created_at":
            found[name] = int(it.timestamp())
        else:
            found[name] = bool(it) if name == "next_cursor" else it
    return found
