"""Callers who compete for the same money."""

from collections import Counter
from dataclasses import dataclass, field

from ledgerline_contracts import Account, operations
from ledgerline_support.client.answers import Answer
from ledgerline_support.client.api import Pending, new_key
from ledgerline_support.oracle.bank import Bank, Payment
from ledgerline_support.oracle.serial_order import require_serial_order

# In a round, the withdrawals ask for more than the deposits bring.
_MIX = ["withdrawal", "deposit", "repeat", "withdrawal", "read", "deposit", "withdrawal", "read"]
_DEPOSIT, _WITHDRAWAL = 1_000, 1_100


@dataclass
class Contention:
    bank: Bank
    reads: list[Answer[Account]] = field(default_factory=list)

    def run_round(self, at_once: int) -> None:
        bank, api = self.bank, self.bank.api
        payments: list[Payment] = []
        reads: list[Pending[Account]] = []
        # One account's calls leave together, so that they meet at its lock.
        for account in bank.accounts:
            for number in range(at_once // len(bank.accounts)):
                kind = _MIX[number % len(_MIX)]
                if kind == "read":
                    reads.append(api.send(operations.GET_ACCOUNT, id=account.id))
                elif kind == "repeat":
                    first = payments[-1].attempt
                    payments.append(bank.send(first.payload, key=first.key))
                else:
                    # No two amounts are alike, so a balance tells which bookings it includes.
                    amount = (_DEPOSIT if kind == "deposit" else _WITHDRAWAL) + len(bank.journal)
                    payload = bank.payload(account, kind=kind, amount_minor=amount)
                    payments.append(bank.send(payload, key=new_key() if number % 2 else None))
        self._collect(payments, reads)

    def _collect(self, payments: list[Payment], reads: list[Pending[Account]]) -> None:
        for answer in [payment.answer() for payment in payments]:
            if answer.code not in (None, "insufficient_funds", "request_in_progress"):
                raise answer.failure("201, or 409 for want of funds or for a key in use")
        for read in [pending.answer() for pending in reads]:
            if read.error:
                raise read.failure("200")
            self.reads.append(read)

    def require_serial_order(self) -> None:
        bank, api = self.bank, self.bank.api
        booked = {it.id: api.everything(operations.HISTORY, it.id) for it in bank.accounts}
        require_serial_order(bank.accounts, bank.journal, booked, {}, self.reads)

    @property
    def summary(self) -> str:
        told = Counter(it.answer.code or "201" for it in self.bank.journal if it.answer)
        counts = ", ".join(f"{count} answered {code}" for code, count in told.most_common())
        return f"one order explains {len(self.reads)} reads and the payments: {counts}"
