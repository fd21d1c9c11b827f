"""Amounts at which a conversion goes wrong, if it ever does."""

from collections.abc import Iterator
from decimal import Decimal
from fractions import Fraction
from itertools import islice
from typing import Any

from ledgerline_contracts import Account, Rates, convert
from ledgerline_contracts.fields import KINDS, MAX_AMOUNT_MINOR
from ledgerline_contracts.money import RISK_LIMIT_MINOR

from ..books.reference_data import rates
from ..client.notation import Cases
from ..errors import require
from ..world import World


def _pairs(world: World) -> Iterator[tuple[Account, str, Decimal]]:
    for (base, quote), rate in rates(world.stores).items():
        for account in world.bank.accounts:
            if account.currency == quote:
                yield account, base, rate


def _halves(rate: Decimal) -> range:
    """The amounts that convert to an exact half. They alternate above odd and even cents."""
    period = Fraction(rate).denominator
    require(period % 2 == 0, "each rate ends in an odd decimal digit", rate, "the seed")
    return range(period // 2, MAX_AMOUNT_MINOR, period)


def every_kind(world: World) -> list[dict[str, Any]]:
    return [
        world.bank.payload(account, kind=kind, currency=base, amount_minor=amount)
        for account, base, _ in _pairs(world)
        for kind, amount in zip(KINDS, (123_457, 1, 9_999), strict=True)
    ]


def exact_halves(world: World) -> list[dict[str, Any]]:
    return [
        world.bank.payload(account, kind=kind, currency=base, amount_minor=amount)
        for account, base, rate in _pairs(world)
        for amount in _halves(rate)[:2]
        for kind in ("deposit", "purchase")
        if amount <= RISK_LIMIT_MINOR
    ]


def float_traps(world: World) -> list[dict[str, Any]]:
    payloads = []
    for account, base, rate in _pairs(world):
        halves = _halves(rate)
        candidates = [*halves[:2_000], *halves[-2_000:]]
        traps = (it for it in candidates if round(it * float(rate)) != convert(it, rate))
        # The largest amount overflows 64 bits if the rate is first scaled to many digits.
        for amount in [*islice(traps, 2), MAX_AMOUNT_MINOR - 1]:
            payloads.append(world.bank.deposit(account, amount) | {"currency": base})
    return payloads


def pay_at_the_edge_of_funds(world: World) -> None:
    cases = world.keep(Cases())
    for (base, quote), rate in rates(world.stores).items():
        needed = convert(10_000, rate)
        account = world.bank.open(quote, needed - 1)
        payload = world.bank.payload(account, currency=base, amount_minor=10_000)
        about = {"a purchase worth": f"{needed} {quote}"}
        cases.add(world.bank.pay(payload), "409 insufficient_funds", **about, funds=needed - 1)
        world.bank.book(world.bank.deposit(account, 1))
        cases.add(world.bank.pay(payload), "201", **about, funds=needed)


def require_table_rates(world: World, told: Rates, where: str) -> None:
    stored = sorted(rates(world.stores).items())
    given = sorted(((it.base, it.quote), Decimal(it.rate)) for it in told.items)

    def show(pairs: Any) -> str:
        return ", ".join(f"{base} to {quote} {rate}" for (base, quote), rate in pairs)

    require(given == stored, f"{where} has the rates {show(stored)}", show(given), "fx")
