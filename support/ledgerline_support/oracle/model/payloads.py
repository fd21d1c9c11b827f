"""The bounds of the transaction payload, stated apart from the contract's models."""

import re
import unicodedata
from collections.abc import Callable, Mapping

LARGEST_AMOUNT = 10**12
LARGEST_CATEGORY = 32_767
LONGEST_NAME = 200

_UUID = re.compile("-".join(f"[0-9a-fA-F]{{{digits}}}" for digits in (8, 4, 4, 4, 12)))


def _counts_to(value: object, largest: int) -> bool:
    return type(value) is int and 1 <= value <= largest


def _is_name(value: object) -> bool:
    return (
        isinstance(value, str)
        and 1 <= len(value) <= LONGEST_NAME
        and all(unicodedata.category(letter) != "Cc" for letter in value)
    )


_RULES: dict[str, Callable[[object], object]] = {
    "account_id": lambda value: isinstance(value, str) and _UUID.fullmatch(value),
    "kind": lambda value: value in ("deposit", "withdrawal", "purchase"),
    "amount_minor": lambda value: _counts_to(value, LARGEST_AMOUNT),
    "currency": lambda value: value in ("EUR", "USD", "GBP"),
    "merchant_name": _is_name,
    "category_id": lambda value: value is None or _counts_to(value, LARGEST_CATEGORY),
}


def bad_fields(payload: Mapping[str, object]) -> list[str]:
    broken = [name for name, holds in _RULES.items() if not holds(payload.get(name))]
    return broken + [name for name in payload if name not in _RULES]
