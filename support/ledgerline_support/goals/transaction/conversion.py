"""Amounts at which a conversion goes wrong, if it ever does."""

import math
import re
from collections.abc import Callable, Iterator, Mapping
from decimal import Decimal
from fractions import Fraction
from itertools import islice

from ledgerline_contracts import Account
from ledgerline_contracts.fields import MAX_AMOUNT_MINOR
from ledgerline_support.client.cases import Cases, inputs
from ledgerline_support.common.errors import CannotRun, require
from ledgerline_support.evidence.reference_data import rates
from ledgerline_support.oracle.books import Books

FLOAT_TRAP = "a half that binary floating point misses"
# By how many of the rate's smallest steps the converted amount lies beside a half.
_BESIDE = {"a half": 0, "just under a half": -1, "just over a half": 1}
_FRACTION = re.compile(f"an (even|odd) cent and ({'|'.join(_BESIDE)})")
_ROUNDINGS: dict[str, Callable[[Fraction], int]] = {"down": math.floor, "up": math.ceil}
_FUNDS = {"the converted amount": 0, "a cent less": -1}


def amounts(rate: Fraction, wanted: str, converts_to: str) -> list[int]:
    """`wanted` is a number, or the `smallest` or `largest` amount that converts as described."""
    if wanted.isdecimal():
        return [int(wanted)]
    require(rate.denominator % 2 == 0, "each rate ends in an odd digit", float(rate), "the seed")
    if wanted not in ("smallest", "largest"):
        raise CannotRun(f"The amount {wanted!r} is not a number, `smallest` or `largest`.")
    order = 1 if wanted == "smallest" else -1
    if converts_to == FLOAT_TRAP:
        halves = range(rate.denominator // 2, MAX_AMOUNT_MINOR, rate.denominator)[::order]
        traps = (it for it in halves[:2_000] if round(it * float(rate)) != round(it * rate))
        return list(islice(traps, 2))
    if not (found := _FRACTION.fullmatch(converts_to)):
        raise CannotRun(f"No amount converts to {converts_to!r}.")
    # Converted, two amounts that lie this far apart differ by an even number of whole cents.
    period = 2 * rate.denominator
    remainder = (found[1] == "odd") * rate.denominator + rate.denominator // 2 + _BESIDE[found[2]]
    first = remainder * pow(rate.numerator, -1, period) % period or period
    return [range(first, MAX_AMOUNT_MINOR + 1, period)[::order][0]]


def pay_in_every_pair(books: Books, rows: list[dict[str, str]]) -> Cases:
    bank, cases = books.bank, Cases()
    funded: dict[str, Account] = {}
    for base, quote, rate, row in _every_pair(rates(books.stores), rows):
        for amount in amounts(rate, row["amount_minor"], row.get("converts to", "")):
            # A Fraction rounds half to even.
            converted = _ROUNDINGS.get(row.get("rounded", ""), round)(amount * rate)
            if funds := row.get("funds"):
                account = bank.open(quote, converted + _FUNDS[funds])
            else:
                account = funded[quote] = funded.get(quote) or bank.open(quote)
            kind = row["kind"].strip('"')
            payload = bank.payload(account, kind=kind, currency=base, amount_minor=amount)
            about = inputs(row) | {
                "amount_minor": f"{amount} {base}, exactly {_exactly(amount * rate)} {quote}",
                "answer": row["answer"],
            }
            if row["answer"] == "201":
                about["booked_minor"] = str(converted if kind == "deposit" else -converted)
            cases.rows.append((about, bank.pay(payload)))
    return cases


def _every_pair(
    table: Mapping[tuple[str, str], Decimal], rows: list[dict[str, str]]
) -> Iterator[tuple[str, str, Fraction, dict[str, str]]]:
    for (base, quote), rate in table.items():
        yield from ((base, quote, Fraction(rate), row) for row in rows)


def _exactly(amount: Fraction) -> Decimal:
    return Decimal(amount.numerator) / amount.denominator
