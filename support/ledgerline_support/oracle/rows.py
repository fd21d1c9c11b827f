"""Bookings as Postgres has them, and how two tellings of one booking are compared."""

from collections.abc import Iterable
from uuid import UUID

from pydantic import ValidationError

from ledgerline_contracts import Booking
from ledgerline_support.client.answers import problems
from ledgerline_support.common.errors import Failure
from ledgerline_support.stack.connections import Connections


def booked_rows(stores: Connections, account_ids: Iterable[UUID]) -> dict[UUID, list[Booking]]:
    """Each account's bookings, lowest seq first."""
    by_account: dict[UUID, list[Booking]] = {account_id: [] for account_id in account_ids}
    for row in stores.rows(
        "SELECT t.*, c.name AS category_name FROM transactions t"
        " LEFT JOIN categories c ON c.id = t.category_id WHERE account_id = ANY(%s) ORDER BY seq",
        [list(by_account)],
    ):
        try:
            by_account[row["account_id"]].append(Booking.model_validate(row))
        except ValidationError as error:
            seen = f"transaction {row['id']} has {problems(error)}"
            raise Failure("every row of transactions is a valid booking", seen, "ledger") from None
    return by_account


def seeded_count(stores: Connections, account_id: UUID) -> int:
    return int(
        stores.value(
            "SELECT count(*) FROM transactions WHERE account_id = %s AND seeded", [account_id]
        )
    )


def describe(booking: Booking) -> str:
    return (
        f"the {booking.kind} of {booking.amount_minor} {booking.currency} with id {booking.id} "
        f"(seq {booking.seq} of account {booking.account_id})"
    )


def require_same(told: Booking, row: Booking, where: str, look: str) -> None:
    # Times may be cut to milliseconds, or to seconds, on their way through another language.
    same_time = abs(told.created_at - row.created_at).total_seconds() < 1
    for field, value in row:
        if getattr(told, field) != value and not (field == "created_at" and same_time):
            raise Failure(
                f"{where} shows {describe(row)} as Postgres has it, with {field} {value!r}",
                f"{field} {getattr(told, field)!r}",
                look,
            )


def require_same_list(told: list[Booking], rows: list[Booking], where: str, look: str) -> None:
    told_seqs, seqs = [it.seq for it in told], [it.seq for it in rows]
    if told_seqs != seqs:
        raise Failure(f"{where} has the seqs {runs(seqs)}", f"the seqs {runs(told_seqs)}", look)
    for one, row in zip(told, rows, strict=True):
        require_same(one, row, where, look)


def runs(numbers: list[int]) -> str:
    """Such as `9 to 5, 5, 3`."""
    spans: list[list[int]] = []
    for number in numbers:
        if spans and abs(number - spans[-1][-1]) == 1 and number not in spans[-1][-2:]:
            spans[-1].append(number)
        else:
            spans.append([number])
    words = [f"{it[0]} to {it[-1]}" if len(it) > 1 else str(it[0]) for it in spans[:12]]
    return ", ".join(words + ["…"] * (len(spans) > 12)) or "(none)"
