"""G8: how soon a stack is well again once its flags are off."""

import time

from ledgerline_contracts import deadlines, operations, preset
from ledgerline_support.client.chaos import ChaosControl
from ledgerline_support.common.waiting import eventually
from ledgerline_support.oracle.books import Books
from ledgerline_support.oracle.consumer_check import require_drained

_READS = (operations.GET_ACCOUNT, operations.HISTORY, operations.INSIGHTS, operations.NOTIFICATIONS)


def seconds_until_healthy(books: Books, chaos: ChaosControl) -> float:
    """Fails if that is not within the contract's time."""
    started, bank = time.monotonic(), books.bank
    chaos.set(preset("clean"))

    def calls_succeed() -> None:
        plain, foreign = bank.purchases(bank.account, 2)
        bank.book_all([plain, foreign | {"currency": "USD"}])
        for read in [books.api.send(it, id=bank.account.id) for it in _READS]:
            read.answer().require_success()

    for check in (calls_succeed, lambda: require_drained(books.stores)):
        eventually(check, round(deadlines.RECOVERY - (time.monotonic() - started), 1))
    return time.monotonic() - started
