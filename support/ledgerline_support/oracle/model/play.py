"""Plays one sequence on the model and on the stack, and stops where they differ."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any
from uuid import UUID

from ledgerline_contracts import ERROR_STATUS, Booking, operations
from ledgerline_contracts.fields import Currency
from ledgerline_contracts.operations import DataT
from ledgerline_support.client.answers import Answer
from ledgerline_support.client.api import Pending, new_key
from ledgerline_support.common.errors import Failure
from ledgerline_support.common.text import shorten
from ledgerline_support.oracle.bank import Bank

from .ledger import Book, Booked, Ledger, Refused
from .moves import Move, Pay, Read, Repeat, currency_after, payload_of, twisted
from .payloads import bad_fields
from .tables import Tables


class Play:
    def __init__(self, bank: Bank, tables: Tables) -> None:
        self._bank, self._tables = bank, tables
        self._model = Ledger(tables)
        self._ids: dict[Currency, UUID] = {}
        self._keyed: list[tuple[Currency, dict[str, Any], str]] = []
        self._first_answers: dict[tuple[UUID, int], Booking] = {}
        # Keeps plays apart even on a stack whose keys are not scoped to the account.
        self._key_prefix = new_key()

        self.story: list[str] = []
        self.outcomes: Counter[str] = Counter()
        self.moves_made: list[Move] = []
        self.failure: Failure | None = None
        # The stack did not answer, or a part of it is away: more plays would tell nothing.
        self.cut_off = False

    def run(self, moves: Sequence[Move]) -> None:
        try:
            for move in moves:
                self.moves_made.append(move)
                self._make(move)
        except Failure as failure:
            self.failure = failure
            self.cut_off |= failure.timed_out

    def _make(self, move: Move) -> None:
        match move:
            case Pay():
                id = self._account(move.account)
                payload = payload_of(move, str(id), self._model.books[id], self._tables)
                self._pay(move.account, payload, move.key)
            case Repeat() if self._keyed:
                account, payload, key = self._keyed[-1 - move.back % len(self._keyed)]
                if move.where == "other account":
                    account = currency_after(account)
                    payload = payload | {"account_id": str(self._account(account))}
                key = key.swapcase() if move.where == "other case of key" else key
                self._pay(account, twisted(payload, move.twist, move.pick, self._tables), key)
            case Read(account, None):
                self._read_account(account)
            case Read(account, int(limit)):
                self._read_history(account, limit)

    def _account(self, currency: Currency) -> UUID:
        """Opened when first needed, so that a short sequence makes a short story."""
        if currency not in self._ids:
            self.story.append(f"open the {currency} account")
            body = {"holder_name": "Acceptance suite", "currency": currency}
            answer = self._await(self._bank.api.send(operations.OPEN_ACCOUNT, body=body))
            _require_fields(answer, answer.data, body | {"balance_minor": 0})
            self._bank.accounts.append(answer.data)
            self._ids[currency] = answer.data.id
            self._model.books[answer.data.id] = Book(currency)
        return self._ids[currency]

    def _pay(self, account: Currency, payload: dict[str, Any], key: str | None) -> None:
        self.story.append(self._describe(account, payload, key))
        if key and not bad_fields(payload):
            self._keyed.append((account, payload, key))
        due = self._model.pay(payload, key)
        payment = self._bank.send(payload, key=key and f"{self._key_prefix}-{key}")
        answer = payment.attempt.answer = self._await(payment.pending)
        if isinstance(due, Refused):
            self._require_refusal(answer, due)
        else:
            self._require_booking(answer, due)

    def _require_refusal(self, answer: Answer[Booking], due: Refused) -> None:
        if not answer.error or answer.code != due.code:
            raise answer.failure(f"{ERROR_STATUS[due.code]} {due.code} ({due.rule})")
        named = [detail.field for detail in answer.error.details]
        if not set(due.fields) <= set(named):
            raise answer.failure(f"with details that name {list(due.fields)}", f"they name {named}")
        self.story[-1] += f" -> {due.code}"
        self.outcomes[due.code] += 1

    def _require_booking(self, answer: Answer[Booking], due: Booked) -> None:
        if answer.error:
            raise answer.failure(f"201 ({due.rule})")
        _require_fields(answer, answer.data, due.entry, f" ({due.rule})")
        self._require_unchanged(answer, answer.data)
        self.story[-1] += f" -> seq {answer.data.seq}, balance {answer.data.balance_minor}"
        self.outcomes["repeated" if due.repeated else "booked"] += 1

    def _require_unchanged(self, answer: Answer[Any], booking: Booking) -> None:
        first = self._first_answers.setdefault((booking.account_id, booking.seq), booking)
        _require_fields(answer, booking, vars(first), f", as seq {booking.seq} had at first")

    def _read_account(self, account: Currency) -> None:
        id = self._account(account)
        self.story.append(f"read the {account} account")
        answer = self._await(self._bank.api.send(operations.GET_ACCOUNT, id=id))
        due = {"id": id, "currency": account, "balance_minor": self._model.books[id].balance}
        _require_fields(answer, answer.data, due)
        self.outcomes["read"] += 1

    def _read_history(self, account: Currency, limit: int) -> None:
        id = self._account(account)
        self.story.append(f"read the {account} account's history with limit {limit}")
        query = {"limit": limit}
        answer = self._await(self._bank.api.send(operations.HISTORY, id=id, query=query))
        entries = self._model.books[id].entries[::-1]
        due, seen = [it["seq"] for it in entries[:limit]], [it.seq for it in answer.data.items]
        if seen != due:
            raise answer.failure(f"with the seqs {due}", f"the seqs {seen}")
        if len(entries) > limit and not answer.data.next_cursor:
            raise answer.failure("with a cursor, since there are more bookings", "none")
        for booking, entry in zip(answer.data.items, entries, strict=False):
            _require_fields(answer, booking, entry, f" for seq {booking.seq}")
            self._require_unchanged(answer, booking)
        self.outcomes["read"] += 1

    def _await(self, pending: Pending[DataT]) -> Answer[DataT]:
        self.cut_off = pending.future.result().status in (0, 503)
        return pending.answer()

    def _describe(self, account: Currency, payload: dict[str, Any], key: str | None) -> str:
        rest, own_id = dict(payload), str(self._ids[account])
        kind, amount, currency = (rest.pop(name) for name in ("kind", "amount_minor", "currency"))
        words = [f"{kind} of {amount!r} {currency}"]
        if (id := rest.pop("account_id")).lower() == own_id:
            words += [f"on the {account} account" + ("" if id == own_id else " (id in capitals)")]
        else:
            words += [f"on account {id}"]
        words += [f"{name} {shorten(repr(value), 50)}" for name, value in rest.items()]
        return ", ".join([*words, f"key {key!r}"] if key else words)


def _require_fields(
    answer: Answer[Any], data: object, due: Mapping[str, object], reason: str = ""
) -> None:
    if wrong := [name for name, value in due.items() if getattr(data, name) != value]:
        raise answer.failure(
            f"with {', '.join(f'{name} {_shown(due[name])}' for name in wrong)}{reason}",
            ", ".join(f"{name} {_shown(getattr(data, name))}" for name in wrong),
        )


def _shown(value: object) -> str:
    return shorten(repr(value) if isinstance(value, str) else str(value), 60)
