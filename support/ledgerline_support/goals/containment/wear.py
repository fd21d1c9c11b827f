"""Repeats a mishap more often than any pool has connections."""

from itertools import cycle, islice

from ledgerline_contracts import operations
from ledgerline_support.client.api import new_key
from ledgerline_support.client.cases import require_answer
from ledgerline_support.common.errors import Inconclusive
from ledgerline_support.evidence.locks import HeldLocks, locked_accounts
from ledgerline_support.oracle.books import Books
from ledgerline_support.stack.faults import Faults

from .link_faults import link_to

# For a service to see that its caller is gone.
_NOTICE_SECONDS = 0.03


def break_waiting_payments(books: Books, faults: Faults, count: int, *, hang_up: bool) -> int:
    """One payment on each account at a time, by turns through the gateway and straight to ledger.

    Returns how many were seen to wait in Postgres when they were broken.
    """
    bank, broken = books.bank, 0

    def all_wait(held: HeldLocks) -> bool:
        return held.hold_until(lambda: len(held.waiters()) >= len(bank.accounts))

    def noticed(held: HeldLocks) -> bool:
        return held.hold_until(lambda: not held.waiters(), _NOTICE_SECONDS)

    with (
        faults.window("payments broken"),
        link_to(bank, "gateway") as gateway,
        link_to(bank, "ledger") as ledger,
    ):
        ways = cycle([(gateway, operations.PAY), (ledger, operations.LEDGER_PAY)])
        for link, operation in islice(ways, count // len(bank.accounts)):
            with locked_accounts(books.stack, bank.accounts) as held:
                payloads = [bank.purchases(account, 1)[0] for account in bank.accounts]
                sent = [bank.send(it, operation, key=new_key(), via=link.url) for it in payloads]
                all_wait(held)
                broken += len(waiters := held.queue())
                if hang_up:
                    link.reset()
                    noticed(held)
                else:
                    held.cut_off(waiters)
            for payment in sent:
                if payment.pending.future.result().status or not hang_up:
                    require_answer(payment.answer(), "201 or 503 or 504", " when it is cut off")
    if not broken:
        raise Inconclusive("No payment was seen to wait for its account's lock.")
    return broken
