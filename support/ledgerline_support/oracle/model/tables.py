"""The judged stack's own reference data, which the model takes as given."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import permutations
from typing import Self

from ledgerline_contracts.fields import CURRENCIES
from ledgerline_support.common.errors import require
from ledgerline_support.stack.connections import Connections


@dataclass(frozen=True)
class Tables:
    rates: Mapping[tuple[str, str], Fraction]
    categories: Mapping[int, str]
    watchlist: Sequence[str]

    @classmethod
    def read(cls, stores: Connections) -> Self:
        rates = stores.rows("SELECT base, quote, rate FROM fx_rates WHERE rate > 0")
        categories = stores.rows("SELECT id, name FROM categories ORDER BY id")
        tables = cls(
            {(row["base"], row["quote"]): Fraction(row["rate"]) for row in rates},
            {row["id"]: row["name"] for row in categories},
            sorted(stores.column("SELECT name FROM watchlist")),
        )
        missing = [pair for pair in permutations(CURRENCIES, 2) if pair not in tables.rates]
        require(not missing, "fx_rates has all six rates", f"none for {missing}", "the seed")
        require(tables.categories, "the table categories has rows", "none", "the seed")
        return tables

    def rate(self, base: str, quote: str) -> Fraction:
        return Fraction(1) if base == quote else self.rates[base, quote]
