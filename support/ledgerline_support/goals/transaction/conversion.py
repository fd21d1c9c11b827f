"""Amounts at which a conversion goes wrong, if it ever does."""

from collections.abc import Iterator
from decimal import Decimal
from fractions import Fraction
from itertools import islice
from typing import Any

from ledgerline_contracts import Account, Rates, convert
from ledgerline_contracts.fields import KINDS, MAX_AMOUNT_MINOR
from ledgerline_contracts.money import RISK_LIMIT_MINOR
from ledgerline_support.client.cases import Cases
from ledgerline_support.common.errors import require
from ledgerline_support.evidence.reference_data import rates
from ledgerline_support.oracle.books import Books
from ledgerline_support.stack.connections import Connections


def _pairs(books: Books) -> Iterator[tuple[Account, str, Decimal]]:
    for (base, quote), rate in rates(books.stores).items():
        for account in books.bank.accounts:
            if account.currency == quote:
                yield account, base, rate


def _halves(rate: Decimal) -> range:
    """The amounts that convert to an exact half. They alternate above odd and even cents."""
    period = Fraction(rate).denominator
    require(period % 2 == 0, "each rate ends in an odd decimal digit", rate, "the seed")
    return range(period // 2, MAX_AMOUNT_MINOR, period)


def every_kind(books: Books) -> list[dict[str, Any]]:
    return [
        books.bank.payload(account, kind=kind, currency=base, amount_minor=amount)
        for account, base, _ in _pairs(books)
        for kind, amount in zip(KINDS, (123_457, 1, 9_999), strict=True)
    ]


def exact_halves(books: Books) -> list[dict[str, Any]]:
    return [
        books.bank.payload(account, kind=kind, currency=base, amount_minor=amount)
        for account, base, rate in _pairs(books)
        for amount in _halves(rate)[:2]
        for kind in ("deposit", "purchase")
        if amount <= RISK_LIMIT_MINOR
    ]


def float_traps(books: Books) -> list[dict[str, Any]]:
    payloads = []
    for account, base, rate in _pairs(books):
        halves = _halves(rate)
        candidates = [*halves[:2_000], *halves[-2_000:]]
        traps = (it for it in candidates if round(it * float(rate)) != convert(it, rate))
        # The largest amount overflows 64 bits if the rate is first scaled to many digits.
        for amount in [*islice(traps, 2), MAX_AMOUNT_MINOR - 1]:
            payloads.append(books.bank.deposit(account, amount) | {"currency": base})
    return payloads


def pay_at_the_edge_of_funds(books: Books) -> Cases:
    cases = Cases()
    for (base, quote), rate in rates(books.stores).items():
        needed = convert(10_000, rate)
        account = books.bank.open(quote, needed - 1)
        payload = books.bank.payload(account, currency=base, amount_minor=10_000)
        about = {"a purchase worth": f"{needed} {quote}"}
        cases.add(books.bank.pay(payload), "409 insufficient_funds", **about, funds=needed - 1)
        books.bank.book(books.bank.deposit(account, 1))
        cases.add(books.bank.pay(payload), "201", **about, funds=needed)
    return cases


def require_table_rates(stores: Connections, told: Rates, where: str) -> None:
    stored = sorted(rates(stores).items())
    given = sorted(((it.base, it.quote), Decimal(it.rate)) for it in told.items)

    def show(pairs: Any) -> str:
        return ", ".join(f"{base} to {quote} {rate}" for (base, quote), rate in pairs)

    require(given == stored, f"{where} has the rates {show(stored)}", show(given), "fx")
