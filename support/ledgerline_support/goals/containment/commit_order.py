"""Forces two bookings to commit in the opposite order to their writes."""

import time
from contextlib import ExitStack
from functools import partial

from ledgerline_contracts import deadlines
from ledgerline_support.common.errors import Inconclusive
from ledgerline_support.common.waiting import wait_until
from ledgerline_support.evidence.locks import LONGEST_HOLD, commit_gate
from ledgerline_support.oracle.books import Books
from ledgerline_support.stack.connections import Connections
from ledgerline_support.stack.faults import Faults

from .backlogs import await_idle
from .held_writes import writes_held
from .payments import is_committed

_MAY_PUBLISH = {"xadd", "multi", "exec", "eval", "evalsha", "fcall"}
_MISSES = 5


def commit_out_of_order(books: Books, faults: Faults) -> str:
    """The earlier booking commits just as the later one's event is on its way to Redis.

    A publisher that goes by a highest id, to read or to delete, then passes the earlier one over.
    """
    bank, (early, late, *_) = books.bank, books.bank.accounts
    await_idle(books)
    watched, misses = 0.0, 0
    with faults.window("a commit held up"), commit_gate(books.stack, early) as gate:
        # Ledger may publish only now and then, or never past a transaction that is still open.
        while watched < deadlines.CONSUMERS_CURRENT:
            with ExitStack() as redis_writes:
                with gate() as held:
                    payments = [bank.send(bank.purchases(early, 1)[0])]
                    held.hold_unnoticed_until(payments[0].done, deadlines.ANSWER)
                    redis_writes.enter_context(writes_held(books.stores, seconds=2))
                    payments.append(bank.send(bank.purchases(late, 1)[0]))
                    overtaken = held.hold_until(
                        partial(is_committed, books.stores, payments[1].attempt.payload)
                    )
                    overtaken &= bool(held.waiters())
                    since = time.monotonic()
                    caught = overtaken and held.hold_until(partial(_publisher_waits, books.stores))
                    watched += time.monotonic() - since
                wait_until(
                    partial(is_committed, books.stores, payments[0].attempt.payload), LONGEST_HOLD
                )
            for payment in payments:
                payment.answer()
            if caught:
                return "the earlier booking committed while the later one was being published"
            misses += not overtaken
            if misses == _MISSES:
                raise Inconclusive("No booking was seen to commit while another was held up.")
    return "nothing was published while the earlier booking was held at its commit"


def _publisher_waits(stores: Connections) -> bool:
    clients = stores.redis.client_list()
    return any("b" in it["flags"] and it["cmd"] in _MAY_PUBLISH for it in clients)
