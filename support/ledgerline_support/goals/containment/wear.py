"""Repeats a mishap more often than any pool has connections."""

from ledgerline_contracts import Service, operations
from ledgerline_support.client.api import new_key
from ledgerline_support.client.cases import require_answer
from ledgerline_support.common.errors import Inconclusive
from ledgerline_support.evidence.locks import LONGEST_HOLD, HeldLocks, locked_accounts
from ledgerline_support.oracle.books import Books
from ledgerline_support.stack.faults import Faults

from .link_faults import link_to

# For a service to get its turn on a busy host, and then to see that its caller is gone.
_TURN_SECONDS = 0.3
_NOTICE_SECONDS = 0.03


def break_waiting_payments(books: Books, faults: Faults, count: int, *, hang_up: bool) -> int:
    """One payment on each account at a time, straight to ledger and then through the gateway.

    Returns how many were seen to wait in Postgres when they were broken.
    """
    bank, broken = books.bank, 0

    def all_wait(held: HeldLocks) -> bool:
        # Once a pool has run low, not all of them come. Those that did must still be broken.
        seconds = LONGEST_HOLD - _TURN_SECONDS - _NOTICE_SECONDS
        return held.hold_until(lambda: len(held.waiters()) >= len(bank.accounts), seconds)

    def noticed(held: HeldLocks, service: Service) -> bool:
        health = bank.api.send(operations.HEALTH[service])
        held.hold_until(health.future.done, _TURN_SECONDS)
        return held.hold_until(lambda: not held.waiters(), _NOTICE_SECONDS)

    with (
        faults.window("payments broken"),
        link_to(bank, "gateway") as gateway,
        link_to(bank, "ledger") as ledger,
    ):
        # Not by turns: what the gateway passed on may run on, and hold ledger's last connections.
        rounds = count // len(bank.accounts) // 2
        ways = [(ledger, operations.LEDGER_PAY)] * rounds + [(gateway, operations.PAY)] * rounds
        for link, operation in ways:
            with locked_accounts(books.stack, bank.accounts) as held:
                payloads = [bank.purchases(account, 1)[0] for account in bank.accounts]
                sent = [bank.send(it, operation, key=new_key(), via=link.url) for it in payloads]
                all_wait(held)
                broken += len(waiters := held.queue())
                if hang_up:
                    link.reset()
                    noticed(held, operation.service)
                else:
                    held.cut_off(waiters)
            for payment in sent:
                if payment.pending.future.result().status or not hang_up:
                    require_answer(payment.answer(), "201 or 503 or 504", " when it is cut off")
    if not broken:
        raise Inconclusive("No payment was seen to wait for its account's lock.")
    return broken
