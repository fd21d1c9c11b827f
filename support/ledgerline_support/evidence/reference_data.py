"""The seeded rates and watchlists, as the database has them."""

import re
from collections import Counter
from decimal import Decimal

from psycopg.rows import DictRow

from ledgerline_contracts import OUTAGE_MERCHANT, WATCHLISTS, screening_form
from ledgerline_support.common.errors import require
from ledgerline_support.stack.connections import Connections

_WORDS = re.compile("[!-~]+( [!-~]+)+")


def rates(stores: Connections) -> dict[tuple[str, str], Decimal]:
    return {(it["base"], it["quote"]): it["rate"] for it in stores.rows("SELECT * FROM fx_rates")}


def listed_names(stores: Connections) -> dict[int, str]:
    """For each watchlist, an ASCII name of several words that is on that list alone.

    It has three words or more if any has, and is short, so that it can be padded and lengthened.
    """
    rows = stores.rows("SELECT list_id, name FROM watchlist")
    entries = Counter(screening_form(row["name"]) for row in rows)
    names: dict[int, str] = {}
    for row in sorted(rows, key=_usefulness):
        name = row["name"]
        mixed_case = name not in (name.lower(), name.upper())
        if mixed_case and _WORDS.fullmatch(name) and entries[screening_form(name)] == 1:
            names.setdefault(row["list_id"], name)
    require(
        list(names) == list(WATCHLISTS),
        "each of the 8 watchlists has a name of its own in ASCII, in mixed case, of several words",
        f"such names on the lists {list(names)}",
        "the seed",
    )
    return names


def _usefulness(row: DictRow) -> tuple[object, ...]:
    name = row["name"]
    return row["list_id"], len(name) > 100, name.count(" ") < 2, len(name), name


def ascii_watchlist_names(stores: Connections) -> list[str]:
    """All that a payment could name, or 200 of them: odd ones first, then from end to end."""
    names = stores.column("SELECT name FROM watchlist WHERE name ~ '^[ -~]{1,200}$'")
    names = [name for name in names if name != OUTAGE_MERCHANT]
    odd = [name for name in names if not re.fullmatch("[A-Z][a-z]+( [A-Z][a-z]+)+", name)]
    spread = names[:: -(len(names) // 150 + 1)]
    return list(dict.fromkeys([*odd[:50], *spread]))
