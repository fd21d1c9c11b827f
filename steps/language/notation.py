"""How the features' tables write values. docs/steps.md explains it, and lists `NAMES`."""

import json
import re
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property
from string import Template
from uuid import uuid4

from ledgerline_contracts import WATCHLISTS, operations
from ledgerline_support.common.errors import CannotRun, unknown
from ledgerline_support.evidence.reference_data import ascii_watchlist_names, listed_names

from .world import World

ABSENT = "absent"

NAMES = {
    "id": "the id of the scenario's account, which is the first that it opened",
    "other_id": "the id of the last account that it opened",
    "booking": "the id of its last booking",
    "unknown": "a UUID that nothing has, and a new one in each request",
    "listed": "a name of several words on the first watchlist",
    "each_listed": "a name from each watchlist in turn, so that the row is sent 8 times",
    "its_list": "the number of the watchlist that `$each_listed` is on",
    "each_other_list": "the number of each of the other 7 watchlists in turn",
    "each_stored": "up to 200 names of all the watchlists in turn, just as they are stored",
    "each_paged": "the paths of the accounts, of the account's history and of its notifications",
    "usual": "in the column `body`, the usual body as JSON",
    "unclosed": "in the column `body`, the usual body without its last brace",
    "space": "in the column `body`, a space, a tab and a line break",
}
ENDINGS: dict[str, Callable[[str], str]] = {
    "_in_upper_case": str.upper,
    "_in_lower_case": str.lower,
    "_without_hyphens": lambda text: text.replace("-", ""),
    "_with_wide_gaps": lambda text: text.replace(" ", "   "),
    "_with_no_gaps": lambda text: text.replace(" ", ""),
    "_less_its_start": lambda text: text[1:],
    "_less_its_end": lambda text: text[:-1],
    "_less_its_last_word": lambda text: text.rpartition(" ")[0],
    "_in_reverse_order": lambda text: " ".join(reversed(text.split())),
}


class Names:
    """What `$name` stands for in one scenario."""

    def __init__(self, world: World) -> None:
        self._world = world

    @cached_property
    def _listed(self) -> dict[int, str]:
        return listed_names(self._world.stores)

    def turns(self, row: Mapping[str, str]) -> Iterator[dict[str, str]]:
        """For each request that the row stands for, the names that change from turn to turn."""
        text = " ".join(row.values())
        if "$each_stored" in text:
            yield from ({"each_stored": it} for it in ascii_watchlist_names(self._world.stores))
        elif "$each_paged" in text:
            for it in (operations.LIST_ACCOUNTS, operations.HISTORY, operations.NOTIFICATIONS):
                yield {"each_paged": it.path.format(id=self._world.account.id)}
        elif "$each_listed" in text:
            for own, name in self._listed.items():
                others = [it for it in WATCHLISTS if it != own]
                for other in others if "$each_other_list" in text else others[:1]:
                    yield {"each_listed": name, "its_list": str(own), "each_other_list": str(other)}
        else:
            yield {}

    def fill(self, cell: str, turn: Mapping[str, str], quote: Callable[[str], str] = str) -> str:
        template = Template(cell)
        values = {it: quote(self._value(it, turn)) for it in template.get_identifiers()}
        return template.safe_substitute(values)

    def _value(self, name: str, turn: Mapping[str, str]) -> str:
        for ending, change in ENDINGS.items():
            if name.endswith(ending):
                return change(self._value(name.removesuffix(ending), turn))
        bank = self._world.bank
        steady: dict[str, Callable[[], object]] = {
            "id": lambda: bank.account.id,
            "other_id": lambda: [bank.account, *bank.accounts][-1].id,
            "booking": lambda: next(it.booking.id for it in reversed(bank.journal) if it.booking),
            "unknown": uuid4,
            "listed": lambda: self._listed[1],
        }
        if name in turn:
            return turn[name]
        if name not in steady:
            raise unknown("name in a table", f"${name}", [f"${it}" for it in NAMES if it != name])
        return str(steady[name]())

    def json_of(self, cell: str, turn: Mapping[str, str]) -> str:
        """The JSON that a cell stands for, letter for letter."""
        if repeated := re.fullmatch('([0-9]+) times "(.+?)"(?: and "(.+)")?', cell):
            cell = f'"{repeated[2] * int(repeated[1])}{repeated[3] or ""}"'
        filled = self.fill(cell, turn, lambda text: json.dumps(text)[1:-1])
        try:
            json.loads(filled)
        except ValueError:
            raise CannotRun(f"The cell {cell} is not JSON. Text needs double quotes.") from None
        return filled

    def body(
        self, usual: Mapping[str, object], cells: Mapping[str, str], turn: Mapping[str, str]
    ) -> str:
        """`usual` with the cells' values put in."""
        values = {key: json.dumps(value) for key, value in usual.items()}
        for key, cell in cells.items():
            if cell == ABSENT:
                values.pop(key, None)
            elif cell:
                values[key] = self.json_of(cell, turn)
        return "{" + ", ".join(f'"{key}": {value}' for key, value in values.items()) + "}"
