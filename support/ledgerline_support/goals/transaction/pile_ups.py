"""Payments that are made to overlap, by holding their account's lock until all are there."""

from typing import Any

from ledgerline_contracts import Booking
from ledgerline_support.client.answers import Answer
from ledgerline_support.evidence.locks import LONGEST_HOLD, locked_accounts
from ledgerline_support.oracle.books import Books


def pile_up(
    books: Books, payloads: list[dict[str, Any]], key: str | None = None
) -> list[Answer[Booking]]:
    with locked_accounts(books.stack, [books.bank.account]) as held:
        sent = [books.bank.send(payload, key=key) for payload in payloads]

        def all_there() -> bool:
            # Row locks form a queue, in which the later ones wait for the first.
            first = held.waiters()
            return len({*first, *held.blocked_by(first)}) + sum(it.done() for it in sent) >= len(
                sent
            )

        held.hold_until(all_there, at_most=LONGEST_HOLD / 2)
    return [payment.answer() for payment in sent]


def pay_behind_a_lock(books: Books, seconds: float) -> Answer[Booking]:
    with locked_accounts(books.stack, [books.bank.account]) as held:
        payment = books.bank.send(books.bank.payload(books.bank.account))
        overtook = held.hold_until(payment.done, at_most=seconds)
    answer = payment.answer()
    if overtook and not answer.error:
        raise answer.failure(
            "only once it has the account's row lock", "201 while the suite held it"
        )
    return answer
