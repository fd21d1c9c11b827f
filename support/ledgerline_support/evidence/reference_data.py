"""The seeded rates and watchlists, as the database has them."""

from decimal import Decimal

from ledgerline_contracts import WATCHLISTS
from ledgerline_support.common.errors import require
from ledgerline_support.stack.connections import Connections


def rates(stores: Connections) -> dict[tuple[str, str], Decimal]:
    return {(it["base"], it["quote"]): it["rate"] for it in stores.rows("SELECT * FROM fx_rates")}


def listed_names(stores: Connections) -> dict[int, str]:
    """For each watchlist, an ASCII name of several words that is on that list alone."""
    rows = stores.rows(
        "SELECT min(list_id) AS list_id, min(name) AS name FROM watchlist"
        " WHERE name ~ '^[!-~]+( [!-~]+)+$' AND name ~ '[a-z]' AND name ~ '[A-Z]'"
        " GROUP BY lower(name) HAVING count(*) = 1 ORDER BY 1, 2"
    )
    names = {row["list_id"]: row["name"] for row in rows}
    require(
        list(names) == list(WATCHLISTS),
        "each of the 8 watchlists has a name of its own in ASCII, in mixed case, of several words",
        f"such names on the lists {list(names)}",
        "the seed",
    )
    return names
