"""The seeded rows: a function of SEED alone, with no clock and no outside randomness."""

import random
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from itertools import accumulate, permutations
from uuid import UUID

from ledgerline_contracts import WATCHLISTS
from ledgerline_contracts.fields import CURRENCIES
from ledgerline_contracts.seed import MIN_ACCOUNTS

from . import names

Row = tuple[object, ...]

_START = datetime(2025, 1, 1, tzinfo=UTC)
_SPAN = timedelta(days=365)
_PROBE_TRANSACTIONS = 120
_NAMES_PER_WATCHLIST = 25
_VALUE_IN_EUR = {"EUR": 1.0, "USD": 0.92, "GBP": 1.17}
_UUID_4_BITS = 0x4000_8000_0000_0000_0000
_UUID_4_MASK = ~0xF000_C000_0000_0000_0000


@dataclass(slots=True)
class _Account:
    id: str
    holder_name: str
    currency: str
    balance_minor: int = 0
    last_seq: int = 0


class Rows:
    """Read `transactions` before `accounts`, whose balances it builds up."""

    def __init__(self, seed: str, transaction_count: int) -> None:
        self._random = random.Random(seed)
        self.transaction_count = transaction_count
        self._accounts = [self._account() for _ in range(MIN_ACCOUNTS)]
        self.account_ids = [UUID(account.id) for account in self._accounts]
        self.probe_account_id = self.account_ids[-1]
        self.sample_transaction_ids: list[UUID] = []
        self.totals: Counter[str] = Counter()

    def categories(self) -> Iterator[Row]:
        for category_id, (name, _, _) in enumerate(names.CATEGORIES, 1):
            yield category_id, name

    def watchlist(self) -> Iterator[Row]:
        words = ["".join(parts).title() for parts in permutations(names.SYLLABLES.split(), 3)]
        chosen = self._random.sample(words, len(WATCHLISTS) * _NAMES_PER_WATCHLIST)
        for index, word in enumerate(chosen):
            yield WATCHLISTS[index % len(WATCHLISTS)], f"{word} {self._random.choice(names.TRADES)}"

    def fx_rates(self) -> Iterator[Row]:
        for base, quote in permutations(CURRENCIES, 2):
            rate = _VALUE_IN_EUR[base] / _VALUE_IN_EUR[quote] * self._random.uniform(0.98, 1.02)
            yield base, quote, Decimal(round(rate * 10_000) | 1).scaleb(-4)

    def transactions(self) -> Iterator[Row]:
        """In time order, so that each account's rows lie scattered over the table, as in life."""
        *busy, probe = self._accounts
        # Zipf's law: a few accounts are very busy, and most are quiet.
        weights = list(accumulate(1 / (rank + 10) for rank in range(len(busy))))
        probe_every = self.transaction_count // _PROBE_TRANSACTIONS
        step = _SPAN / self.transaction_count
        chosen = self._random.choices(busy, cum_weights=weights, k=self.transaction_count)
        for index, account in enumerate(chosen):
            if index % probe_every == 0:
                account = probe
            row = self._transaction(account, _START + index * step)
            if index < 5:
                self.sample_transaction_ids.append(UUID(str(row[0])))
            yield row

    def accounts(self) -> Iterator[Row]:
        for it in self._accounts:
            yield it.id, it.holder_name, it.currency, it.balance_minor, it.last_seq, True, _START

    def _id(self) -> str:
        return f"{self._random.getrandbits(128) & _UUID_4_MASK | _UUID_4_BITS:032x}"

    def _account(self) -> _Account:
        first = self._random.choice(names.FIRST_NAMES.split())
        last = self._random.choice(names.LAST_NAMES.split())
        [currency] = self._random.choices(CURRENCIES, weights=[6, 2, 2])
        return _Account(self._id(), f"{first} {last}", currency)

    def _transaction(self, account: _Account, time: datetime) -> Row:
        draw = self._random.random
        # Squaring favours the first categories, the everyday ones.
        index = int(draw() ** 2 * len(names.CATEGORIES))
        _, price, merchants = names.CATEGORIES[index]
        amount = int(price * (0.2 + 1.6 * draw()))
        category_id = None
        if amount > account.balance_minor:
            kind, merchant, amount = "deposit", "Salary", 50_000 + int(draw() * 150_000)
        elif draw() < 0.05:
            kind, merchant = "withdrawal", "Cash machine"
        else:
            kind, merchant = "purchase", merchants[amount % len(merchants)]
            category_id = index + 1
        booked = amount if kind == "deposit" else -amount
        account.balance_minor += booked
        account.last_seq += 1
        self.totals[kind] += amount
        return (
            *(self._id(), account.id, account.last_seq, kind, amount, account.currency, merchant),
            *(category_id, booked, account.balance_minor, True, time),
        )
