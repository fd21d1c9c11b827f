"""6.5 and 6.6: who waits inside Postgres while the suite holds locks."""

from collections.abc import Iterator

from ledgerline_support.common.errors import require
from ledgerline_support.evidence.locks import LONGEST_HOLD, locked_accounts
from ledgerline_support.goals.timed_calls import seconds_of, send_purchases
from ledgerline_support.oracle.books import Books

from .arms import Reading

_MARGIN = LONGEST_HOLD / 4


def bookings_on_locked_accounts(books: Books) -> Iterator[Reading]:
    """All of the scenario's accounts are locked but the last."""
    bank = books.bank
    *locked, free = bank.accounts
    # A pool opens connections on demand, which on a busy host takes much of a hold.
    with locked_accounts(books.stack, bank.accounts) as held:
        warm_up = send_purchases(books.bank)
        held.hold_until(lambda: len(held.waiters()) >= len(warm_up), at_most=LONGEST_HOLD / 3)
    seconds_of(warm_up)

    with locked_accounts(books.stack, locked) as held:
        stuck = [bank.send(bank.payload(account)) for account in locked]
        held.hold_until(lambda: len(held.waiters()) >= len(locked), at_most=LONGEST_HOLD * 2 / 3)
        bystander = bank.send(bank.payload(free))
        got_through = held.hold_until(bystander.done)
        waiting = len(held.waiters())
    seconds_of([*stuck, bystander])
    yield Reading(
        "number of bookings waiting inside Postgres", waiting, noise="down", margin=_MARGIN
    )
    yield Reading(
        "number of bookings completed meanwhile", got_through, noise="down", margin=_MARGIN / 2
    )


def booking_beside_a_held_one(books: Books) -> Iterator[Reading]:
    bank = books.bank
    locked, free = bank.accounts
    with locked_accounts(books.stack, [locked]) as held:
        stuck = bank.send(bank.payload(locked))
        require(
            held.hold_until(held.waiters),
            "a booking waits inside Postgres while the suite holds its account's row",
            "no backend waited for that lock",
            "whether ledger locks the account's row, with SELECT FOR UPDATE or UPDATE",
            margin=_MARGIN,
        )
        first = held.waiters()
        bystander = bank.send(bank.payload(free))
        held.hold_until(lambda: bystander.done() or held.blocked_by(first))
        got_through, blocked = bystander.done(), len(held.blocked_by(first))
    seconds_of([stuck, bystander])
    yield Reading(
        "number of backends blocked by the held booking", blocked, noise="down", margin=_MARGIN
    )
    yield Reading(
        "number of bookings completed meanwhile", got_through, noise="down", margin=_MARGIN
    )
