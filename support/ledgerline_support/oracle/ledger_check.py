"""Holds what callers were told against what Postgres has."""

from collections import Counter
from collections.abc import Mapping
from decimal import Decimal
from uuid import UUID

from pydantic import ValidationError

from ledgerline_contracts import Account, Booking, TransactionRequest, booked_amount
from ledgerline_support.common.errors import Failure, require

from .journal import Attempt
from .rows import describe, require_same, runs

_PAYLOAD_FIELDS = tuple(TransactionRequest.model_fields)


def require_money_rules(
    account: Account, rows: list[Booking], rates: Mapping[tuple[str, str], Decimal]
) -> None:
    """`account` holds the balance that is to be explained."""
    seqs = [row.seq for row in rows]
    lock = "whether ledger reads and writes an account only while it holds that account's row lock"
    expected = f"account {account.id} has the seqs 1 to {len(rows)}"
    require(seqs == list(range(1, len(rows) + 1)), expected, runs(seqs), lock)
    balance = 0
    for row in rows:
        rate = rates.get((row.currency, account.currency), Decimal(1))
        change = booked_amount(row.kind, row.amount_minor, rate)
        balance += change
        if row.booked_minor != change:
            raise Failure(
                f"{describe(row)} has booked_minor {change}: at the rate {rate} into "
                f"{account.currency} it is exactly {row.amount_minor * rate}, rounded half to even",
                f"booked_minor {row.booked_minor}",
                "ledger's conversion: the rate from fx, in decimal arithmetic, signed by kind",
            )
        if row.balance_minor != balance:
            expected = f"{describe(row)} leaves the balance {balance}"
            raise Failure(expected, f"balance_minor {row.balance_minor}", lock)
    expected = f"account {account.id} has the balance {balance}, the sum of its bookings"
    require(account.balance_minor == balance, expected, account.balance_minor, lock)


def require_answers_match(journal: list[Attempt], rows: Mapping[UUID, Booking]) -> None:
    """Each 201 has its row, and each row has a payment that was, or may have been, accepted."""
    told: dict[UUID, object] = {}
    booked_under: dict[object, UUID] = {}
    for attempt in journal:
        if not (booking := attempt.booking):
            continue
        _require_kept(attempt, booking, rows)
        intent = _intent(attempt)
        if booked_under.setdefault(intent, booking.id) != booking.id:
            wanted = f"a repeat of the key {attempt.key!r} with the booking {booked_under[intent]}"
            raise _blame(attempt, wanted, f"a second booking, {booking.id}", "where keys are kept")
        if told.setdefault(booking.id, intent) != intent:
            seen = f"{booking.id}, which belongs to another payment"
            raise _blame(attempt, "with a booking of its own", seen, "ledger's idempotency")

    open_intents = {_intent(it): _request(it) for it in journal if it.uncertain}
    allowance = Counter(it for intent, it in open_intents.items() if intent not in booked_under)
    for row in rows.values():
        if row.id not in told:
            allowance[_fields(row)] -= 1
            if allowance[_fields(row)] < 0:
                raise _unexplained(row, journal)


def _require_kept(attempt: Attempt, booking: Booking, rows: Mapping[UUID, Booking]) -> None:
    sent = _request(attempt)
    if sent is None:
        raise _blame(attempt, "an invalid payload with a refusal", "201", "the validation")
    for name, asked, got in zip(_PAYLOAD_FIELDS, sent, _fields(booking), strict=True):
        if asked != got:
            raise _blame(attempt, f"with {name} as sent, {asked!r}", repr(got), "gateway, ledger")
    if booking.id not in rows:
        seen = f"201 for {describe(booking)}, which Postgres does not have: the payment is lost"
        raise _blame(attempt, "201 only for what is committed", seen, "when ledger commits")
    require_same(booking, rows[booking.id], "the 201", "what ledger stores")


def _unexplained(row: Booking, journal: list[Attempt]) -> Failure:
    alike = [it for it in journal if _request(it) == _fields(row)]
    answers = ", ".join(str(it.answer or "no answer") for it in alike[:4])
    return Failure(
        "a refused payment books nothing, and any other is booked at most once",
        f"Postgres has {describe(row)} over and above that. "
        + (f"Payments like it got: {answers}" if alike else "No valid payment was like it"),
        "whether the gateway retries a call to ledger, and whether a refusal rolls back",
    )


def _blame(attempt: Attempt, wanted: str, seen: str, look: str) -> Failure:
    assert attempt.answer
    return attempt.answer.failure(wanted, seen, look)


def _intent(attempt: Attempt) -> object:
    """The same for all attempts that may share one booking."""
    account = str(attempt.payload.get("account_id")).lower()
    return (account, attempt.key) if attempt.key else id(attempt)


def _request(attempt: Attempt) -> tuple[object, ...] | None:
    try:
        return _fields(TransactionRequest.model_validate(attempt.payload))
    except ValidationError:
        return None


def _fields(payment: TransactionRequest | Booking) -> tuple[object, ...]:
    return tuple(getattr(payment, name) for name in _PAYLOAD_FIELDS)
