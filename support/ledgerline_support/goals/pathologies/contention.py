"""6.5 and 6.6: who waits inside Postgres while the suite holds locks."""

from collections.abc import Iterator

from ledgerline_support.evidence.locks import LONGEST_HOLD, HeldLocks, locked_accounts
from ledgerline_support.goals.timed_calls import seconds_of
from ledgerline_support.oracle.books import Books

from .arms import Reading

_MARGIN = LONGEST_HOLD / 4


def bookings_on_locked_accounts(books: Books, count: int) -> Iterator[Reading]:
    """Pays `count` locked accounts, and then a free one."""
    bank, locked, free = books.bank, books.bank.accounts[:count], books.bank.accounts[count]
    if count > 1:
        # A pool opens connections on demand, which on a busy host takes much of a hold.
        with locked_accounts(books.stack, [*locked, free]) as held:
            warm_up = [bank.send(bank.payload(account)) for account in [*locked, free]]
            held.hold_until(lambda: _inside(held) > count, at_most=LONGEST_HOLD / 3)
        seconds_of(warm_up)

    with locked_accounts(books.stack, locked) as held:
        stuck = [bank.send(bank.payload(account)) for account in locked]
        held.hold_until(lambda: _inside(held) >= count, at_most=LONGEST_HOLD * 2 / 3)
        bystander = bank.send(bank.payload(free))
        held.hold_until(lambda: bystander.done() or _inside(held) > count)
        got_through, waiters = bystander.done(), held.waiters()
        behind = held.blocked_by(waiters)
    seconds_of([*stuck, bystander])
    for name, value, margin in [
        ("number of bookings waiting inside Postgres", len({*waiters, *behind}), _MARGIN),
        ("number of bookings blocked by another booking", len(behind), _MARGIN),
        ("number of bookings completed meanwhile", got_through, _MARGIN / 2),
    ]:
        yield Reading(name, value, noise="down", margin=margin)


def _inside(held: HeldLocks) -> int:
    """Those that wait for our locks, or for one that does."""
    first = held.waiters()
    return len({*first, *held.blocked_by(first)})
