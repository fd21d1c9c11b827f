"""The seeded rows: a function of SEED alone, with no clock and no outside randomness.

A replaced service is judged on these rows, so they go to the edges of the contract: amounts and
sums past 32 bits, rates of few and of many places, odd names, and times that tell no order.
"""

import random
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from itertools import accumulate, permutations
from uuid import UUID

from ledgerline_contracts import WATCHLISTS, convert
from ledgerline_contracts.fields import CURRENCIES, MAX_AMOUNT_MINOR, MAX_NAME_LENGTH, Currency
from ledgerline_contracts.money import RISK_LIMIT_MINOR
from ledgerline_contracts.seed import MIN_ACCOUNTS

from . import names

Row = tuple[object, ...]

PROBE_TRANSACTIONS = 120
_START = datetime(2025, 1, 1, tzinfo=UTC)
_SPAN = timedelta(days=365)
_ROWS_PER_INSTANT = 8
_TIDY_NAMES_PER_WATCHLIST = 16
_VALUE_IN_EUR = {"EUR": 1.0, "USD": 0.73, "GBP": 1.438}
# By pair: EUR to USD and GBP, USD to EUR and GBP, GBP to EUR and USD.
_RATE_PLACES = (4, 3, 6, 6, 5, 2)
_FOREIGN: dict[str, list[Currency]] = {
    own: [it for it in CURRENCIES if it != own] for own in CURRENCIES
}
_TRAVEL = 8
_UUID_4_BITS = 0x4000_8000_0000_0000_0000
_UUID_4_MASK = ~0xF000_C000_0000_0000_0000

# An account's bookings are odd in turn, by their seq, so any longer history has every oddity.
_TURNS = 40
_FOREIGN_TURNS = (1, 12, 27)
_NO_CATEGORY_TURNS = (7, 33)
_REFUND_TURN = 18
_ODD_MERCHANT_TURN = 21
_LONGEST_NAME_TURN = 38
_BACKDATED_TURN = 30


@dataclass(slots=True)
class _Account:
    id: str
    holder_name: str
    currency: Currency
    balance_minor: int = 0
    last_seq: int = 0


class Rows:
    """Read `transactions` before `accounts`, whose balances it builds up."""

    def __init__(self, seed: str, transaction_count: int) -> None:
        self._random = random.Random(seed)
        self.transaction_count = transaction_count
        self._rates = {
            pair: self._rate(*pair, places)
            for pair, places in zip(permutations(CURRENCIES, 2), _RATE_PLACES, strict=True)
        }
        self._accounts = [self._account() for _ in range(MIN_ACCOUNTS)]
        *self._busy, self._unused, self._probe = self._accounts
        self._richest = self._busy[0]
        self._unused.holder_name = names.LONGEST_NAME
        self.sample_account_ids = [UUID(it.id) for it in (*self._busy[::200], self._unused)]
        self.probe_account_id = UUID(self._probe.id)
        self.sample_transaction_ids: list[UUID] = []
        self.totals: Counter[str] = Counter()

    def categories(self) -> Iterator[Row]:
        for category_id, (name, _, _) in enumerate(names.CATEGORIES, 1):
            yield category_id, name

    def watchlist(self) -> Iterator[Row]:
        words = ["".join(parts).title() for parts in permutations(names.SYLLABLES.split(), 3)]
        self._random.shuffle(words)
        for list_id in WATCHLISTS:
            for _ in range(_TIDY_NAMES_PER_WATCHLIST):
                yield list_id, f"{words.pop()} {self._random.choice(names.TRADES)}"
            for form in names.UNTIDY_LISTINGS:
                word, padding = words.pop(), "o" * MAX_NAME_LENGTH
                name = form.format(
                    word=word, capitals=word.upper(), small=word.lower(), padding=padding
                )
                yield list_id, name[:MAX_NAME_LENGTH]
        for list_id in (WATCHLISTS[0], WATCHLISTS[-1]):
            yield list_id, f"{words[0]} Twice Listed"

    def fx_rates(self) -> Iterator[Row]:
        for (base, quote), rate in self._rates.items():
            yield base, quote, rate

    def transactions(self) -> Iterator[Row]:
        """In time order, so that each account's rows lie scattered over the table, as in life."""
        # Zipf's law: a few accounts are very busy, and most are quiet.
        weights = list(accumulate(1 / (rank + 10) for rank in range(len(self._busy))))
        # The probe's bookings come in pairs, which mostly share their time.
        probe_every = self.transaction_count // (PROBE_TRANSACTIONS // 2)
        step = _SPAN / self.transaction_count + timedelta(microseconds=1)
        for first in range(0, self.transaction_count, _ROWS_PER_INSTANT):
            time = str(_START + first * step)
            size = min(_ROWS_PER_INSTANT, self.transaction_count - first)
            chosen = self._random.choices(self._busy, cum_weights=weights, k=size)
            for index, account in enumerate(chosen, first):
                row = self._transaction(self._probe if index % probe_every < 2 else account, time)
                if index < 5:
                    self.sample_transaction_ids.append(UUID(str(row[0])))
                yield row

    def accounts(self) -> Iterator[Row]:
        for index, it in enumerate(self._accounts):
            # Many to a millisecond, and two to an instant.
            opened = _START - timedelta(days=1, microseconds=index // 2 * 137)
            yield it.id, it.holder_name, it.currency, it.balance_minor, it.last_seq, True, opened

    def _id(self) -> str:
        return f"{self._random.getrandbits(128) & _UUID_4_MASK | _UUID_4_BITS:032x}"

    def _rate(self, base: str, quote: str, places: int) -> Decimal:
        rate = _VALUE_IN_EUR[base] / _VALUE_IN_EUR[quote] * self._random.uniform(0.99, 1.01)
        return Decimal(round(rate * 10**places) | 1).scaleb(-places)

    def _account(self) -> _Account:
        first = self._random.choice(names.FIRST_NAMES.split())
        last = self._random.choice(names.LAST_NAMES.split())
        [currency] = self._random.choices(CURRENCIES, weights=[6, 2, 2])
        return _Account(self._id(), f"{first} {last}", currency)

    def _transaction(self, account: _Account, time: str) -> Row:
        draw = self._random.random
        account.last_seq += 1
        turn = account.last_seq % _TURNS
        rich = account is self._richest
        # Squaring favours the first categories, the everyday ones.
        index = _TRAVEL if rich else int(draw() ** 2 * len(names.CATEGORIES))
        _, price, merchants = names.CATEGORIES[index]
        amount = RISK_LIMIT_MINOR if rich else int(price * (0.2 + 1.6 * draw()))
        merchant = merchants[amount % len(merchants)]
        category_id = None
        # No rate is above 2, so twice the amount covers it in any currency.
        if 2 * amount > account.balance_minor:
            kind, merchant = "deposit", "Salary"
            amount = MAX_AMOUNT_MINOR if rich else 50_000 + int(draw() * 150_000)
        elif turn == _REFUND_TURN:
            kind, category_id = "deposit", index + 1
        elif turn in _NO_CATEGORY_TURNS:
            kind = "purchase"
        elif draw() < 0.05:
            kind, merchant = "withdrawal", "Cash machine"
        else:
            kind, category_id = "purchase", index + 1

        currency, converted = account.currency, amount
        if turn in _FOREIGN_TURNS:
            currency = self._random.choice(_FOREIGN[account.currency])
            converted = convert(amount, self._rates[currency, account.currency])
        elif turn == _ODD_MERCHANT_TURN:
            merchant = names.ODD_MERCHANTS[account.last_seq // _TURNS % len(names.ODD_MERCHANTS)]
        elif turn == _LONGEST_NAME_TURN:
            merchant = names.LONGEST_NAME
        elif turn == _BACKDATED_TURN:
            time = str(_START)

        booked = converted if kind == "deposit" else -converted
        account.balance_minor += booked
        self.totals[kind] += converted
        return (
            self._id(), account.id, account.last_seq, kind, amount, currency, merchant,
            category_id, booked, account.balance_minor, True, time,
        )  # fmt: skip
