"""The ways in which a batch of requests can reach a stack."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from ledgerline_contracts import deadlines
from ledgerline_contracts.operations import Operation
from ledgerline_support.client.answers import Answer
from ledgerline_support.client.api import Api, Pending, Request
from ledgerline_support.client.kept_alive import exchange_in_turn
from ledgerline_support.common.errors import Inconclusive
from ledgerline_support.common.waiting import wait_until
from ledgerline_support.evidence.locks import HeldLocks, locked_accounts
from ledgerline_support.oracle.books import Books

# How long the payments of one row may take to line up. A ledger may keep some waiting itself.
_LINING_UP = 0.3


@dataclass
class Call:
    # The table's row that it comes from.
    row: dict[str, str]
    operation: Operation[Any]
    request: Request


def in_turn(api: Api, calls: Sequence[Call]) -> list[Answer[Any]]:
    return [api.call(it.operation, **it.request) for it in calls]


def at_once(api: Api, calls: Sequence[Call]) -> list[Answer[Any]]:
    sent = [api.send(it.operation, **it.request) for it in calls]
    return [pending.answer() for pending in sent]


def on_one_connection(api: Api, calls: Sequence[Call]) -> list[Answer[Any]]:
    exchanges = [api.prepare(it.operation, **it.request) for it in calls]
    exchange_in_turn(exchanges)
    return [Answer(it.operation, exchange) for it, exchange in zip(calls, exchanges, strict=True)]


def behind_a_lock(books: Books, calls: Sequence[Call], seconds: float = 0) -> list[Answer[Any]]:
    """Holds the account's row lock until all overlap, and for `seconds` if they are given."""
    sent: list[Pending[Any]] = []
    with locked_accounts(books.stack, [books.bank.account]) as held:
        started = time.monotonic()

        def done() -> int:
            return sum(it.done() for it in sent)

        for _, alike in groupby(calls, key=lambda call: call.row):
            sent.extend(books.api.send(it.operation, **it.request) for it in alike)
            held.hold_until(lambda: _waiting(held) + done() >= len(sent), at_most=_LINING_UP)
        met = held.hold_until(lambda: _waiting(held) + done())
        wait_until(lambda: done() == len(sent), started + seconds - time.monotonic())
        early = [it for it in sent if it.done()]
    held_for = time.monotonic() - started
    answers = [pending.answer() for pending in sent]
    if held_for >= deadlines.LOCK_WAIT and any(it.exchange.status >= 500 for it in answers):
        raise Inconclusive(f"The host stalled, and the suite held the lock for {held_for:.1f} s.")
    for answer in (it.answer() for it in early):
        if not answer.error and answer.data.account_id == books.bank.account.id:
            wanted = "only once it has the account's row lock"
            raise answer.failure(wanted, "201 while the suite held it")
    if not met:
        raise Inconclusive("No payment reached the lock while the suite could hold it.")
    return answers


def _waiting(held: HeldLocks) -> int:
    # Row locks form a queue, in which the later ones wait for the first.
    first = held.waiters()
    return len({*first, *held.blocked_by(first)})
