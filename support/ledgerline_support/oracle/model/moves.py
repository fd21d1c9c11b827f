"""The operations of a sequence.

A move names its amount or merchant by role, such as "all there is", so it stays on its boundary
when the moves before it are taken away.
"""

from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Literal

from ledgerline_contracts.fields import CURRENCIES, Currency, Kind

from .ledger import RISK_LIMIT, Book, exchanged
from .payloads import LARGEST_AMOUNT, LARGEST_CATEGORY, LONGEST_NAME
from .tables import Tables

Amount = Literal[
    "some", "all there is", "one too many", "a half", "risk limit", "over risk limit", "largest"
]
Twist = Literal[
    "none",
    "respelt",
    "no category",
    "other category",
    "unknown category",
    "unknown account",
    "other amount",
    "other kind",
    "other currency",
    "other case",
    "risky",
    "listed",
    "nearly listed",
    "odd name",
    "invalid",
]

NO_ACCOUNT = "ffffffff-ffff-4fff-bfff-ffffffffffff"

_ODD_NAMES = [" Two  Spaces ", "Café Zoë 🥐", 'O\'Neil "&" \\ 100%', "é" * LONGEST_NAME, "x"]
_FLAWS: list[dict[str, object]] = [
    {"amount_minor": 0},
    {"amount_minor": -1},
    {"amount_minor": LARGEST_AMOUNT + 1},
    {"amount_minor": "5"},
    {"amount_minor": True},
    {"amount_minor": 5.5},
    {"kind": "refund"},
    {"currency": "eur"},
    {"merchant_name": ""},
    {"merchant_name": "x" * (LONGEST_NAME + 1)},
    {"merchant_name": "two\nlines"},
    {"category_id": 0},
    {"category_id": LARGEST_CATEGORY + 1},
    {"account_id": NO_ACCOUNT.replace("-", "")},
    {"note": "unasked"},
    {"kind": "Deposit", "currency": "CHF"},
]


@dataclass(frozen=True)
class Pay:
    # A sequence has one account in each currency.
    account: Currency
    kind: Kind
    amount: Amount
    # Counted on from the account's own.
    currency: int
    key: str | None
    # Two at once put the ranking of refusals to the test.
    twists: tuple[Twist, Twist]
    # Picks among the amounts, names and flaws that fit a role.
    pick: int


@dataclass(frozen=True)
class Repeat:
    """Sends a payment that had a key once more."""

    back: int
    where: Literal["same key", "other account", "other case of key"]
    twist: Twist
    pick: int


@dataclass(frozen=True)
class Read:
    account: Currency
    # The size of a history page, or None for the account itself.
    limit: int | None


Move = Pay | Repeat | Read


def currency_after(currency: str, steps: int = 1) -> Currency:
    place = [str(it) for it in CURRENCIES].index(currency)
    return CURRENCIES[(place + steps) % len(CURRENCIES)]


def payload_of(move: Pay, account_id: str, book: Book, tables: Tables) -> dict[str, Any]:
    # Only a foreign amount can come to a half.
    currency = currency_after(book.currency, move.currency or int(move.amount == "a half"))
    plain = {
        "account_id": account_id,
        "kind": move.kind,
        "amount_minor": _amount(move, book.balance, tables.rate(currency, book.currency)),
        "currency": currency,
        "merchant_name": "Shop",
        "category_id": min(tables.categories),
    }
    # A flaw comes last and once, since every twist counts on a valid payload.
    for twist in sorted(dict.fromkeys(move.twists), key=lambda twist: twist == "invalid"):
        plain = twisted(plain, twist, move.pick, tables)
    return plain


def _amount(move: Pay, balance: int, rate: Fraction) -> int:
    affordable = (balance + 1) // rate
    while exchanged(affordable, rate) > balance:
        affordable -= 1
    amounts: dict[Amount, int] = {
        "some": 1 + move.pick * (97 if move.kind == "deposit" else 7),
        "all there is": affordable,
        "one too many": affordable + 1,
        # Successive odd multiples round up and down by turns.
        "a half": (rate.denominator + 1) // 2 * (1 + 2 * (move.pick % 4)),
        "risk limit": RISK_LIMIT,
        "over risk limit": RISK_LIMIT + 1,
        "largest": LARGEST_AMOUNT,
    }
    return min(max(amounts[move.amount], 1), LARGEST_AMOUNT)


def twisted(payload: dict[str, Any], twist: Twist, pick: int, tables: Tables) -> dict[str, Any]:
    if twist == "respelt":
        # The same payload once parsed: other order, other case of id, null for absent and back.
        respelt = dict(reversed(payload.items())) | {"account_id": payload["account_id"].upper()}
        if "category_id" not in respelt:
            respelt["category_id"] = None
        elif respelt["category_id"] is None:
            del respelt["category_id"]
        return respelt
    if twist == "no category" and pick % 2:
        return {name: value for name, value in payload.items() if name != "category_id"}
    categories = list(tables.categories)
    listed = _listed_name(tables, pick)
    changes: dict[Twist, dict[str, object]] = {
        "none": {},
        "no category": {"category_id": None},
        "other category": {"category_id": categories[-1 - pick % len(categories)]},
        "unknown category": {"category_id": LARGEST_CATEGORY if pick % 2 else categories[-1] + 1},
        "unknown account": {"account_id": NO_ACCOUNT},
        "other amount": {"amount_minor": 2 if payload["amount_minor"] == 1 else 1},
        "other kind": {"kind": "withdrawal" if payload["kind"] == "purchase" else "purchase"},
        "other currency": {"currency": currency_after(payload["currency"])},
        "other case": {"merchant_name": payload["merchant_name"].swapcase()},
        "risky": {"kind": ("purchase", "withdrawal")[pick % 2], "amount_minor": RISK_LIMIT + 1},
        "listed": {"merchant_name": listed},
        "nearly listed": {"merchant_name": f"{listed}x"},
        "odd name": {"merchant_name": _ODD_NAMES[pick % len(_ODD_NAMES)]},
        "invalid": _FLAWS[pick % len(_FLAWS)],
    }
    return payload | changes[twist]


def _listed_name(tables: Tables, pick: int) -> str:
    # Matching is judged on ASCII only, and the name must leave room for more spaces.
    names = [
        name
        for name in tables.watchlist
        if name.isascii() and name.isprintable() and len(name) < LONGEST_NAME // 3
    ] or ["Shop"]
    name = names[pick * 31 % len(names)]
    forms = [name, name.upper(), name.replace(" ", "  "), name.swapcase().replace(" ", "   ")]
    return forms[pick % len(forms)]
